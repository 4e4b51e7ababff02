import Foundation
import TestSupport
import Testing

@testable import Compare
@testable import Reports

@Suite struct ReportTests {
    private func stage(_ left: Picture = .quadrants, _ right: Picture = .quadrants) throws -> Report.Stage {
        let colours = right.colours
        let judged = try PixelVerdicts(gpu: left, cpu: right, tolerance: 3, mostTrials: 4) { _, pixels in
            pixels.map { colours[$0] }
        }
        return Report.Stage(name: "image", judged: judged, traceCommand: nil)
    }

    private func finding(_ file: String, line: Int, mask: Picture? = nil) -> Report.Item {
        Report.Item(
            code: "pow-negative-base", message: "m", suggestion: "c", place: SourcePlace(file, line: line),
            pixels: 1_002_003,
            verdict: .undefined, pass: "image", mask: mask)
    }

    private func page(
        _ stages: [Report.Stage]? = nil, findings: [Report.Item] = [], sources: [String: String] = [:]
    ) throws -> String {
        try Report(
            scene: "s", verdict: .ok, leftLabel: "l", rightLabel: "r", stages: stages ?? [stage()],
            firstDifferingStage: nil, findings: findings, sources: sources, notes: []
        ).html { $0.png() }
    }

    private func pageFilled(with text: String) throws -> String {
        let stage = Report.Stage(name: text, judged: try stage().judged, traceCommand: text)
        let item = Report.Item(
            code: text, message: text, suggestion: text, place: SourcePlace(text, line: 1), pixels: 1,
            verdict: .mismatch,
            pass: text, mask: .quadrants)
        return Report(
            scene: text, verdict: .mismatch, leftLabel: text, rightLabel: text, stages: [stage, stage],
            firstDifferingStage: text, findings: [item], sources: [text: text], notes: [text]
        ).html { $0.png() }
    }

    private func pieces(of html: String, after start: String, before end: String) -> [String] {
        html.components(separatedBy: start).dropFirst().map { $0.components(separatedBy: end)[0] }
    }

    private func pictures(_ role: String, in html: String) throws -> [Picture] {
        try pieces(of: html, after: "<img class=\"\(role)\"", before: "\">").map {
            let data = try #require(Data(base64Encoded: $0.components(separatedBy: "base64,")[1]))
            return try Picture(decoding: Array(data), from: role)
        }
    }

    @Test func hostileTextStaysText() throws {
        let hostile = try pageFilled(with: "</script><img src=x onerror=\"f('&')\">")
        let escaped = "&lt;/script&gt;&lt;img src=x onerror=&quot;f(&#39;&amp;&#39;)&quot;&gt;"
        #expect(hostile == (try pageFilled(with: "PLAIN")).replacing("PLAIN", with: escaped))
        #expect(pieces(of: hostile, after: "<script>", before: "</script>") == [reportScript])
    }

    @Test func combiningMarksAndControlsAreEscapedToo() {
        let text = "<\u{338}\"\u{301}\0\u{202E}"
        #expect(("\(text)" as Markup).text == "&lt;\u{338}&quot;\u{301}\u{FFFD}\u{FFFD}")
    }

