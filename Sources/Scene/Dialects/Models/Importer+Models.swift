import Diagnostics
import Models
import SceneModel
import ShaderCompiler

/// What a plain shader and a scene's passes share, to draw a model.
extension Importer {
    /// The first becomes the one that the camera frames.
    func loadModel(_ name: String) throws -> Model {
        var model = try Model.load(name, files: files)
        for warning in model.warnings { warn(warning.code, warning.message, at: warning.place) }
        for case .file(let path) in model.joinedParts.compactMap(\.material).flatMap({
            $0.samplers.sorted { $0.key < $1.key }
        }).map(\.value)
        where !files.exists(path) {
            warn(.missingTexture, "cannot find its texture \(path), so it is drawn without", at: SourcePlace(name))
            model.removeMap(.file(path))
        }
        if view == nil {
            view = ModelView(model)
            view?.add(to: &graph, from: viewpoints)
        }
        return model
    }

    /// Each is drawn by a pass of its own. Those that differ only in name are joined, unless a shader asks for names.
    func parts(of model: Model, for shaders: [SourceFile]) throws -> [Model.Part] {
        let usesNames = shaders.contains { $0.text.contains(Model.Part.nameMacroPrefix) }
        let parts = usesNames ? model.parts : model.joinedParts
        guard parts.count <= Limits.modelMaterials else {
            throw Diagnostic(
                .tooLarge,
                "this model has \(parts.count) \(usesNames ? "parts" : "materials"); the limit is \(Limits.modelMaterials)",
                at: SourcePlace(model.name))
        }
        return parts
    }

    /// With no vertex shader, one is made that has the usual varyings.
    func program(for fragment: Shader, vertex: Shader?, drawing part: Model.Part) throws -> Program {
        // WebGL leaves the size of a point undefined.
        let sizing = part.mesh.primitive == .points ? "gl_PointSize = 1.0;" : ""
        if let vertex {
            guard !sizing.isEmpty else { return Program(vertex, fragment) }
            let renamed = vertex.source.renamingMain(to: "ts_unsized")
            return Program(
                try ShaderCompiler.compile(
                    vertex.source.rewritten(by: renamed, tail: "void main() { \(sizing) ts_unsized(); }")), fragment)
        }
        let values = [
            // glslViewer's shaders light this as if it were in the world, which is near enough unless it is far off.
            "v_position": view?.origin == .zero ? "a_position" : "u_modelMatrix * a_position",
            "v_worldPosition": "u_modelMatrix * a_position", "v_lightCoord": "u_lightMatrix * a_position",
            "v_normal": "a_normal", "v_color": "a_color", "v_tangent": "a_tangent",
            "v_texcoord": part.attributes.contains(.texcoord) ? "a_texcoord" : "vec4(0.5 * a_position.xy + 0.5, 0, 1)",
            "v_tangentToWorld": "mat3(a_tangent.xyz, cross(a_normal.xyz, a_tangent.xyz), a_normal.xyz)",
        ]
        let (made, _) = try vertexShader(
            for: fragment,
            declarations:
                "in vec4 a_color; in vec4 a_tangent; uniform mat4 u_modelViewProjectionMatrix, u_modelMatrix, u_lightMatrix;",
            start: "gl_Position = u_modelViewProjectionMatrix * a_position; " + sizing
        ) { values[$0.name] }
        return Program(made, fragment)
    }

    /// Binds the samplers of a part's material, and makes an input of each that is used.
    func bindMaps(of part: Model.Part, in model: Model, to pass: inout Pass) {
        for sampler in pass.program.samplers {
            guard let source = part.material?.samplers[sampler.name] else { continue }
            if sampler.isUsed, graph.inputs.allSatisfy({ $0.source != source }) {
                var input = Input(
                    graph.input(sampler.name) == nil ? sampler.name : "\(sampler.name)_\(graph.inputs.count)",
                    source: source)
                input.isUpright = model.hasUprightTextures
                graph.inputs.append(input)
            }
            let name = graph.inputs.first { $0.source == source }?.name ?? blankInput()
            pass.reads[sampler.name] = Read(.input(name), Sampling(filter: .mipmap, wrap: .repeat))
        }
    }

    /// Binds the uniforms of the camera, the light and the model that are still unbound.
    func bindView(to pass: inout Pass, fromLight: Bool = false) {
        for uniform in pass.program.uniforms where pass.uniforms[uniform.name] == nil {
            pass.uniforms[uniform.name] = view?.source(of: uniform.name, fromLight: fromLight)
        }
    }
}
