import Causes
import SceneModel

/// The edits of some fixes, in the order of the text, and how they move what is around them.
struct Patch: Sendable {
    private typealias Move = (old: Range<Int>, new: Range<Int>)

    /// By the file's name.
    private let edits: [String: [TextEdit]]
    private var moves: [String: [Move]] = [:]

    /// Nil if two overlap.
    init?(_ unordered: [TextEdit]) {
        /// At one place, pairs close from the inside out, then statements are added, and then pairs open from the outside in.
        func rank(_ edit: TextEdit, _ index: Int) -> [Int] {
            let range: Range<Int> = edit.span.range
            guard let wrapped = edit.wrapped else { return [range.lowerBound, range.upperBound, 1, 0, index] }
            return range.lowerBound == wrapped.lowerBound
                ? [range.lowerBound, range.upperBound, 2, -wrapped.upperBound, index]
                : [range.lowerBound, range.upperBound, 0, -wrapped.lowerBound, -index]
        }
        let ranked = unordered.enumerated().map { (edit: $1, rank: rank($1, $0)) }
        let ordered: [TextEdit] = ranked.sorted { $0.rank.lexicographicallyPrecedes($1.rank) }.map(\.edit)
        edits = Dictionary(grouping: ordered, by: \.span.file.name)
        for (file, all) in edits {
            var shift = 0
            for edit in all {
                let old: Range<Int> = edit.span.range
                guard moves[file]?.last?.old.upperBound ?? 0 <= old.lowerBound else { return nil }
                let start: Int = old.lowerBound + shift
                moves[file, default: []].append((old, start..<start + edit.text.utf8.count))
                shift += edit.text.utf8.count - old.count
            }
        }
    }

    var byFile: [(file: SourceFile, changes: [(Range<Int>, String)])] {
        edits.values.map { ($0[0].span.file, $0.map { ($0.span.range, $0.text) }) }
    }

    /// Where a byte of the edited text comes from: one byte, or all that an edit has replaced by it, which may be nothing.
    func origin(of offset: Int, in file: String) -> (range: Range<Int>, isNew: Bool) {
        let all: [Move] = moves[file] ?? []
        guard let (old, new) = all.prefix(all.sortedPrefixLength { $0.new.lowerBound <= offset }).last else {
            return (offset..<offset + 1, false)
        }
        let moved: Int = offset - new.upperBound + old.upperBound
        return new.contains(offset) ? (old, true) : (moved..<moved + 1, false)
    }

    /// Whether a cause that is found after the edits lies where one did before them.
    func isAtSamePlace(_ after: Cause.Key, as before: Cause.Key) -> Bool {
        after.file == before.file && origin(of: after.offset, in: after.file).range.contains(before.offset)
    }
}

extension TextEdit {
    /// Whether one lies inside text that the other replaces.
    func clashes(with other: TextEdit) -> Bool {
        span.range.lowerBound < other.span.range.upperBound && other.span.range.lowerBound < span.range.upperBound
            && span.file.name == other.span.file.name && self != other
    }
}
