import SceneModel

/// Other text for a stretch of one file.
package struct TextEdit: Sendable {
    package let span: Span
    package let text: String

    package init(_ span: Span, _ text: String) {
        self.span = span
        self.text = text
    }
}

/// One way to fix a cause, as edits to the author's own files.
package struct Fix: Sendable {
    package enum Effect: Sendable {
        /// Only the pixels that the cause reaches may change, and the fewer the better.
        case local
        /// As `local`, but it gives what drivers give, where the engine does not. It is taken if it works.
        case asDrivers
        /// Noise gets other values of the same kind.
        case reseeds
        /// The same is said in a way that another version of GLSL takes.
        case spelling
    }

    /// They do not overlap.
    package var edits: [TextEdit]
    package var effect = Effect.local
    /// It costs precision, so every other fix is tried first.
    package var isLastResort = false
    /// What to tell an author who would rather do it by hand, if that can be said in a line.
    package var advice: String?

    /// Nil if any edit is, as when code cannot be found in the author's text.
    init?(_ edits: [TextEdit?], effect: Effect = .local, advice: String? = nil) {
        self.edits = edits.compactMap(\.self)
        self.effect = effect
        self.advice = advice
        guard self.edits.count == edits.count, !edits.isEmpty else { return nil }
    }
}

/// What a fix must know of the scene as a whole.
package struct FixContext: Sendable {
    /// Of all its passes. A new function must clash with nothing in any that shares its file.
    let sources: [ShaderSource]
    /// Whether the host's GLSL has unsigned integers and the bits of floats, as ES 3.00 and 3.30 do.
    let hasIntegers: Bool

    package init(sources: [ShaderSource], hasIntegers: Bool) {
        self.sources = sources
        self.hasIntegers = hasIntegers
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
