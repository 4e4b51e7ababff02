import Diagnostics
import GLSLSemantics
import GLSLSyntax

/// Directives, statements, qualifiers, names and initialisers.
extension GrammarCheck {
    mutating func checkDirectives() {
        let start = model.tree.tokens.first(where: \.isAuthors)?.siteSpan
        if code.stage == .compute, !grammar.has(.compute), let span = code.directives.versionLine ?? start {
            report(.missingFeature, "\(version) has no compute shaders", at: span)
        }
        guard version.isES else { return }
        if let declared = code.directives.version, let line = code.directives.versionLine {
            if declared != version {
                let message = "\(code.target.rawValue) does not take \(declared); the nearest is `\(version.directive)`"
                report(.wrongVersion, message, at: line, remedy: .setVersion(version))
            } else if version != .es100, line.line > 1, code.target.isES {
                let message = "\(version) wants #version on the first line, before any comment"
                report(.wrongVersion, message, at: line, isRefused: false)
            }
        } else if version != .es100, code.hostVersion == nil, let start {
            report(.wrongVersion, "this code needs `\(version.directive)`", at: start, remedy: .setVersion(version))
        }
        for irregularity in code.directives.irregularities {
            let (token, problem): (Token, String) =
                switch irregularity {
                case .undefinedName(let name):
                    (name, "does not take '\(name.text)', which is no macro, for 0; use #ifdef")
                case .redefinition(let name): (name, "does not let the macro '\(name.text)' change; #undef it first")
                case .reservedMacro(let name): (name, "reserves the macro name '\(name.text)'")
                case .pasting(let symbol): (symbol, "has no ##")
                }
            if case .pasting = irregularity, !grammar.isWebGL, version != .es100 { continue }
            report(.preprocessor, "\(grammar.isWebGL ? browser : version.description) \(problem)", at: token.siteSpan)
        }
    }

    /// Any node that is no expression.
    mutating func check(declaring node: SyntaxNode) {
        switch node.kind {
        case .typeName where model.symbol(of: node) == nil:
            require(Availability(ofType: node.text), "type \(node.text)", at: node)
            if !node.children(.arraySize).isEmpty { require(.arraysAsValues, "arrays as types", at: node) }
        case .qualifier: check(qualifier: node)
        case .precision: require(Availability.qualifiers["highp"], "precision statements", at: node)
        case .interfaceBlock:
            let isUniform = node.parent?.isQualified(by: "uniform") == true
            require(Availability(140, isUniform ? 300 : 310), "interface blocks", at: node)
            checkLayout(ofBlock: node)
        case .structure where version.isES && node.parent?.parent?.kind == .structure:
            report(.missingFeature, "\(version) has no struct that is defined inside another", at: node)
        case .function where version.isES && node.parent?.kind != .unit:
            report(.missingFeature, "\(version) has no prototypes inside functions", at: node)
        case .empty where version.isES && version.number < 320 && node.parent?.kind == .unit && !grammar.isWebGL:
            report(.missingFeature, "\(version) has no lone semicolon outside functions", at: node, isRefused: false)
        case .switchStatement:
            require(.integers, "switch", at: node)
            guard version.isES, let last = node.body?.children.last, last.kind == .caseLabel
            else { break }
            report(.missingFeature, "\(version) wants a statement after the last label; add break", at: last)
        case .declarator: check(declarator: node)
        default: break
        }
    }

    private mutating func checkLayout(ofBlock block: SyntaxNode) {
        guard let declaration = block.parent,
            let kind = declaration.qualifiers.first(where: { ["uniform", "buffer"].contains($0.text) })
        else { return }
        let defaults = model.tree.root.children.filter {
            $0.id < block.id && $0.typeSpecifier == nil && $0.isQualified(by: kind.text)
        }
        let words: [String] = (defaults + [declaration]).flatMap(\.qualifiers).flatMap(\.tokens).map(\.text)
        // Vulkan has a default of its own.
        guard
            !words.contains(where: ["std140", "std430", "shared", "packed", "scalar", "push_constant", "set"].contains)
        else { return }
        let usual: String = kind.text == "buffer" ? "std430" : "std140"
        report(
            .blockLayout,
            "the block '\(block.text)' has no layout, so in a host of your own the driver chooses its offsets; write layout(\(usual))",
            at: kind, remedy: .respell("layout(\(usual)) \(kind.text)"), isRefused: false)
    }

