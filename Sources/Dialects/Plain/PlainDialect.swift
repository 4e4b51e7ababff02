import Diagnostics
import SceneModel

/// A fragment shader that declares what it uses, in the conventions of glslViewer and The Book of Shaders.
struct PlainDialect {
    static let defines = ["GLSLVIEWER": "350", "PLATFORM_LINUX": "1"]

    private let importer: Importer

    init(_ importer: Importer) { self.importer = importer }

    func read(_ source: SourceText) throws {
        let code = try importer.preprocess(source, defines: Self.defines)
        let fragment = try importer.compile(code, stage: .fragment, file: source.name)
        var pass = Pass(
            "main", program: try importer.program(for: fragment, varyings: Self.varying), work: .draw(Drawing()))
        importer.bindInputs(of: &pass, sampling: Sampling(wrap: .repeat))
        try importer.add(pass) { Self.hostUniform($0, reads: pass.reads) }
        importer.addConventionalGestures()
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
        case "u_resolution": return .computed([.host(.targetWidth), .host(.targetHeight), .number(1)])
        case "u_mouse": return .host(.pointerX, .pointerY)
        case "u_date": return .computed([.host(.year), .host(.month) - .number(1), .host(.day), .host(.seconds)])
        default:
            guard uniform.name.hasSuffix("Resolution"),
                let image = reads[String(uniform.name.dropLast(10))]?.source.name
            else { return nil }
            return .computed((0..<3).map { .extent(image, axis: $0) })
        }
    }
}
