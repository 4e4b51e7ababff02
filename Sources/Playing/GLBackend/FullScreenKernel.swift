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

    /// Why a draw of this kind needs the rasteriser, whatever its shader.
    static func obstacle(to draw: Command.Draw, target: ImageLayout) -> String? {
        if draw.mesh != .fullScreen || draw.instances != 1 { return "it draws a mesh" }
        if !draw.moreTargets.isEmpty { return "it has several targets" }
        if draw.depthTarget != nil || draw.state.blend != .replace || !draw.state.writesColour
            || draw.state.cull == .front || !draw.state.isBasic
        {
            return "it uses depth, stencil, culling or blending"
        }
        if !draw.coversTarget || draw.level > 0 { return "it draws a part of its target" }
        if target.format == .srgba8 { return "it draws in sRGB" }
        return target.shape == .flat
            ? nil : "it draws into a \(target.shape == .cube ? "cube" : target.shape.rawValue + " image")"
    }

    static func source(of program: Program, usesMipmaps: Bool, hasDerivatives: Bool) throws(Obstacle) -> ShaderSource {
        guard let fragment = program[.fragment], let varyings = program.passThrough else {
            throw Obstacle(reason: "it has its own vertex shader")
        }
        guard let output = fragment.interface.colourOutput, output.type == .vector(4) else {
            throw Obstacle(reason: "its output is not a vec4")
        }
        guard program.images.isEmpty else { throw Obstacle(reason: "it has storage images") }
        let model = fragment.source.model
        let needsDerivatives = model.tree.nodes(.call).contains {
            model.builtIn(calledBy: $0)?.takesDerivatives(withMipmaps: usesMipmaps) == true
        }
        let discards = model.tree.nodes(.jump).filter { $0.jump == .discard }
        if needsDerivatives, !hasDerivatives {
            throw Obstacle(reason: "it needs derivatives, which this driver's compute shaders lack")
        }
        if needsDerivatives, !discards.isEmpty || !fragment.interface.blocks.isEmpty {
            throw Obstacle(reason: "it needs derivatives, and discards or uses a buffer")
        }
        if let variable = model.globals(qualifiedBy: "in", "out").first(where: { BuiltInVariables.contains($0.name) }) {
            throw Obstacle(reason: "it redeclares \(variable.name)")
        }
        guard discards.allSatisfy({ $0.function?.isMain == true }) else {
            throw Obstacle(reason: "it discards inside a function")
        }
        return fragment.source.rewritten(
            as: .compute, adding: needsDerivatives ? ["GL_NV_compute_shader_derivatives"] : []
        ) { rewrite in
            rewrite.declare("layout(local_size_x = \(side), local_size_y = \(side)) in;")
            if needsDerivatives { rewrite.declare("layout(derivative_group_quadsNV) in;") }
            rewrite.declare("layout(binding = 0) writeonly uniform image2D ts_target; bool ts_is_kept = true;")
            rewrite.declare("vec4 ts_kernel_pixel = vec4(vec2(gl_GlobalInvocationID.xy) + 0.5, 0.5, 1.0);")
            rewrite.computeVaryings(varyings, at: "ts_kernel_pixel.xy / vec2(imageSize(ts_target))")
            rewrite.makePrivate("out")
            rewrite.replace(variable: "gl_FragCoord", with: "ts_kernel_pixel")
            rewrite.replace(variable: "gl_FrontFacing", with: "true")
            for discard in discards { rewrite.edits.replace(discard, with: "{ ts_is_kept = false; return; }") }
            // Beyond the edge an invocation still helps its quad to take derivatives, as a helper fragment would.
            rewrite.wrapMain(
                before: """
                    bool ts_is_inside = all(lessThan(ivec2(gl_GlobalInvocationID.xy), imageSize(ts_target)));
                    \(output.name) = vec4(0.0); if (\(needsDerivatives) || ts_is_inside)
                    """,
                after:
                    "if (ts_is_inside && ts_is_kept) imageStore(ts_target, ivec2(gl_GlobalInvocationID.xy), \(output.name));"
            )
        }
    }
}
