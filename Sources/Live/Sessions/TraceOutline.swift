import Compare
import Diagnostics

/// A trace as it is being read: which calls and turns are folded, and which row is chosen.
package struct TraceOutline {
    /// A longer trace opens with all folded but the way to its chosen row.
    private static let mostUnfolded = 40

    package let rows: [TraceRow]
    package private(set) var chosen: Int?
    package private(set) var folded: Set<Int> = []

    /// It opens at the first undefined value, or else at the result.
    package init(_ rows: [TraceRow]) {
        self.rows = rows
        if rows.count > Self.mostUnfolded { folded = Set(rows.indices.filter(canFold)) }
        (firstUndefined ?? rows.indices.last).map { choose($0) }
    }

    package var firstUndefined: Int? { rows.firstIndex { !$0.causes.isEmpty } }

    package func canFold(_ row: Int) -> Bool { row + 1 < rows.count && rows[row + 1].depth > rows[row].depth }

    /// Those that no folded row hides.
    package var visible: [Int] {
        var hiddenBelow = Int.max
        return rows.indices.filter { row in
            guard rows[row].depth <= hiddenBelow else { return false }
            hiddenBelow = folded.contains(row) ? rows[row].depth : .max
            return true
        }
    }

    package mutating func toggle(_ row: Int) { folded.formSymmetricDifference([row]) }

    /// Unfolds whatever hides it.
    package mutating func choose(_ row: Int) {
        chosen = row
        var depth = rows[row].depth
        for earlier in (0..<row).reversed() where rows[earlier].depth < depth {
            depth = rows[earlier].depth
            folded.remove(earlier)
        }
    }

    package func matches(of query: String) -> [Int] {
        let words = query.trimmed.lowercased()
        return words.isEmpty ? [] : rows.indices.filter { rows[$0].text.lowercased().contains(words) }
    }

    /// Chooses the next match, or after the last the first.
    package mutating func find(_ query: String) {
        let found = matches(of: query)
        (found.first { $0 > chosen ?? -1 } ?? found.first).map { choose($0) }
    }
}
