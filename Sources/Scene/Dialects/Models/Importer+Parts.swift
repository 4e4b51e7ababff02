import Diagnostics
import Models
import SceneModel
import ShaderCompiler

/// The shaders and draws that make any author's shader show a part as its material says.
extension Importer {
    /// With no vertex shader, one is made that has the usual varyings. With `isSolid`, the pass cannot blend, so a
    /// transparent part is cut out instead.
    func program(
        for fragment: Shader, vertex own: Shader?, later: [Shader], drawing part: Model.Part, isSolid: Bool = false
    ) throws
        -> Program
    {
        // No varying of ours could pass through the author's tessellation or geometry.
        if let own, !later.isEmpty { return Program([own] + later + [fragment]) }
        var additions = PartAdditions(to: fragment)
        if let material = part.material {
            additions.moveLookups(in: material)
            additions.cutOut(material, isSolid: isSolid)
        }
        // WebGL leaves the size of a point undefined.
        if part.mesh.primitive == .points { additions.vertexStart += "gl_PointSize = 1.0;" }
        return try additions.program(with: own ?? vertexShader(for: fragment, drawing: part))
    }

    private func vertexShader(for fragment: Shader, drawing part: Model.Part) throws -> Shader {
        let values: [String: String] = [
            // glslViewer's shaders light this as if it were in the world, which is near enough unless it is far off.
            "v_position": view?.origin == .zero ? "a_position" : "u_modelMatrix * a_position",
            "v_worldPosition": "u_modelMatrix * a_position", "v_lightCoord": "u_lightMatrix * a_position",
            "v_normal": "a_normal", "v_color": "a_color", "v_tangent": "a_tangent",
            "v_texcoord": part.attributes.contains(.texcoord) ? "a_texcoord" : "vec4(0.5 * a_position.xy + 0.5, 0, 1)",
            "v_tangentToWorld": "mat3(a_tangent.xyz, a_tangent.w * cross(a_normal.xyz, a_tangent.xyz), a_normal.xyz)",
        ]
        let (made, _) = try vertexShader(
            for: fragment,
            declarations:
                "in vec4 a_color; in vec4 a_tangent; uniform mat4 u_modelViewProjectionMatrix, u_modelMatrix, u_lightMatrix;",
            start: "gl_Position = u_modelViewProjectionMatrix * a_position;"
        ) {
            values[$0.name]
                ?? role(ofVertexData: $0.name)?.stream.map { $0 == "a_position" ? "u_modelMatrix * a_position" : $0 }
        }
        return made
    }

    /// The draws of a transparent part, in place of `solid`, each with an ending for the name of its pass.
    func transparentDrawings(of part: Model.Part, in model: Model, replacing solid: Drawing)
        -> [(ending: String, drawing: Drawing)]
    {
        var drawings: [(ending: String, drawing: Drawing)] = []
        // Any transparent part may come first, so a draw of nothing does the clearing.
        if solid.clear != nil || solid.clearsDepth {
            var clearing: Drawing = solid
            clearing.instances = 0
            drawings.append((", clearing", clearing))
        }
        var drawing: Drawing = solid
        drawing.clear = nil
        drawing.clearsDepth = false
        drawing.state.writesDepth = false
        drawing.distance = view?.depth(of: part.middle)
        // The far side of a glass is behind its near side.
        if drawing.state.cull == .none, part.mesh.primitive == .triangles, model.hasFewTransparentParts {
            drawing.state.cull = .front
            drawings.append((", back faces", drawing))
            drawing.state.cull = .back
        }
        return drawings + [("", drawing)]
    }
}

/// The code that a part needs around its author's two shaders.
private struct PartAdditions {
    /// In a pass that cannot blend, a transparent part counts wherever it can be seen: where its alpha is at least this.
    private static let solidAlpha: Float = 0.02
    /// Interpolation and filtering leave an alpha a few ulps off, and one that equals the cutoff must pass. This is half
    /// a step of a 16-bit picture.
    private static let cutoffSlack: Float = 0.5 / 65535

    private let fragment: Shader
    /// Runs before the vertex shader's `main`.
    var vertexStart: String = ""
    /// Each is given its value there, and may use `a_texcoord` and any of `attributes`.
    private var varyings: [(type: String, name: String, value: String)] = []
    private var attributes: [String] = []
    private var rewrite: Rewrite
    private var needsVertexAlpha: Bool = false

