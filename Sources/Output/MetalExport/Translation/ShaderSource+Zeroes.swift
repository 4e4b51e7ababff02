import SceneModel

extension ShaderSource {
    /// With every variable that the author left unset at zero, as in a browser. In Metal, reading one would be undefined.
    func withZeroes() throws -> ShaderSource {
        var source = self
        var startOfMain: [Token] = []
        // An importer may have done this already.
        if !model.globalNames.contains(Naming.unsetMarker) {
            let zeroed = try ZeroInitializer.apply(to: model)
            source = replacingCode(with: zeroed.code)
            startOfMain = zeroed.startOfMain
        }
        if let body = source.tree.definitions(of: "main").first?.body, !startOfMain.isEmpty {
            var rewriter = Rewriter(source.tree)
            rewriter.insert(startOfMain, afterToken: body.key)
            source = source.rewritten(by: rewriter)
        }
        // The marker serves only the CPU engine, and here it would be an argument of every function.
        var rewriter = Rewriter(source.tree)
        for node in source.tree.nodes(.name) where node.text == Naming.unsetMarker { rewriter.replace(node, with: "0") }
        for node in source.tree.nodes(.declarator) where node.text == Naming.unsetMarker {
            if let declaration = node.parent { rewriter.remove(declaration) }
        }
        return source.rewritten(by: rewriter)
    }
}
