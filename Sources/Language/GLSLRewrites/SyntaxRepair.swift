import GLSLSemantics
import GLSLSyntax

extension ShaderSource {
    /// With each missing semicolon or brace put in, and each statement that has another syntax error cut out, so that
    /// a compiler can get to the rest. `lostNames` are the words that went, which may have been declarations.
    package func withoutSyntaxErrors() -> (source: ShaderSource, lostNames: Set<String>) {
        var rewriter = Rewriter(tree)
        var lostNames: Set<String> = []
        var removed: Set<Int> = []
        let owners = tree.owners()
        for error in tree.errors where error.position > 0 {
            let previous = error.position - 1
            if let text = error.missingText {
                rewriter.insert(tree.tokens[previous].replaced(by: text), afterToken: previous)
                continue
            }
            // A token that no statement begins with is skipped by itself.
            let here = error.position < owners.count ? tree[owners[error.position]] : tree.root
            let isStray = here.kind == .skipped && [.unit, .block].contains(here.parent?.kind)
            let holder = tree[owners[previous]].lineage.first { [.unit, .block].contains($0.parent?.kind) }
            guard let statement = isStray ? here : holder, removed.insert(statement.id).inserted else { continue }
            let unread = statement.tokenRange.filter { tree[owners[$0]].kind != .name }
            let declaring = (statement.kind == .function ? [statement.key] : unread).map { tree.tokens[$0] }
            lostNames.formUnion(declaring.filter { $0.kind == .word && GLSLType(builtIn: $0.text) == nil }.map(\.text))
            rewriter.remove(statement)
        }
        return (rewritten { $0.edits = rewriter }, lostNames)
    }
}
