import Media

extension Markup {
    /// A whole page, whose policy allows only its own style sheet, its own script if it has one, and embedded images.
    package static func page(title: String, style: String, script: String? = nil, body: Markup) -> Markup {
        func digest(_ code: String) -> String { base64(sha256(Array(code.utf8))) }
        let scriptRule = script.map { "script-src 'sha256-\(digest($0))'; " as Markup }
        let policy: Markup = """
            default-src 'none'; img-src data:; style-src 'sha256-\(digest(style))'; \
            \(markup: scriptRule)base-uri 'none'; form-action 'none'
            """
        let scriptElement = script.map { "<script>\(unescaped: $0)</script>\n" as Markup }
        return """
            <!doctype html>
            <html lang="en">
            <head>
            <meta charset="utf-8">
            <meta http-equiv="Content-Security-Policy" content="\(markup: policy)">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <title>\(title)\(unescaped: ReportFile.titleEnd)
            <style>\(unescaped: style)</style>
            </head>
            <body>
            \(markup: body)
            \(markup: scriptElement)</body>
            </html>

            """
    }

    /// With their heading. Empty if there are none.
    static func notes(_ notes: [String]) -> Markup {
        notes.isEmpty ? "" : #"<h2>Notes</h2><ul class="notes">\#(notes.map { "<li>\($0)</li>" as Markup })</ul>"#
    }
}
