import Diagnostics
import Glibc
import JSON
import Platform
import SceneModel

/// The lines of a performance's log, which is read in pieces because it may be larger than memory.
struct LogFile: Sendable {
    struct Line {
        /// With an empty `sound`, if that is long.
        let json: JSON
        let number: Int
        /// In the file, with its ending.
        let bytes: Range<Int>
        /// In the file: the base64 that `json` lacks.
        var sound: Range<Int>?
    }

    private static let pieceBytes = 1 << 20
    private static let soundKey: [UInt8] = Array("\"sound\"".utf8)

    let path: String
    /// As it was when it was opened. A performance that is still going on may add more.
    let size: Int
    /// The whole text, of a log that has been saved again in some other encoding.
    private let converted: [UInt8]?

    init(path: String, files: SourceFiles) throws {
        self.path = try files.streamed(path)
        let head: [UInt8] = try files.head(of: path, count: Self.pieceBytes)
        let isAsWritten: Bool = head.starts(with: "{\"".utf8) && head.contains(10)
        converted =
            try isAsWritten ? nil : Array(String(savedText: files.bytes(path, limit: Limits.logBytes), from: path).utf8)
        size = converted?.count ?? Files.size(path) ?? 0
    }

    var changedMeanwhile: Diagnostic {
        Diagnostic(.badLog, "the log has changed while it was being replayed", at: SourcePlace(path))
    }

    func read(_ range: Range<Int>) throws -> [UInt8] {
        if let converted { return Array(converted[range]) }
        let bytes: [UInt8] = try Files.read(path, limit: .max, from: range.lowerBound, stoppingAfter: range.count)
        guard bytes.count == range.count else { throw changedMeanwhile }
        return bytes
    }

    /// Blank lines are passed over, and so is a last one that a crash has cut short.
    func forEachLine(in range: Range<Int>, firstNumber: Int, _ body: (Line) throws -> Void) throws {
        var start: Int = range.lowerBound
        var number: Int = firstNumber
        var wanted: Int = Self.pieceBytes
        while start < range.upperBound {
            let first: Int = start
            let end: Int = min(first + wanted, range.upperBound)
            try read(first..<end).withUnsafeBytes { piece in
                while start < end {
                    let rest = UnsafeRawBufferPointer(rebasing: piece[(start - first)...])
                    let ending: Int? = rest.offset(of: [10])
                    guard ending != nil || end == range.upperBound else { return }
                    let text = UnsafeRawBufferPointer(rebasing: rest.prefix(ending.map { $0 + 1 } ?? rest.count))
                    if text.contains(where: { $0 > 32 }) {
                        let line = Result { try parse(text, number: number, at: start) }
                        if ending != nil || (try? line.get()) != nil { try body(line.get()) }
                    }
                    start += text.count
                    number += 1
                }
            }
            guard start == first else { continue }
            guard wanted < Limits.logLineBytes else {
                throw Diagnostic(
                    .tooLarge, "a line of a log may have at most \(Limits.logLineBytes >> 20) MiB",
                    at: SourcePlace(path, line: number))
            }
            wanted *= 2
        }
    }

    /// Nearly all of a log is sound, which is left where it lies until it is heard.
    private func parse(_ text: UnsafeRawBufferPointer, number: Int, at start: Int) throws -> Line {
        func line(from bytes: some Collection<UInt8>) throws -> Line {
            let json = try JSON(parsing: String(decoding: bytes, as: UTF8.self), at: SourcePlace(path, line: number))
            return Line(json: json, number: number, bytes: start..<start + text.count)
        }
        guard let key = text.offset(of: Self.soundKey),
            let quote = text.offset(of: [UInt8(ascii: "\"")], from: key + Self.soundKey.count),
            let end = text.offset(of: [UInt8(ascii: "\"")], from: quote + 1),
            text.offset(of: [UInt8(ascii: "\\")], from: quote) == nil,
            var short = try? line(from: Array(text[...quote]) + text[end...]),
            short.json["sound"]?.spelling == quote + 1..<quote + 1
        else { return try line(from: text) }
        // Padding is not needed to decode it, and would only hide how long the sound is.
        var last: Int = end
        while last > quote + 1, text[last - 1] == UInt8(ascii: "=") { last -= 1 }
        short.sound = start + quote + 1..<start + last
        return short
    }
}

extension UnsafeRawBufferPointer {
    fileprivate func offset(of bytes: [UInt8], from start: Int = 0) -> Int? {
        var from: Int = start
        while let base = baseAddress, let found = memchr(base + from, Int32(bytes[0]), count - from) {
            let offset: Int = UnsafeRawPointer(found) - base
            if self[offset...].starts(with: bytes) { return offset }
            from = offset + 1
        }
        return nil
    }
}
