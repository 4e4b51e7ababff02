import Glibc

extension String {
    /// The name that this one is most likely a slip for.
    package func closest(among names: [String]) -> String? {
        let typed = Array(lowercased().utf8.prefix(100))
        let scored = names.map { (name: $0, distance: editDistance(typed, Array($0.lowercased().utf8.prefix(100)))) }
        if let best = scored.min(by: { $0.distance < $1.distance }), best.distance <= Swift.max(1, typed.count / 3) {
            return best.name
        }
        return count >= 3 ? names.first { $0.lowercased().hasPrefix(lowercased()) || $0.hasSuffix(self) } : nil
    }

    /// Without control characters, which a stranger's file could use to drive the terminal, and without the two
    /// noncharacters that XML forbids.
    package var printable: String {
        let scalars = readable.unicodeScalars.map { scalar -> Unicode.Scalar in
            let isControl = scalar.properties.generalCategory == .control && scalar != "\t"
            return isControl || scalar.value == 0xFFFE || scalar.value == 0xFFFF ? "\u{FFFD}" : scalar
        }
        return String(UnicodeScalarView(scalars))
    }

    /// As one word of a POSIX shell command.
    package var shellQuoted: String {
        let isPlain = !isEmpty && allSatisfy { $0.isASCII && ($0.isLetter || $0.isNumber || "_-./=,:+%@".contains($0)) }
        if isPlain { return self }
        let parts = unicodeScalars.map { scalar in
            if let byte = scalar.rawByte { return "'\"$(printf '\\\(String(byte, radix: 8))')\"'" }
            return scalar == "'" ? "'\\''" : String(scalar)
        }
        return "'" + parts.joined() + "'"
    }

    /// The text on each side of the first `separator`. It is found among scalars, because as a `Character` it would
    /// merge with a combining mark that follows it.
    package func splitting(at separator: Unicode.Scalar) -> (before: String, after: String)? {
        let scalars = unicodeScalars
        guard let index = scalars.firstIndex(of: separator) else { return nil }
        return (String(scalars[..<index]), String(scalars[scalars.index(after: index)...]))
    }

    package func padded(to width: Int) -> String { self + String(repeating: " ", count: Swift.max(0, width - count)) }
}

extension StringProtocol {
    package var trimmed: String {
        var rest = drop(while: \.isWhitespace)
        while rest.last?.isWhitespace == true { rest = rest.dropLast() }
        return String(rest)
    }
}

extension Double {
    package func fixed(_ decimals: Int) -> String { formatted("%.\(decimals)f") }

    package func significant(_ digits: Int) -> String { isNaN ? "nan" : formatted("%.\(digits)g") }

    /// The shortest text that reads back as this number, with no ".0".
    package var compact: String { self == rounded() && abs(self) < 1e15 ? String(Int(self)) : description }

    private func formatted(_ format: String) -> String {
        String(unsafeUninitializedCapacity: 400) { buffer in
            let text = UnsafeMutableRawPointer(buffer.baseAddress!).assumingMemoryBound(to: CChar.self)
            return Int(withVaList([self]) { vsnprintf(text, 400, format, $0) })
        }
    }
}

/// Insertions, deletions, substitutions and swaps of neighbours.
private func editDistance(_ a: [UInt8], _ b: [UInt8]) -> Int {
    var rows = [Array(0...b.count)]
    for i in a.indices {
        var row = [i + 1]
        for j in b.indices {
            var cost = min(rows[i][j] + (a[i] == b[j] ? 0 : 1), rows[i][j + 1] + 1, row[j] + 1)
            if i > 0, j > 0, a[i] == b[j - 1], a[i - 1] == b[j] { cost = min(cost, rows[i - 1][j - 1] + 1) }
            row.append(cost)
        }
        rows.append(row)
    }
    return rows[a.count][b.count]
}
