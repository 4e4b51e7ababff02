import Diagnostics
import Platform
import Reports

extension GoldenSuite {
    /// Writes the page over all the cases, with the worst first, and returns its path.
    /// Unless it `isAskedFor`, a run with no failure removes it instead.
    package func writeIndex(of results: [GoldenResult], summary: String, isAskedFor: Bool) throws -> String? {
        guard isAskedFor || results.count(of: .failed) + results.count(of: .error) > 0 else {
            removePage(index)
            return nil
        }
        let order: [GoldenResult.Outcome] = [.error, .failed, .updated, .passed, .skipped]
        let cards: [Markup] = order.flatMap { outcome in results.filter { $0.outcome == outcome } }.map(card)
        let body: Markup = "<h1>\(folder)</h1><p>\(summary)</p>\n<main>\(cards)</main>"
        try writePage(Markup.page(title: folder, style: Self.style, body: body).text, to: index)
        return index
    }

    func writePage(_ html: String, to path: String) throws {
        try reportFolder.check(path)
        try ReportFile.refuseAnotherPage(at: path)
        try reportFolder.write(Array(html.utf8), to: path)
    }

    func removePage(_ path: String) {
        if !ReportFile.isAnotherPage(path) { reportFolder.remove(path) }
    }

    /// The outcome's word is also its class in the style sheet.
    private func card(for result: GoldenResult) -> Markup {
        let name = result.test.name
        let outcome = result.outcome.rawValue
        let hasPicture: Bool = result.test.call == nil && result.outcome != .error && result.outcome != .skipped
        let stored = !hasPicture ? nil : golden(of: result.test)
        let pictures = [("golden", stored), ("new", result.newPicture)].compactMap { caption, path -> Markup? in
            guard let path, let png = try? Files.read(path, limit: Limits.imageFileBytes) else { return nil }
            return "<figure><img alt=\"\" src=\"\(png: png)\"><figcaption>\(caption)</figcaption></figure>" as Markup
        }
        let links = [("Report", result.report), ("New picture", result.newPicture)].compactMap {
            text, path -> Markup? in
            guard let path else { return nil }
            return "<a href=\"./\(Path.escaping(Path.join(name, Path.name(of: path))))\">\(text)</a> " as Markup
        }
        return """
            <article class="\(outcome)"><h2><b>\(outcome)</b> \(name)</h2>
            <div>\(pictures)</div><p>\(result.message)</p><p>\(links)</p></article>

            """
    }

    private static let style = """
        :root { color-scheme: dark; }
        * { box-sizing: border-box; margin: 0; min-width: 0; }
        body { padding: 24px; background: #121212; color: #ececec; font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
        main { display: grid; grid-template-columns: repeat(auto-fill, minmax(260px, 1fr)); gap: 14px; margin-top: 20px; }
        article { padding: 12px; border: 1px solid #303030; border-radius: 8px; background: #1b1b1b; }
        article div { display: flex; gap: 8px; margin: 8px 0; }
        h2 { font-size: 15px; }
        b { margin-right: 6px; color: #7fd69a; }
        .failed b, .error b { color: #ff6b7a; }
        .skipped b, p, figcaption { color: #a3a3a3; }
        figure { flex: 1; }
        img { width: 100%; background: repeating-conic-gradient(#777 0 25%, #555 0 50%) 0 0 / 16px 16px; }
        a { margin-right: 10px; color: #6ca8ff; }
        @media (min-width: 640px) { .failed { grid-column: span 2; } }
        """
}
