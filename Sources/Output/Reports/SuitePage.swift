import Diagnostics

/// One page over all the cases of a test run, with the worst first.
package struct SuitePage {
    package struct Case {
        package let name: String
        /// Its word is also its class in the style sheet.
        package let outcome: String
        package let message: String
        /// PNG files, each with its caption.
        package let pictures: [(caption: String, png: [UInt8])]
        /// Addresses relative to the page, each with its text.
        package let links: [(text: String, address: String)]

        package init(
            name: String, outcome: String, message: String, pictures: [(String, [UInt8])], links: [(String, String)]
        ) {
            (self.name, self.outcome, self.message, self.pictures, self.links) = (
                name, outcome, message, pictures, links
            )
        }
    }

    package let html: String

    package init(title: String, summary: String, cases: [Case]) {
        let cards = cases.map { test -> Markup in
            let pictures = test.pictures.map {
                "<figure><img alt=\"\" src=\"\(png: $0.png)\"><figcaption>\($0.caption)</figcaption></figure>" as Markup
            }
            let links = test.links.map { "<a href=\"./\($0.address)\">\($0.text)</a> " as Markup }
            return """
                <article class="\(test.outcome)"><h2><b>\(test.outcome)</b> \(test.name)</h2>
                <div>\(pictures)</div><p>\(test.message)</p><p>\(links)</p></article>

                """
        }
        html =
            Markup.page(
                title: title, style: Self.style, body: "<h1>\(title)</h1><p>\(summary)</p>\n<main>\(cards)</main>"
            ).text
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
