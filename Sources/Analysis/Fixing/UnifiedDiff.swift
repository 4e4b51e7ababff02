/// The change of one text, as `diff -u` prints it. Lines keep their own endings, so `patch -p0` applies it.
package struct UnifiedDiff: Sendable {
    private struct Line {
        let mark: Character
        let bytes: ArraySlice<UInt8>
        /// How many lines of each text come before it.
        let old: Int
        let new: Int
    }

    private static let context = 3

    package let name: String
    private var lines: [Line] = []

    init(name: String, from original: [UInt8], to edited: [UInt8]) {
        self.name = name
        let before = Self.lines(of: original)
        let after = Self.lines(of: edited)
        var removed: Set<Int> = []
        var inserted: Set<Int> = []
        for change in after.difference(from: before) {
            switch change {
            case .remove(let offset, _, _): removed.insert(offset)
            case .insert(let offset, _, _): inserted.insert(offset)
            }
        }
        var old = 0
        var new = 0
        while old < before.count || new < after.count {
            let mark: Character = removed.contains(old) ? "-" : inserted.contains(new) ? "+" : " "
            lines.append(Line(mark: mark, bytes: mark == "+" ? after[new] : before[old], old: old, new: new))
            if mark != "+" { old += 1 }
            if mark != "-" { new += 1 }
        }
    }

    /// Those that are removed, and those that are added.
    package var changedLines: Int { lines.count { $0.mark != " " } }

    /// Each run of changed lines: the bytes of the original that it replaces, and its new text.
    package var replacements: [(range: Range<Int>, text: String)] {
        var runs: [(range: Range<Int>, text: String)] = []
        var offset = 0
        for (index, line) in lines.enumerated() {
            if line.mark != "+" { offset += line.bytes.count }
            guard line.mark != " " else { continue }
            let start = line.mark == "+" ? offset : offset - line.bytes.count
            let run = index > 0 && lines[index - 1].mark != " " ? runs.removeLast() : (range: start..<start, text: "")
            runs.append(
                (
                    run.range.lowerBound..<offset,
                    run.text + (line.mark == "+" ? String(decoding: line.bytes, as: UTF8.self) : "")
                ))
        }
        return runs
    }

    package var text: String {
        var hunks: [Range<Int>] = []
        for index in lines.indices where lines[index].mark != " " {
            let around = max(0, index - Self.context)..<min(lines.count, index + Self.context + 1)
            let joined = hunks.last.flatMap { $0.upperBound >= around.lowerBound ? hunks.removeLast().lowerBound : nil }
            hunks.append((joined ?? around.lowerBound)..<around.upperBound)
        }
        // A tab ends a name that has spaces.
        let label = name.printable + (name.contains(" ") ? "\t" : "")
        return hunks.isEmpty ? "" : "--- \(label)\n+++ \(label)\n" + hunks.map { text(of: lines[$0]) }.joined()
    }

    private func text(of hunk: ArraySlice<Line>) -> String {
        let first = hunk[hunk.startIndex]
        let heading =
            "@@ -\(first.old + 1),\(hunk.count { $0.mark != "+" }) +\(first.new + 1),\(hunk.count { $0.mark != "-" }) @@\n"
        let body = hunk.map { line in
            "\(line.mark)" + String(decoding: line.bytes, as: UTF8.self)
                + (line.bytes.last == 10 ? "" : "\n\\ No newline at end of file\n")
        }
        return heading + body.joined()
    }

    private static func lines(of text: [UInt8]) -> [ArraySlice<UInt8>] {
        let starts = [0] + text.indices.filter { text[$0] == 10 }.map { $0 + 1 }
        return zip(starts, starts.dropFirst() + [text.count]).map { text[$0..<$1] }.filter { !$0.isEmpty }
    }
}
