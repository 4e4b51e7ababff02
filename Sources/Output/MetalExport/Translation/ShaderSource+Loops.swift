import SceneModel

extension ShaderSource {
    /// With each `for` condition that may change something moved into its loop's body. SPIRV-Cross 1.3.239 gives up
    /// on `for (; i++ < 9.; c.rgb *= k)`, which is a common way to save characters.
    func withPlainLoops() -> ShaderSource {
        var rewriter = Rewriter(tree)
        for loop in tree.nodes(.forLoop) {
            guard let condition = loop[1], condition.kind.isExpression, loop[2]?.kind != .empty, let body = loop.body
            else { continue }
            let hasEffects = condition.subtree.lazy.map { tree[$0] }.contains { node in
                node.isWrite || (node.kind == .call && model.symbol(of: node)?.kind == .function)
            }
            guard hasEffects else { continue }
            let key = tree.tokens[loop.key]
            let test = key.replaced(by: "{ if (!(") + condition.tokens + key.replaced(by: ")) break;")
            rewriter.remove(condition)
            rewriter.insert(test, afterToken: body.tokenRange.lowerBound - 1)
            rewriter.insert("}", after: body)
        }
        return rewriter.isEmpty ? self : rewritten(by: rewriter)
    }
}
