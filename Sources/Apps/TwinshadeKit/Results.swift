import Compare
import Diagnostics
import Media
import Pixels
import Platform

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
        public let pixels: Int
        public let message: String
    }

    public let verdict: Verdict
    /// Gravest first.
    public let findings: [Finding]
    /// As the command line prints it, with the renderer's name.
    public let description: String

    init(_ comparison: Comparison) {
        verdict = Verdict(rawValue: comparison.verdict.name)!
        findings = comparison.rankedFindings.map {
            Finding(
                code: $0.code.rawValue, file: $0.place.file, line: $0.place.line, column: $0.place.extent?.column,
                pixels: $0.pixels, message: $0.message)
        }
        description = ([comparison.summary] + comparison.rankedFindings.map(\.diagnostic.description)).joined(
            separator: "\n")
    }
}
