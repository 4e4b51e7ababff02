import Diagnostics

/// A stretch of one file.
package struct Span: Sendable {
    package let file: SourceFile
    package let range: Range<Int>

    package init(_ file: SourceFile, _ range: Range<Int>) {
        self.file = file
        self.range = range
    }

    /// 0 in an importer's text.
    package var line: Int { file.isHostText ? 0 : file.line(at: range.lowerBound) }

    package var text: String { String(decoding: file.bytes[range], as: UTF8.self) }

    package var place: SourcePlace {
        guard !file.isHostText else { return SourcePlace(file.name) }
        let line = line
        let endLine = file.line(at: range.upperBound)
        let extent = SourcePlace.Extent(
            column: file.column(at: range.lowerBound, onLine: line), endLine: endLine,
            endColumn: file.column(at: range.upperBound, onLine: endLine))
        return SourcePlace(file.name, line: line, extent: extent, lineText: file.bytes(ofLine: line) ?? [])
    }

    /// Covers both, unless the other is in another file.
    package func extended(over other: Span) -> Span {
        guard other.file === file else { return self }
        return Span(file, min(range.lowerBound, other.range.lowerBound)..<max(range.upperBound, other.range.upperBound))
    }
}
