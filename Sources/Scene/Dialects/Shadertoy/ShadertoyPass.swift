import Diagnostics
import Pixels
import SceneModel

/// One tab of a Shadertoy shader, whichever kind of file it came from.
struct ShadertoyPass {
    enum Kind { case image, buffer, cubemap }

    /// Types by name. Only those that a pass mentions are declared.
    private static let uniforms: KeyValuePairs = [
        "iResolution": "vec3", "iTime": "float", "iGlobalTime": "float", "iTimeDelta": "float", "iFrameRate": "float",
        "iFrame": "int",
        "iGlobalFrame": "int", "iMouse": "vec4", "iMouseButton": "vec4", "iDate": "vec4", "iSampleRate": "float",
        "iChannelTime": "float[10]",
        "iChannelResolution": "vec3[10]", "iViewMatrix": "mat4",
    ]

    var name: String
    var kind: Kind
    var target: String
    var code: Preprocessor
    var source: SourceText
    /// By channel number.
    var channels: [Int: Read] = [:]
    /// For a channel that the file does not describe, which may be of any shape.
    var missingChannel: (Int, ImageShape) -> Input.Source = { _, _ in .standIn(.black) }
    /// Declarations that the file asked for by directive.
    var additions: [Token] = []
    var vertex: Shader?

    static func preprocessor(files: SourceFiles, claims: @escaping (String) -> Bool = { _ in false }) -> Preprocessor {
        Preprocessor(
            files: files, defines: ["GL_ES": "1", "__VERSION__": "300", "HW_PERFORMANCE": "1"], claims: claims)
    }

    /// The name by which `--input` knows a channel.
    func inputName(_ channel: Int) -> String { (kind == .image ? "" : name + ".") + "iChannel\(channel)" }

    func add(to importer: Importer) throws {
        var (fragment, shapes) = try compile(importer)
        let program =
            try vertex.map { Program($0, fragment) } ?? importer.program(for: fragment, varyings: PlainDialect.varying)
        var pass = Pass(name, program: program, work: .draw(Drawing(target: target)))
        var channels = channels
        for sampler in fragment.interface.samplers where sampler.name.hasPrefix("iChannel") {
            guard let number = Int(sampler.name.dropFirst(8)) else { continue }
            if channels[number] == nil {
                let shape = shapes.removeValue(forKey: number) ?? .flat
                importer.graph.inputs.append(
                    Input(inputName(number), source: missingChannel(number, shape), shape: shape))
                channels[number] = Read(.input(inputName(number)), Sampling(filter: .mipmap, wrap: .repeat))
            }
            pass.reads[sampler.name] = channels[number]
        }
        importer.bindInputs(of: &pass, sampling: Sampling(wrap: .repeat))
        // What a pass discards keeps its old contents.
        if kind != .image, code.output.mentions("discard") { importer.keep(target) }
        let graph = importer.graph
        try importer.add(pass) {
            Self.hostUniform(
                $0.name, channels: channels.filter { graph.input($0.value.source.name)?.source != .standIn(.black) })
        }
    }

