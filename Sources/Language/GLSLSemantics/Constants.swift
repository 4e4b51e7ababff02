import GLSLSyntax

/// The values of a tree's constant numbers, with each step rounded to float32.
///
/// It knows literals, constants that are declared, the four operations, and constructors of one number. A vector
/// counts if all its components are that one number.
package struct Constants {
    private var values: [Double?]

    package init(_ model: SemanticModel) {
        values = Array(repeating: nil, count: model.tree.nodeCount)
        for id in values.indices {
            let node = model.tree[id]
            guard let type = model.type(of: node).value, type.columns == 1 else { continue }
            values[id] = unrounded(node, in: model).flatMap { Self.stored($0, as: type.scalar) }
        }
    }

    package subscript(node: SyntaxNode?) -> Double? { node.flatMap { values[$0.id] } }

    private func unrounded(_ node: SyntaxNode, in model: SemanticModel) -> Double? {
        switch node.kind {
        case .literal:
            if model.type(of: node).value?.scalar.isReal == false { return node.tokens.first?.integer.map(Double.init) }
            return Double(node.text.prefix { !"fFlL".contains($0) })
        case .name:
            guard let symbol = model.symbol(of: node), symbol.node.kind == .declarator, symbol.isQualified(by: "const")
            else { return nil }
            return self[symbol.node.initializer]
        case .parenthesized: return self[node[0]]
        case .prefix where node.text == "+": return self[node[0]]
        case .prefix where node.text == "-": return self[node[0]].map(-)
        case .call where node.childCount == 1 && ValueType(glsl: node.text) != nil: return self[node[0]]
        case .binary:
            guard let a = self[node[0]], let b = self[node[1]] else { return nil }
            return ["+": a + b, "-": a - b, "*": a * b, "/": a / b][node.text]
        default: return nil
        }
    }

    /// Nil for what the type cannot hold, where compilers differ.
    private static func stored(_ value: Double, as scalar: ValueType.Scalar) -> Double? {
        switch scalar {
        case .float: Float(value).isNormal || value == 0 ? Double(Float(value)) : nil
        case .int: Int32(exactly: value.rounded(.towardZero)).map(Double.init)
        case .uint: UInt32(exactly: value.rounded(.towardZero)).map(Double.init)
        case .double, .bool: nil
        }
    }
}

extension SemanticModel {
    /// For each node, whether it is part of something that GLSL must work out while compiling: an array's size, a
    /// case label, a layout, a uniform's default, a lookup's offset, or a constant that one of those names.
    package func nodesNeededAsConstants() -> [Bool] {
        var isNeeded = [Bool](repeating: false, count: tree.nodeCount)
        var work = (0..<tree.nodeCount).map { tree[$0] }.filter(Self.mustBeConstant)
        while let node = work.popLast() {
            for id in node.subtree where !isNeeded[id] {
                isNeeded[id] = true
                guard tree[id].kind == .name, let symbol = symbol(of: tree[id]), symbol.node.kind == .declarator,
                    symbol.isQualified(by: "const"), let declaration = symbol.node.parent, !isNeeded[declaration.id]
                else { continue }
                work.append(declaration)
            }
        }
        return isNeeded
    }

    private static func mustBeConstant(_ node: SyntaxNode) -> Bool {
        switch node.kind {
        case .arraySize, .caseLabel: return true
        case .qualifier: return node.text == "layout"
        case .declaration: return node.isQualified(by: "uniform")
        default:
            guard let call = node.parent, call.kind == .call, call.text.hasPrefix("tex") else { return false }
            return call.text.contains("Offset") && call[call.childCount - 1] == node
        }
    }

    /// Takes `const` from each declaration that holds one of these nodes, or names a constant that has lost it.
    package func demoteConstants(holding changed: Set<Int>, with rewriter: inout Rewriter) {
        var demoted: Set<Int> = []
        for declaration in tree.nodes(.declaration) {
            guard let qualifier = declaration.qualifiers.first(where: { $0.text == "const" }) else { continue }
            let isChanged = declaration.subtree.contains { id in
                changed.contains(id) || symbol(of: tree[id]).map { demoted.contains($0.node.id) } == true
            }
            guard isChanged else { continue }
            rewriter.remove(qualifier)
            demoted.formUnion(declaration.children(.declarator).map(\.id))
        }
    }
}
