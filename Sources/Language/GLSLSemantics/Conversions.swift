import GLSLSyntax

/// An expression that GLSL converts without being asked to (4.50, section 4.1.10).
package struct ImplicitConversion: Sendable {
    package let node: SyntaxNode
    package let from: ValueType
    package let to: ValueType
}

extension SemanticModel {
    package var implicitConversions: [ImplicitConversion] {
        (0..<tree.nodeCount).flatMap { id in
            expectedTypes(under: tree[id]).compactMap { node, expected -> ImplicitConversion? in
                guard let node, let from = type(of: node).value, let scalar = expected.value?.scalar,
                    from.scalar != scalar
                else { return nil }
                return ImplicitConversion(node: node, from: from, to: from.of(scalar))
            }
        }
    }

    /// The type that `{ … }` stands for, from where it stands.
    package func listType(of list: SyntaxNode) -> GLSLType {
        guard let parent = list.parent else { return .unknown }
        guard parent.kind == .initializerList else { return symbol(of: parent)?.type ?? .unknown }
        return partType(parent.children.firstIndex(of: list) ?? 0, of: listType(of: parent))
    }

    private func partType(_ index: Int, of whole: GLSLType) -> GLSLType {
        switch whole {
        case .array(let element, _): element
        case .structure(let id, _): symbols[id].parts.dropFirst(index).first.map { symbols[$0].type } ?? .unknown
        case .value(let type): .value(ValueType(type.scalar, rows: type.columns > 1 ? type.rows : 1))
        default: .unknown
        }
    }

    /// For some of a node's children, a type whose scalar they must have.
    private func expectedTypes(under node: SyntaxNode) -> [(SyntaxNode?, GLSLType)] {
        switch node.kind {
        case .binary where node.operator != .comma && node.operator?.isShift == false:
            guard let left = node.left.flatMap({ type(of: $0).value }),
                let right = node.right.flatMap({ type(of: $0).value }),
                let scalar = left.scalar.unified(with: right.scalar)
            else { return [] }
            return node.children.map { ($0, .value(ValueType(scalar))) }
        case .assignment where node.operator?.isShift == false: return [(node.right, type(of: node))]
        case .conditional: return [(node.whenTrue, type(of: node)), (node.whenFalse, type(of: node))]
        case .declarator: return [(node.initializer, symbol(of: node)?.type ?? .unknown)]
        case .jump: return [(node.value, node.function.flatMap(symbol)?.type ?? .unknown)]
        case .caseLabel: return [(node.value, node.parent?.parent?.condition.map(type) ?? .unknown)]
        case .initializerList: return node.children.enumerated().map { ($1, partType($0, of: listType(of: node))) }
        case .call:
            if let function = symbol(of: node), function.kind == .function {
                return zip(node.arguments, function.parts).map { ($0, symbols[$1].type) }
            }
            if let signature = builtInSignature(of: node) {
                return zip(node.arguments, signature.parameters).map { ($0, $1) }
            }
            guard type(of: node).value == nil else { return [] }
            return node.arguments.enumerated().map { ($1, partType($0, of: type(of: node))) }
        default: return []
        }
    }
}
