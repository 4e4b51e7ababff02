/// What a GPU's compiler does to arithmetic, as far as that changes results.
package struct CompilerModel: Sendable {
    /// A rewrite that holds for real numbers, and not always for floats. `c` and `d` are constants.
    package enum Rule: CaseIterable, Sendable {
        /// (x·c)·d is x·(c·d), 1/(x·c) is (1/x)·(1/c), and dot(v, c)·d is dot(v, c·d).
        case mergeFactors
        /// (x + c) + d is x + (c + d).
        case mergeTerms
        /// (x·c)·y is (x·y)·c, and likewise for sums, unless x and y are both variables.
        case constantsLast
        /// x·c + y·c is (x + y)·c, and x + x is x·2.
        case factorOut
        /// (x + 1)·y is x·y + y.
        case distributeOverOne
        /// x − x is 0, (x + y) − y is x, (x·y)/y is x, and 1/(1/x) is x.
        case cancel
        /// x − y < 0 is x < y, and !(x < y) is x ≥ y even for a NaN.
        case comparisons
    }

    /// Which products are fused with a sum. Of two in one sum it is the first.
    package enum Fusing: Sendable {
        case usedOnce
        case usedOnlyInSums
    }

    /// Which loops of a known number of turns are written out. Lengths are those of the body, in instructions.
    package enum Unrolling: Sendable {
        /// If turns × length is at most this.
        case anyCounter(totalLength: Int)
        /// If (turns − 1) × length² is at most this.
        case integerCounter(squaredLength: Int)
    }

    /// Every stage folds constants with true functions, and drops a factor of 1, a term of 0 and a product with 0.
    package struct Stage: Sendable {
        /// Whether it works on scalars and has merged equal expressions. Otherwise it sees them as they were written.
        let isLowLevel: Bool
        let unrolling: Unrolling
        let rules: Set<Rule>
        let fusing: Fusing

        package init(isLowLevel: Bool, unrolls unrolling: Unrolling, rules: Set<Rule>, fusing: Fusing) {
            self.isLowLevel = isLowLevel
            self.unrolling = unrolling
            self.rules = rules
            self.fusing = fusing
        }
    }

    let stages: [Stage]

    package init(stages: [Stage]) { self.stages = stages }

    /// A translator's program, with the arithmetic that the GPU would run. Its values are the same whether or not it
    /// checks hazards or shows values.
    package func compiled(_ program: ScalarProgram) -> ScalarProgram {
        var program = program
        for (index, stage) in stages.enumerated() {
            program = Unroller(program, limit: stage.unrolling)?.unrolled() ?? program
            program = Rearrangement(program, in: stage).simplified(isFirst: index == 0)
            program = Rearrangement(program, in: stage).fused()
        }
        return program.withoutCopies
    }
}

extension ScalarProgram {
    /// They are left with no users.
    fileprivate var withoutCopies: ScalarProgram {
        var program = self
        var names: [Value] = []
        for index in nodes.indices {
            program.nodes[index].renameOperands(names)
            names.append(nodes[index].op == .copy ? program.nodes[index].a : Value(index))
        }
        return program
    }
}
