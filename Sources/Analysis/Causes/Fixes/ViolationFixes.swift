import Diagnostics
import GLSLVersions
import SceneModel

/// Fixes for what a version of GLSL forbids.
extension Fix {
    /// For all the globals whose initialisers must move into an entry point. They go together, since one may use another.
    package init?(initialisingInEntry violations: [Violation], in context: FixContext) {
        let shaders: [ObjectIdentifier] = violations.map { ObjectIdentifier($0.written.model.tree) }.uniqued
        let fixes: [Fix] = shaders.compactMap { tree in
            Self.initialising(
                violations.filter { ObjectIdentifier($0.written.model.tree) == tree }, shaderCount: shaders.count,
                context)
        }
        guard fixes.count == shaders.count else { return nil }
        self.init(joining: fixes)
    }

    private static func initialising(_ violations: [Violation], shaderCount: Int, _ context: FixContext) -> Fix? {
        let model = violations[0].written.model
        guard let entry = model.authorsEntryPoint, let site = Site(entry, in: model, context: context) else {
            return nil
        }
        let declarators: [Site] = violations.compactMap { $0.node.flatMap(site.site) }
        let values: [String] = declarators.compactMap { $0.text(of: $0.node.initializer) }
        guard values.count == violations.count, declarators.allSatisfy({ $0.node.key < entry.key }) else { return nil }
        // Each pass that includes a global is given its assignment.
        let areReached = declarators.allSatisfy {
            $0.isAlwaysDeclared(before: entry)
                || (context.sources(reading: $0.span.file).count == shaderCount && !context.isShared($0.span.file)
                    && $0.layout.branches(at: $0.span.range.lowerBound).isEmpty)
        }
        guard areReached else { return Fix(blockedBy: Site.conditionalGlobal) }
        let names: [String] = declarators.map(\.node.keyToken.span.text)
        let functions: [Span] = model.tree.root.children(.function).compactMap { $0.spelling(beside: $0.keyToken) }
        let isUsedUnseen = context.idleTokens.contains { token in
            names.contains(token.text)
                && !functions.contains { $0.file.name == token.span.file.name && $0.range.overlaps(token.span.range) }
        }
        guard !isUsedUnseen else {
            return Fix(blockedBy: "a branch that did not run may need the global before main() begins")
        }
        let assignments: [String] = zip(names, values).map { "\($0) = \($1);" }
        let removals: [TextEdit?] = declarators.flatMap { $0.textEdits($0.node.replacingInitializer(with: "")) }
        let parameters: [String] = entry.children(.parameter).map(\.text)
        guard declarators.flatMap(\.node.tokens).contains(where: { parameters.contains($0.text) }) else {
            return Fix(removals + assignments.map { site.insertingFirst($0, in: entry) }, kind: .spelling)
        }
        // A parameter hides one of the names.
        let name: String = context.freeName("setGlobals", in: site.span.file)
        let function = TextEdit(
            site.span.start, "void \(name)() { \(assignments.joined(separator: " ")) }" + site.span.file.newline)
        return Fix(removals + [function, site.insertingFirst(name + "();", in: entry)], kind: .spelling)
    }
}

extension Violation {
    /// The names that GLSL ES 3.00 removed, or the start of them, and the likeliest of those that it reserved.
    private static let removedStems = ["gl_FragColor", "gl_FragData", "gl_FragDepthEXT", "texture2D", "textureCube"]
    private static let newWords: Set<String> = [
        "attribute", "varying", "smooth", "flat", "centroid", "layout", "case", "texture", "sample", "filter", "common",
        "active",
    ]

    package func fix(in context: FixContext) -> Fix? { edit(in: context)?.ofKind(.spelling) }

    private func edit(in context: FixContext) -> Fix? {
        switch remedy {
        case .setVersion(let version): return settingVersion(version, in: context)
        case .addPrecision: return Fix([insertingAtTop("#ifdef GL_ES\nprecision highp float;\n#endif")])
        case .addExtension(let name): return Fix([insertingAtTop("#extension \(name) : enable", isFirst: true)])
        default: break
        }
        guard let node else { return nil }
        // An operand is converted where it is used.
        if case .convert = remedy {
            let user: Site? = node.parent.flatMap { Site($0, in: written.model, context: context) }
            return user.map { $0.needingFixedTypes(editing(at: $0)) } ?? Fix(blockedBy: Site.tangled)
        }
        guard let site = Site(node, in: written.model, context: context) else { return Fix(blockedBy: Site.tangled) }
        switch remedy {
        case .rename: return site.renamingSymbol
        case .boundLoop: return site.boundingLoop
        case .declareOutput: return declaringOutput(site)
        default: return editing(at: site)
        }
    }

    private func editing(at site: Site) -> Fix? {
        var helpers = Helpers(at: site)
        let edits = edits { helpers.add($0) }
        return helpers.added(to: edits.flatMap { Fix(site.textEdits($0)) })
    }

    /// The file that the scene names, rather than an include.
    private var mainFile: SourceFile? {
        written.directives.versionLine?.file
            ?? written.model.tree.main.map(\.keyToken.siteSpan.file).flatMap {
                $0.isHostText ? nil : $0
            }
    }

    /// After `#version`, and unless `isFirst` after any `#extension`.
    private func insertingAtTop(_ lines: String, isFirst: Bool = false) -> TextEdit? {
        guard let file = mainFile else { return nil }
        let leading = file.tokens.lines.first { line in
            line.first?.text != "#"
                || !(isFirst ? ["version"] : ["version", "extension"]).contains(line.dropFirst().first?.text)
        }
        guard let start = leading?.first?.span.range.lowerBound else { return nil }
        let padding = file.indentation(at: start) == nil ? file.newline : ""
        return TextEdit(file.gap(at: start), padding + (lines + "\n").replacing("\n", with: file.newline))
    }

