import Diagnostics
import JSON
import Platform
import SceneModel
import Workspaces

/// The editor's text on its way in, and diagnostics on their way out.
extension LanguageServer {
    func path(of document: JSON) throws -> String { Documents.path(of: try document.required("uri").asString()) }

    func open(_ document: JSON) throws {
        let path = try path(of: document)
        let text = try document.required("text").asString()
        guard
            Path.fileExtension(of: path) != "json"
                || ["\"renderpass\"", "\"passes\"", "\"shader\""].contains(where: text.contains)
                || Path.name(of: path) == "scene.json"
        else { return documents.data[path] = Array(text.utf8) }
        documents.open[path] = (try document.required("uri").asString(), try? document["version"]?.asInt())
        documents.published[path] = nil
        setText(Array(text.utf8), at: path)
    }

    func change(_ document: JSON, by changes: [JSON]) throws {
        let path = try path(of: document)
        guard var text = workspace.text(at: path) ?? documents.data[path] else { return }
        for change in changes {
            text.replaceSubrange(
                try change["range"].map(text.range) ?? text.indices, with: try change.required("text").asString().utf8)
        }
        guard documents.data[path] == nil else { return documents.data[path] = text }
        documents.open[path]?.version = try? document["version"]?.asInt()
        setText(text, at: path)
    }

    func save(_ document: JSON) throws {
        workspace.searchAgain()
        share(try path(of: document))
    }

    func close(_ document: JSON) throws {
        let path = try path(of: document)
        setText(nil, at: path)
        documents.open[path] = nil
        documents.data[path] = nil
    }

    private func setText(_ text: [UInt8]?, at path: String) {
        giveUp(.contentModified) { request in
            request.method != "textDocument/inlayHint"
                && request.parameters["textDocument"].flatMap { try? self.path(of: $0) } == path
        }
        workspace.setText(text, at: path)
        share(path)
    }

    /// For each file whose diagnostics or version have changed.
    func publishDiagnostics() {
        guard client != nil, let all = workspace.diagnostics else { return }
        for path in Set(all.keys).union(documents.open.keys).union(documents.published.keys).sorted() {
            let list = (all[path] ?? []).map { json(of: $0.diagnostic, at: $0.span, in: $0.check) }
            let message: JSON = [
                "uri": documents.uri(of: path), "version": documents.open[path]?.version, "diagnostics": list,
            ]
            let text = message.compactText
            if documents.published[path] != text { notify("textDocument/publishDiagnostics", message) }
            documents.published[path] = list.isEmpty && documents.open[path] == nil ? nil : text
        }
    }

    func json(of diagnostic: Diagnostic, at span: Span, in check: SourceCheck) -> JSON {
        let macros = (diagnostic.place?.macros ?? []).compactMap { use in
            check.span(of: use.place).map {
                ["location": documents.location(of: $0), "message": "in macro '\(use.name)'"] as JSON
            }
        }
        return [
            "range": span, "severity": [.error: 1, .warning: 2, .note: 3][diagnostic.severity],
            "code": diagnostic.code.rawValue,
            "source": "twinshade", "message": diagnostic.message, "relatedInformation": macros.isEmpty ? nil : macros,
        ]
    }
}
