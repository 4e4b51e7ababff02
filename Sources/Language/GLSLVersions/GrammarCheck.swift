import Diagnostics
import GLSLSemantics
import GLSLSyntax

/// One pass over a shader. This file has its expressions, and its extensions have the rest.
struct GrammarCheck {
    let code: WrittenCode
    let grammar: Grammar
    let isConstant: [Bool]
    private let includesHostText: Bool
    private(set) var violations: [Violation] = []

    var model: SemanticModel { code.model }
    var version: GLSLVersion { grammar.version }
    var browser: String { version == .es100 ? "WebGL 1" : "WebGL 2" }

    init(_ code: WrittenCode, grammar: Grammar, includesHostText: Bool) {
        self.code = code
        self.grammar = grammar
        self.includesHostText = includesHostText
        isConstant = code.model.constantExpressions()
    }

    /// The first use of a double, for a target that has none.
    static func doubles(in code: WrittenCode) -> [Violation] {
        let nodes = (0..<code.model.tree.nodeCount).lazy.map { code.model.tree[$0] }
        guard let node = nodes.first(where: { code.model.type(of: $0).value?.scalar == .double }) else { return [] }
        return [
            Violation(
                code: .missingFeature, message: "Metal has no doubles", place: node.place, node: node, remedy: nil,
                isRefused: true, written: code)
        ]
    }

    mutating func run() {
        checkDirectives()
        checkConversions()
        for id in 0..<model.tree.nodeCount {
            let node = model.tree[id]
            if node.kind.isExpression { check(expression: node) } else { check(declaring: node) }
        }
        for symbol in model.symbols { check(symbol) }
        if version.isES, code.stage == .fragment { checkDefaultPrecision() }
        guard grammar.isWebGL else { return }
        checkLimits()
        checkCalleesAreDefined()
        if version == .es100 { checkLoopsAndIndices() }
    }

    func isChecked(_ node: SyntaxNode) -> Bool {
        includesHostText || (!node.tokenRange.isEmpty && node.keyToken.isAuthors)
    }

    mutating func report(
        _ code: Diagnostic.Code, _ message: String, at node: SyntaxNode, remedy: Violation.Remedy? = nil,
        isRefused: Bool = true
    ) {
        guard isChecked(node) else { return }
        violations.append(
            Violation(
                code: code, message: message, place: node.place, node: node, remedy: remedy, isRefused: isRefused,
                written: self.code))
    }

    mutating func report(
        _ code: Diagnostic.Code, _ message: String, at span: Span, remedy: Violation.Remedy? = nil,
        isRefused: Bool = true
    ) {
        guard !span.file.isHostText else { return }
        violations.append(
            Violation(
                code: code, message: message, place: span.place, node: nil, remedy: remedy, isRefused: isRefused,
                written: self.code))
    }

    /// `what` follows "has no".
    mutating func require(
        _ feature: Availability?, _ what: @autoclosure () -> String, at node: SyntaxNode,
        remedy: @autoclosure () -> Violation.Remedy? = nil
    ) {
        guard let feature, !grammar.has(feature) else { return }
        let first = version.isES ? feature.es : feature.desktop
        let since =
            feature.isRemoved || first == Availability.never ? "" : "; \(GLSLVersion(first, isES: version.isES)) has"
        report(.missingFeature, "\(version) has no \(what())\(since)", at: node, remedy: remedy())
    }

    private mutating func checkConversions() {
        for conversion in model.implicitConversions where conversion.to.scalar != .double {
            let first = conversion.to.scalar == .float ? 120 : 400
            guard version.isES || version.number < first, !grammar.extensions.contains("GL_ARB_gpu_shader5") else {
                continue
            }
            let node = conversion.node
            let example = node.asLiteral(of: conversion.to) ?? "\(conversion.to)(…)"
            report(
                .implicitConversion,
                "\(version) does not convert \(conversion.from) to \(conversion.to); write \(example)",
                at: node, remedy: .convert(to: conversion.to))
        }
    }

    private mutating func check(expression node: SyntaxNode) {
        switch node.kind {
        case .literal: check(literal: node)
        case .name where model.symbol(of: node) == nil:
            guard node.text == "gl_FragColor" || node.text == "gl_FragData" else {
                return require(Availability.variables[node.text], node.text, at: node)
            }
            require(.removed, "\(node.text); declare an `out vec4`", at: node, remedy: .declareOutput)
        case .call: check(call: node)
        case .binary, .assignment, .prefix: check(operator: node)
        case .conditional:
            guard grammar.isWebGL || version == .es100, model.type(of: node).value == nil,
                model.type(of: node) != .unknown,
                grammar.isWebGL || holdsArray(model.type(of: node))
            else { break }
            report(
                .missingFeature, "in \(browser), ?: cannot give a struct, an array or void; use if", at: node,
                remedy: .select)
        case .member where node[0].flatMap({ model.type(of: $0).value?.rows }) == 1:
            require(.cLike, "swizzles of scalars", at: node, remedy: .spread)
        case .method:
            guard let operand = node[0].map(model.type) else { break }
            require(operand.value == nil ? .arraysAsValues : .cLike, "length() of \(operand)", at: node)
        case .initializerList: require(.cLike, "initialisers in braces", at: node, remedy: .useConstructor)
        case .index:
            guard case .array(.opaque, _) = node[0].map(model.type), let index = node[1], !isConstant[index.id],
                version != .es100
            else { break }
            require(Availability(desktop: 400, es: 320), "samplers that are chosen at run time", at: node)
        default: break
        }
    }