    private func settingVersion(_ version: GLSLVersion, in context: FixContext) -> Fix? {
        let old: String? = context.idleWords.filter {
            Self.newWords.contains($0) || Self.removedStems.contains(where: $0.hasPrefix)
        }.min()
        if let old, written.directives.version?.number ?? 0 < 130, version.number >= 300,
            !context.testedNames.contains("__VERSION__")
        {
            return Fix(blockedBy: "a branch that did not run says `\(old)`, which that version does not take")
        }
        if let line = written.directives.versionLine { return Fix([TextEdit(line, version.directive)]) }
        guard let file = mainFile else { return nil }
        let start = file.bytes.starts(with: "\u{FEFF}".utf8) ? 3 : 0
        return Fix([TextEdit(file.gap(at: start), version.directive + file.newline)])
    }

    private func declaringOutput(_ site: Site) -> Fix? {
        let uses = written.model.tree.nodes(.name).filter { $0.text == "gl_FragColor" && $0.keyToken.isAuthors }
        guard let first = uses.first?.function, let function = site.site(first)?.span else { return nil }
        let name = site.context.freeName("fragColor", in: function.file)
        let start: Int =
            site.context.layout(of: function.file).branches(at: function.range.lowerBound).last?.opening
            ?? function.range.lowerBound
        let declaration = TextEdit(function.file.gap(at: start), "out vec4 \(name);" + function.file.newline)
        return Fix([declaration] + uses.map { TextEdit($0.keyToken.span, name) })
    }
}

extension Site {
    /// The most that a `mediump` counter can reach.
    private static let mostTurns = 32767

    /// In every pass that shares the declaration. The name of a uniform is part of what its host sets, so that stays.
    fileprivate var renamingSymbol: Fix? {
        guard model.symbol(of: node)?.isQualified(by: "uniform") == false else { return nil }
        guard !context.hasUnseenUses(of: node.text, from: span.file) else {
            return Fix(blockedBy: "the name is also used in a branch that did not run, or by another scene")
        }
        let plain = node.text.split(separator: "_").joined(separator: "_")
        let name = context.freeName(
            plain.hasPrefix("webgl_") ? "my_" + plain : plain == node.text ? plain + "_" : plain, in: span.file)
        let declared = node.keyToken.span
        let edits = context.sources.compactMap(\.written?.model).flatMap { model -> [TextEdit] in
            let named = model.tree.allNodes.filter { $0.text == node.text }
            let declarations = named.filter { model.symbol(of: $0)?.node == $0 }
            guard
                let own = declarations.first(where: {
                    $0.keyToken.span.file.name == declared.file.name && $0.keyToken.span.range == declared.range
                })
            else { return [] }
            let uses = named.filter { use in
                model.symbol(of: use).map { own.kind == .function ? $0.kind == .function : $0.node == own } == true
            }
            return uses.map { TextEdit($0.keyToken.span, name) }
        }
        return Fix(edits)
    }

    /// A loop of fixed length that leaves early.
    fileprivate var boundingLoop: Fix? {
        guard let body = node.body, let bodySpan = span(of: body), span.range.lowerBound <= bodySpan.range.lowerBound,
            !layout.hasDirective(in: span.range.lowerBound..<bodySpan.range.lowerBound)
        else { return nil }
        let test = node.condition
        var first = text(of: test).map { "if (!(\($0))) break;" } ?? ""
        var edits: [TextEdit?] = []
        var ending = body.kind == .block ? "" : " }"
        if let counter = node.loopStart?.children(.declarator).first, type(of: counter.initializer) == ValueType(.int),
            constants[counter.initializer] != nil, node.loopStep?.operator == .increment,
            test?.left?.text == counter.text,
            constants[test?.right] == nil
        {
            edits.append(span(of: test).map { TextEdit($0, "\(counter.text) < \(Self.mostTurns)") })
        } else {
            let turn = context.freeName("turn", in: span.file)
            var heading = "for (int \(turn) = 0; \(turn) < \(Self.mostTurns); \(turn)++) "
            if let start = text(of: node.loopStart) {
                heading = "{ \(start) " + heading
                ending += " }"
            }
            if let step = text(of: node.loopStep) { first = "if (\(turn) > 0) \(step); " + first }
            edits.append(TextEdit(Span(span.file, span.range.lowerBound..<bodySpan.range.lowerBound), heading))
        }
        let start = bodySpan.range.lowerBound + (body.kind == .block ? 1 : 0)
        edits.append(TextEdit(span.file.gap(at: start), body.kind == .block ? " " + first : "{ \(first) "))
        let end = bodySpan.range.upperBound
        return Fix(edits + (ending.isEmpty ? [] : [TextEdit(span.file.gap(at: end), ending)]))
    }
}

extension Fix {
    /// Makes a declaration, a parameter or a function's result `highp`.
    package init?(raising declaration: SyntaxNode) {
        let anchor = (declaration.children(.declarator).first ?? declaration).keyToken
        if let qualifier = declaration.qualifiers.first(where: { ["mediump", "lowp"].contains($0.text) }) {
            self.init([qualifier.spelling(beside: anchor).map { TextEdit($0, "highp") }])
        } else {
            let type = declaration.typeSpecifier?.spelling(beside: anchor)
            self.init([type.map { TextEdit($0.start, "highp ") }])
        }
    }
}