    @Test func nothingComesFromElsewhere() throws {
        let html = try pageFilled(with: "text")
        for word in ["://", "href=", "url(", "@import", " style="] { #expect(!html.contains(word)) }
        let sources = pieces(of: html, after: " src=\"", before: "\"")
        #expect(sources.count == 9 && sources.allSatisfy { $0.hasPrefix("data:image/png;base64,") })
    }

    @Test(arguments: ["script", "style"]) func thePolicyAllowsOnlyThePagesOwnCode(tag: String) throws {
        let html = try page()
        let code = pieces(of: html, after: "<\(tag)>", before: "</\(tag)>")[0]
        #expect(html.contains("content=\"default-src 'none';"))
        #expect(html.contains("\(tag)-src 'sha256-\(base64(sha256(Array(code.utf8))))';"))
    }

    @Test func base64MatchesFoundation() {
        for count in [0, 1, 2, 3, 4, 5, 256, 768] {
            let bytes = (0..<count).map { UInt8(255 - $0 % 256) }
            #expect(base64(bytes) == Data(bytes).base64EncodedString())
        }
    }

    @Test func sha256MatchesKnownDigests() {
        #expect(base64(sha256([])) == "47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=")
        let twoBlocks = Array("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq".utf8)
        #expect(base64(sha256(twoBlocks)) == "JI1qYdIGOLjlwCaTDD5gOaM85Flk/yFn9uzt1BnbBsE=")
    }

    @Test func picturesKeepTheirSides() throws {
        let html = try page([stage(.quadrants, Picture(size: PixelSize(2, 2), bytes: blue + white + red + black))])
        #expect(try pictures("left", in: html).map { $0.rgba(1, 0) } == [green])
        #expect(try pictures("right", in: html).map { $0.rgba(1, 0) } == [black])
        #expect(try pictures("difference", in: html).map(\.bytes) == [black + black + black + white])
        #expect(html.contains("data-worst=\"1,0,0\""))
    }

    @Test func floatsSurviveExactly() throws {
        let colour = Colour(-1.5, 1e20, .nan, 0.1)
        let picture = Picture(size: PixelSize(1, 1), colours: [colour])
        let bytes = try pictures("left-bytes", in: page([stage(picture, picture)])).flatMap { $0.bytes.prefix(3) }
        #expect(Array(bytes.prefix(16)) == withUnsafeBytes(of: colour, Array.init))
    }

    @Test func layersAreLaidOutInReadingOrder() throws {
        let cube = Picture(
            size: PixelSize(1, 1), layers: 6, bytes: [red, green, blue, white, black, red].flatMap { $0 })
        let sheet = try pictures("left", in: page([stage(cube, cube)]))[0]
        #expect(sheet.size == PixelSize(3, 2))
        #expect([sheet.rgba(0, 0), sheet.rgba(2, 0), sheet.rgba(0, 1)] == [red, blue, white])
    }

    @Test func aFindingLightsItsOwnPixels() throws {
        let mask = Picture(size: PixelSize(2, 2), bytes: black + black + white + black)
        let html = try page(findings: [finding("a", line: 1), finding("a", line: 1, mask: mask)])
        #expect(pieces(of: html, after: "<button value=\"spotlight-", before: "\"") == ["1"])
        let veil = try pictures("spotlight", in: html)[0]
        #expect(veil.rgba(0, 0)[2] == 255 && veil.rgba(0, 1)[2] == 0)
        #expect(html.contains("1,002,003 pixels"))
    }

    @Test(arguments: ["\n", "\r\n"]) func aFindingShowsItsLineInContext(newline: String) throws {
        let source = (1...9).map { "line \($0)" + newline }.joined()
        for (line, shown) in [(1, 1...3), (5, 2...7), (9, 6...9)] {
            let html = try page(findings: [finding("a", line: line)], sources: ["a": source])
            #expect(pieces(of: html, after: "<code>", before: "</code>") == shown.map { "line \($0)" })
            #expect(pieces(of: html, after: "class=\"hit\"><span>", before: "<") == ["\(line)"])
        }
    }

    @Test func aFindingMarksItsExpression() throws {
        var item = finding("a", line: 1)
        item.place.extent = SourcePlace.Extent(column: 5, endLine: 1, endColumn: 14)
        let html = try page(findings: [item], sources: ["a": "é = sqrt(a<b) + 1.;\n"])
        #expect(pieces(of: html, after: "<code>", before: "</code>") == ["é = <mark>sqrt(a&lt;b)</mark> + 1.;"])
    }

    @Test(arguments: [("b", 1, "b:1", "not available"), ("a", 2, "a:2", "not available"), ("a", 0, "a", "as a whole")])
    func aFindingWithoutALineSaysWhy(file: String, line: Int, caption: String, reason: String) throws {
        let html = try page(findings: [finding(file, line: line)], sources: ["a": "one\n"])
        #expect(html.contains("<figcaption>\(caption)</figcaption>") && html.contains(reason))
        #expect(!html.contains("class=\"source\""))
    }

    @Test func onlySeveralPassesGetASelector() throws {
        #expect(try !page().contains("id=\"passes\""))
        #expect(try page([stage(), stage()]).contains("id=\"passes\""))
    }
}
