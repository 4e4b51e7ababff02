import SceneModel

extension Cause {
    /// Each pair gives a few fixes, and each of those costs a search for races.
    private static let mostPairs = 8

    /// Places for a barrier that may end a race within a work group: between the two accesses, at the end of a loop around
    /// both, or both of those.
    package func barrierFixes(in context: FixContext) -> [Fix] {
        guard let isShared = occurrence.barrierIsForShared, let first = occurrence.node,
            let second = occurrence.other?.node
        else { return [] }
        let model = occurrence.source.model
        let barrier = isShared ? "barrier();" : "groupMemoryBarrier(); barrier();"
        var fixes: [Fix?] = []
        for (a, b) in pairs(first, second, in: model) {
            guard let common = a.lineage.first(where: { $0.subtree.contains(b.id) }) else { continue }
            let later =
                common.kind == .block
                ? common.children.last { $0.subtree.contains(a.id) || $0.subtree.contains(b.id) } : nil
            let between = later.flatMap { Site($0, in: model, context: context)?.inserting(barrier, before: $0) }
            fixes.append(Fix([between]))
            for body in common.lineage.filter(\.kind.isLoop).compactMap(\.body) {
                guard let ending = Site(body, in: model, context: context)?.appending(barrier) else { continue }
                fixes += [Fix(ending), Fix([between] + ending)]
            }
        }
        return fixes.compactMap(\.self)
    }

    /// The two accesses, or the calls that lead to them, as they stand in one function. The innermost come first.
    private func pairs(_ first: SyntaxNode, _ second: SyntaxNode, in model: SemanticModel) -> [(SyntaxNode, SyntaxNode)]
    {
        let others = model.callGraph.callsLeading(to: second)
        let all = model.callGraph.callsLeading(to: first).flatMap { a in
            others.filter { $0.function == a.function }.map { (a, $0) }
        }
        return Array(all.prefix(Self.mostPairs))
    }
}

extension Site {
    /// Puts statements last in the body of a loop, which gets braces if it has none.
    fileprivate func appending(_ statements: String) -> [TextEdit?] {
        let last = node.kind == .block ? node.children.last : node
        guard let range = span(of: last)?.range else { return [nil] }
        let file = span.file
        let indentation = file.indentation(at: range.lowerBound)
        let space = indentation.map { file.newline + $0 } ?? " "
        // A comment that ends the line stays with its statement.
        let end = indentation == nil ? range.upperBound : file.endOfLine(ifOnlyCommentAfter: range.upperBound)
        guard node.kind != .block else { return [TextEdit(file.gap(at: end), space + statements)] }
        guard let loop = span(of: node.parent), node.tokenRange.lowerBound > 0 else { return [nil] }
        let opening = node.tree.tokens[node.tokenRange.lowerBound - 1].siteSpan.range.upperBound
        let closing = indentation == nil ? " " : file.newline + (file.indentation(at: loop.range.lowerBound) ?? "")
        return [TextEdit(file.gap(at: opening), " {"), TextEdit(file.gap(at: end), space + statements + closing + "}")]
    }
}

extension SourceFile {
    fileprivate func endOfLine(ifOnlyCommentAfter offset: Int) -> Int {
        let rest = bytes[offset...].prefix { $0 != 10 && $0 != 13 }
        return rest.drop { $0 == 32 || $0 == 9 }.starts(with: "//".utf8) ? rest.endIndex : offset
    }
}
