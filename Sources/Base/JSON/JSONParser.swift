import Diagnostics

extension JSON {
    /// Parses JSON as people write it: comments and trailing commas are allowed. `start` is where the text begins.
    package init(parsing text: String, at start: SourcePlace) throws {
        var parser = Parser(bytes: Array(text.utf8), place: SourcePlace(start.file, line: max(1, start.line)))
        self = try parser.value(depth: 0)
        try parser.skipSpace()
        if parser.next != nil { throw parser.mistake("nothing more after the last bracket") }
    }
}

private struct Parser {
    let bytes: [UInt8]
    var place: SourcePlace
    var index = 0

    var next: UInt8? { index < bytes.count ? bytes[index] : nil }

    func mistake(_ expected: String) -> Diagnostic {
        let found = String(decoding: bytes[index...].prefix(20).prefix { $0 != 10 }, as: UTF8.self)
        let ending = next == nil ? "but the text ends" : "found '\(found)'"
        return Diagnostic(.badJSON, "expected \(expected), \(ending)", at: place)
    }

    mutating func advance() {
        if next == 10 { place.line += 1 }
        index += 1
    }

    mutating func take(_ word: String) -> Bool {
        guard bytes[index...].starts(with: word.utf8) else { return false }
        index += word.utf8.count
        return true
    }

    mutating func skipSpace() throws {
        while let byte = next {
            if byte <= 32 {
                advance()
            } else if take("//") {
                while next != nil, next != 10 { advance() }
            } else if take("/*") {
                while !take("*/") {
                    if next == nil { throw mistake("the end of the comment") }
                    advance()
                }
            } else if !take("\u{A0}") {
                return
            }
        }
    }

    mutating func value(depth: Int) throws -> JSON {
        guard depth < Limits.nesting else {
            throw Diagnostic(.tooDeep, "brackets nest more than \(Limits.nesting) deep", at: place)
        }
        try skipSpace()
        let start = place
        if take("{") {
            let members = try list(until: "}") { parser in
                let first = parser.index + 1
                let key = try parser.string()
                let spelling = first..<parser.index - 1
                try parser.skipSpace()
                guard parser.take(":") else { throw parser.mistake("':'") }
                var value = try parser.value(depth: depth + 1)
                value.keySpelling = spelling
                return (key: key, value: value)
            }
            return JSON(.object(members), at: start)
        }
        if take("[") { return JSON(.array(try list(until: "]") { try $0.value(depth: depth + 1) }), at: start) }
        if next == 34 {
            let first = index + 1
            var json = JSON(.string(try string()), at: start)
            json.spelling = first..<index - 1
            return json
        }
        if take("true") { return JSON(.bool(true), at: start) }
        if take("false") { return JSON(.bool(false), at: start) }
        if take("null") { return JSON(.null, at: start) }
        let digits = bytes[index...].prefix { "+-.0123456789eE".utf8.contains($0) }
        guard let number = Double(String(decoding: digits, as: UTF8.self)), number.isFinite else {
            throw mistake("a value")
        }
        index += digits.count
        return JSON(.number(number), at: start)
    }

    mutating func list<T>(until end: String, element: (inout Parser) throws -> T) throws -> [T] {
        var elements: [T] = []
        while true {
            try skipSpace()
            if take(end) { return elements }
            elements.append(try element(&self))
            try skipSpace()
            if take(end) { return elements }
            guard take(",") else { throw mistake("',' or '\(end)'") }
        }
    }

    mutating func string() throws -> String {
        guard take("\"") else { throw mistake("a name in straight double quotes") }
        let start = place
        var text: [UInt8] = []
        while let byte = next {
            if byte == 92, case let units = escapedUnits(), !units.isEmpty {
                text += String(decoding: units, as: UTF16.self).utf8
                continue
            }
            advance()
            if byte == 34 { return String(decoding: text, as: UTF8.self) }
            guard byte == 92, let escaped = next else {
                text.append(byte)
                continue
            }
            switch Unicode.Scalar(escaped) {
            case "n": text.append(10)
            case "r": text.append(13)
            case "t": text.append(9)
            case "b": text.append(8)
            case "f": text.append(12)
            case "\"", "\\", "/": text.append(escaped)
            default: throw mistake("an escape such as \\n or \\\\ after the backslash")
            }
            advance()
        }
        throw Diagnostic(.badJSON, "this text has no closing quote", at: start)
    }

    /// A run of \uXXXX escapes, taken together because a surrogate pair is two of them.
    mutating func escapedUnits() -> [UInt16] {
        var units: [UInt16] = []
        while index + 6 <= bytes.count, bytes[index] == 92, bytes[index + 1] == 117,
            let unit = UInt16(String(decoding: bytes[index + 2..<index + 6], as: UTF8.self), radix: 16)
        {
            units.append(unit)
            index += 6
        }
        return units
    }
}
