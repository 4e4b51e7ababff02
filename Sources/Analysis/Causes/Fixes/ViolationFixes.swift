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

    /// The entry point is the author's `main`, or the function that a host's calls.
    private static func initialisingInEntry(_ violations: [Violation], _ context: FixContext) -> [TextEdit?] {
        let model = violations[0].written.model
        let calls = model.tree.definitions(of: "main").flatMap(\.descendants).filter { $0.kind == .call }
        let candidates = model.tree.definitions(of: "main") + calls.flatMap { model.tree.definitions(of: $0.text) }
        guard let entry = candidates.first(where: { !$0.keyToken.span.file.isHostText }),
            let site = Site(entry, in: model, context: context)
        else { return [nil] }
        let declarators = violations.compactMap { $0.node.flatMap(site.site) }
        let statements = declarators.compactMap { $0.text(of: $0.node.initializer) }
        guard statements.count == violations.count, declarators.allSatisfy({ $0.node.key < entry.key }) else {
            return [nil]
        }
        let assignments = zip(declarators, statements).map { "\($0.node.keyToken.span.text) = \($1);" }
        return declarators.map { $0.replacingInitialiser(with: "") }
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
        case .convert(let type): return site.site(node.parent)?.converting(node, to: type)
        case .respell(let text): return site.renaming(to: text)
        case .dropConst: return site.site(node.parent?.qualifiers.first { $0.text == "const" })?.removing
        case .remove where node.kind == .qualifier: return site.removing
        // The panel reads a default from such a comment.
        case .remove:
            return Fix([site.text(of: node.initializer).flatMap { site.replacingInitialiser(with: " /* = \($0) */") }])
        case .rename: return site.renamingSymbol
        case .emulate(let emulation): return site.calling(emulation)
        case .useConstructor: return site.asConstructor
        case .spread: return site.replacing(with: node.text.count == 1 ? "#0" : "\(written.model.type(of: node))($0)")
        case .boundLoop: return site.boundingLoop
        case .declareOutput: return declaringOutput(site)
        default: return nil
        }
    }

    /// The file that the scene names, rather than an include.
    private var mainFile: SourceFile? {
        written.directives.versionLine?.file
            ?? written.model.tree.definitions(of: "main").first.map(\.keyToken.siteSpan.file).flatMap {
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
        return TextEdit(Span(file, start..<start), padding + (lines + "\n").replacing("\n", with: file.newline))
    }

    private func settingVersion(_ version: GLSLVersion) -> Fix? {
        if let line = written.directives.versionLine { return Fix([TextEdit(line, version.directive)]) }
        guard let file = mainFile else { return nil }
        let start = file.bytes.starts(with: "\u{FEFF}".utf8) ? 3 : 0
        return Fix([TextEdit(Span(file, start..<start), version.directive + file.newline)])
    }

    private func declaringOutput(_ site: Site) -> Fix? {
        let uses = written.model.tree.nodes(.name).filter { $0.text == "gl_FragColor" && $0.keyToken.isAuthors }
        guard let first = uses.first?.function, let start = site.site(first)?.span else { return nil }
        let name = site.freeName("fragColor")
        let declaration = TextEdit(
            Span(start.file, start.range.lowerBound..<start.range.lowerBound), "out vec4 \(name);" + start.file.newline)
        return Fix([declaration] + uses.map { TextEdit($0.keyToken.span, name) })
    }
}

extension Site {
    /// With a space after it.
    fileprivate var removing: Fix? {
        let end = span.range.upperBound + (span.file.bytes.dropFirst(span.range.upperBound).first == 32 ? 1 : 0)
        return Fix([TextEdit(Span(span.file, span.range.lowerBound..<end), "")])
    }

    fileprivate func replacingInitialiser(with text: String) -> TextEdit? {
        let before = node.children(.arraySize).last.map(span) ?? node.keyToken.span
        guard let start = before?.range.upperBound, let end = span(of: node.initializer)?.range.upperBound, start < end
        else {
            return nil
        }
        return TextEdit(Span(span.file, start..<end), text)
    }

