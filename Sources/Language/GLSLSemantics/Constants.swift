import GLSLSyntax

/// The values of a tree's constant numbers, with each step rounded to float32.
///
/// It knows scalars and vectors: literals, constants that are declared, the four operations, and constructors.
package struct Constants {
    private var values: [[Double]?]

    package init(_ model: SemanticModel) {
        values = Array(repeating: nil, count: model.tree.nodeCount)
        for id in values.indices {
            let node = model.tree[id]
            guard let type = model.type(of: node).value, type.columns == 1, let parts = unrounded(node, in: model)
            else { continue }
            let all = parts.count == 1 ? Array(repeating: parts[0], count: type.rows) : Array(parts.prefix(type.rows))
            let stored = all.compactMap { Self.stored($0, as: type.scalar) }
            if stored.count == type.rows { values[id] = stored }
        }
    }

    package func components(of node: SyntaxNode?) -> [Double]? { node.flatMap { values[$0.id] } }

    /// A scalar, or a vector whose components are all the same.
    package subscript(node: SyntaxNode?) -> Double? {
        components(of: node).flatMap { parts in parts.allSatisfy { $0 == parts[0] } ? parts[0] : nil }
    }

    /// The operands of each component in turn, if all are constant. A scalar serves every component.
    package func operands(of node: SyntaxNode) -> [[Double]]? {
        let parts = node.children.compactMap(components)
        guard parts.count == node.childCount, let count = parts.map(\.count).max() else { return nil }
        return (0..<count).map { index in parts.map { $0[min(index, $0.count - 1)] } }
    }

    private func unrounded(_ node: SyntaxNode, in model: SemanticModel) -> [Double]? {
        switch node.kind {
        case .literal:
            let isReal = model.type(of: node).value?.scalar.isReal == true
            let value =
                isReal ? Double(node.text.prefix { !"fFlL".contains($0) }) : node.tokens.first?.integer.map(Double.init)
            return value.map { [model.type(of: node) == .int ? Double(Int32(truncatingIfNeeded: Int($0))) : $0] }
        case .name:
            guard let symbol = model.symbol(of: node), symbol.node.kind == .declarator, symbol.isQualified(by: "const")
            else { return nil }
            return components(of: symbol.node.initializer)
        case .parenthesized: return components(of: node[0])
        case .prefix where node.text == "+": return components(of: node[0])
        case .prefix where node.text == "-": return components(of: node[0])?.map(-)
        case .call where ValueType(glsl: node.text) != nil:
            let parts = node.children.compactMap(components)
            return parts.count == node.childCount && !parts.isEmpty ? parts.flatMap(\.self) : nil
        case .binary:
            return Self.arithmetic(node.text).flatMap { operation in operands(of: node)?.map { operation($0[0], $0[1]) }
            }
        default: return nil
        }
    }

    private static func arithmetic(_ symbol: String) -> ((Double, Double) -> Double)? {
        switch symbol {
        case "+": (+)
        case "-": (-)
        case "*": (*)
        case "/": (/)
        default: nil
        }
    }

    /// Nil for what the type cannot hold, where compilers differ. Subnormals are flushed.
    private static func stored(_ value: Double, as scalar: ValueType.Scalar) -> Double? {
        switch scalar {
        case .float: Float(value).isNormal ? Double(Float(value)) : Float(value).isFinite ? 0 : nil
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
