import SceneModel

/// A shader for Bonzomatic, or for its fork that adds images to scatter into.
struct BonzomaticDialect {
    private static let spectra: [String: SoundLayout] = [
        "texFFT": .magnitudes(smoothing: 0, isSummed: false),
        "texFFTSmoothed": .magnitudes(smoothing: 0.9, isSummed: false),
        "texFFTIntegrated": .magnitudes(smoothing: 0.6, isSummed: true),
    ]

    /// A 1D texture is a 2D one with a single row.
    private static let lookups = """
        vec4 ts_1D_texture(sampler2D row, float x) { return textureLod(row, vec2(x, 0.5), 0.0); }
        vec4 ts_1D_texture(sampler2D row, float x, float bias) { return ts_1D_texture(row, x); }
        vec4 ts_1D_textureLod(sampler2D row, float x, float level) { return ts_1D_texture(row, x); }
        vec4 ts_1D_texelFetch(sampler2D row, int x, int level) { return texelFetch(row, ivec2(x, 0), 0); }
        int ts_1D_textureSize(sampler2D row, int level) { return textureSize(row, 0).x; }
        """

    let importer: Importer

    func read(_ source: SourceFile) throws {
        let code = try importer.preprocess(source)
        let model = SemanticModel(code.tree)
        var rewrite = Rewrite(model, file: source.name)
        rewrite.declare(Self.lookups)
        Self.adapt(&rewrite)
        // Its window ignores alpha.
        let output = model.globals(qualifiedBy: "out").first { $0.type == .value(.vector(4)) }
        rewrite.wrapMain(after: output.map { $0.name + ".a = 1.0;" } ?? "")
        let fragment = try importer.compile(
            rewrite.tokens, stage: .fragment, file: source.name, directives: code.directives)
        var pass = try importer.fullScreenPass("main", running: fragment)
        for sampler in pass.program.samplers { pass.reads[sampler.name] = read(for: sampler) }
        for image in pass.program.images.map(\.name) where image.hasPrefix("computeTex") {
            importer.graph.images.append(
                ImageResource(image, format: .r32ui, isKept: image.hasPrefix("computeTexBack")))
            pass.images[image] = image
        }
        try importer.add(pass) {
            ["fGlobalTime": .host(.time), "fFrameTime": .host(.delta), "v2Resolution": .resolution][$0.name]
        }
        for back in pass.images.keys.sorted() where back.hasPrefix("computeTexBack") {
            try keep(back.replacing("Back", with: ""), in: back, file: source.name)
        }
    }

    private static func adapt(_ rewrite: inout Rewrite) {
        let model = rewrite.model
        for type in model.tree.nodes(.typeName) where type.text == "sampler1D" {
            rewrite.edits.replace(token: type.key, with: "sampler2D")
        }
        for call in model.tree.nodes(.call)
        where model.symbol(of: call) == nil && call.arguments.first.map(model.type) == .opaque("sampler1D") {
            rewrite.edits.replace(token: call.key, with: "ts_1D_" + call.text)
        }
        // The fork's template declares these in every shader.
        for image in model.globals(qualifiedBy: "uniform")
        where image.name.hasPrefix("computeTex") && !image.isReferenced {
            if let declaration = image.node.parent, declaration.children(.declarator).count == 1 {
                rewrite.edits.remove(declaration)
            }
        }
    }

    private func read(for sampler: ShaderInterface.Sampler) -> Read {
        let name = Naming.authorsName(sampler.name)
        if name == "texPreviousFrame", sampler.isUsed {
            importer.keep(Graph.screen)
            return Read(.lastFrame(Graph.screen), Sampling(wrap: .repeat))
        }
        let picture: Input.Source = .standIn(
            name == "texNoise" ? .noise(side: 256, isGrey: true) : .photo(variant: importer.graph.inputs.count))
        var input = Input(
            name, source: !sampler.isUsed ? .blank : Self.spectra[name] == nil ? picture : .standIn(.music),
            at: importer.declarations[name]?.place)
        input.soundLayout = Self.spectra[name]
        input.isUpright = false
        input.decodesSRGB = input.soundLayout == nil
        importer.graph.inputs.append(input)
        return Read(.input(name), Sampling(wrap: .repeat))
    }

    /// What a frame has scattered is the next frame's back image.
    private func keep(_ front: String, in back: String, file: String) throws {
        guard importer.graph.image(front) != nil else { return }
        let text =
            "uniform usampler2D ts_front; out uvec4 ts_back; void main() { ts_back = texelFetch(ts_front, ivec2(gl_FragCoord.xy), 0); }"
        let fragment = try importer.compile(hostText: text, stage: .fragment, file: file)
        var pass = try importer.fullScreenPass(back, running: fragment, drawing: Drawing(target: back))
        pass.reads["ts_front"] = Read(.thisFrame(front), Sampling(filter: .nearest))
        importer.graph.passes.append(pass)
    }
}
