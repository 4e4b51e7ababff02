import Diagnostics
import Platform

/// One version of a file that may hold shader text: a shader, or a program or a page with shaders in its strings.
package final class OriginFile {
    /// In words, of the `${…}` in a template.
    private static let longestHole: Int = 16

    package let path: String
    /// In UTF-8.
    package let bytes: [UInt8]
    package let encoding: TextEncoding
    package let isShader: Bool

    private lazy var unquoted: Unquoted? =
        isShader ? nil : Unquoted(bytes, mayDoubleBraces: ["py", "rs", "cs"].contains(Path.fileExtension(of: path)))
    /// Of the text as a program would see it. Each has the place that it has in `bytes`.
    private(set) lazy var words = Words(unquoted?.bytes ?? bytes)
    private lazy var lineStarts: [Int] = [0] + bytes.indices.filter { bytes[$0] == 10 }.map { $0 + 1 }

    package init(saved: [UInt8], path: String) throws {
        let (text, encoding) = try TextEncoding.decode(saved, from: path)
        self.path = path
        self.encoding = encoding
        bytes = Array(text.utf8)
        isShader = Project.isShader(path)
    }

    /// The insides of its one-line strings.
    var literals: [Range<Int>] { unquoted?.literals ?? [] }

    /// The strings in which a brace is written twice.
    var formatStrings: [Range<Int>] { unquoted?.formatStrings ?? [] }

    package func place(at offset: Int) -> SourcePlace {
        SourcePlace(path, line: lineStarts.sortedPrefixLength { $0 <= offset })
    }

    /// A word beyond the last stands for the end.
    func place(ofWord index: Int) -> SourcePlace {
        place(at: index < words.count ? words.ranges[index].lowerBound : max(0, bytes.count - 1))
    }

    /// Whether more than spaces and comments tell it from another version.
    package func differsInCode(from other: OriginFile) -> Bool { words.hashes != other.words.hashes }

    /// Whether these words fill a string, a part of a template, an element of a page or the file.
    func areDelimited(_ span: Range<Int>) -> Bool {
        let (first, end) = (span.lowerBound, span.upperBound)
        let opens: Bool =
            isStringEdge(before: first) || [">", "["].contains(words[first - 1])
            || (words[first - 1] == "(" && [words[first - 2], words[first - 3]].contains("\""))
            || (words[first - 1] == "}"
                && (2...Self.longestHole).contains { words[first - $0 - 1] + words[first - $0] == "${" })
        let closes: Bool =
            isStringEdge(before: end) || ["</", "]]", "]=", "${"].contains(words[end] + words[end + 1])
            || (words[end] == ")" && [words[end + 1], words[end + 2]].contains("\""))
        return opens && closes
    }

    /// The quotes between two joined strings are not words, so this looks at the bytes.
    private func isStringEdge(before index: Int) -> Bool {
        guard index > 0, index < words.count else { return true }
        return bytes[words.ranges[index - 1].lowerBound...words.ranges[index].lowerBound].contains(where: \.isQuote)
    }
}

/// A program's source with its strings as they are when it runs: escapes undone, and strings that it joins run together.
/// What is taken out becomes spaces, so every byte keeps its place.
private struct Unquoted {
    private(set) var bytes: [UInt8]
    private(set) var literals: [Range<Int>] = []
    private(set) var formatStrings: [Range<Int>] = []

    private static let space = UInt8(ascii: " ")
    private static let backslash = UInt8(ascii: "\\")

    init(_ source: [UInt8], mayDoubleBraces: Bool) {
        bytes = source
        var index: Int = 0
        while index < source.count {
            guard let end = Self.endOfLiteral(at: index, in: source) else {
                index += 1
                continue
            }
            if let last = literals.last { join(last.upperBound..<index + 1, in: source) }
            literals.append(index + 1..<end)
            unescape(index + 1..<end)
            index = end + 1
        }
        if mayDoubleBraces { undoubleBraces() }
    }

    /// A string for formatting shows itself by `{{`, which GLSL all but never has. The inner brace of each pair stays.
    private mutating func undoubleBraces() {
        let edges: [Int] = bytes.indices.filter {
            bytes[$0] == UInt8(ascii: "\"") || bytes[$0...].starts(with: "'''".utf8)
        }
        for (start, end) in zip(edges, edges.dropFirst()) where bytes[start..<end].firstRange(of: "{{".utf8) != nil {
            formatStrings.append(start..<end)
            var index: Int = start
            while index + 1 < end {
                let isPair: Bool = bytes[index] == bytes[index + 1] && "{}".utf8.contains(bytes[index])
                if isPair { bytes[bytes[index] == UInt8(ascii: "{") ? index : index + 1] = Self.space }
                index += isPair ? 2 : 1
            }
        }
    }

    /// The closing quote of a string that starts here and ends on the same line.
    private static func endOfLiteral(at start: Int, in source: [UInt8]) -> Int? {
        let quote: UInt8 = source[start]
        guard quote.isQuote else { return nil }
        var index: Int = start + 1
        while index < source.count, source[index] != quote, !source[index].endsLine {
            let isEscape: Bool = source[index] == backslash
            index += !isEscape ? 1 : source[index...].starts(with: [backslash, 13, 10]) ? 3 : 2
        }
        let isEmptyOrTriple: Bool = index == start + 1 && (source.dropFirst(index + 1).first == quote)
        let followsQuote: Bool = start > 0 && source[start - 1] == quote
        return index < source.count && source[index] == quote && !isEmptyOrTriple && !followsQuote ? index : nil
    }

    private mutating func unescape(_ literal: Range<Int>) {
        var index: Int = literal.lowerBound
        while index + 1 < literal.upperBound {
            guard bytes[index] == Self.backslash else {
                index += 1
                continue
            }
            let escaped: UInt8 = bytes[index + 1]
            bytes[index] = Self.space
            if escaped == UInt8(ascii: "n") { bytes[index + 1] = 10 }
            if "tr\r\n".utf8.contains(escaped) { bytes[index + 1] = Self.space }
            if escaped == 13, bytes[index + 2] == 10 { bytes[index + 2] = Self.space }
            index += 2
        }
    }

    /// `gap` runs from one string's closing quote to the next one's opening quote.
    private mutating func join(_ gap: Range<Int>, in source: [UInt8]) {
        let longestGap: Int = 400
        guard gap.count <= longestGap else { return }
        let between = Words(Array(source[gap].dropFirst().dropLast()))
        let marks: String = (0..<between.count).map { between[$0] }.joined()
        let isListOfLines: Bool = marks == "," && source[gap].contains(10)
        guard isListOfLines || ["", "f", "+", "+f", "..", "\\", "+\\"].contains(marks) else { return }
        bytes.replaceSubrange(gap, with: repeatElement(Self.space, count: gap.count))
        if isListOfLines { bytes[gap.lowerBound] = 10 }
    }
}
