// GLSL as its author wrote it: files, tokens, the preprocessor, and a syntax tree that any text has.
// This target knows no dialect, no types and no compiler. docs/front-end.md explains the design.
import Diagnostics
import Platform

/// The text of one file, with its line endings and any byte-order mark as they were saved.
package final class SourceFile: Sendable {
    /// The name that diagnostics give it.
    package let name: String
    /// In UTF-8. Spans count these bytes.
    package let bytes: [UInt8]
    package let encoding: TextEncoding
    /// Text that an importer adds has no lines of its own: its errors go to the author's file as a whole.
    package let isHostText: Bool
    let lexemes: [Lexeme]
    /// With their delimiters, in order.
    let comments: [Range<Int>]
    private let lineStarts: [Int]
    private let isASCII: Bool

    package init(_ text: String, name: String, encoding: TextEncoding = .utf8, isHostText: Bool = false) {
        self.name = name
        self.encoding = encoding
        self.isHostText = isHostText
        let bytes = Array(text.utf8)
        self.bytes = bytes
        isASCII = bytes.allSatisfy { $0 < 0x80 }
        var starts = [bytes.starts(with: "\u{FEFF}".utf8) ? 3 : 0]
        for index in bytes.indices where bytes.endsLine(at: index) { starts.append(index + 1) }
        lineStarts = starts
        var lexer = Lexer(bytes)
        lexer.run()
        lexemes = lexer.lexemes
        comments = lexer.comments
    }

    package convenience init(saved bytes: [UInt8], name: String) throws {
        let (text, encoding) = try TextEncoding.decode(bytes, from: name)
        self.init(text, name: name, encoding: encoding)
    }

    /// An importer's text that goes with this file.
    package func host(_ text: String) -> SourceFile { SourceFile(text, name: name, isHostText: true) }

    /// With `\n` for every line ending, and without marks at either end.
    package var text: String { String(decoding: bytes, as: UTF8.self).asPlainText }

    /// Before preprocessing: directives and every branch of an `#if` are here.
    package var tokens: [Token] { lexemes.map { Token($0, in: self) } }

    package func firstTokens(_ count: Int) -> [Token] { lexemes.prefix(count).map { Token($0, in: self) } }

    /// The line that holds a byte, from 1.
    package func line(at offset: Int) -> Int { max(1, lineStarts.sortedPrefixLength(while: { $0 <= offset })) }

    /// Without its ending. Nil past the last line.
    package func bytes(ofLine line: Int) -> ArraySlice<UInt8>? {
        guard lineStarts.indices.contains(line - 1) else { return nil }
        var text = bytes[lineStarts[line - 1]..<(line < lineStarts.count ? lineStarts[line] : bytes.count)]
        while text.last == .newline || text.last == .carriageReturn { text.removeLast() }
        return text
    }

    /// In characters, from 1.
    func column(at offset: Int, onLine line: Int) -> Int {
        let start = min(lineStarts[line - 1], offset)
        return 1 + (isASCII ? offset - start : bytes[start..<offset].count { !UTF8.isContinuation($0) })
    }
}
