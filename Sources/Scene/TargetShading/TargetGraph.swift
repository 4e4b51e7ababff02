// Rewrites a graph so that any back end draws what its target would. docs/targets.md has the rules.
// This target knows no dialect and no back end.
import Diagnostics
import SceneModel
import ShaderCompiler

extension CheckedGraph {
    /// The same scene, computed as the target that it was loaded for computes.
    package func asOnTarget() throws -> CheckedGraph {
        try replacingShaders { shader in
            switch shader.source.target {
            case .desktop: nil
            case .webgl1, .webgl2:
                shader.source.tree.tokens.contains(where: \.isAuthors)
                    ? try shader.source.rewritten { try $0.zeroUnsetVariables(.marked) } : nil
            case .phone: HalfPrecision(shader.source)?.source()
            case .metal: shader.source.withFastMath()
            }
        }
    }

    /// As on a phone, had these declarations been `highp`. For probing, only overflows happen until a draw asks for more.
    package func inHalfPrecision(raising raised: Set<Precisions.Key> = [], probing isProbing: Bool = false) throws
        -> CheckedGraph
    {
        let probe = HalfPrecision.Probe(sites: 0..<Int(Int32.max), onlyOverflow: true).value
        let uniforms =
            isProbing ? [HalfPrecision.Probe.uniform: UniformSource.computed(probe.map(Expression.number))] : [:]
        return try replacingShaders(adding: uniforms) {
            HalfPrecision($0.source, raising: raised)?.source(probing: isProbing)
        }
    }

    /// Where `rewrite` gives nil the shader stays.
    private func replacingShaders(
        adding uniforms: [String: UniformSource] = [:], by rewrite: (Shader) throws -> ShaderSource?
    ) throws -> CheckedGraph {
        var changed = graph
        for (index, pass) in graph.passes.enumerated() {
            let shaders = try placing(at: pass.place) {
                try pass.program.shaders.map { try rewrite($0).map(ShaderCompiler.compile) ?? $0 }
            }
            changed.passes[index].program = Program(shaders)
            changed.passes[index].program.passThrough = pass.program.passThrough
            for uniform in changed.passes[index].program.uniforms where pass.uniforms[uniform.name] == nil {
                changed.passes[index].uniforms[uniform.name] = uniforms[uniform.name]
            }
        }
        return try CheckedGraph(changed)
    }
}

extension ShaderSource {
    private static let fastMath = HelperLibrary([.sizes("targets/metal")], prefix: Naming.targetPrefix)

    fileprivate func withFastMath() -> ShaderSource {
        rewritten { rewrite in
            let isConstant = model.nodesNeededAsConstants()
            let changed = tree.nodes(.call).filter { !isConstant[$0.id] && rewrite.redirect($0, to: Self.fastMath) }
            rewrite.edits.demoteConstants(holding: Set(changed.map(\.id)), in: model)
        }
    }
}
