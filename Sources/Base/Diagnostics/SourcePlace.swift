/// A place in a file that the author can open. Line 0 stands for the file as a whole.
package struct SourcePlace: Hashable, Sendable, Comparable, CustomStringConvertible {
    /// Columns count characters from 1, and the end is exclusive.
    package struct Extent: Hashable, Sendable {
        package let column: Int
        package let endLine: Int
        package let endColumn: Int

        package init(column: Int, endLine: Int, endColumn: Int) {
            self.column = column
            self.endLine = endLine
            self.endColumn = endColumn
        }
    }

    /// A macro that the code came through, and the part of its definition that is to blame.
    package struct MacroUse: Hashable, Sendable {
        package let name: String
        package let place: SourcePlace

        package init(name: String, place: SourcePlace) {
            self.name = name
            self.place = place
        }
    }

    package var file: String
    package var line: Int
    package var extent: Extent?
    /// Outermost first. The place itself is then that of the outermost call.
    package var macros: [MacroUse] = []
    /// The whole line in UTF-8, which shares its file's storage.
    private var lineText: ArraySlice<UInt8>

    package init(_ file: String, line: Int = 0, extent: Extent? = nil, lineText: ArraySlice<UInt8> = []) {
        self.file = file
        self.line = line
        self.extent = extent
        self.lineText = lineText
    }

    package var description: String { line > 0 ? "\(file):\(line)" : file }
    package var wholeLine: SourcePlace { SourcePlace(file, line: line) }

    package static func == (a: Self, b: Self) -> Bool {
        a.line == b.line && a.extent == b.extent && a.file == b.file && a.macros == b.macros
    }

    package func hash(into hasher: inout Hasher) {
        hasher.combine(line)
        hasher.combine(extent)
        hasher.combine(file)
    }

    package static func < (a: Self, b: Self) -> Bool {
        a.file != b.file ? a.file < b.file : a.position.lexicographicallyPrecedes(b.position)
    }

    private var position: [Int] {
        [line, extent?.column ?? 0, extent?.endLine ?? 0, extent?.endColumn ?? 0] + macros.flatMap(\.place.position)
    }

    /// The source line with the place marked under it, then the same for each macro. Empty with no extent.
    package var excerpt: [String] {
        markedLine
            + macros.flatMap { ["  in macro '\($0.name)', defined at \($0.place)".printable] + $0.place.markedLine }
    }

    private var markedLine: [String] {
        guard let extent else { return [] }
        let width = 100
        let text = Array(String(decoding: lineText, as: UTF8.self).unicodeScalars)
        let start = min(extent.column - 1, text.count)
        let end = extent.endLine == line ? min(extent.endColumn - 1, text.count) : text.count
        // Of a long line, only what is around the place.
        let first = text.count > width && end > width ? max(0, start - 20) : 0
        let last = min(text.count, first + width)
        let before = first > 0 ? "…" : ""
        let shown = String(String.UnicodeScalarView(text[first..<last].map { $0 == "\t" ? " " : $0 }))
        let number = String(repeating: " ", count: max(0, 5 - String(line).count)) + String(line)
        let indent = String(repeating: " ", count: before.count + start - first)
        let marks = "^" + String(repeating: "~", count: max(0, min(end, last) - start - 1))
        return [
            "\(number) | \(before)\(shown.printable)\(last < text.count ? "…" : "")",
            String(repeating: " ", count: number.count) + " | " + indent + marks,
        ]
    }
}
