import TestSupport

extension SyntaxTree {
    /// A node to a line, indented. `note` adds to a node's line.
    func dump(note: (SyntaxNode) -> String? = { _ in nil }) -> String {
        var lines: [String] = []
        var depth = 0
        walk { node in
            let showsKey = ![.unit, .declaration, .expressionStatement, .empty, .missing].contains(node.kind)
            let text = node.kind == .skipped ? node.tokens.spelled : showsKey ? node.text : nil
            let words = ["\(node.kind)", text, note(node)].compactMap(\.self)
            lines.append(String(repeating: "  ", count: depth) + words.joined(separator: " "))
            depth += 1
        } leave: { _ in
            depth -= 1
        }
        return (lines + errors.map(\.diagnostic.description)).joined(separator: "\n") + "\n"
    }
}

extension SemanticModel {
    /// The tree with each node's type, and the line that declares each name.
    func dump() -> String {
        tree.dump { node in
            guard node.kind.isExpression || symbol(of: node) != nil else { return nil }
            let symbol = symbol(of: node)
            let origin = symbol.flatMap { $0.node == node ? nil : " (line \($0.node.place.line))" } ?? ""
            return ": \(node.kind.isExpression ? type(of: node) : symbol!.type)" + origin
        }
    }
}
