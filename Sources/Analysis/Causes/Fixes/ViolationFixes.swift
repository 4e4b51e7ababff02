import GLSLVersions
import SceneModel

/// Fixes for what a version of GLSL forbids.
extension Fix {
    /// One fix for several violations, which must be all the late initialisers of a shader or none of them.
    /// Nil if any cannot be fixed.
    package init?(for violations: [Violation], in context: FixContext) {
        let late = violations.filter { if case .initialiseInMain = $0.remedy { true } else { false } }
        var edits = Dictionary(grouping: late) { ObjectIdentifier($0.written.model.tree) }.values.flatMap {
            Self.initialisingInEntry($0, context)
        }
        for violation in violations where late.isEmpty { edits += Self.edits(of: violation.fix(in: context)) }
        self.init(edits, effect: .spelling)
    }

    private static func initialisingInEntry(_ violations: [Violation], _ context: FixContext) -> [TextEdit?] {
        let model = violations[0].written.model
        guard let entry = model.authorsEntryPoint,
            let site = Site(entry, in: model, context: context)
        else { return [nil] }
        let declarators = violations.compactMap { $0.node.flatMap(site.site) }
        let statements = declarators.compactMap { $0.text(of: $0.node.initializer) }
        guard statements.count == violations.count, declarators.allSatisfy({ $0.node.key < entry.key }) else {
            return [nil]
        }
        let assignments = zip(declarators, statements).map { "\($0.node.keyToken.span.text) = \($1);" }
        return declarators.flatMap { $0.textEdits($0.node.replacingInitializer(with: "")) }
            + assignments.map { site.insertingFirst($0, in: entry) }
    }
}

extension Violation {
    fileprivate func fix(in context: FixContext) -> Fix? {
        switch remedy {
        case .setVersion(let version): return settingVersion(version)
        case .addPrecision: return Fix([insertingAtTop("#ifdef GL_ES\nprecision highp float;\n#endif")])
        case .addExtension(let name): return Fix([insertingAtTop("#extension \(name) : enable", isFirst: true)])
        default: break
        }
        guard let node, let site = Site(node, in: written.model, context: context) else { return nil }
        switch remedy {
        case .rename: return site.renamingSymbol
        case .boundLoop: return site.boundingLoop
        case .declareOutput: return declaringOutput(site)
        // An operand is converted where it is used.
        case .convert: return site.site(node.parent).flatMap(editing)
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

    private func settingVersion(_ version: GLSLVersion) -> Fix? {
        if let line = written.directives.versionLine { return Fix([TextEdit(line, version.directive)]) }
        guard let file = mainFile else { return nil }
        let start = file.bytes.starts(with: "\u{FEFF}".utf8) ? 3 : 0
        return Fix([TextEdit(file.gap(at: start), version.directive + file.newline)])
    }

    private func declaringOutput(_ site: Site) -> Fix? {
        let uses = written.model.tree.nodes(.name).filter { $0.text == "gl_FragColor" && $0.keyToken.isAuthors }
        guard let first = uses.first?.function, let function = site.site(first)?.span else { return nil }
        let name = site.model.freeName("fragColor")
        let declaration = TextEdit(function.start, "out vec4 \(name);" + function.file.newline)
        return Fix([declaration] + uses.map { TextEdit($0.keyToken.span, name) })
    }
}

extension Site {
    /// The most that a `mediump` counter can reach.
    private static let mostTurns = 32767

    /// In every pass that shares the declaration. The name of a uniform is part of what its host sets, so that stays.
    fileprivate var renamingSymbol: Fix? {
        guard model.symbol(of: node)?.isQualified(by: "uniform") == false else { return nil }
        let plain = node.text.split(separator: "_").joined(separator: "_")
        let name = model.freeName(plain.hasPrefix("webgl_") ? "my_" + plain : plain == node.text ? plain + "_" : plain)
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
        guard let body = node.body, let bodySpan = span(of: body) else { return nil }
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
            let turn = model.freeName("turn")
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

    private static func edits(of fix: Fix?) -> [TextEdit?] { fix.map { $0.edits.map(Optional.some) } ?? [nil] }

    /// The edits of them all.
    package init?(joining fixes: [Fix?]) { self.init(fixes.flatMap(Self.edits)) }
}
