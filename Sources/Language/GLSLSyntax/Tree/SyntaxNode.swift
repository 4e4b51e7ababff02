import Diagnostics

package struct SyntaxNode: Equatable, Sendable {
    package let tree: SyntaxTree
    /// Its position in the tree's array.
    package let id: Int

    package static func == (a: Self, b: Self) -> Bool { a.id == b.id && a.tree === b.tree }

    private var record: SyntaxTree.Record { tree.records[id] }

    package var kind: SyntaxKind { record.kind }
    package var `operator`: Operator? { record.operator }
    package var tokenRange: Range<Int> { Int(record.tokens.lowerBound)..<Int(record.tokens.upperBound) }
    package var tokens: ArraySlice<Token> { tree.tokens[tokenRange] }
    /// The index of the token that `SyntaxKind` names: an operator, a keyword or a name.
    package var key: Int { Int(record.key) }
    /// Of the key token.
    package var text: String { tokenRange.isEmpty ? "" : tree.tokens[text: key] }

    package var parent: SyntaxNode? { record.parent < 0 ? nil : tree[Int(record.parent)] }
    /// From itself outward.
    package var lineage: some Sequence<SyntaxNode> { sequence(first: self) { $0.parent } }
    /// The ids of its descendants and itself.
    package var subtree: ClosedRange<Int> { Int(record.firstDescendant)...id }
    var childCount: Int { record.children.count }
    package var children: [SyntaxNode] { record.children.map { tree[Int(tree.childLists[Int($0)])] } }

    subscript(index: Int) -> SyntaxNode? {
        index >= 0 && index < childCount ? tree[Int(tree.childLists[Int(record.children.lowerBound) + index])] : nil
    }

    package func children(_ kind: SyntaxKind) -> [SyntaxNode] { children.filter { $0.kind == kind } }

    // MARK: Places

    /// In the author's code. Of a statement with a body, only its heading; of a function, its name.
    package var place: SourcePlace {
        guard tree.tokens.indices.contains(key) else { return SourcePlace(tree.tokens.last?.siteSpan.file.name ?? "") }
        let key = tree.tokens[key]
        let ends = [tokens.first, lastTokenOfHeading].compactMap { kind == .function ? nil : $0 }
        var place = ends.reduce(key.siteSpan) { $0.extended(over: $1.siteSpan) }.place
        let spelling = ends.filter { $0.expansion === key.expansion }.reduce(key.span) { $0.extended(over: $1.span) }
        place.macros = key.expansion?.uses(spelling: spelling) ?? []
        return place
    }

    private var lastTokenOfHeading: Token? {
        switch kind {
        case .forLoop, .whileLoop, .switchStatement: tree.tokens[..<(body?.tokenRange.lowerBound ?? key + 1)].last
        case .ifStatement: tree.tokens[..<(self[1]?.tokenRange.lowerBound ?? key + 1)].last
        case .doLoop, .block, .unit: nil
        default: tokens.last
        }
    }

    /// The comment that describes a declarator: one straight after it or after its declaration, or else the `//` that
    /// ends the line of its name.
    package var trailingComment: Comment? {
        let name = tree.tokens[key].siteSpan
        let ends = [name] + [tokens.last, parent?.tokens.last].compactMap { $0?.siteSpan }
        let block = ends.lazy.compactMap { $0.file.blockComment(after: $0.range.upperBound) }.first
        return block ?? name.file.lineComment(after: name.range.upperBound)
    }
}
