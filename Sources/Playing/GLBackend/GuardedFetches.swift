import SceneModel

extension ShaderSource {
    /// `texelFetch` outside the image then gives zero on every driver. Exact shading sees to that itself.
    func withGuardedFetches() -> ShaderSource {
        guard tree.definitions(of: Naming.exactMain).isEmpty else { return self }
        let name = Naming.hostPrefix + "fetch"
        var rewriter = Rewriter(tree)
        var functions: Set<String> = []
        for call in tree.nodes(.call) where call.text.hasPrefix("texelFetch") {
            guard let parameters = model.builtInSignature(of: call)?.parameters else { continue }
            let position = parameters[1]
            let hasOffset = parameters.count == 4
            functions.insert(
                """
                vec4 \(name)(\(parameters[0]) image, \(position) at, int level\(hasOffset ? ", \(position) by" : "")) {
                    \(hasOffset ? "at += by;" : "")
                    bool isInside = all(greaterThanEqual(at, \(position)(0))) && all(lessThan(at, textureSize(image, level)));
                    return mix(vec4(0), texelFetch(image, isInside ? at : \(position)(0), level), bvec4(isInside));
                }
                """)
            rewriter.replace(token: call.key, with: name)
        }
        return rewriter.isEmpty ? self : rewritten(by: rewriter, head: functions.sorted().joined())
    }
}
