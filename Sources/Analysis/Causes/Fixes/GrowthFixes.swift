import SceneModel

/// Fixes for an error that builds up before it shows.
extension Site {
    /// The bits of the significand that are kept, most first.
    private static let keptBits = [14, 11, 9]
    /// Steps that people take for a normal or a gradient.
    private static let tinySteps = 1e-9...2e-3
    /// Each is rounded at every turn. A loop that carries more is no march along a ray.
    private static let mostCarried = 4

    /// Two GPUs whose values are a few ulps apart nearly always round them to the same shorter float. Done at each turn of a
    /// loop, that keeps their paths together.
    var loopRoundingFixes: [Fix?] {
        guard context.hasIntegers else { return [] }
        return enclosingLoops.prefix(2).flatMap { loop in
            Self.keptBits.map { bits in site(loop.body)?.rounding(carriedVariables(of: loop), to: bits) }
        }
    }

    /// A value that should lie on a jump then does so on every GPU, however large it is.
    var operandRoundingFix: Fix? {
        guard context.hasIntegers, let type = type(of: node.argument(0)), type.scalar == .float, type.columns == 1
        else {
            return nil
        }
        var helpers = Helpers(at: self)
        let name: String? = helpers.add("roundedTo", of: type, ValueType(.int))
        return helpers.added(to: name.flatMap { changing([0: "\($0)($0, \(Self.keptBits[0]))"]) })
    }

    /// A difference of two nearby samples is mostly rounding if they are too near. The step is the function's tiny constant.
    var widerStepFixes: [Fix?] {
        guard let nodes = node.function?.body?.descendants else { return [] }
        let callees = nodes.filter { $0.kind == .call && model.symbol(of: $0)?.kind == .function }.map(\.text)
        guard callees.count > Set(callees).count, !nodes.contains(where: \.kind.isLoop) || builtIn == .normalize
        else { return [] }
        let constants = constants
        let steps = nodes.filter {
            $0.children.isEmpty && type(of: $0) == .float && Self.tinySteps.contains(constants[$0] ?? 0)
        }
        return ["10.0", "100.0"].map { factor in
            Fix(
                steps.map { step in
                    step.parent.flatMap(site)?.span(of: step).map { TextEdit($0, "(\($0.text) * \(factor))") }
                })
        }
    }

    /// The loops around the node, and around the calls that lead to it. The outermost come first.
    private var enclosingLoops: [SyntaxNode] {
        var loops: [SyntaxNode] = []
        for place in model.callGraph.callsLeading(to: node) {
            loops += place.lineage.filter { $0.kind.isLoop && $0.body?.kind == .block && !loops.contains($0) }
        }
        let mayRunLong = loops.filter { !carriedVariables(of: $0).isEmpty }
        return mayRunLong.sorted { $0.subtree.count > $1.subtree.count }
    }

    /// The floats that one turn hands to the next and that steer it. A sum that is only added to does not.
    private func carriedVariables(of loop: SyntaxNode) -> [Symbol] {
        guard let body = loop.body else { return [] }
        let nodes = loop.children.filter { $0 != loop.loopStart }.flatMap(\.descendants)
        let targets = nodes.filter { $0.kind == .assignment }.compactMap { $0.target?.rootName }
        var carried: [Symbol] = []
        for symbol in targets.compactMap(model.symbol) where !carried.contains(where: { $0.node == symbol.node }) {
            let uses = nodes.filter { $0.kind == .name && model.symbol(of: $0)?.node == symbol.node }
            let firstStatement = uses.first { body.subtree.contains($0.id) }?.statement
            let isSetFirst =
                firstStatement?.value?.operator == .assign && uses.count { $0.statement == firstStatement } == 1
                && firstStatement?.value?.target.flatMap(model.symbol)?.node == symbol.node
            guard symbol.type.value?.scalar == .float, symbol.type.value?.columns == 1,
                !body.subtree.contains(symbol.node.id),
                uses.contains(where: { !targets.contains($0) }), !isSetFirst
            else { continue }
            carried.append(symbol)
        }
        return carried.count > Self.mostCarried ? [] : carried
    }

    /// At the start of this block.
    private func rounding(_ variables: [Symbol], to bits: Int) -> Fix? {
        guard let first = node.children.first, !first.tokens.contains(where: { $0.text == "roundedTo" }) else {
            return nil
        }
        var helpers = Helpers(at: self)
        let statements = variables.compactMap { variable -> String? in
            let name = Naming.authorsName(variable.name)
            let rounding: String? = variable.type.value.flatMap { helpers.add("roundedTo", of: $0, ValueType(.int)) }
            return rounding.map { "\(name) = \($0)(\(name), \(bits));" }
        }
        return helpers.added(to: Fix([inserting(statements.joined(separator: " "), before: first)]))
    }
}
