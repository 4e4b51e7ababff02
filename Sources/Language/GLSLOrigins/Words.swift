// Finds the files that a shader's text came from, and carries edits of those files over to it. This target knows nothing
// of GL, or of how the text was obtained.

/// Text as a list of words and marks, without spaces and comments. It need not be GLSL: a shader may lie in any file.
struct Words: Sendable {
    let bytes: [UInt8]
    private(set) var hashes: [UInt64] = []
    private(set) var ranges: [Range<Int>] = []
    private(set) var startsLine: [Bool] = []

    init(_ bytes: [UInt8]) {
        self.bytes = bytes
        var index: Int = bytes.starts(with: "\u{FEFF}".utf8) ? 3 : 0
        var isFirstOnLine: Bool = true
        while index < bytes.count {
            if bytes[index] <= UInt8(ascii: " ") {
                isFirstOnLine = isFirstOnLine || bytes[index].endsLine
                index += 1
                continue
            }
            let commentEnd: Int? = endOfComment(at: index)
            let end: Int = commentEnd ?? endOfWord(at: index)
            // Some hosts, such as mpv, take their own directives from comments that start so.
            if commentEnd == nil || bytes[index...].starts(with: "//!".utf8) {
                append(index..<end, isFirstOnLine: isFirstOnLine)
                isFirstOnLine = false
            }
            index = end
        }
    }

    var count: Int { hashes.count }

    /// Empty beyond either end.
    subscript(index: Int) -> String {
        ranges.indices.contains(index) ? String(decoding: bytes[ranges[index]], as: UTF8.self) : ""
    }

    func isHostDirective(_ index: Int) -> Bool {
        ranges[index].count > 2 && bytes[ranges[index].lowerBound] == UInt8(ascii: "/")
    }

    /// From the first of these words to the last.
    func byteRange(of words: Range<Int>) -> Range<Int> {
        guard !words.isEmpty else { return 0..<0 }
        return ranges[words.lowerBound].lowerBound..<ranges[words.upperBound - 1].upperBound
    }

    /// The words of each line that has any.
    func lines(in words: Range<Int>) -> [Range<Int>] {
        let starts: [Int] = words.filter { $0 == words.lowerBound || startsLine[$0] }
        return zip(starts, starts.dropFirst() + [words.upperBound]).map { $0..<$1 }
    }

    private mutating func append(_ range: Range<Int>, isFirstOnLine: Bool) {
        // FNV-1a.
        var hash: UInt64 = 0xCBF2_9CE4_8422_2325
        for index in range { hash = (hash ^ UInt64(bytes[index])) &* 0x100_0000_01B3 }
        hashes.append(hash)
        ranges.append(range)
        startsLine.append(isFirstOnLine)
    }

    private func endOfWord(at start: Int) -> Int {
        var end: Int = start + 1
        while bytes[start].isInWord, end < bytes.count, bytes[end].isInWord { end += 1 }
        return end
    }

    private func endOfComment(at start: Int) -> Int? {
        guard bytes[start] == UInt8(ascii: "/"), start + 1 < bytes.count else { return nil }
        if bytes[start + 1] == UInt8(ascii: "/") { return bytes[start...].firstIndex(where: \.endsLine) ?? bytes.count }
        // In another language it may be a pattern of paths, such as shaders/*.frag.
        let isPattern: Bool = start + 2 < bytes.count && bytes[start + 2] == UInt8(ascii: ".")
        guard bytes[start + 1] == UInt8(ascii: "*"), !isPattern else { return nil }
        let ends: Range<Int> = min(start + 3, bytes.count)..<bytes.count
        return ends.first { bytes[$0] == UInt8(ascii: "/") && bytes[$0 - 1] == UInt8(ascii: "*") }.map { $0 + 1 }
    }
}

extension UInt8 {
    var endsLine: Bool { self == 10 || self == 13 }
    var isQuote: Bool { self == UInt8(ascii: "\"") || self == UInt8(ascii: "'") || self == UInt8(ascii: "`") }

    fileprivate var isInWord: Bool {
        (self | 0x20) &- UInt8(ascii: "a") < 26 || self &- UInt8(ascii: "0") < 10 || self == UInt8(ascii: "_")
            || self >= 0x80
    }
}
