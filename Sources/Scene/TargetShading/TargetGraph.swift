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
            case .webgl1, .webgl2: try shader.source.withZeroedVariables()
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
    /// Nil if an importer has done that already.
    fileprivate func withZeroedVariables() throws -> ShaderSource? {
        guard !model.globalNames.contains(Naming.unsetMarker), tree.tokens.contains(where: \.isAuthors) else {
            return nil
        }
        let (code, startOfMain) = try ZeroInitializer.apply(to: model)
        let zeroed = replacingCode(with: code)
        var rewriter = Rewriter(zeroed.tree)
        if let body = zeroed.tree.definitions(of: "main").first?.body {
            rewriter.insert(startOfMain, afterToken: body.key)
        }
        return zeroed.rewritten(by: rewriter, head: "int \(Naming.unsetMarker) = 0;")
    }

    /// Metal's default arithmetic takes it that no value is NaN or infinite, makes tanh of two exponentials, and rounds
    /// halves away from zero.
    fileprivate func withFastMath() -> ShaderSource? {
        let bodies = [
            "isnan": "return R(false);", "isinf": "return R(false);",
            "tanh": "R e = exp(2.0 * x); return (e - 1.0) / (e + 1.0);",
            "round": "R whole = trunc(x); return whole + sign(x) * step(0.5, abs(x - whole));",
        ]
        let isConstant = model.nodesNeededAsConstants()
        var rewriter = Rewriter(tree)
        var functions: Set<String> = []
        var changed: Set<Int> = []
        for call in tree.nodes(.call) where !isConstant[call.id] {
            guard let body = bodies[call.text], let signature = model.builtInSignature(of: call) else { continue }
            let name = Naming.targetPrefix + call.text
            let result = signature.result.description
            functions.insert("\(result) \(name)(\(signature.parameters[0]) x) { \(body.replacing("R", with: result)) }")
            rewriter.replace(token: call.key, with: name)
            changed.insert(call.id)
        }
        model.demoteConstants(holding: changed, with: &rewriter)
        return changed.isEmpty ? nil : rewritten(by: rewriter, head: functions.sorted().joined())
    }
}
