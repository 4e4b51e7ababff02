import ShaderIR

/// Which sums and products a compiler can give another rounding. One that stands alone is correctly rounded everywhere.
struct Rearranging {
    private var isMovable: [Bool]

    init(_ nodes: [Node]) {
        var uses = [Int](repeating: 0, count: nodes.count)
        for node in nodes {
            for operand in [node.a, node.b, node.c] where operand != noValue { uses[Int(operand)] += 1 }
        }
        isMovable = nodes.map { ![.add, .subtract, .multiply].contains($0.op) }
        for (index, node) in nodes.enumerated() where [.add, .subtract, .multiply, .divide].contains(node.op) {
            let isSum = node.op == .add || node.op == .subtract
            // x − floor(x) is one instruction.
            if node.op == .subtract, nodes[Int(node.b)].op == .floor { continue }
            // x + x is exact, so there is nothing to gain by fusing it.
            if node.op == .add, node.a == node.b { continue }
            for operand in [Int(node.a), Int(node.b)] {
                let isProduct = nodes[operand].op == .multiply || nodes[operand].op == .divide
                let isOtherSum = nodes[operand].op == .add || nodes[operand].op == .subtract
                let fuses = isSum && isProduct
                let reassociates = uses[operand] == 1 && (isSum ? isOtherSum : isProduct)
                guard fuses || reassociates else { continue }
                isMovable[operand] = true
                isMovable[index] = true
            }
        }
    }

    func applies(to value: Value) -> Bool { isMovable[Int(value)] }
}
