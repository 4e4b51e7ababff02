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
    private static let qualifiers: Set<Substring> = [
        "in", "out", "flat", "smooth", "noperspective", "centroid", "sample", "invariant",
    ]
    private static let implicitLookups: Set<Substring> = [
        "texture", "textureProj", "textureOffset", "textureProjOffset",
    ]

    /// Why a draw of this kind needs the rasteriser, whatever its shader.
    static func obstacle(to draw: Command.Draw, target: ImageShape) -> String? {
        if draw.mesh != .fullScreen || draw.instances != 1 { return "it draws a mesh" }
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
        var lines = fragment.source.words
        let places = lines.indices.filter { lines[$0].first?.first != "#" }.flatMap { line in
            lines[line].indices.map { (line, $0) }
        }
        let words = places.map { lines[$0][$1] }
        let needsDerivatives = words.contains {
            $0.hasPrefix("dFd") || $0.hasPrefix("fwidth") || $0 == "textureQueryLod"
                || usesMipmaps && implicitLookups.contains($0)
        }
        if needsDerivatives, !hasDerivatives {
            throw Obstacle(reason: "it needs derivatives, which this driver's compute shaders lack")
        }
        if needsDerivatives, words.contains("discard") || !fragment.interface.storageBlocks.isEmpty {
            throw Obstacle(reason: "it needs derivatives, and discards or uses a buffer")
        }
        for (place, word) in zip(places, try rewrite(words, varyings: varyings.values)) {
            lines[place.0][place.1] = word
        }
        if needsDerivatives { lines[0] = [lines[0][0] + "\n#extension GL_NV_compute_shader_derivatives : require"] }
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
        var source = fragment.source.rewritten(lines, head: head, tail: tail)
        source.stage = .compute
        return source
    }

    /// Word for word. Inputs and outputs become plain globals, and a discard in `main` becomes a return.
    private static func rewrite(_ words: [Substring], varyings: [String: String]) throws(Obstacle) -> [Substring] {
        var result = words
        var (depth, start, isInMain) = (0, 0, false)
        for (index, word) in words.enumerated() {
            switch word {
            case "(", "[", "{": depth += 1
            case ")", "]", "}": depth -= 1
            case "main": (result[index], isInMain) = ("ts_fragment", isInMain || depth == 0)
            case "gl_FragCoord": result[index] = "ts_FragCoord"
            case "gl_FrontFacing": result[index] = "true"
            case "discard":
                guard isInMain else { throw Obstacle(reason: "it discards inside a function") }
                // The statement's own semicolon ends this, so an `else` after it still finds its `if`.
                result[index] = "if (true) { ts_is_kept = false; return; } else"
            case "in" where depth == 0, "out" where depth == 0:
                let end = words[index...].firstIndex(of: ";") ?? index
                for place in start..<end {
                    if place < index || qualifiers.contains(words[place]) { result[place] = "" }
                    if word == "in", let value = varyings[String(words[place])] { result[place] += " = " + value }
                }
            default: break
            }
            if depth == 0, word == ";" || word == "}" { (start, isInMain) = (index + 1, false) }
        }
        return result
    }
}