    private mutating func check(literal node: SyntaxNode) {
        switch model.type(of: node).value?.scalar {
        case .uint: require(.integers, "unsigned integers", at: node)
        case .double: require(.doubles, "doubles", at: node)
        case .float where node.text.last == "f" || node.text.last == "F":
            require(
                Availability(desktop: 120, es: 300), "suffix f", at: node,
                remedy: .respell(String(node.text.dropLast())))
        default: break
        }
    }

    private mutating func check(operator node: SyntaxNode) {
        let symbol = node.kind == .assignment ? String(node.text.dropLast()) : node.text
        let types = node.children.map(model.type)
        if ["%", "<<", ">>", "&", "|", "^", "~"].contains(symbol) {
            require(
                .integers, "operator \(node.text)", at: node,
                remedy: node.text == "%" ? Emulation(remainderOf: types).map { .emulate($0) } : nil)
        } else if ["=", "==", "!="].contains(node.text), types.contains(where: holdsArray) {
            require(.arraysAsValues, "\(node.text) for arrays", at: node)
        } else if symbol == ",", grammar.isWebGL, version != .es100,
            types.contains(where: { $0 == .void || holdsArray($0) })
        {
            report(.missingFeature, "in \(browser), an operand of a comma cannot be void or hold an array", at: node)
        }
    }

    private mutating func check(call node: SyntaxNode) {
        if !node.children(.arraySize).isEmpty { require(.arraysAsValues, "array constructors", at: node) }
        guard model.symbol(of: node) == nil, !code.hostFunctions.contains(node.text) else { return }
        let name = node.text
        if let type = Availability(ofType: name) { return require(type, "type \(name)", at: node) }
        if let modern = BuiltIns.olderLookups[name] { return check(olderLookup: node, modern: modern) }
        guard let signature = model.builtInSignature(of: node) else { return }
        let what = "\(name)(\(signature.parameters.map(\.description).joined(separator: ", ")))"
        require(
            Availability.functions[name] ?? overload(name, signature), what, at: node,
            remedy: Self.remedy(forCall: node, signature))
    }

    /// For a function that every version has, though not for all types. Desktop GLSL would convert the integers.
    private func overload(_ name: String, _ signature: Signature) -> Availability? {
        let scalars = signature.parameters.compactMap(\.value?.scalar)
        if name == "mix", scalars.last == .bool {
            return scalars[0] == .float
                ? .integers : Availability(desktop: 450, es: 310, extensions: ["GL_EXT_shader_integer_mix"])
        }
        let isOfIntegers = ["abs", "sign", "min", "max", "clamp"].contains(name) && scalars.first == .int
        return isOfIntegers ? Availability(desktop: 110, es: 300) : nil
    }

    private static func remedy(forCall node: SyntaxNode, _ signature: Signature) -> Violation.Remedy? {
        if ["dFdx", "dFdy", "fwidth"].contains(node.text) { return .addExtension("GL_OES_standard_derivatives") }
        if node.text == "texture" || node.text == "textureProj" {
            let shape = signature.parameters[0].description.dropFirst("sampler".count)
            return .respell("texture\(shape)\(node.text.dropFirst("texture".count))")
        }
        return Emulation(of: node.text, signature).map { .emulate($0) }
    }

    private mutating func check(olderLookup node: SyntaxNode, modern: String) {
        let name = node.text
        guard grammar.has(.removed) else {
            return require(.removed, "\(name)(); write \(modern)()", at: node, remedy: .respell(modern))
        }
        guard version.isES else { return }
        let extensionName = "GL_EXT_shader_texture_lod"
        if name.contains("3D") {
            require(Availability(ofType: "sampler3D"), name + "()", at: node)
        } else if name.hasSuffix("EXT") {
            let feature = Availability(desktop: Availability.never, es: Availability.never, extensions: [extensionName])
            require(feature, "\(name)() without \(extensionName)", at: node, remedy: .addExtension(extensionName))
        } else if modern.contains("Grad") || (modern.contains("Lod") && code.stage == .fragment) {
            report(
                .missingFeature, "\(version) has no \(name)() here; \(extensionName) has \(name)EXT()", at: node,
                remedy: .respell(name + "EXT"))
        }
    }

    func holdsArray(_ type: GLSLType) -> Bool {
        if case .structure(let id, _) = type {
            return model.symbols[id].parts.contains { holdsArray(model.symbols[$0].type) }
        }
        if case .array = type { return true }
        return false
    }
}

extension SyntaxNode {
    /// A decimal whole number, perhaps negative, as a literal of another scalar type. Nil for any other expression.
    package func asLiteral(of type: ValueType) -> String? {
        if kind == .prefix, text == "-", type.scalar == .float { return self[0]?.asLiteral(of: type).map { "-" + $0 } }
        guard kind == .literal, let value = keyToken.integer, "\(value)" == text, value <= Int32.max else { return nil }
        return type.scalar == .uint ? text + "u" : text + ".0"
    }
}