    /// Where the operand is used, since a macro that stands for it may be used as an integer elsewhere.
    fileprivate func converting(_ operand: SyntaxNode, to type: ValueType) -> Fix? {
        guard let span = span(of: operand) else { return nil }
        if let literal = operand.asLiteral(of: type), span.text == operand.tokens.map(\.text).joined() {
            return Fix([TextEdit(span, literal)])
        }
        let (start, end) = (span.range.lowerBound, span.range.upperBound)
        if operand.kind == .parenthesized, span.text.hasPrefix("("), operand[0]?.text != "," {
            return Fix([TextEdit(Span(span.file, start..<start), "\(type)")])
        }
        return Fix([TextEdit(Span(span.file, start..<start), "\(type)("), TextEdit(Span(span.file, end..<end), ")")])
    }

    /// In every pass that shares the declaration. The name of a uniform is part of what its host sets, so that stays.
    fileprivate var renamingSymbol: Fix? {
        guard model.symbol(of: node)?.isQualified(by: "uniform") == false else { return nil }
        let plain = node.text.split(separator: "_").joined(separator: "_")
        let name = freeName(plain.hasPrefix("webgl_") ? "my_" + plain : plain == node.text ? plain + "_" : plain)
        let declared = node.keyToken.span
        let edits = context.sources.compactMap(\.written?.model).flatMap { model -> [TextEdit] in
            let named = (0..<model.tree.nodeCount).map { model.tree[$0] }.filter { $0.text == node.text }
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

    fileprivate func calling(_ emulation: Emulation) -> Fix? {
        var helpers = Helpers(at: self)
        let names = emulation.functions.map { helpers.add(emulation.name, $0.result, $0.parameters, $0.body) }
        guard let name = names.last else { return nil }
        return helpers.added(to: node.kind == .call ? renaming(to: name) : replacing(with: "\(name)($0, $1)"))
    }

    fileprivate var asConstructor: Fix? {
        guard let last = node.tokens.last, let tail = span(of: node[node.childCount - 1]) else { return nil }
        let closing = Span(span.file, tail.range.upperBound..<last.span.range.upperBound)
        let between = closing.text.dropLast().drop { $0 == "," }
        return Fix([TextEdit(node.keyToken.span, "\(model.listType(of: node))("), TextEdit(closing, between + ")")])
    }

    /// A loop of fixed length that leaves early. A `mediump` counter can reach the bound.
    fileprivate var boundingLoop: Fix? {
        let isFor = node.kind == .forLoop
        guard let body = node.body, let bodySpan = span(of: body), let test = node[isFor ? 1 : 0] else { return nil }
        var first = text(of: test).map { "if (!(\($0))) break;" } ?? ""
        var edits: [TextEdit?] = []
        var ending = body.kind == .block ? "" : " }"
        if isFor, let counter = node[0]?.children(.declarator).first, type(of: counter.initializer) == ValueType(.int),
            constants[counter.initializer] != nil, node[2]?.text == "++", test[0]?.text == counter.text,
            constants[test[1]] == nil
        {
            edits.append(span(of: test).map { TextEdit($0, "\(counter.text) < 32767") })
        } else {
            let turn = freeName("turn")
            var heading = "for (int \(turn) = 0; \(turn) < 32767; \(turn)++) "
            if isFor, let start = text(of: node[0]), start != ";" {
                heading = "{ \(start) " + heading
                ending += " }"
            }
            if isFor, let step = text(of: node[2]) { first = "if (\(turn) > 0) \(step); " + first }
            edits.append(TextEdit(Span(span.file, span.range.lowerBound..<bodySpan.range.lowerBound), heading))
        }
        let start = bodySpan.range.lowerBound + (body.kind == .block ? 1 : 0)
        edits.append(TextEdit(Span(span.file, start..<start), body.kind == .block ? " " + first : "{ \(first) "))
        let end = bodySpan.range.upperBound
        return Fix(edits + (ending.isEmpty ? [] : [TextEdit(Span(span.file, end..<end), ending)]))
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
            self.init([type.map { TextEdit(Span($0.file, $0.range.lowerBound..<$0.range.lowerBound), "highp ") }])
        }
    }

    private static func edits(of fix: Fix?) -> [TextEdit?] { fix.map { $0.edits.map(Optional.some) } ?? [nil] }

    /// The edits of them all.
    package init?(joining fixes: [Fix?]) { self.init(fixes.flatMap(Self.edits)) }
}
