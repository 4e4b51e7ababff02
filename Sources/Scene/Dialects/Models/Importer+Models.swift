import Diagnostics
import Media
import Models
import Pixels
import Platform
import SceneModel

/// What a plain shader and a scene's passes share, to draw a model.
extension Importer {
    /// The first becomes the one that the camera frames.
    func loadModel(_ name: String) throws -> Model {
        var model = try Model.load(name, files: files)
        warnings += model.warnings
        for case .file(let path) in model.joinedParts.compactMap(\.material).flatMap({
            $0.samplers.sorted { $0.key < $1.key }
        }).map(\.value.source)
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

    /// Binds the samplers of a part's material, and makes an input of each that is used.
    func bindMaps(of part: Model.Part, in model: Model, to pass: inout Pass) throws {
        let textures: [String: Material.Texture] = part.material?.samplers ?? [:]
        for sampler in pass.program.samplers {
            guard let texture = textures[sampler.name] else { continue }
            var name: String? = graph.inputs.first { $0.source == texture.source && $0.isOpaque == texture.isOpaque }?
                .name
            if sampler.isUsed, name == nil {
                try admit(texture.source, of: model)
                // The input is the base colour's, whichever pass asks for it first.
                let own: String = part.material?.authorsSampler(sampler.name) ?? sampler.name
                var input = Input(
                    graph.input(own) == nil ? own : "\(own)_\(graph.inputs.count)", source: texture.source)
                input.isUpright = model.hasUprightTextures
                input.isOpaque = texture.isOpaque
                graph.inputs.append(input)
                name = input.name
            }
            pass.reads[sampler.name] = Read(.input(name ?? blankInput()), texture.sampling)
        }
    }

    /// Refuses textures that would not fit in memory together, before any is decoded.
    private func admit(_ source: Input.Source, of model: Model) throws {
        var file: [UInt8] = []
        if case .embedded(_, let bytes) = source { file = bytes }
        if case .file(let path) = source { file = try files.bytes(path, limit: Limits.imageFileBytes) }
        // A file that is no picture is reported, or played, when its input is opened.
        textureBytes.append((try? Picture.decodedBytes(of: file)) ?? 0)
        // A scene keeps each picture, and a driver keeps a copy with mipmaps. Decoding one needs a few copies of it.
        let kept: Int = textureBytes.reduce(0, +) * 7 / 3
        let decoding: Int = 2 * (textureBytes.max() ?? 0)
        let vertices: Int = model.joinedParts.reduce(0) { $0 + $1.mesh.vertices.count }
        try placing(at: SourcePlace(model.name)) {
            try Memory.require(
                kept + decoding + 3 * MemoryLayout<Mesh.Vertex>.stride * vertices,
                for: "this model, with the first \(textureBytes.count) of its textures,",
                advice: Model.adviceWhenTooLarge)
        }
    }

    /// Binds the uniforms of the camera, the light and the model that are still unbound.
    func bindView(to pass: inout Pass, fromLight: Bool = false) {
        for uniform in pass.program.uniforms where pass.uniforms[uniform.name] == nil {
            pass.uniforms[uniform.name] = view?.source(of: uniform.name, fromLight: fromLight)
        }
    }
}
