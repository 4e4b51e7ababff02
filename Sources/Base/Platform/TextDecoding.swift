import CText
import Diagnostics

/// How a text file was saved.
package struct TextEncoding: Equatable, Sendable {
    package static let utf8 = TextEncoding(name: "UTF-8")

    /// Any bytes can be read as this, and written back. Files in every older encoding are.
    private static let latin1 = TextEncoding(name: "ISO-8859-1")
    /// Stands for a byte 0x5C that is the second half of a character. It is a full-width backslash.
    fileprivate static let secondHalf: String = "\u{FF3C}"

    /// As ICU knows it.
    let name: String

    /// Line endings and any byte-order mark stay in the text, so that `encode` gives the same bytes back.
    package static func decode(_ bytes: [UInt8], from path: String) throws -> (text: String, encoding: TextEncoding) {
        let encoding = TextEncoding(name: String(cString: ctext_detect(bytes, Int32(bytes.count))))
        let decoded = encoding.convert(bytes, to: .utf8)
        guard !decoded.withoutEndMarks.contains(0) else {
            throw Diagnostic(.notText, "this is not a text file", at: SourcePlace(path))
        }
        return (String(decoding: encoding == latin1 ? decoded.withWholeComments : decoded, as: UTF8.self), encoding)
    }

    package func encode(_ text: String) -> [UInt8] {
        let bytes = Array(text.utf8)
        return Self.utf8.convert(
            self == .latin1 ? bytes.replacing(Self.secondHalf.utf8, with: "\\".utf8) : bytes, to: self)
    }

    private func convert(_ bytes: [UInt8], to other: TextEncoding) -> [UInt8] {
        // No character grows more than from one byte of UTF-8 to four of UTF-32.
        [UInt8](unsafeUninitializedCapacity: 4 * bytes.count + 4) { result, count in
            let length = ctext_convert(
                other.name, name, result.baseAddress, Int32(result.count), bytes, Int32(bytes.count))
            count = max(0, Int(length))
        }
    }
}

extension [UInt8] {
    /// In Shift JIS, Big5 and GBK, a character's second byte may be that of a backslash. At the end of a `//` comment
    /// it would join the next line to the comment.
    fileprivate var withWholeComments: [UInt8] {
        var result: [UInt8] = []
        var isInComment = false
        for (index, byte) in enumerated() {
            let previous: UInt8 = result.last ?? 0
            let next: UInt8 = index + 1 < count ? self[index + 1] : 10
            if byte == 10 || byte == 13 { isInComment = false }
            if byte == UInt8(ascii: "/"), previous == byte { isInComment = true }
            if isInComment, byte == UInt8(ascii: "\\"), previous >= 0x80, next == 10 || next == 13 {
                result += TextEncoding.secondHalf.utf8
            } else {
                result.append(byte)
            }
        }
        return result
    }
}

extension BidirectionalCollection<UInt8> {
    /// Some tools end a file with a NUL, or with the end-of-file mark of DOS.
    fileprivate var withoutEndMarks: SubSequence {
        self[..<(lastIndex { $0 != 0 && $0 != 0x1A }.map(index(after:)) ?? startIndex)]
    }
}

extension String {
    /// Text as editors save it, in any Unicode encoding or Latin-1.
    package init(savedText bytes: [UInt8], from path: String) throws {
        self = try TextEncoding.decode(bytes, from: path).text.asPlainText
    }

    /// With `\n` for every line ending, and without marks at either end.
    package var asPlainText: String {
        var body = utf8.withoutEndMarks
        while body.starts(with: "\u{FEFF}".utf8) { body = body.dropFirst(3) }
        return String(Substring(body)).withUnixLineEndings
    }

    package var withUnixLineEndings: String {
        guard utf8.contains(13) else { return self }
        var bytes: [UInt8] = []
        var previous: UInt8 = 0
        for byte in utf8 {
            if byte != 10 || previous != 13 { bytes.append(byte == 13 ? 10 : byte) }
            previous = byte
        }
        return String(decoding: bytes, as: UTF8.self)
    }

    /// Empty lines included, so that line n is at index n − 1.
    package var lines: [Substring] { utf8.split(separator: 10, omittingEmptySubsequences: false).map(Substring.init) }
}
