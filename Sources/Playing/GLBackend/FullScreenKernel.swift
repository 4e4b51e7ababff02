import SceneModel

/// How a pass that covers its target is run.
package enum Shading: String, CaseIterable, Sendable {
    /// By the name of the GPU, so that the choice is the same on every run.
    case auto
    case fragment, compute

    /// Hopper's data-centre chips keep only two of their shader clusters able to draw, and all of them able to compute.
    func prefersCompute(on renderer: Renderer) -> Bool {
        self == .compute || self == .auto && ["H100", "H200", "H800", "H20"].contains { renderer.name.contains($0) }
    }
}

/// A fragment shader rewritten as a compute shader that stores the same colour at each pixel.
struct FullScreenKernel {
    struct Obstacle: Error {
        let reason: String
    }

    static let side = 8
    private static let implicitLookups: Set<String> = [
        "texture", "textureProj", "textureOffset", "textureProjOffset",
    ]

    /// Why a draw of this kind needs the rasteriser, whatever its shader.
    static func obstacle(to draw: Command.Draw, target: ImageShape) -> String? {
        if draw.mesh != .fullScreen || draw.instances != 1 { return "it draws a mesh" }
        if !draw.moreTargets.isEmpty { return "it has several targets" }
        if draw.depthTarget != nil || draw.state.blend != .replace || !draw.state.writesColour
            || draw.state.cull == .front
        {
            return "it uses depth, stencil, culling or blending"
        }
        return target == .flat ? nil : "it draws into a cube"
    }

    static func source(of program: Program, usesMipmaps: Bool, hasDerivatives: Bool) throws(Obstacle) -> ShaderSource {
        guard let fragment = program[.fragment], let varyings = program.passThrough else {
            throw Obstacle(reason: "it has its own vertex shader")
        }
        guard let output = fragment.interface.colourOutput, output.type == .vector(4) else {
            throw Obstacle(reason: "its output is not a vec4")
        }
        guard program.images.isEmpty else { throw Obstacle(reason: "it has storage images") }
        let tree = fragment.source.tree
        let needsDerivatives = tree.nodes(.call).map(\.text).contains {
            $0.hasPrefix("dFd") || $0.hasPrefix("fwidth") || $0 == "textureQueryLod"
                || usesMipmaps && implicitLookups.contains($0)
        }
        let discards = tree.nodes(.jump).filter { $0.text == "discard" }
        if needsDerivatives, !hasDerivatives {
            throw Obstacle(reason: "it needs derivatives, which this driver's compute shaders lack")
        }
        if needsDerivatives, !discards.isEmpty || !fragment.interface.blocks.isEmpty {
            throw Obstacle(reason: "it needs derivatives, and discards or uses a buffer")
        }
        var rewriter = try rewriteInterface(of: fragment.source, varyings: varyings.values)
        for discard in discards {
            guard discard.lineage.first(where: { $0.kind == .function })?.text == "main" else {
                throw Obstacle(reason: "it discards inside a function")
            }
            rewriter.replace(discard, with: "{ ts_is_kept = false; return; }")
        }
        let head = """
            layout(local_size_x = \(side), local_size_y = \(side)) in; \(needsDerivatives ? "layout(derivative_group_quadsNV) in;" : "") \
            layout(binding = 0) writeonly uniform image2D ts_target; bool ts_is_kept = true; \(varyings.declarations) \
            vec4 ts_FragCoord = vec4(vec2(gl_GlobalInvocationID.xy) + 0.5, 0.5, 1.0); \
            vec4 a_texcoord = vec4(ts_FragCoord.xy / vec2(imageSize(ts_target)), 0.0, 1.0), \
            a_position = vec4(2.0 * a_texcoord.xy - 1.0, 0.0, 1.0), a_normal = vec4(0.0, 0.0, 1.0, 0.0);
            """
        // Beyond the edge an invocation still helps its quad to take derivatives, as a helper fragment would.
        let tail = """
            void main() { bool is_inside = all(lessThan(ivec2(gl_GlobalInvocationID.xy), imageSize(ts_target))); \
            \(output.name) = vec4(0.0); if (\(needsDerivatives) || is_inside) ts_fragment(); \
            if (is_inside && ts_is_kept) imageStore(ts_target, ivec2(gl_GlobalInvocationID.xy), \(output.name)); }
            """
        return fragment.source.rewritten(
            by: rewriter, head: head, tail: tail, as: .compute,
            adding: needsDerivatives ? ["GL_NV_compute_shader_derivatives"] : [])
    }

    /// Inputs and outputs become plain globals.
    private static func rewriteInterface(of source: ShaderSource, varyings: [String: String]) throws(Obstacle)
        -> Rewriter
    {
        var rewriter = source.renamingMain(to: "ts_fragment")
        for variable in source.model.globals(qualifiedBy: "in", "out") {
            guard !variable.name.hasPrefix("gl_") else { throw Obstacle(reason: "it redeclares \(variable.name)") }
            for qualifier in variable.node.parent?.qualifiers ?? [] { rewriter.remove(qualifier) }
            if let value = varyings[variable.name] { rewriter.insert("= " + value, after: variable.node) }
        }
        for name in source.tree.nodes(.name) {
            if name.text == "gl_FragCoord" { rewriter.replace(name, with: "ts_FragCoord") }
            if name.text == "gl_FrontFacing" { rewriter.replace(name, with: "true") }
        }
        return rewriter
    }
}
