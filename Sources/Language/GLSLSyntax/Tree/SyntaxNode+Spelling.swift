extension SyntaxTree {
    /// The text that stands for these tokens beside `anchor`: in the same macro's body, or outside all macros if the anchor
    /// is. Within a body, an argument is spelt as the parameter's name. Nil if they cannot be found there.
    package func spelling(of tokenRange: Range<Int>, beside anchor: Token) -> Span? {
        let file = anchor.span.file
        func located(_ index: Int) -> Range<Int>? { bytes(ofToken: index, beside: anchor) }
        func lexeme(after range: Range<Int>?) -> Range<Int>? {
            range.flatMap { range in file.lexemes.first { $0.range.lowerBound >= range.upperBound }?.range }
        }
        func lexeme(before range: Range<Int>?) -> Range<Int>? {
            range.flatMap { range in file.lexemes.last { $0.range.upperBound <= range.lowerBound }?.range }
        }
        guard !file.isHostText, !tokenRange.isEmpty else { return nil }
        let found = tokenRange.compactMap(located)
        guard let start = found.map(\.lowerBound).min(), let end = found.map(\.upperBound).max() else {
            let parameter =
                lexeme(after: located(tokenRange.lowerBound - 1)) ?? lexeme(before: located(tokenRange.upperBound))
            return parameter.map { Span(file, $0) }
        }
        let first = located(tokenRange.lowerBound) == nil ? lexeme(before: start..<end)?.lowerBound : start
        let last = located(tokenRange.upperBound - 1) == nil ? lexeme(after: start..<end)?.upperBound : end
        return Span(file, (first ?? start)..<(last ?? end))
    }

    /// Whether that spelling stands for no other token. In `a / TAU`, where `TAU` is `2.0 * PI`, the divisor's does.
    package func isSpeltAlone(_ tokenRange: Range<Int>, beside anchor: Token) -> Bool {
        guard let span = spelling(of: tokenRange, beside: anchor) else { return false }
        if let macro = anchor.expansion {
            let calls: [Span] = sequence(first: macro, next: \.parent).map(\.call)
            let isInBodyOrArguments = tokenRange.allSatisfy { index in
                let places: [Span] =
                    [tokens[index].span]
                    + tokens[index].expansions.map(\.call)
                return bytes(ofToken: index, beside: anchor) != nil
                    || places.contains { place in
                        calls.contains {
                            $0.file === place.file && $0.range.overlaps(place.range) && $0.range != place.range
                        }
                    }
            }
            guard isInBodyOrArguments else { return false }
        }
        let ends = [
            (tokenRange.lowerBound, tokenRange.lowerBound - 1), (tokenRange.upperBound - 1, tokenRange.upperBound),
        ]
        return ends.allSatisfy { inside, outside in
            guard tokens.indices.contains(outside), !tokens[outside].isSynthetic else { return true }
            if let place = bytes(ofToken: outside, beside: anchor) { return !span.range.overlaps(place) }
            guard let call = anchor.expansion?.outermostCall, bytes(ofToken: inside, beside: anchor) == nil else {
                return true
            }
            // Both come from the macro's arguments, or else the outer one is beyond its call.
            let site: Span = tokens[outside].siteSpan
            return site.file !== call.file || !call.range.overlaps(site.range)
        }
    }

    /// The token itself, or the use of a macro that it comes from. Nil if neither is beside the anchor.
    private func bytes(ofToken index: Int, beside anchor: Token) -> Range<Int>? {
        guard tokens.indices.contains(index) else { return nil }
        let token = tokens[index]
        let uses = token.expansions
        let span =
            token.expansion === anchor.expansion ? token.span : uses.first { $0.parent === anchor.expansion }?.call
        return span?.file === anchor.span.file ? span?.range : nil
    }

}

extension SyntaxNode {
    package func spelling(beside anchor: Token) -> Span? { tree.spelling(of: tokenRange, beside: anchor) }
    /// Its tokens, with a space between each two.
    package var code: String { tokens.map(\.text).joined(separator: " ") }

    /// As the author wrote it, on one line and in backticks.
    package var quotation: String? {
        guard let text = spelling(beside: keyToken)?.text.onOneLine else { return nil }
        return "`\(text.count > 60 ? text.prefix(59) + "…" : text[...])`"
    }

    package var keyToken: Token { tree.tokens[key] }
    /// Itself and all its descendants, children first.
    package var descendants: [SyntaxNode] { subtree.map { tree[$0] } }
    package var function: SyntaxNode? { lineage.first { $0.kind == .function } }
    package var statement: SyntaxNode? { lineage.first(where: \.kind.isStatement) }

    package var withoutBrackets: SyntaxNode {
        var node = self
        while node.kind == .parenthesized, let inner = node[0] { node = inner }
        return node
    }
}

extension String {
    package var onOneLine: String { split(whereSeparator: { $0.isWhitespace || $0 == "\\" }).joined(separator: " ") }
}
