import Diagnostics
import SceneModel

/// Other text for a stretch of one file.
package struct TextEdit: Hashable, Sendable {
    package let span: Span
    package let text: String
    /// For one of the two insertions around some code, that code. Such pairs nest, whichever fixes they come from.
    package var wrapped: Range<Int>?

    package init(_ span: Span, _ text: String) {
        self.span = span
        self.text = span.file.escaping(text, at: span.range.lowerBound)
    }

    static func around(_ span: Span, _ before: String, _ after: String) -> [TextEdit] {
        [TextEdit(span.start, before), TextEdit(span.end, after)].filter { !$0.text.isEmpty }.map { edit in
            var edit = edit
            edit.wrapped = span.range
            return edit
        }
    }

    package static func == (a: Self, b: Self) -> Bool {
        Spot(a.span) == Spot(b.span) && a.text == b.text && a.wrapped == b.wrapped
    }

    package func hash(into hasher: inout Hasher) { hasher.combine(Spot(span)) }
}

/// A span by its file's name, which is the same for every pass that reads the file.
struct Spot: Hashable {
    let file: String
    let range: Range<Int>

    init(_ span: Span) {
        file = span.file.name
        range = span.range
    }
}

/// One way to fix a cause, as edits to the author's own files.
package struct Fix: Sendable {
    /// From the safest to the least safe.
    package enum Kind: Comparable, Sendable {
        /// The same is said in a way that another version of GLSL takes.
        case spelling
        /// The same value wherever the old one was defined, and elsewhere what the kept GPU gives.
        case exact
        /// The same value wherever the old one was defined, and elsewhere a number in place of a NaN or an infinity.
        /// That is safe only if the code treats the two alike, which drawing has to show.
        case standIn
        /// The same arithmetic, with its order and rounding spelt out.
        case pinning
        /// Values that were defined change.
        case changesValues
        /// Noise gets other values of the same kind.
        case reseeds

        package var isSafe: Bool { self < .changesValues }
    }

    package var edits: [TextEdit]
    /// The functions that the edits call.
    var definitions: [Definition] = []
    package var kind: Kind
    /// What to tell an author who would rather do it by hand, if that can be said in a line.
    package var advice: String?
    /// Why no such edit can be made. It then has none.
    package private(set) var obstacle: String?

    /// Nil if any edit is, as when code cannot be found in the author's text.
    init?(_ edits: [TextEdit?], kind: Kind = .exact, advice: String? = nil) {
        self.edits = edits.compactMap(\.self)
        self.kind = kind
        self.advice = advice
        guard self.edits.count == edits.count, !edits.isEmpty else { return nil }
    }

    init(blockedBy obstacle: String) {
        edits = []
        kind = .exact
        self.obstacle = obstacle
    }

    /// The edits of them all. One that several ask for, as a macro's uses do, is made once.
    package init(joining fixes: [Fix]) {
        edits = fixes.flatMap(\.edits).uniqued
        definitions = fixes.flatMap(\.definitions)
        kind = fixes.map(\.kind).max() ?? .exact
        obstacle = fixes.lazy.compactMap(\.obstacle).first
    }

    func ofKind(_ kind: Kind) -> Fix {
        var fix = self
        fix.kind = kind
        return fix
    }

    /// With those that add its functions first. They add no line to a shader that uses `__LINE__`.
    package func allEdits(in context: FixContext) -> [TextEdit] {
        let all: [TextEdit] = Definition.edits(adding: definitions, in: context) + edits.uniqued
        guard context.usesLineNumbers else { return all }
        return all.map { edit in
            guard edit.span.range.isEmpty, edit.wrapped == nil, !edit.text.contains("#") else { return edit }
            return TextEdit(edit.span, " \(edit.text.onOneLine) ")
        }
    }
}

extension Span {
    /// The empty spans at its two ends, where an edit inserts text.
    var start: Span { file.gap(at: range.lowerBound) }
    var end: Span { file.gap(at: range.upperBound) }
}

extension SourceFile {
    /// The empty span before a byte.
    func gap(at offset: Int) -> Span { Span(self, offset..<offset) }

    /// The ending of its first line.
    var newline: String {
        guard let first = bytes.firstIndex(where: { $0 == 10 || $0 == 13 }), bytes[first] == 13 else { return "\n" }
        return bytes.dropFirst(first + 1).first == 10 ? "\r\n" : "\r"
    }

    /// The space before a byte, or nil if its line has anything else before it.
    func indentation(at offset: Int) -> String? {
        guard let before = bytes(ofLine: line(at: offset))?.prefix(upTo: offset),
            before.allSatisfy({ $0 == 32 || $0 == 9 })
        else { return nil }
        return String(decoding: before, as: UTF8.self)
    }
}
