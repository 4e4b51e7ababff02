import ShaderIR

extension ScalarProgram {
    /// A node to a line: `%` marks values, `v` variables and `L` labels. After the semicolon come the span and the
    /// inlined calls, innermost first, with each span as `describe` words it.
    func dump(describingSpans describe: (Int) -> String = { String($0) }) -> String {
        let spanColumn = 56
        var text = ""
        var depth = 1
        for (index, node) in nodes.enumerated() {
            if index == prologueLength {
                text += "each lane:\n"
            } else if index == 0 {
                text += "once a draw:\n"
            }
            if node.isEnd || node.op == .otherwise { depth -= 1 }
            var line = String(repeating: "  ", count: depth) + words(of: node, at: index).joined(separator: " ")
            if node.isBeginning || node.op == .otherwise { depth += 1 }
            let calls = callChain(of: node).map { "in \($0.function) at \(describe($0.span))" }
            let origin = (node.span == 0 ? [] : [describe(node.span)]) + calls
            if !origin.isEmpty {
                line += String(repeating: " ", count: max(1, spanColumn - line.count))
                line += "; " + origin.joined(separator: " ")
            }
            text += line + "\n"
        }
        let cost = nodes.dropFirst(prologueLength).reduce(0) { $0 + $1.op.definition.cost }
        return text + "cost \(cost)\n"
    }

    private func words(of node: Node, at index: Int) -> [String] {
        var words = node.op.result == nil ? [] : ["%\(index):", node.isReal ? "real" : "word", "="]
        words.append(node.declares ? "declare" : "\(node.op)")
        if let payload = text(of: node.payload, isReal: node.isReal) { words.append(payload) }
        if node.variable >= 0 { words.append("v\(node.variable)") }
        return words + [node.a, node.b, node.c].filter { $0 != noValue }.map { "%\($0)" }
    }

    private func text(of payload: Payload, isReal: Bool) -> String? {
        func name(_ port: Metadata.Port) -> String { "\(port.name)[\(port.component)]" }
        return switch payload {
        case .empty: nil
        case .derivative(let derivative): "\(derivative.axis) \(derivative.control)"
        case .constant(let entry): isReal ? "\(metadata.table[Int(entry)])" : "\(UInt32(metadata.table[Int(entry)]))"
        case .tableEntry(let entry): "table[\(entry)]"
        case .buffer(let index): metadata.buffers[Int(index)].name
        case .atomic(let operation, let index): "\(operation) \(metadata.buffers[Int(index)].name)"
        case .lookup(let index): "\(metadata.lookups[Int(index)].sampler) \(metadata.lookups[Int(index)].mode)"
        case .label(let label): "L\(label)"
        case .check(let index): metadata.checks[Int(index)].hazard.rawValue
        case .note(let index, let component): "'\(metadata.notes[Int(index)])'[\(component)]"
        case .constantDivisor: "by-constant"
        case .inverseSine: "for-asin"
        case .native: "native"
        case .input(let port): name(metadata.inputs[Int(port)])
        case .output(let port): name(metadata.outputs[Int(port)])
        }
    }
}
