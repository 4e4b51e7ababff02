/// Which value each load gives, and how each value is used. What only checks or shows a value does not count.
struct ValueFlow {
    struct Facts {
        /// The first node that gives the same value.
        var origin: Value = noValue
        var uses: Int32 = 0
        /// Those as a term of a sum that may be fused with it.
        var usesInSums: Int32 = 0
        /// Numbers the stretch of straight code that computes it.
        var block: Int32 = 0
    }

    /// By node.
    private(set) var facts: [Facts]

    /// With `isLowLevel`, equal expressions are one value, and a copy is its operand. Otherwise a vector is
    /// used once for each operation on any of its components.
    init(_ program: ScalarProgram, isLowLevel: Bool) {
        let (plain, positions) = program.withoutChecks(dropsCopies: isLowLevel)
        let forwarding = StoreForwarding(plain, mergesArithmetic: isLowLevel)
        let nodes = forwarding.program.nodes
        let isLive = forwarding.liveNodes()
        var known = [Facts](repeating: Facts(), count: nodes.count)
        func vector(of index: Int) -> Int { nodes[index].vector == 0 ? ~index : Int(nodes[index].vector) }
        var vectorUses: Set<SIMD3<Int>> = []
        var counts: [Int: Int32] = [:]
        var block: Int32 = 0
        for (index, node) in nodes.enumerated() where isLive[index] {
            known[index].block = block
            if node.isControl { block += 1 }
            for (position, operand) in [node.a, node.b, node.c].enumerated() where operand != noValue {
                known[Int(operand)].uses += 1
                guard !isLowLevel else { continue }
                let use = SIMD3(vector(of: Int(operand)), vector(of: index), position)
                if vectorUses.insert(use).inserted { counts[use.x, default: 0] += 1 }
            }
        }
        for index in nodes.indices where !isLowLevel && known[index].uses > 0 {
            known[index].uses = counts[vector(of: index)] ?? 1
        }
        for (index, node) in nodes.enumerated().reversed() where isLive[index] && !node.isPrecise {
            let passesOn = node.op == .negate && known[index].usesInSums == known[index].uses
            let isSum = node.op == .add || node.op == .subtract || passesOn
            for term in isSum ? [node.a, node.b] : node.op == .multiplyAdd ? [node.c] : [] where term != noValue {
                if known[Int(term)].block == known[index].block { known[Int(term)].usesInSums += 1 }
            }
        }
        facts = positions.enumerated().map { index, position in
            let value = position == noValue ? noValue : forwarding.renamed[Int(position)]
            guard value != noValue else { return Facts(origin: Value(index)) }
            if known[Int(value)].origin == noValue { known[Int(value)].origin = Value(index) }
            return known[Int(value)]
        }
    }
}

extension ScalarProgram {
    /// With the position that each node's value has in it.
    fileprivate func withoutChecks(dropsCopies: Bool) -> (program: ScalarProgram, positions: [Value]) {
        var plain = ScalarProgram(checksHazards: false)
        plain.groups = groups
        plain.variables = variables
        plain.metadata = metadata
        var positions: [Value] = []
        for var node in nodes {
            node.renameOperands(positions)
            node.isExcused = false
            if node.op == .checkDefined || node.op == .shareTaint || (node.op == .copy && dropsCopies) {
                positions.append(node.a)
            } else if node.op == .traceValue {
                positions.append(noValue)
            } else {
                positions.append(Value(plain.nodes.count))
                plain.nodes.append(node)
            }
        }
        return (plain, positions)
    }
}
