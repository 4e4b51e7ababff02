import GLSLSyntax

extension SemanticModel {
    /// Of one name. Any more are not told apart, which keeps the time linear.
    static let mostOverloads = 256

    /// From its children's types. Returns whether they fit; if not, its type is unknown.
    @discardableResult
    mutating func assignType(to node: SyntaxNode) -> Bool {
        let type = resolve(node)
        types[node.id] = type ?? .unknown
        return type != nil
    }

    /// Whether a whole expression has the type that its statement needs.
    func fitsItsStatement(_ expression: SyntaxNode) -> Bool {
        guard let parent = expression.parent else { return true }
        let type = type(of: expression)
        switch parent.kind {
        case .declarator: return type.converts(to: symbol(of: parent)?.type ?? .unknown)
        case .ifStatement, .whileLoop, .doLoop: return type.converts(to: .bool)
        case .forLoop: return parent[1] != expression || type.converts(to: .bool)
        case .switchStatement, .arraySize: return type.converts(to: .value(ValueType(.uint)))
        case .jump:
            let function = parent.lineage.first { $0.kind == .function }
            return type.converts(to: function.flatMap(symbol)?.type ?? .unknown)
        default: return true
        }
    }

    private mutating func resolve(_ node: SyntaxNode) -> GLSLType? {
        func operand(_ index: Int) -> GLSLType { node[index].map(type) ?? .unknown }
        switch node.kind {
        case .literal: return .value(ValueType(Self.scalar(ofLiteral: node.text)))
        case .name:
            return symbol(of: node)?.type ?? BuiltIns.type(ofVariable: node.text) ?? assumedTypes[node.text] ?? .unknown
        case .parenthesized: return operand(0)
        case .prefix, .postfix: return Operators.unary(node.text, operand(0))
        case .binary: return Operators.binary(node.text, operand(0), operand(1))
        case .assignment: return Operators.assignment(node.text, operand(0), operand(1))
        case .conditional: return Operators.conditional(operand(0), operand(1), operand(2))
        case .index: return Operators.index(operand(0), operand(1))
        case .method: return .int
        case .member: return resolveMember(node, of: operand(0))
        case .call: return resolveCall(node)
        default: return .unknown
        }
    }

    private mutating func resolveMember(_ node: SyntaxNode, of base: GLSLType) -> GLSLType? {
        switch base {
        case .unknown: return .unknown
        case .value(let type): return Operators.swizzle(node.text, of: type)
        case .structure(let id, _):
            references[node.id] = members[id]?[node.text]
            return symbol(of: node)?.type
        default: return nil
        }
    }

    private mutating func resolveCall(_ node: SyntaxNode) -> GLSLType? {
        let arguments = node.arguments.map(type)
        let structure = symbol(of: node).flatMap { $0.kind == .structure ? $0 : nil }
        if let element = structure?.type ?? (functions[node.text] == nil ? GLSLType(builtIn: node.text) : nil) {
            let made = element.sized(by: node)
            return constructs(made, from: arguments) ? made : nil
        }
        let own = functions[node.text] ?? []
        let builtIn = BuiltIns.overloads(of: node.text)
        let signature = (own.isEmpty ? builtIn : own + builtIn).best(for: arguments)
        references[node.id] = signature?.symbol
        if signature == nil, case .opaque(let sampler) = arguments.first, !BuiltIns.checkedSamplers.contains(sampler) {
            return .unknown
        }
        return signature?.result
    }

    private func constructs(_ type: GLSLType, from arguments: [GLSLType]) -> Bool {
        switch type {
        case .value(let value): return Operators.construct(value, from: arguments)
        case .array(let element, _): return arguments.allSatisfy { $0.converts(to: element) }
        case .structure(let id, _):
            let members = symbols[id].parts
            return members.count == arguments.count
                && zip(arguments, members).allSatisfy { $0.converts(to: symbols[$1].type) }
        default: return type == .unknown
        }
    }

    private static func scalar(ofLiteral text: String) -> ValueType.Scalar {
        if text == "true" || text == "false" { return .bool }
        let letters = text.utf8.map { $0 | 0x20 }
        if letters.last == UInt8(ascii: "u") { return .uint }
        if letters.contains(UInt8(ascii: "x")) { return .int }
        if letters.contains(UInt8(ascii: "l")) { return .double }
        return letters.contains(where: ".ef".utf8.contains) ? .float : .int
    }
}
