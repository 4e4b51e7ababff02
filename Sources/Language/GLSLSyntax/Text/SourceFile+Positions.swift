import Diagnostics

/// A position as editors count: lines from 0, and within a line UTF-16 units from 0.
package struct TextPosition: Hashable, Sendable {
    package let line: Int
    package let character: Int

    package init(line: Int, character: Int) {
        self.line = line
        self.character = character
    }
}

extension [UInt8] {
    /// A position past the end of its line, or of the text, stands for that end.
    package func offset(of position: TextPosition) -> Int {
        var offset = 0
        var line = 0
        while offset < count, line < position.line {
            if endsLine(at: offset) { line += 1 }
            offset += 1
        }
        var units = 0
        while offset < count, self[offset] != .newline, self[offset] != .carriageReturn {
            units += self[offset].utf16Units
            if units > position.character { break }
            offset += 1
        }
        return offset
    }
}

extension UInt8 {
    /// Of the character that this byte of UTF-8 begins.
    fileprivate var utf16Units: Int { UTF8.isContinuation(self) ? 0 : self >= 0xF0 ? 2 : 1 }
}

extension SourceFile {
    package func position(at offset: Int) -> TextPosition {
        let line = line(at: offset)
        let start = Swift.min(bytes(ofLine: line)?.startIndex ?? 0, offset)
        return TextPosition(line: line - 1, character: bytes[start..<offset].reduce(0) { $0 + $1.utf16Units })
    }

    /// A place with no columns covers its line, without the indent.
    package func span(of place: SourcePlace) -> Span {
        func offset(line: Int, column: Int) -> Int {
            guard let text = bytes(ofLine: line) else { return bytes.count }
            return text.indices.filter { !UTF8.isContinuation(text[$0]) }.dropFirst(column - 1).first ?? text.endIndex
        }
        guard let extent = place.extent else {
            let text = (bytes(ofLine: Swift.max(1, place.line)) ?? []).drop { $0 <= 32 }
            return Span(self, text.indices)
        }
        let start = offset(line: place.line, column: extent.column)
        return Span(self, start..<Swift.max(start, offset(line: extent.endLine, column: extent.endColumn)))
    }

    /// How many of `tokens` begin before a byte.
    package func tokenCount(before offset: Int) -> Int {
        lexemes.sortedPrefixLength(while: { $0.range.lowerBound < offset })
    }

    /// One of `tokens`.
    package func token(_ index: Int) -> Token? {
        lexemes.indices.contains(index) ? Token(lexemes[index], in: self) : nil
    }

    /// The comments that stand alone on the lines just above a byte's.
    package func comments(above offset: Int) -> [Comment] {
        var next = line(at: offset)
        let earlier = comments.prefix(comments.sortedPrefixLength(while: { $0.upperBound <= offset }))
        return earlier.reversed().prefix { range in
            let first = line(at: range.lowerBound)
            let isAlone = bytes(ofLine: first)?.drop { $0 <= 32 }.startIndex == range.lowerBound
            return isAlone && line(at: range.upperBound - 1) == exchange(&next, with: first) - 1
        }.reversed().map { Comment(span: Span(self, $0)) }
    }
}