    /// A channel that the file does not describe is tried as a cube, then as a volume, wherever it fails as 2D.
    private func compile(_ importer: Importer) throws -> (Shader, [Int: ImageShape]) {
        var code = code
        let hasMain = code.output.defines(function: "main")
        if !hasMain {
            // The entry point may be a macro, so its call goes through the preprocessor.
            try code.run(
                source.host(
                    kind == .cubemap
                        ? "mainCubemap(ts_colour, ts_pixel, ts_origin, ts_ray);" : "mainImage(ts_colour, ts_pixel);"))
        }
        let call = hasMain ? source.host("ts_main();").tokens : Array(code.output[self.code.output.count...])
        let (body, startOfMain) = ZeroInitializer.apply(to: self.code.output.renaming("main", to: "ts_main"))
        let (words, declared) = (Set((body + call).map(\.text)), body.globalNames)
        let wanted = words.subtracting(declared)
        var head =
            "int ts_unset = 0;\n"
            + Self.uniforms.filter { wanted.contains($0.key) }.map { "uniform \($1) \($0);\n" }.joined()
        if wanted.contains("st_assert") { head += "void st_assert(bool a) {} void st_assert(bool a, int b) {}\n" }
        var (before, after) = (
            "vec4 ts_colour = vec4(ts_unset); vec2 ts_pixel = gl_FragCoord.xy;", "gl_FragColor = ts_colour;"
        )
        if hasMain { (before, after) = ("", "") }
        if kind == .image { after += "\(hasMain ? body.fragmentOutput : "gl_FragColor").a = 1.0;" }
        if kind == .cubemap {
            head += "uniform mat3 ts_face; uniform vec2 ts_size;\n"
            before +=
                "vec3 ts_origin = vec3(0.0), ts_ray = normalize(ts_face * vec3(2.0 * ts_pixel / ts_size - 1.0, 1.0));"
        }
        let main = source.host("void main() {" + before).tokens + startOfMain + call + source.host(after + "}").tokens
        let numbers = (0..<10).filter { wanted.contains("iChannel\($0)") }
        var shapes = Dictionary(
            uniqueKeysWithValues: numbers.map { number in
                let name = channels[number]?.source.name ?? ""
                return (number, importer.graph.input(name)?.shape ?? importer.graph.image(name)?.shape ?? .flat)
            })
        let shader = try importer.compileChoosing(
            &shapes, among: { channels[$0] == nil ? [.flat, .cube, .volume] : [] }
        ) { shapes in
            let samplers = numbers.map { "uniform \(shapes[$0]!.samplerType) iChannel\($0);\n" }.joined()
            return importer.lower(
                source.host(head + samplers).tokens + additions + body + main, stage: .fragment, file: source.name,
                extensions: code.extensions)
        }
        return (shader, shapes)
    }

    private static func hostUniform(_ name: String, channels: [Int: Read]) -> UniformSource? {
        func whole(_ value: HostValue) -> Expression { .apply(.floor, [.host(value)]) }
        func sign(_ value: HostValue) -> Expression { .number(2) * .host(value) - .number(1) }
        switch name {
        case "iResolution", "ts_size": return .resolution
        case "iTime", "iGlobalTime": return .host(.time)
        case "iTimeDelta": return .host(.delta)
        case "iFrameRate": return .computed([.number(1) / .host(.delta)])
        case "iFrame", "iGlobalFrame": return .host(.frame)
        case "iMouse":
            return .computed([
                whole(.dragX), whole(.dragY), whole(.pressX) * sign(.held), whole(.pressY) * sign(.pressed),
            ])
        case "iMouseButton": return .host(.held, .rightHeld)
        case "iDate": return .dateWithMonthFromZero
        case "iSampleRate": return .computed([.number(44100)])
        case "iChannelTime": return .computed((0..<10).map { channels[$0] == nil ? .number(0) : .host(.time) })
        case "iChannelResolution":
            return .computed(
                (0..<30).map { index in
                    channels[index / 3].map { .extent($0.source.name, axis: index % 3) } ?? .number(0)
                })
        case "iViewMatrix": return .computed((0..<16).map { .number($0 % 5 == 0 ? 1 : 0) })
        case "ts_face":
            return .computed(
                (0..<9).map { index in
                    (0..<6).reduce(.number(0)) { sum, face in
                        var axis = SIMD3<Float>.zero
                        axis[index % 3] = 1
                        return sum + .apply(.equal, [.host(.face), .number(Double(face))])
                            * .number(Double(CubeFace.turn(axis, to: face)[index / 3]))
                    }
                })
        default: return nil
        }
    }
}

extension [Token] {
    /// The name of the colour that a fragment shader with its own `main` writes.
    fileprivate var fragmentOutput: String {
        indices.first { self[$0].text == "out" && self[text: $0 + 1] == "vec4" && self[text: $0 + 3] == ";" }.map {
            self[$0 + 2].text
        } ?? "gl_FragColor"
    }
}
