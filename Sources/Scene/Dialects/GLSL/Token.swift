import Diagnostics

struct Token {
    enum Kind: UInt8 { case word, number, symbol, string }

    var text: String
    var kind: Kind
    var place: SourcePlace
    var startsLine = false
    var followsSpace = true
    /// A macro's name met inside its own expansion, which is never expanded again.
    var isSpent = false

    /// Other text at the same place.
    func replaced(by text: String) -> [Token] {
        SourceText(text, name: "").tokens.map { Token(text: $0.text, kind: $0.kind, place: place) }
    }
}

extension SourceText {
    /// Without comments, and with continued lines spliced. Anything can be split into tokens: mistakes come later.
    var tokens: [Token] {
        var lexer = Lexer(self)
        return lexer.tokens()
    }
}

private struct Lexer {
    private static let longSymbols: Set<String> = [
        "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "++", "--", "+=", "-=", "*=", "/=", "%=",
        "&=",
        "|=", "^=", "##",
    ]

    let source: SourceText
    var bytes: [UInt8] = []
    /// For each line after the first, where it starts in `bytes`.
    var lineStarts: [Int] = []

    init(_ source: SourceText) {
        self.source = source
        for scalar in source.text.unicodeScalars {
            if scalar == "\n" {
                if bytes.last == 92 { bytes.removeLast() } else { bytes.append(10) }
                lineStarts.append(bytes.count)
            } else if scalar.isASCII {
                bytes.append(UInt8(scalar.value))
            } else if scalar.properties.isWhitespace {
                // Code pasted from a page brings non-breaking spaces.
                bytes.append(32)
            } else if scalar.properties.generalCategory != .format {
                bytes += scalar.utf8
            }
        }
    }

    subscript(index: Int) -> UInt8 { index < bytes.count ? bytes[index] : 0 }

    func text(_ range: Range<Int>) -> String { String(decoding: bytes[range], as: UTF8.self) }

    mutating func tokens() -> [Token] {
        var tokens: [Token] = []
        var index = 0
        var line = 0
        var startsLine = true
        var lastEnd = -1
        while index < bytes.count {
            let byte = bytes[index]
            if byte <= 32 {
                if byte == 10 { startsLine = true }
                index += 1
            } else if byte == 47, self[index + 1] == 47 {
                while index < bytes.count, bytes[index] != 10 { index += 1 }
            } else if byte == 47, self[index + 1] == 42 {
                index += 2
                while index < bytes.count, !(bytes[index] == 42 && self[index + 1] == 47) { index += 1 }
                index += 2
            } else {
                while line < lineStarts.count, lineStarts[line] <= index { line += 1 }
                let (kind, end) = token(at: index)
                let place = SourcePlace(source.name, line: source.isHostText ? 0 : line + 1)
                tokens.append(
                    Token(
                        text: text(index..<end), kind: kind, place: place, startsLine: startsLine,
                        followsSpace: lastEnd != index))
                (index, lastEnd, startsLine) = (end, end, false)
            }
        }
        return tokens
    }

    func token(at start: Int) -> (Token.Kind, end: Int) {
        func isDigit(_ byte: UInt8) -> Bool { byte &- 48 < 10 }
        func isLetter(_ byte: UInt8) -> Bool { (byte | 32) &- 97 < 26 || byte == 95 }
        var end = start + 1
        if isLetter(self[start]) {
            while isLetter(self[end]) || isDigit(self[end]) { end += 1 }
            return (.word, end)
        }
        if isDigit(self[start]) || (self[start] == 46 && isDigit(self[end])) {
            let isHex = self[end] | 32 == 120
            while isLetter(self[end]) || isDigit(self[end]) || self[end] == 46
                || (!isHex && self[end - 1] | 32 == 101 && (self[end] == 43 || self[end] == 45))
            {
                end += 1
            }
            return (.number, end)
        }
        if self[start] == 34 {
            while end < bytes.count, self[end] != 34, self[end] != 10 { end += 1 }
            return self[end] == 34 ? (.string, end + 1) : (.symbol, start + 1)
        }
        while self[start] >= 128, self[end] >= 128 { end += 1 }
        while end < bytes.count, self[end] > 32, Self.longSymbols.contains(text(start..<end + 1)) { end += 1 }
        return (.symbol, end)
    }
}

extension [Token] {
    /// The text at an index, or nothing beyond either end.
    subscript(text index: Int) -> String { indices.contains(index) ? self[index].text : "" }

    func mentions(_ word: String) -> Bool { contains { $0.text == word } }

    /// The index of the bracket that closes the one at `open`, or the end.
    func closing(_ open: Int) -> Int {
        var depth = 0
        for index in open..<count where self[index].kind == .symbol {
            switch self[index].text {
            case "(", "[", "{": depth += 1
            case ")", "]", "}":
                depth -= 1
                if depth == 0 { return index }
            default: break
            }
        }
        return count
    }

    /// Whether `name(…) {` follows a type somewhere.
    func defines(function name: String) -> Bool {
        indices.contains { index in
            index > 0 && self[index].text == name && self[text: index + 1] == "(" && self[index - 1].kind == .word
                && self[text: closing(index + 1) + 1] == "{"
        }
    }
}

extension Sequence<Token> {
    /// With a space wherever the author had one.
    var spelled: String { map { ($0.followsSpace ? " " : "") + $0.text }.joined().trimmed }
}