    private mutating func check(qualifier node: SyntaxNode) {
        let word = node.text
        let isGlobal = node.parent?.parent?.kind == .unit
        let isVertex = code.stage == .vertex
        switch word {
        case "attribute", "varying":
            let modern = word == "varying" && isVertex ? "out" : "in"
            require(.removed, "`\(word)`; write `\(modern)`", at: node, remedy: .respell(modern))
        case "in" where isGlobal:
            require(.integers, "global `in`", at: node, remedy: .respell(isVertex ? "attribute" : "varying"))
        case "out" where isGlobal:
            require(.integers, "global `out`", at: node, remedy: isVertex ? .respell("varying") : nil)
        case "layout" where grammar.has(Availability.qualifiers[word] ?? .integers):
            for token in node.tokens {
                require(
                    Availability.layouts[token.text], "layout(\(token.text))", at: node,
                    remedy: token.text == "binding" ? .remove : nil)
            }
            let isAtEnds = node.parent?.qualifiers.contains { $0.text == (isVertex ? "in" : "out") } == true
            guard !isAtEnds, node.tokens.contains(where: { $0.text == "location" }) else { break }
            let availability = Availability(410, 310, "ARB_separate_shader_objects", "ARB_explicit_uniform_location")
            require(availability, "layout(location) here", at: node, remedy: .remove)
        default:
            require(
                Availability.qualifiers[word], "`\(word)`", at: node,
                remedy: ["precise", "layout"].contains(word) ? .remove : nil)
        }
    }

    private mutating func check(declarator node: SyntaxNode) {
        guard let symbol = model.symbol(of: node) else { return }
        if case .array(let element, _) = symbol.type {
            if case .array = element { require(.arraysOfArrays, "arrays of arrays", at: node) }
            let sizes = node.children(.arraySize) + (node.parent?.typeSpecifier?.children(.arraySize) ?? [])
            if version.isES, symbol.kind != .member, node.initializer == nil, sizes.contains(where: { $0.value == nil })
            {
                report(.missingFeature, "\(version) has no arrays without a size", at: node)
            }
        }
        guard let value = node.initializer, value.argument(0)?.text != Naming.unsetMarker else { return }
        if symbol.isQualified(by: "uniform") {
            return require(
                Availability(120, nil), "initialisers for uniforms", at: node,
                remedy: .remove)
        }
        guard !isConstant[value.id] else { return }
        if symbol.isQualified(by: "const"), !grammar.has(.cLike) {
            report(.notConstant, "in \(version) a const needs a constant initialiser", at: node, remedy: .dropConst)
        } else if symbol.kind == .global, version.isES {
            // For the sake of old pages, browsers let GLSL ES 1.00 read uniforms and other globals here.
            let isTolerated = grammar.isWebGL && version == .es100 && value.descendants.allSatisfy(isPlainRead)
            report(
                .notConstant, "in \(version) a global's initialiser must be constant; assign it in a function",
                at: node,
                remedy: .initialiseInMain, isRefused: !isTolerated)
        }
    }

    private func isPlainRead(_ node: SyntaxNode) -> Bool {
        let symbol = model.symbol(of: node)
        if node.kind == .name { return symbol?.isQualified(by: "varying", "attribute") == false }
        return !node.isWrite && symbol?.kind != .function && model.builtIn(calledBy: node)?.level == nil
    }

    mutating func check(_ symbol: Symbol) {
        let name = symbol.name
        guard symbol.node.kind == .function || symbol.node.kind == .declarator || symbol.node.isNamed else { return }
        if version.reserves(name) {
            report(.reservedName, "\(version) reserves the name '\(name)'", at: symbol.node, remedy: .rename)
        } else if grammar.isWebGL, name.contains("__") || name.hasPrefix("webgl_") || name.hasPrefix("_webgl_") {
            report(
                .reservedName, "WebGL reserves names that hold __ or begin with webgl_", at: symbol.node,
                remedy: .rename)
        } else if symbol.kind == .function, version.isES, isBuiltIn(symbol) {
            report(
                .reservedName, "\(version) does not let a shader define \(name)() again", at: symbol.node,
                remedy: .rename)
        }
    }

    /// GLSL ES 1.00 lets a shader add overloads, and 3.00 does not.
    private func isBuiltIn(_ function: Symbol) -> Bool {
        guard let builtIn = BuiltIn(named: function.name),
            grammar.has(BuiltIn.olderLookups[function.name] == nil ? builtIn.row.availability : .removed)
        else { return false }
        guard version == .es100 else { return true }
        let parameters = model.partTypes(of: function)
        return parameters.first?.value?.scalar != .int && builtIn.overloads.contains { $0.parameters == parameters }
    }

    /// A fragment shader has no default precision for floats.
    mutating func checkDefaultPrecision() {
        let statement = model.tree.nodes(.precision).first { $0.tokens.contains { $0.text == "float" } }
        let bare = model.symbols.first { symbol in
            symbol.type.element.value?.scalar == .float && isChecked(symbol.node)
                && !symbol.isQualified(by: "highp", "mediump", "lowp")
        }
        guard let bare, bare.node.key < statement?.key ?? .max else { return }
        report(
            .noPrecision,
            "a fragment shader in \(version) needs a precision for floats; write `precision highp float;`",
            at: bare.node, remedy: .addPrecision)
    }
}
