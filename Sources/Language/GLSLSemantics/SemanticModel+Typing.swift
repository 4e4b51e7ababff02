import GLSLSyntax

extension SemanticModel {
    /// Of one name. Any more are not told apart, which keeps the time linear.
    static let mostOverloads = 256
    /// Of an array. Types are nested values, so this bounds the recursion over one.
    private static let mostDimensions = 8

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
        case .forLoop: return parent.condition != expression || type.converts(to: .bool)
        case .switchStatement, .arraySize: return type.converts(to: .value(ValueType(.uint)))
        case .jump:
            let function = parent.lineage.first { $0.kind == .function }
            return type.converts(to: function.flatMap(symbol)?.type ?? .unknown)
        default: return true
        }
    }

    private mutating func resolve(_ node: SyntaxNode) -> GLSLType? {
        func typed(_ part: SyntaxNode?) -> GLSLType { part.map(type) ?? .unknown }
        switch node.kind {
        case .literal: return .value(ValueType(Self.scalar(ofLiteral: node.text)))
        case .name:
            return symbol(of: node)?.type ?? BuiltInVariables.type(of: node.text) ?? assumedTypes[node.text] ?? .unknown
        case .parenthesized: return typed(node.operand)
        case .prefix, .postfix: return node.operator.flatMap { Operators.unary($0, typed(node.operand)) }
        case .binary: return node.operator.flatMap { Operators.binary($0, typed(node.left), typed(node.right)) }
        case .assignment: return node.operator.flatMap { Operators.assignment($0, typed(node.left), typed(node.right)) }
        case .conditional:
            return Operators.conditional(typed(node.condition), typed(node.whenTrue), typed(node.whenFalse))
        case .index: return Operators.index(typed(node.operand), typed(node.index))
        case .method: return .int
        case .member: return resolveMember(node, of: typed(node.operand))
        case .call: return resolveCall(node)
        default: return .unknown
        }
    }

    private mutating func resolveMember(_ node: SyntaxNode, of base: GLSLType) -> GLSLType? {
        switch base {
        // It may be one of `gl_in` or `gl_out`.
        case .unknown: return BuiltInVariables.type(of: node.text) ?? .unknown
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
            let made = sized(element, by: node)
            return constructs(made, from: arguments) ? made : nil
        }
        let own = functions[node.text] ?? []
        let builtIn = BuiltIn(named: node.text)?.overloads ?? []
        let signature = (own.isEmpty ? builtIn : own + builtIn).best(for: arguments)
        references[node.id] = signature?.symbol
        guard signature == nil, case .opaque(let sampler) = arguments.first else { return signature?.result }
        if ["sampler2D", "samplerCube", "sampler3D"].contains(sampler) { return nil }
        return BuiltIn(named: node.text)?.result(withSampler: sampler) ?? .unknown
    }

    /// As an array, if the node has sizes in square brackets. They have been typed already.
    mutating func sized(_ element: GLSLType, by node: SyntaxNode) -> GLSLType {
        let sizes = node.children(.arraySize)
        guard sizes.count <= Self.mostDimensions else { return .unknown }
        return sizes.reversed().reduce(element) { .array(of: $0, length: $1.value.flatMap { length(given: $0) }) }
    }

    private mutating func length(given size: SyntaxNode) -> Int? {
        if size.kind == .literal { return size.keyToken.integer }
        var known = exchange(&lengths, with: Constants())
        known.evaluate(through: size, in: self)
        lengths = known
        return lengths[size].flatMap { $0 > 0 ? Int(exactly: $0) : nil }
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
