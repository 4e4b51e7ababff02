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
                return ImplicitConversion(
                    node: node, from: from, to: ValueType(scalar, rows: from.rows, columns: from.columns))
            }
        }
    }

    /// The overload of a built-in function that a call chooses.
    package func builtInSignature(of call: SyntaxNode) -> Signature? {
        guard call.kind == .call, symbol(of: call) == nil else { return nil }
        return BuiltIns.overloads(of: call.text).best(for: call.arguments.map(type))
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
        case .binary where ![",", "<<", ">>"].contains(node.text):
            guard let left = node[0].flatMap({ type(of: $0).value }),
                let right = node[1].flatMap({ type(of: $0).value }),
                let scalar = left.scalar.unified(with: right.scalar)
            else { return [] }
            return node.children.map { ($0, .value(ValueType(scalar))) }
        case .assignment where node.text != "<<=" && node.text != ">>=": return [(node[1], type(of: node))]
        case .conditional: return [(node[1], type(of: node)), (node[2], type(of: node))]
        case .declarator: return [(node.initializer, symbol(of: node)?.type ?? .unknown)]
        case .jump: return [(node[0], node.function.flatMap(symbol)?.type ?? .unknown)]
        case .caseLabel: return [(node[0], node.parent?.parent?[0].map(type) ?? .unknown)]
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

    /// For each node, whether it is a constant expression (section 4.3.3). The variables in `also` count as constants.
    package func constantExpressions(also: Set<Int> = []) -> [Bool] {
        var isConstant = [Bool](repeating: false, count: tree.nodeCount)
        for id in isConstant.indices {
            let node = tree[id]
            let areOperandsConstant = node.children.allSatisfy { isConstant[$0.id] }
            switch node.kind {
            case .literal, .method, .arraySize: isConstant[id] = true
            case .name:
                guard let symbol = symbol(of: node) else {
                    isConstant[id] = node.text.hasPrefix("gl_Max")
                    break
                }
                let isDeclaredConstant = symbol.kind != .parameter && symbol.isQualified(by: "const")
                isConstant[id] = isDeclaredConstant || also.contains(symbol.node.id)
            case .call:
                let varies = ["tex", "dFd", "fwidth", "noise"].contains(where: node.text.hasPrefix)
                isConstant[id] = areOperandsConstant && (symbol(of: node).map { $0.kind == .structure } ?? !varies)
            case .binary, .prefix, .parenthesized, .member, .index, .conditional, .initializerList:
                isConstant[id] = areOperandsConstant && !node.isWrite && node.text != ","
            default: break
            }
        }
        return isConstant
    }
}
