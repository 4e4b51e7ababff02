import Diagnostics
import GLSLNavigation
import JSON
import Platform
import SceneModel
import Workspaces

/// The requests that the text alone can answer. Each throws `NotYet` until the latest edit has been checked.
extension LanguageServer {
    /// A request, with its document as its scene has read it.
    struct Context {
        let request: Request
        let scene: OpenScene
        let check: SourceCheck
        let file: SourceFile
        /// Of the request's position, if it has one.
        let offset: Int

        var word: Token? { file.word(at: offset) }
    }

    /// The result is null for a document that is not open, or that `body` has nothing to say about.
    func withContext(of request: Request, _ body: (Context) throws -> (any JSONConvertible)?) throws -> JSON {
        let path = try path(of: request.parameters.required("textDocument"))
        let position = try request.parameters["position"].map(TextPosition.init)
        guard workspace.text(at: path) != nil else { return JSON(.null) }
        guard let scene = workspace.scene(of: path), scene.isChecked else { throw NotYet() }
        guard let check = scene.check, let file = check.files[path] else { return JSON(.null) }
        let offset = position.map(file.bytes.offset) ?? 0
        let context = Context(request: request, scene: scene, check: check, file: file, offset: offset)
        return try body(context)?.json ?? JSON(.null)
    }

    func completions(_ request: Request) throws -> JSON {
        let path = try path(of: request.parameters.required("textDocument"))
        let position = try TextPosition(request.parameters.required("position"))
        guard let text = workspace.text(at: path) else { return JSON(.null) }
        guard let scene = workspace.scene(of: path) else { throw NotYet() }
        guard let check = scene.check, let file = check.files[path],
            scene.isChecked || TextChange(from: file.bytes, to: text).isWithinStatement
        else {
            guard scene.isChecked else { throw NotYet() }
            return JSON(.null)
        }
        let kinds: [Completion.Kind: Int] = [
            .local: 6, .global: 6, .member: 5, .function: 3, .structure: 22, .macro: 21, .keyword: 14,
        ]
        let items = check.index.completions(at: text.offset(of: position), of: text, indexedAs: file).map {
            item -> JSON in
            let rank = item.isBuiltIn ? "2" : item.kind == .local ? "0" : "1"
            return [
                "label": item.name, "kind": kinds[item.kind], "detail": item.detail, "documentation": item.text,
                "sortText": rank + item.name,
            ]
        }
        return ["isIncomplete": false, "items": items]
    }

    func signatures(_ context: Context) -> JSON? {
        guard let (all, active, argument) = context.check.index.signatures(in: context.file, at: context.offset)
        else { return nil }
        let signatures = all.map { form -> JSON in
            [
                "label": form.code, "documentation": form.text.isEmpty ? nil : form.text,
                "parameters": form.parameters.map { ["label": $0] as JSON },
            ]
        }
        return ["signatures": signatures, "activeSignature": active, "activeParameter": argument] as JSON
    }

    func definitions(_ context: Context) -> [JSON]? {
        context.word.map(context.check.index.definitions)?.map(documents.location)
    }

    /// A name in an include may be used by every scene that has it.
    private func inEveryScene(_ context: Context, _ find: (CodeIndex, Token) throws -> [Span]) throws -> [Span] {
        guard let word = context.word else { return [] }
        var found = try find(context.check.index, word)
        let origin = context.check.index.definitions(of: word).first ?? word.span
        for scene in workspace.allScenes where scene !== context.scene {
            guard scene.isChecked else { throw NotYet() }
            guard let check = scene.check,
                let same = check.files[Files.canonical(origin.file.name)]?.word(at: origin.range.lowerBound)
            else { continue }
            let known = Set(found.map { documents.location(of: $0).compactText })
            found += try find(check.index, same).filter { !known.contains(documents.location(of: $0).compactText) }
        }
        return found
    }

