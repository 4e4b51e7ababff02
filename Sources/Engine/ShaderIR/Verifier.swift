/// A program that breaks a rule of the IR, which is a bug in whatever made it.
package struct MalformedProgram: Error, CustomStringConvertible {
    package enum Rule: Sendable { case operandCount, definedBeforeUse, types, variable, payload, nesting, call }

    package let rule: Rule
    package let node: Int
    package let op: Opcode

    package var description: String { "malformed IR: node %\(node), \(op), breaks the rule '\(rule)'" }
}

extension ScalarProgram {
    /// Holds every node to its row of the table of operations, and the control nodes to proper nesting.
    package func verify() throws(MalformedProgram) {
        var nesting = Nesting()
        for (index, node) in nodes.enumerated() {
            var broken = brokenRule(of: node, at: index)
            if broken == nil, node.isControl, !nesting.accepts(node, at: index) { broken = .nesting }
            if let broken { throw MalformedProgram(rule: broken, node: index, op: node.op) }
        }
        if let unclosed = nesting.open.last {
            throw MalformedProgram(rule: .nesting, node: unclosed.index, op: unclosed.op)
        }
    }

    private func brokenRule(of node: Node, at index: Int) -> MalformedProgram.Rule? {
        let definition = node.op.definition
        for position in 0..<3 {
            let operand = position == 0 ? node.a : position == 1 ? node.b : node.c
            guard operand != noValue else {
                if position < definition.operands.count - definition.optionalOperands { return .operandCount }
                continue
            }
            guard position < definition.operands.count else { return .operandCount }
            guard (0..<index).contains(Int(operand)), nodes[Int(operand)].op.result != nil else {
                return .definedBeforeUse
            }
            let source = nodes[Int(operand)]
            guard source.op == .unset || definition.operands[position].admits(source, in: node) else { return .types }
        }
        if let result = definition.result, !result.admits(node, in: node) { return .types }
        if definition.effect == .readsVariable || definition.effect == .writesVariable {
            guard variables.indices.contains(Int(node.variable)) else { return .variable }
            guard node.op == .addTaint || variables[Int(node.variable)].isReal == node.isReal else { return .types }
            let isIndexed = node.op == .gather || node.op == .scatter || node.op == .sample
            if isIndexed, !group(of: node.variable).isPinned { return .variable }
        } else if node.variable >= 0 {
            return .variable
        }
        guard definition.payloads.contains(node.payload.kind), payloadResolves(node) else { return .payload }
        if let call = node.call, !metadata.calls.indices.contains(Int(call)) { return .call }
        return nil
    }

    private func payloadResolves(_ node: Node) -> Bool {
        func entry<T>(_ index: Int32, of list: [T]) -> T? { list.indices.contains(Int(index)) ? list[Int(index)] : nil }
        return switch node.payload {
        case .empty, .derivative, .label, .constantDivisor, .inverseSine, .native: true
        case .constant(let index), .tableEntry(let index): entry(index, of: metadata.table) != nil
        case .buffer(let index), .atomic(_, let index): entry(index, of: metadata.buffers) != nil
        case .lookup(let index): entry(index, of: metadata.lookups) != nil
        case .note(let index, let component): entry(index, of: metadata.notes) != nil && component >= 0
        case .input(let port): entry(port, of: metadata.inputs)?.isReal == node.isReal
        case .output(let port): entry(port, of: metadata.outputs) != nil
        case .check(let index):
            entry(index, of: metadata.checks).map { node.op.definition.hazards.contains($0.hazard) } ?? false
        }
    }
}

extension Definition.ScalarType {
    fileprivate func admits(_ value: Node, in user: Node) -> Bool {
        switch self {
        case .real: value.isReal
        case .word: !value.isReal
        case .carried: value.isReal == user.isReal
        case .any: true
        }
    }
}

/// The ifs, blocks and loops that are open at a node.
private struct Nesting {
    private(set) var open: [(op: Opcode, label: Int32, index: Int)] = []
    private var labels: Set<Int32> = []

    mutating func accepts(_ node: Node, at index: Int) -> Bool {
        switch node.op {
        case .beginIf, .beginBlock, .beginLoop:
            open.append((node.op, node.label, index))
            return labels.insert(node.label).inserted
        case .exitIf: return false
        case .exit: return open.contains { $0.op == .beginBlock && $0.label == node.label }
        default:
            guard let inner = open.popLast(), inner.label == node.label else { return false }
            guard node.op == .otherwise else { return (node.op == .endLoop) == (inner.op == .beginLoop) }
            open.append((.otherwise, node.label, index))
            return inner.op == .beginIf
        }
    }
}
