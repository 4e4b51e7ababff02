import Diagnostics
import GLSLRewrites
import GLSLSemantics
import GLSLSyntax

/// One pass over a shader. This file has its expressions, and its extensions have the rest.
struct GrammarCheck {
    private static let emulations = HelperLibrary(
        [.once("determinants"), .sizes("emulations"), .matrices("emulations")], suffix: "Emulated")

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
        guard let node = code.model.tree.allNodes.first(where: { code.model.type(of: $0).value?.scalar == .double })
        else { return [] }
        return [
            Violation(
                code: .missingFeature, message: "Metal has no doubles", place: node.place, node: node, remedy: nil,
                isRefused: true, written: code)
        ]
    }

    mutating func run() {
        checkDirectives()
        checkConversions()
        for node in model.tree.allNodes {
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
        guard let feature else { return }
        guard !grammar.has(feature) else {
            guard feature.isRemoved, grammar.isCoreProfile else { return }
            let message = "the core profile of \(version), as on macOS, has no \(what())"
            return report(.removedName, message, at: node, remedy: remedy(), isRefused: false)
        }
        let first = version.isES ? feature.es : feature.desktop
        let since = first.flatMap { feature.isRemoved ? nil : "; \(GLSLVersion($0, isES: version.isES)) has" } ?? ""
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
                let legacy: Availability = version.isES ? Availability(nil, nil) : .removed
                return require(node.text.isLegacyName ? legacy : Availability.variables[node.text], node.text, at: node)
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
        case .member where node.operand.flatMap({ model.type(of: $0).value?.rows }) == 1:
            require(.cLike, "swizzles of scalars", at: node, remedy: .spread)
        case .method:
            guard let operand = node.operand.map(model.type) else { break }
            require(operand.value == nil ? .arraysAsValues : .cLike, "length() of \(operand)", at: node)
        case .initializerList: require(.cLike, "initialisers in braces", at: node, remedy: .useConstructor)
        case .index:
            guard case .array(.opaque, _) = node.operand.map(model.type), let index = node.index, !isConstant[index.id],
                version != .es100
            else { break }
            require(Availability(400, 320), "samplers that are chosen at run time", at: node)
        default: break
        }
    }

    private mutating func check(literal node: SyntaxNode) {
        switch model.type(of: node).value?.scalar {
        case .uint: require(.integers, "unsigned integers", at: node)
        case .double: require(.doubles, "doubles", at: node)
        case .float where node.text.last == "f" || node.text.last == "F":
            require(
                Availability(120, 300), "suffix f", at: node,
                remedy: .respell(String(node.text.dropLast())))
        default: break
        }
    }

    private mutating func check(operator node: SyntaxNode) {
        guard let symbol = node.operator else { return }
        let types = node.children.map(model.type)
        if symbol.needsIntegers {
            require(
                .integers, "operator \(node.text)", at: node,
                remedy: node.binaryOperator == .remainder ? Self.emulating("remainder", types) : nil)
        } else if symbol == .assign || symbol.isEquality, types.contains(where: holdsArray) {
            require(.arraysAsValues, "\(node.text) for arrays", at: node)
        } else if symbol == .comma, grammar.isWebGL, version != .es100,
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
        if let modern = BuiltIn.olderLookups[name] { return check(olderLookup: node, modern: modern) }
        guard let builtIn = model.builtIn(calledBy: node), let parameters = model.builtInSignature(of: node)?.parameters
        else { return }
        require(
            Self.availability(of: builtIn, taking: parameters),
            "\(name)(\(parameters.map(\.description).joined(separator: ", ")))",
            at: node, remedy: Self.remedy(for: builtIn, taking: parameters))
    }

    /// Some functions are in every version, though not for all types. Desktop GLSL would convert the integers.
    private static func availability(of builtIn: BuiltIn, taking parameters: [GLSLType]) -> Availability {
        let scalars = parameters.compactMap(\.value?.scalar)
        if builtIn == .mix, scalars.last == .bool {
            return scalars[0] == .float ? .integers : Availability(450, 310, "EXT_shader_integer_mix")
        }
        return builtIn.kind == .selection && scalars.first == .int ? Availability(110, 300) : builtIn.row.availability
    }

    private static func remedy(for builtIn: BuiltIn, taking parameters: [GLSLType]) -> Violation.Remedy? {
        let shape = parameters.first?.description.dropFirst("sampler".count) ?? ""
        return switch builtIn {
        case .dFdx, .dFdy, .fwidth: .addExtension("GL_OES_standard_derivatives")
        case .texture: .respell("texture\(shape)")
        case .textureProj: .respell("texture\(shape)Proj")
        default: emulating(builtIn.rawValue, parameters)
        }
    }

    private static func emulating(_ name: String, _ parameters: [GLSLType]) -> Violation.Remedy? {
        emulations.helper(name, taking: parameters).map { .emulate($0) }
    }

    private mutating func check(olderLookup node: SyntaxNode, modern: BuiltIn) {
        let name = node.text
        guard grammar.has(.removed) else {
            return require(.removed, "\(name)(); write \(modern)()", at: node, remedy: .respell(modern.rawValue))
        }
        guard version.isES else { return }
        let extensionName = "GL_EXT_shader_texture_lod"
        if name.contains("3D") {
            require(Availability(ofType: "sampler3D"), name + "()", at: node)
        } else if name.hasSuffix("EXT") {
            let feature = Availability(nil, nil, "EXT_shader_texture_lod")
            require(feature, "\(name)() without \(extensionName)", at: node, remedy: .addExtension(extensionName))
        } else if modern.level == .gradients || (modern.level == .explicit && code.stage == .fragment) {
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
        if self.operator == .negate, type.scalar == .float { return operand?.asLiteral(of: type).map { "-" + $0 } }
        guard kind == .literal, let value = keyToken.integer, "\(value)" == text, value <= Int32.max else { return nil }
        return type.scalar == .uint ? text + "u" : text + ".0"
    }
}
