import Diagnostics
import SceneModel

/// A fragment shader that declares what it uses, in the conventions of glslViewer and The Book of Shaders,
/// or of GLSL Sandbox.
struct PlainDialect {
    private static let defines = ["GLSLVIEWER": "350", "PLATFORM_LINUX": "1", "MODEL_VERTEX_TEXCOORD": "v_texcoord"]
    /// glslViewer supplies these from its 3D scene. Here they are parameters, which start where they show something.
    private static let sceneDefaults: [String: [Double]] = [
        "u_camera": [24, 30, 48], "u_light": [4, 10, 6], "u_lightColor": [1, 1, 1], "u_lightIntensity": [1],
        "u_cameraNearClip": [0.1],
        "u_cameraFarClip": [100], "u_cameraDistance": [5], "u_iblLuminance": [1],
    ]

    private let importer: Importer
    private let isSandbox: Bool

    init(_ importer: Importer, isSandbox: Bool) { (self.importer, self.isSandbox) = (importer, isSandbox) }

    func read(_ source: SourceFile) throws {
        var tested: Set<String> = []
        var meshMacros: [String: String] = [:]
        func compile(defining macro: String?) throws -> Shader {
            try importer.compileAsDesktopOrES(stage: .fragment, file: source.name) { defines in
                var defines = defines.merging(Self.defines) { $1 }.merging(meshMacros) { $1 }
                if let macro { defines[macro] = "1" }
                let code = try importer.preprocess(source, defines: defines)
                tested.formUnion(code.testedNames)
                return code
            }
        }
        let main: Shader
        do { main = try compile(defining: nil) } catch let error as Diagnostic
            where error.all.contains(where: { $0.code == .undeclared }) && tested.contains("MODEL_VERTEX_NORMAL")
        {
            // A file for a 3D model may declare its normal only if the model has one, and use it regardless.
            meshMacros = ["MODEL_VERTEX_NORMAL": "v_normal"]
            main = try compile(defining: nil)
        }
        // Testing BUFFER_n or DOUBLE_BUFFER_n asks for a pass: the same file, with that macro defined.
        let buffers = [("BUFFER_", "u_buffer"), ("DOUBLE_BUFFER_", "u_doubleBuffer")].flatMap { macro, image in
            tested.compactMap { $0.hasPrefix(macro) ? Int($0.dropFirst(macro.count)) : nil }.sorted().map {
                (macro: "\(macro)\($0)", image: "\(image)\($0)")
            }
        }
        guard buffers.count < Limits.passes else {
            throw Diagnostic(.tooLarge, "the file asks for more than \(Limits.passes) passes")
        }
        let shaders = try importer.compileEach(of: buffers) { try compile(defining: $0.macro) } + [main]
        importer.graph.images += buffers.map { image(named: $0.image) }
        for (fragment, target) in zip(shaders, buffers.map(\.image) + [Graph.screen]) {
            try addPass(fragment, target: target)
        }
        for (index, parameter) in importer.graph.parameters.enumerated()
        where parameter.defaultValue.allSatisfy({ $0 == 0 }) {
            if let value = Self.sceneDefaults[parameter.name], value.count == parameter.type.components {
                importer.graph.parameters[index].defaultValue = value
            }
        }
        importer.addConventionalGestures()
    }

    /// `// 512x512` after the sampler's declaration sets a size, and `// 0.5` a scale.
    private func image(named name: String) -> ImageResource {
        var image = ImageResource(name, format: .rgba32f)
        guard let comment = importer.declarations[name]?.trailingComment else { return image }
        let numbers = comment.text.trimmed.prefix { !$0.isWhitespace }.lowercased().split(separator: "x").map {
            Double($0) ?? 0
        }
        guard numbers.allSatisfy({ $0 > 0 }) else { return image }
        if numbers.count == 2 { (image.width, image.height) = (.number(numbers[0]), .number(numbers[1])) }
        if numbers.count == 1 {
            (image.width, image.height) = (image.width * .number(numbers[0]), image.height * .number(numbers[0]))
        }
        return image
    }

    private func addPass(_ fragment: Shader, target: String) throws {
        let program = try importer.program(
            for: fragment,
            varyings: {
                $0.name == "surfacePosition" ? "vec4(0.5 * a_position.xy * ts_surface, 0, 1)" : Self.varying($0)
            },
            declarations: "uniform vec2 ts_surface;")
        var pass = Pass(
            target == Graph.screen ? "main" : target, program: program, work: .draw(Drawing(target: target)))
        for sampler in program.samplers where sampler.shape == .flat {
            if sampler.name != Graph.screen, importer.graph.image(sampler.name) != nil {
                pass.reads[sampler.name] = Read(.thisFrame(sampler.name))
            }
            guard sampler.isUsed, sampler.name == "backbuffer" else { continue }
            pass.reads[sampler.name] = Read(.lastFrame(Graph.screen), Sampling(filter: .nearest))
            importer.keep(Graph.screen)
        }
        importer.bindInputs(of: &pass, sampling: Sampling(wrap: .repeat))
        try importer.add(pass) { uniform in
            switch isSandbox || uniform.name == "ts_surface" ? uniform.name : "" {
            case "time": .host(.time)
            case "resolution": .resolution
            case "mouse": .computed([.host(.pointerX) / .host(.width), .host(.pointerY) / .host(.height)])
            case "surfaceSize", "ts_surface": .computed([.host(.width) / .host(.height), .number(1)])
            default: Self.hostUniform(uniform, reads: pass.reads)
            }
        }
    }

    static func varying(_ varying: ShaderInterface.Variable) -> String? {
        switch varying.name {
        case "v_position": "a_position"
        case "v_normal": "a_normal"
        case "v_color": "vec4(1.0)"
        default: varying.type.rows == 2 || varying.name == "v_texcoord" ? "a_texcoord" : nil
        }
    }

    static func hostUniform(_ uniform: ShaderInterface.Variable, reads: [String: Read]) -> UniformSource? {
        switch uniform.name {
        case "u_time": return .host(.time)
        case "u_delta": return .host(.delta)
        case "u_frame": return .host(.frame)
        case "u_resolution": return .resolution
        case "u_mouse": return .host(.pointerX, .pointerY)
        case "u_date": return .dateWithMonthFromZero
        default:
            guard uniform.name.hasSuffix("Resolution"),
                let image = reads[String(uniform.name.dropLast(10))]?.source.name
            else { return nil }
            return .computed((0..<3).map { .extent(image, axis: $0) })
        }
    }
}
