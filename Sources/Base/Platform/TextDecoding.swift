import Diagnostics

extension String {
    /// Text as editors save it: UTF-8, UTF-16 or Latin-1, with or without a byte-order mark, and any line ending.
    /// The result has only `\n`.
    package init(savedText bytes: [UInt8], from path: String) throws {
        var text: String
        let head = bytes.prefix(512)
        let zeros = [0, 1].map { parity in head.indices.count { $0 % 2 == parity && head[$0] == 0 } }
        if bytes.starts(with: [0xFF, 0xFE]) || zeros[1] > Swift.max(zeros[0] * 4, head.count / 4) {
            text = String(utf16: bytes, highByte: 1)
        } else if bytes.starts(with: [0xFE, 0xFF]) || zeros[0] > Swift.max(zeros[1] * 4, head.count / 4) {
            text = String(utf16: bytes, highByte: 0)
        } else {
            let body = bytes.dropFirst(bytes.starts(with: [0xEF, 0xBB, 0xBF]) ? 3 : 0)
            text =
                String(validating: body, as: UTF8.self) ?? String(UnicodeScalarView(body.map { Unicode.Scalar($0) }))
        }
        // Some tools end a file with a NUL, or with the end-of-file mark of DOS.
        while let last = text.utf8.last, last == 0 || last == 0x1A { text.unicodeScalars.removeLast() }
        while text.unicodeScalars.first == "\u{FEFF}" { text.unicodeScalars.removeFirst() }
        guard !text.utf8.contains(0) else {
            throw Diagnostic(.notText, "this is not a text file", at: SourcePlace(path))
        }
        self = text.withUnixLineEndings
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

    private init(utf16 bytes: [UInt8], highByte: Int) {
        let units = (0..<bytes.count / 2).map {
            UInt16(bytes[2 * $0 + highByte]) << 8 | UInt16(bytes[2 * $0 + 1 - highByte])
        }
        self.init(decoding: units, as: UTF16.self)
    }
}
