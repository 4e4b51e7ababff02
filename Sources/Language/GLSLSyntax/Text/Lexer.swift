/// A token as it stands in its file.
struct Lexeme {
    let text: String
    let kind: Token.Kind
    let range: Range<Int>
    let startsLine: Bool
    let followsSpace: Bool
}

/// Splits any text into tokens and comments. Mistakes are the parser's business.
struct Lexer {
    private(set) var lexemes: [Lexeme] = []
    private(set) var comments: [Range<Int>] = []

    /// The text with continued lines spliced, and for each of its bytes, where that is in the file.
    private var spliced: [UInt8] = []
    private var offsets: [Int32] = []

    init(_ bytes: [UInt8]) {
        spliced.reserveCapacity(bytes.count)
        offsets.reserveCapacity(bytes.count)
        var index = 0
        var lineStart = 0
        while index < bytes.count {
            let byte = bytes[index]
            if byte >= 0x80 {
                index += appendCharacter(at: index, of: bytes)
                continue
            }
            if bytes.endsLine(at: index) {
                if !removeContinuation(after: lineStart) { append(.newline, from: index) }
                lineStart = spliced.count
            } else if byte != .carriageReturn {
                append(byte, from: index)
            }
            index += 1
        }
        // The last line may be continued too, by nothing.
        _ = removeContinuation(after: lineStart)
    }

    /// Whether the line that begins at `start` of the spliced text ended in a backslash.
    private mutating func removeContinuation(after start: Int) -> Bool {
        guard spliced.count > start, spliced.last == UInt8(ascii: "\\") else { return false }
        spliced.removeLast()
        offsets.removeLast()
        return true
    }

    private mutating func append(_ byte: UInt8, from offset: Int) {
        spliced.append(byte)
        offsets.append(Int32(offset))
    }

    /// Code pasted from a page brings non-breaking spaces and invisible marks. Returns the character's length.
    private mutating func appendCharacter(at start: Int, of bytes: [UInt8]) -> Int {
        let character = bytes[start...].prefix(max(1, (~bytes[start]).leadingZeroBitCount))
        let properties = String(decoding: character, as: UTF8.self).unicodeScalars.first!.properties
        if properties.isWhitespace {
            append(.space, from: start)
        } else if properties.generalCategory != .format {
            for index in character.indices { append(bytes[index], from: index) }
        }
        return character.count
    }

    private subscript(index: Int) -> UInt8 { index < spliced.count ? spliced[index] : 0 }

    private func rangeInFile(_ start: Int, _ end: Int) -> Range<Int> { Int(offsets[start])..<Int(offsets[end - 1]) + 1 }

    mutating func run() {
        var index = 0
        var startsLine = true
        var previousEnd = -1
        while index < spliced.count {
            if spliced[index] <= .space {
                if spliced[index] == .newline { startsLine = true }
                index += 1
            } else if let end = endOfComment(at: index) {
                comments.append(rangeInFile(index, end))
                index = end
            } else {
                let (kind, end) = token(at: index)
                lexemes.append(
                    Lexeme(
                        text: String(decoding: spliced[index..<end], as: UTF8.self), kind: kind,
                        range: rangeInFile(index, end), startsLine: startsLine, followsSpace: previousEnd != index))
                startsLine = false
                previousEnd = end
                index = end
            }
        }
    }

    private func endOfComment(at start: Int) -> Int? {
        guard self[start] == .slash else { return nil }
        var end = start + 2
        if self[start + 1] == .slash {
            while end < spliced.count, spliced[end] != .newline { end += 1 }
            return end
        }
        guard self[start + 1] == .star else { return nil }
        while end < spliced.count, !(spliced[end] == .star && self[end + 1] == .slash) { end += 1 }
        return min(end + 2, spliced.count)
    }

    private func token(at start: Int) -> (Token.Kind, end: Int) {
        let first = self[start]
        var end = start + 1
        if first.isLetter {
            while self[end].isLetter || self[end].isDigit { end += 1 }
            return (.word, end)
        }
        if first.isDigit || (first == .dot && self[end].isDigit) {
            let isHex = self[end].lowercased == UInt8(ascii: "x")
            while self[end].isLetter || self[end].isDigit || self[end] == .dot || (!isHex && isExponentSign(at: end)) {
                end += 1
            }
            return (.number, end)
        }
        if first == .quote {
            while end < spliced.count, self[end] != .quote, self[end] != .newline { end += 1 }
            return self[end] == .quote ? (.string, end + 1) : (.symbol, start + 1)
        }
        while first >= 0x80, self[end] >= 0x80 { end += 1 }
        return (.symbol, first >= 0x80 ? end : start + lengthOfOperator(at: start))
    }

    private func isExponentSign(at index: Int) -> Bool {
        self[index - 1].lowercased == UInt8(ascii: "e") && "+-".utf8.contains(self[index])
    }

    private func lengthOfOperator(at start: Int) -> Int {
        let first = self[start]
        let equals = UInt8(ascii: "=")
        if self[start + 1] == first, "<>".utf8.contains(first) { return self[start + 2] == equals ? 3 : 2 }
        if self[start + 1] == first, "&|^+-#".utf8.contains(first) { return 2 }
        return self[start + 1] == equals && "<>=!+-*/%&|^".utf8.contains(first) ? 2 : 1
    }
}

extension UInt8 {
    static var newline: UInt8 { 10 }
    static var carriageReturn: UInt8 { 13 }
    fileprivate static var space: UInt8 { UInt8(ascii: " ") }
    fileprivate static var slash: UInt8 { UInt8(ascii: "/") }
    fileprivate static var star: UInt8 { UInt8(ascii: "*") }
    fileprivate static var dot: UInt8 { UInt8(ascii: ".") }
    fileprivate static var quote: UInt8 { UInt8(ascii: "\"") }

    fileprivate var lowercased: UInt8 { self | 0x20 }
    fileprivate var isDigit: Bool { self &- UInt8(ascii: "0") < 10 }
    fileprivate var isLetter: Bool { lowercased &- UInt8(ascii: "a") < 26 || self == UInt8(ascii: "_") }
}

extension [UInt8] {
    /// Whether this is the last byte of LF, CR LF or a lone CR.
    func endsLine(at index: Int) -> Bool {
        self[index] == .newline
            || (self[index] == .carriageReturn && (index + 1 == count || self[index + 1] != .newline))
    }
}