    init(to fragment: Shader) {
        self.fragment = fragment
        rewrite = Rewrite(fragment.source.model, file: fragment.source.file)
    }

    /// A shader looks up every map at `v_texcoord`, or near it. For a map with coordinates of its own, the difference is
    /// added to the `vec2` that follows its sampler in a call.
    mutating func moveLookups(in material: Material) {
        let sets: [String: Int] = material.samplers.mapValues(\.texcoords).filter { $0.value > 0 }
        let readsTexcoords: Bool = fragment.interface.inputs.contains {
            $0.isUsed && ($0.name == "v_texcoord" || $0.type == .vector(2))
        }
        guard readsTexcoords, !sets.isEmpty else { return }
        let model: SemanticModel = fragment.source.model
        for call in model.tree.nodes(.call) {
            for (sampler, point) in zip(call.arguments, call.arguments.dropFirst()) where sampler.kind == .name {
                let isFixed: Bool = point.descendants.allSatisfy { model.symbol(of: $0) == nil }
                guard let set = sets[sampler.text], model.type(of: point) == .value(.vector(2)), !isFixed else {
                    continue
                }
                let attribute: String = Mesh.texcoordAttributes[set - 1]
                let shift: String = attribute + "_shift"
                rewrite.edits.wrap(point, "\(shift) + (", ")")
                guard !attributes.contains(attribute) else { continue }
                attributes.append(attribute)
                varyings.append(("vec2", shift, "\(attribute) - vec2(a_texcoord)"))
            }
        }
    }

    /// Discards what the material's alpha masks out, and makes the rest opaque.
    mutating func cutOut(_ material: Material, isSolid: Bool) {
        let cutoff: Float
        switch material.alpha {
        case .mask(let own): cutoff = own
        case .blend where isSolid: cutoff = Self.solidAlpha
        default: return
        }
        var alpha: String = "\(material.opacity) * ts_vertex_alpha"
        needsVertexAlpha = true
        if material.maps[.baseColour] != nil {
            varyings.append(("vec2", "ts_mask_texcoord", "vec2(a_texcoord)"))
            rewrite.declareAtEnd("uniform sampler2D \(Material.maskSampler);")
            alpha += " * texture(\(Material.maskSampler), ts_mask_texcoord).a"
        }
        var ending: String = "if (ts_alpha < \(cutoff - Self.cutoffSlack)) discard;"
        if let output = fragment.interface.colourOutput, output.type == .vector(4) {
            ending += "\(output.name).a = 1.0;"
        }
        // The lookup comes first, while every pixel of the quad is still there to give it a derivative.
        rewrite.wrapMain(before: "float ts_alpha = \(alpha);", after: ending)
    }

    func program(with vertex: Shader) throws -> Program {
        var varyings = varyings
        var declarations: String = attributes.map { "in vec2 \($0);" }.joined()
        let declared: [Symbol] = vertex.source.model.globals(qualifiedBy: "in")
        if needsVertexAlpha {
            let colour: Symbol? = declared.first { $0.name == "a_color" }
            let hasAlpha: Bool = colour == nil || colour?.type == .value(.vector(4))
            varyings.append(("float", "ts_vertex_alpha", hasAlpha ? "a_color.a" : "1.0"))
            if colour == nil { declarations += "in vec4 a_color;" }
        }
        guard !varyings.isEmpty || !vertexStart.isEmpty else { return Program(vertex, fragment) }
        if !declared.contains(where: { $0.name == "a_texcoord" }) { declarations += "in vec2 a_texcoord;" }
        declarations += varyings.map { "out \($0.type) \($0.name);" }.joined()
        let start: String = vertexStart + varyings.map { "\($0.name) = \($0.value);" }.joined()
        let placing: ShaderSource = vertex.source.rewritten {
            $0.declareAtEnd(declarations)
            $0.wrapMain(before: start)
        }
        let shading: ShaderSource = fragment.source.rewritten {
            $0 = rewrite
            $0.declare(varyings.map { "in \($0.type) \($0.name);" }.joined())
        }
        return try Program([placing, shading].map(ShaderCompiler.compile))
    }
}