    func references(_ context: Context) throws -> [JSON] {
        let skipsDeclarations = context.request.parameters["context"]?["includeDeclaration"]?.bool == false
        return try inEveryScene(context) { index, word in
            let skipped = skipsDeclarations ? index.definitions(of: word) : []
            return index.references(to: word).filter { span in
                !skipped.contains { $0.file === span.file && $0.range == span.range }
            }
        }.map(documents.location)
    }

    func highlights(_ context: Context) -> [JSON]? {
        context.word.map(context.check.index.references)?.filter { $0.file === context.file }.map {
            ["range": $0] as JSON
        }
    }

    func prepareRename(_ context: Context) throws -> Span? {
        try context.word.map(context.check.index.checkRenaming)
        return context.word?.span
    }

    func rename(_ request: Request) throws -> JSON {
        let name = try request.parameters.required("newName").asString()
        return try withContext(of: request) { context in
            guard let word = context.word else { return nil }
            // One at a time, in the order in which they were asked for.
            if let first = waiting.first(where: { $0.method == request.method }), first.arrival != request.arrival {
                throw NotYet()
            }
            let wish = Renaming.Wish(word, in: context.scene, to: name, data: documents.data, asked: request.arrival)
            guard let edits = try workspace.edits(for: wish) else { throw NotYet() }
            return documents.changes(edits)
        }
    }

    // MARK: One file

    private static let symbolKinds: [Completion.Kind: Int] = [
        .global: 13, .member: 8, .function: 12, .structure: 23, .macro: 14,
    ]

    private func file(of request: Request) throws -> SourceFile {
        let path = try path(of: request.parameters.required("textDocument"))
        let isCode = Path.fileExtension(of: path) != "json"
        return SourceFile(String(decoding: isCode ? workspace.text(at: path) ?? [] : [], as: UTF8.self), name: path)
    }

    private func information(on entry: OutlineEntry) -> JSON {
        ["name": entry.name.text, "kind": Self.symbolKinds[entry.kind], "location": documents.location(of: entry.span)]
    }

    func outline(_ request: Request) throws -> JSON {
        func json(of entry: OutlineEntry) -> JSON {
            [
                "name": entry.name.text, "kind": Self.symbolKinds[entry.kind], "detail": entry.detail,
                "range": entry.span,
                "selectionRange": entry.name.span, "children": entry.members.map(json),
            ]
        }
        let takesTree = clientCan("textDocument", "documentSymbol", "hierarchicalDocumentSymbolSupport")
        return try file(of: request).outline.map(takesTree ? json : information).json
    }

    func symbols(matching query: String) -> JSON {
        let files = workspace.allScenes.reduce([:]) { $0.merging($1.check?.files ?? [:]) { first, _ in first } }
        let entries = files.sorted { $0.key < $1.key }.filter {
            Files.exists($0.key) && Path.fileExtension(of: $0.key) != "json"
        }.flatMap(\.value.outline)
        return entries.filter { query.isEmpty || $0.name.text.lowercased().contains(query.lowercased()) }.map(
            information
        ).json
    }

    func colours(_ request: Request) throws -> JSON {
        try file(of: request).colours.map { span, channels -> JSON in
            [
                "range": span,
                "color": ["red": channels[0], "green": channels[1], "blue": channels[2], "alpha": (channels + [1])[3]]
                    as JSON,
            ]
        }.json
    }

    /// With as many channels as it has now.
    func spellColour(_ request: Request) throws -> JSON {
        let range = try request.parameters.required("range")
        let text = try file(of: request).bytes
        let count = try text[text.range(range)].starts(with: "vec4".utf8) ? 4 : 3
        let channels = try ["red", "green", "blue", "alpha"].prefix(count).map {
            try request.parameters.required("color").required($0).asNumber()
        }
        let spelt =
            "vec\(count)(\(channels.map { "\((min(max($0, 0), 1) * 1000).rounded() / 1000)" }.joined(separator: ", ")))"
        return [["label": spelt, "textEdit": ["range": range, "newText": spelt] as JSON] as JSON].json
    }
}
