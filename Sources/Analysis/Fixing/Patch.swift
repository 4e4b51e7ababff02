import Causes
import SceneModel

/// The edits of one fix, in the order of the text, and how they move what is around them.
struct Patch: Sendable {
    private var all: [TextEdit] = []

    /// Nil if two overlap. One that a macro's several uses ask for is made once.
    init?(_ fix: Fix) {
        let order = fix.edits.enumerated().sorted {
            ($0.element.span.range.lowerBound, $0.element.span.range.upperBound, $0.offset)
                < ($1.element.span.range.lowerBound, $1.element.span.range.upperBound, $1.offset)
        }
        for edit in order.map(\.element) {
            let others = all.filter { $0.span.file === edit.span.file }
            if others.contains(where: { $0.span.range == edit.span.range && $0.text == edit.text }) { continue }
            guard others.last?.span.range.upperBound ?? 0 <= edit.span.range.lowerBound else { return nil }
            all.append(edit)
        }
    }

    var byFile: [(file: SourceFile, changes: [(Range<Int>, String)])] {
        Dictionary(grouping: all, by: \.span.file.name).values.map {
            ($0[0].span.file, $0.map { ($0.span.range, $0.text) })
        }
    }

    /// Each edit's bytes before and after.
    private func ranges(in file: String) -> [(old: Range<Int>, new: Range<Int>)] {
        var shift = 0
        return all.filter { $0.span.file.name == file }.map { edit in
            let start = edit.span.range.lowerBound + shift
            shift += edit.text.utf8.count - edit.span.range.count
            return (edit.span.range, start..<start + edit.text.utf8.count)
        }
    }

    /// Where a byte has gone: to one place, or into the text that replaces it.
    func rangeAfter(_ offset: Int, in file: String) -> Range<Int> {
        guard let (old, new) = ranges(in: file).last(where: { $0.old.lowerBound <= offset }) else {
            return offset..<offset + 1
        }
        let moved = offset - old.upperBound + new.upperBound
        return old.contains(offset) ? new : moved..<moved + 1
    }

    func offsetBefore(_ offset: Int, in file: String) -> Int {
        guard let (old, new) = ranges(in: file).last(where: { $0.new.lowerBound <= offset }) else { return offset }
        return new.contains(offset) ? old.lowerBound : offset - new.upperBound + old.upperBound
    }

    func wrote(_ key: Cause.Key) -> Bool { ranges(in: key.file).contains { $0.new.contains(key.offset) } }

    /// Whether a cause that is found after the edits is one that was there before them.
    func isSame(_ after: Cause.Key, as before: Cause.Key) -> Bool {
        after.group == before.group && isAtSamePlace(after, as: before)
    }

    func isAtSamePlace(_ after: Cause.Key, as before: Cause.Key) -> Bool {
        after.file == before.file && rangeAfter(before.offset, in: before.file).contains(after.offset)
    }
}
