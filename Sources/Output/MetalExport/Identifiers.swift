/// Hands out names that differ from each other, and from those of a language.
struct NameScope {
    private var taken: Set<String> = []
    private let isReserved: (String) -> Bool

    init(taken: [String] = [], avoiding isReserved: @escaping (String) -> Bool = { _ in false }) {
        self.taken = Set(taken.map { $0.lowercased() })
        self.isReserved = isReserved
    }

    /// Case alone does not tell two names apart, because some become files on a Mac.
    mutating func claim(_ wanted: String) -> String {
        let base = isReserved(wanted) ? wanted + "_" : wanted
        var name = base
        var number = 1
        while !taken.insert(name.lowercased()).inserted {
            number += 1
            name = "\(base)\(number)"
        }
        return name
    }
}

/// A user's text reaches the sources only through these.
extension String {
    /// The runs of ASCII letters and digits. The first starts with a letter.
    private func words(or fallback: String) -> [String] {
        let runs = utf8.split { !$0.isAlphanumeric }
        let words = runs.prefix(12).map { String(decoding: $0.prefix(64), as: UTF8.self) }
        return words.first?.first?.isLetter == true ? words : [fallback] + words
    }

    func snakeCased(or fallback: String) -> String { words(or: fallback).joined(separator: "_") }

    func upperCamelCased(or fallback: String) -> String {
        words(or: fallback).map { $0.prefix(1).uppercased() + $0.dropFirst() }.joined()
    }

    func lowerCamelCased(or fallback: String) -> String {
        let name = upperCamelCased(or: fallback)
        guard name.contains(where: \.isLowercase) else { return name.lowercased() }
        return name.prefix(1).lowercased() + name.dropFirst()
    }

    /// Fit to follow `//`: one line, which cannot end in the backslash, or its trigraph, that would join it to the next.
    var asComment: String {
        let unsafe: [Unicode.GeneralCategory] = [.control, .format, .lineSeparator, .paragraphSeparator]
        let scalars = unicodeScalars.prefix(400).map { unsafe.contains($0.properties.generalCategory) ? " " : $0 }
        let line = String(String.UnicodeScalarView(scalars)).split(separator: " ").joined(separator: " ")
        return line.utf8.last == UInt8(ascii: "\\") || line.utf8.last == UInt8(ascii: "/") ? line + "." : line
    }

    /// Each line, moved right by this many levels.
    func indented(_ levels: Int = 1) -> String {
        let lines = split(separator: "\n", omittingEmptySubsequences: false)
        return lines.map { $0.isEmpty ? "" : String(repeating: "    ", count: levels) + $0 }.joined(separator: "\n")
    }
}

extension UInt8 {
    /// In ASCII.
    var isAlphanumeric: Bool { ["a"..."z", "A"..."Z", "0"..."9"].contains { $0.contains(Unicode.Scalar(self)) } }
}
