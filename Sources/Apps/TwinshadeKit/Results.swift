import Compare
import Diagnostics
import Media
import Pixels
import Platform
import Reports
import SceneLoading

/// Why a job could not be done.
public struct TwinshadeError: Error, CustomStringConvertible {
    /// Stable, such as `missing-file` or `undeclared`.
    public let code: String
    /// In the author's own files, where the error has a place.
    public let file: String?
    public let line: Int?
    /// Counted from 1, in characters.
    public let column: Int?
    /// As the command line prints it.
    public let description: String
}

func publicly<T>(_ body: () throws -> T) throws(TwinshadeError) -> T {
    do { return try body() } catch {
        let error = Diagnostic(error)
        throw TwinshadeError(
            code: error.code.rawValue, file: error.place?.file,
            line: error.place.flatMap { $0.line > 0 ? $0.line : nil }, column: error.place?.extent?.column,
            description: error.description)
    }
}

/// A picture in 8-bit RGBA, with straight alpha.
public struct Bitmap: Equatable, Sendable {
    private let picture: Picture

    init(_ picture: Picture) { self.picture = Picture(size: picture.size, bytes: picture.layer(0).bytes) }

    /// Reads a PNG, JPEG, WebP, HDR, EXR, DDS or KTX file.
    public init(contentsOf path: String) throws(TwinshadeError) {
        self.init(try publicly { try Picture(decoding: Files.read(path, limit: Limits.imageFileBytes), from: path) })
    }

    public var width: Int { picture.size.width }
    public var height: Int { picture.size.height }

    /// Counted from the top left.
    public subscript(x: Int, y: Int) -> SIMD4<UInt8> {
        precondition((0..<width).contains(x) && (0..<height).contains(y), "the pixel is outside the bitmap")
        return picture[x: x, fromTop: y].bytes
    }

    public func writePNG(to path: String) throws(TwinshadeError) {
        try publicly { try Files.write(picture.png(), to: path) }
    }
}

/// A picture in floats, as a shader wrote them.
public struct FloatBitmap: Equatable, Sendable {
    private let picture: Picture

    init(_ picture: Picture) { self.picture = picture }

    public var width: Int { picture.size.width }
    public var height: Int { picture.size.height }

    /// Counted from the top left.
    public subscript(x: Int, y: Int) -> SIMD4<Float> {
        precondition((0..<width).contains(x) && (0..<height).contains(y), "the pixel is outside the bitmap")
        return picture[x: x, fromTop: y]
    }

    public func writeEXR(to path: String) throws(TwinshadeError) {
        try publicly { try Files.write(picture.exr(), to: path) }
    }
}

/// What comparing or linting found.
public struct Assessment: Sendable, CustomStringConvertible {
    public enum Verdict: String, Sendable {
        case ok
        /// The picture moves under the rounding that GLSL allows.
        case sensitive
        /// It depends on a result that GLSL leaves undefined.
        case undefined
        /// The two sides differ, and nothing explains it.
        case mismatch
    }

    /// A line that makes pixels differ between GPUs, or may.
    public struct Finding: Sendable {
        /// Stable, such as `pow-negative-base`.
        public let code: String
        public let file: String
        public let line: Int
        /// Counted from 1, in characters. Nil if the finding concerns a whole line or file.
        public let column: Int?
        /// For a function, the number of calls.
        public let pixels: Int
        public let message: String
    }

    private static let mostUncheckedShare: Double = 0.25

    public let verdict: Verdict
    /// The share of the pixels or calls that are sensitive or undefined, and so were held to nothing.
    public let uncheckedShare: Double
    /// What a test should expect: nothing mismatches, and at most a quarter is unchecked. For `lint`, the verdict is `ok`.
    public private(set) var passed: Bool
    /// Gravest first.
    public let findings: [Finding]
    /// As the command line prints it, with the renderer's name.
    public let description: String

    /// Nil where there is no picture.
    private var page: (@Sendable () -> String)?

    init(_ comparison: Comparison, of scene: Scene, at timeline: Timeline) {
        let counts = comparison.screen.counts
        self.init(
            comparison.verdict, summary: comparison.summary,
            uncheckedShare: Double(comparison.coverage?.unchecked ?? counts.setAside) / Double(counts.total),
            findings: comparison.rankedFindings.map { ($0, $0.pixels, $0.diagnostic) })
        if comparison.coverage == nil { passed = verdict == .ok }
        page = { comparison.report(of: scene, named: scene.request.name, at: timeline).html { $0.png() } }
    }

    init(
        _ verdict: Compare.Verdict, summary: String, uncheckedShare: Double = 0,
        findings: [(finding: Compare.Finding, count: Int, diagnostic: Diagnostic)]
    ) {
        self.verdict = Verdict(rawValue: verdict.name)!
        self.uncheckedShare = uncheckedShare
        passed = verdict != .mismatch && uncheckedShare <= Self.mostUncheckedShare
        self.findings = findings.map { finding, count, _ in
            Finding(
                code: finding.code.rawValue, file: finding.place.file, line: finding.place.line,
                column: finding.place.extent?.column, pixels: count, message: finding.message)
        }
        description = ([summary] + findings.map(\.diagnostic.description)).joined(separator: "\n")
    }

    /// Writes one self-contained HTML file: the page of `--report`, or for calls and vertices the description.
    public func writeReport(to path: String) throws(TwinshadeError) {
        let html: String =
            page?() ?? Markup.page(title: verdict.rawValue, style: "", body: "<pre>\(description)</pre>").text
        try publicly { try Files.write(Array(html.utf8), to: path) }
    }
}
