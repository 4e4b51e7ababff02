import SceneModel

/// The Interactive Shader Format: one shader, run once for each pass that its header lists.
struct ISFDialect {
    private static let macros = """
        #define IMG_SIZE(image) vec2(textureSize(image, 0))
        #define IMG_NORM_PIXEL(image, place) ts_lookUp(image, place)
        #define IMG_PIXEL(image, place) ts_lookUp(image, vec2(place) / IMG_SIZE(image))
        #define IMG_THIS_PIXEL(image) ts_lookUp(image, isf_FragNormCoord)
        #define IMG_THIS_NORM_PIXEL(image) ts_lookUp(image, isf_FragNormCoord)
        #define vv_FragNormCoord isf_FragNormCoord
        #define vv_vertShaderInit isf_vertShaderInit
        #define isf_FragCoord floor(isf_FragNormCoord * RENDERSIZE)
        #define vv_FragCoord isf_FragCoord
        #define isf_FragColor gl_FragColor
        vec4 ts_lookUp(sampler2D image, vec2 place) { return textureLod(image, place, 0.0); }
        uniform int PASSINDEX, FRAMEINDEX; uniform vec2 RENDERSIZE; uniform float TIME, TIMEDELTA; uniform vec4 DATE;
        """
    private static let vertexHead = """
        in vec4 a_position; in vec2 a_texcoord; out vec2 isf_FragNormCoord;
        void isf_vertShaderInit() { gl_Position = a_position; isf_FragNormCoord = a_texcoord; }
        """

    let importer: Importer

    func read(_ source: SourceFile) throws {
        let header = try ISFHeader(source)
        importer.summary = header.summary
        try header.declareInputs(in: importer)
        let targets = try header.declareTargets(in: importer)
        if ["startImage", "endImage"].allSatisfy({ importer.graph.input($0) != nil }),
            importer.graph.parameter("progress")?.type == .float
        {
            importer.graph.progressParameter = "progress"
        }
        let graph = importer.graph
        let samplers =
            graph.inputs.map { ($0.name, $0.shape) } + graph.images.dropFirst().map { ($0.name, ImageShape.flat) }
        func compile(_ text: SourceFile, stage: ShaderStage) throws -> Shader {
            try importer.compileAsDesktopOrES(stage: stage, file: text.name) { defines in
                let own = Outline(text, files: importer.files).interfaceNames
                var head =
                    Importer.highPrecision + Self.macros + "\n"
                    + (stage == .vertex ? Self.vertexHead : "in vec2 isf_FragNormCoord;") + "\n"
                head += graph.parameters.filter { !own.contains($0.name) }.map { "uniform \($0.type) \($0.name);\n" }
                    .joined()
                for (name, shape) in samplers where !own.contains(name) {
                    // The three macros are what hosts once declared beside each image.
                    head += "uniform \(shape.samplerType) \(name);\n#define _\(name)_imgSize IMG_SIZE(\(name))\n"
                    head += "#define _\(name)_imgRect vec4(0.0, 0.0, IMG_SIZE(\(name)))\n#define _\(name)_flip false\n"
                }
                return try importer.preprocess(text.host(head), text, defines: defines)
            }
        }
        let vertexFile = ["vs", "VS", "vert"].map(source.namesake).first {
            $0 != source.name && importer.files.exists($0)
        }
        let fragment = try compile(source, stage: .fragment)
        let program =
            try vertexFile.map { Program(try compile(importer.files.source($0), stage: .vertex), fragment) }
            ?? importer.program(for: fragment)
        var drawn = Set(graph.images.filter(\.isKept).map(\.name))
        for (index, target) in targets.enumerated() {
            var pass = Pass(
                targets.count == 1 ? "main" : "pass\(index)", program: program,
                work: .draw(Drawing(target: target, geometry: vertexFile == nil ? .fullScreen : .quad)))
            for sampler in program.samplers {
                let name = Naming.authorsName(sampler.name)
                guard graph.image(name) != nil else { continue }
                // Every pass is the same code, so each mentions images that only a later pass draws.
                pass.reads[sampler.name] =
                    drawn.contains(name) ? Read(.thisFrame(name)) : Read(.input(importer.blankInput()))
            }
            importer.bindInputs(of: &pass, sampling: Sampling())
            try importer.add(pass) { Self.hostUniform($0.name, pass: index) }
            drawn.insert(target)
        }
        if let last = targets.last, last != Graph.screen { try importer.show(last, opaque: false, file: source.name) }
    }

    private static func hostUniform(_ name: String, pass: Int) -> UniformSource? {
        switch name {
        case "PASSINDEX": .computed([.number(Double(pass))])
        case "FRAMEINDEX": .host(.frame)
        case "RENDERSIZE": .host(.targetWidth, .targetHeight)
        case "TIME": .host(.time)
        case "TIMEDELTA": .computed([.apply(.select, [.host(.frame), .host(.delta), .number(0)])])
        case "DATE": .host(.year, .month, .day, .seconds)
        default: nil
        }
    }
}
