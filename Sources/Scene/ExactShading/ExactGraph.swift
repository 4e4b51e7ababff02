// Rewrites a graph so that every driver, and the CPU engine, computes the same bits. docs/portability.md has the method.
// This target knows no dialect and no back end.
import Diagnostics
import SceneModel
import ShaderCompiler

extension CheckedGraph {
    /// The same scene, with arithmetic and sampling that leave a driver no choice.
    package func exact() throws -> CheckedGraph {
        guard !graph.isExact else { return self }
        var changed = graph
        changed.isExact = true
        changed.passes = try graph.passes.map { pass in try placing(at: pass.place) { try pass.exact(in: graph) } }
        return try CheckedGraph(changed)
    }
}

extension Pass {
    fileprivate func exact(in graph: Graph) throws -> Pass {
        let used: [String] = writtenImages + reads.values.map(\.source.name)
        if let image = used.compactMap(graph.image).first(where: \.format.hasFineFractions) {
            throw Diagnostic(
                .unsupported, "--exact has no \(image.format.rawValue) images, such as '\(image.name)'", at: place)
        }
        let samplers = try SamplerStates(of: self, in: graph)
        let resources = ExactRewriter.Resources(
            samplers: samplers, targets: drawing.map { $0.isDepthOnly ? 0 : $0.targets.count } ?? 0,
            images: images.mapValues {
                graph.image($0)?.format.channelBits == 16 && graph.image($0)?.format.scalar == .float
            })
        let computesVaryings = varyingsFollowPosition
        var pass = self
        pass.program = Program(
            try program.shaders.map { shader in
                let varyings = computesVaryings && shader.source.stage == .fragment ? program.passThrough : nil
                return try ShaderCompiler.compile(ExactRewriter.rewrite(shader, for: resources, varyings: varyings))
            })
        pass.program.passThrough = computesVaryings ? PassThrough() : nil
        pass.uniforms.merge(samplers.uniforms) { $1 }
        pass.uniforms[ExactRewriter.hiddenZero] = .computed([])
        for name in reads.keys { pass.reads[name]?.sampling.isExact = true }
        for sampler in program.samplers where sampler.scalar == .float {
            pass.reads[sampler.name]?.sampling.extras = Sampling.Extras()
        }
        if let drawing {
            // A colour that is blended is not the one that is stored.
            for (location, target) in drawing.targets.enumerated() {
                let bits: Expression =
                    drawing.state.blend(of: location) == .replace ? graph.linearBits(of: target) : .number(32)
                pass.uniforms[ExactRewriter.targetBits(location)] = .computed([bits])
            }
            pass.uniforms[ExactRewriter.targetSize] = .host(.targetWidth, .targetHeight)
        }
        return pass
    }

    private var varyingsFollowPosition: Bool {
        if case .cube = drawing?.geometry { return false }
        return program.passThrough != nil
            && program[.fragment]?.source.model.globalNames.contains("gl_FragCoord") == false
    }
}
