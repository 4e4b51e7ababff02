import Diagnostics
import SceneModel

/// A SpriteKit fragment shader. Its uniforms are declared in an app's code, so here their types are inferred.
struct SpriteKitDialect {
    /// SpriteKit works in premultiplied alpha, and Twinshade in straight.
    private static let head = """
        #define float2 vec2
        #define float3 vec3
        #define float4 vec4
        #define half float
        #define half2 vec2
        #define half3 vec3
        #define half4 vec4
        #define float2x2 mat2
        #define float3x3 mat3
        #define float4x4 mat4
        #define M_PI_F 3.14159265358979
        #define texture2D ts_premultiplied
        uniform sampler2D u_texture; uniform float u_time, u_path_length; in vec2 v_tex_coord;
        const vec4 v_color_mix = vec4(1.0);
        #define v_path_distance (v_tex_coord.x * u_path_length)
        vec4 ts_premultiplied(sampler2D image, vec2 uv) { vec4 c = textureLod(image, uv, 0.0); return vec4(c.rgb * c.a, c.a); }
        vec4 SKDefaultShading() { return ts_premultiplied(u_texture, v_tex_coord); }
        """
    private static let sizeNames = [
        "u_sprite_size", "u_resolution", "a_size", "u_size", "size", "a_sprite_size", "resolution",
    ]

    let importer: Importer

    func read(_ source: SourceFile) throws {
        let code = try importer.preprocess(source.host(Importer.highPrecision + Self.head), source)
        let model = SemanticModel(code.tree)
        let undeclared = model.undeclared.sorted { $0.value[0].id < $1.value[0].id }
        let choices = undeclared.map { name, uses in
            (name, candidates(for: name, uses: uses).compactMap(GLSLType.init(builtIn:)))
        }
        let types = TypeInference.types(for: choices, in: model).sorted { $0.key < $1.key }
        var rewrite = Rewrite(model, file: source.name)
        rewrite.declare(types.map { "uniform \($1) \($0);" }.joined())
        rewrite.wrapMain(after: "if (gl_FragColor.a > 0.0) gl_FragColor.rgb /= gl_FragColor.a;")
        let fragment = try importer.compile(rewrite.tokens, stage: .fragment, file: source.name)
        var pass = try importer.fullScreenPass("main", running: fragment)
        importer.bindInputs(of: &pass, sampling: Sampling())
        for (name, type) in types {
            guard let type = type.value, !(Self.sizeNames.contains(name) && type.rows > 1) else { continue }
            let value = guessedValue(of: name, type: type, after: importer.graph.parameters)
            importer.graph.parameters.append(Parameter(name, type: type, default: value))
        }
        try importer.add(pass) {
            $0.name == "u_time"
                ? .host(.time)
                : $0.name == "u_path_length" ? .host(.width) : Self.sizeNames.contains($0.name) ? .resolution : nil
        }
        importer.addConventionalGestures()
        guard !types.isEmpty else { return }
        let list = types.map { name, type in
            "\(type) \(name)" + (importer.graph.parameter(name).map { " = " + $0.text(of: $0.defaultValue) } ?? "")
        }
        importer.warn(
            .inferred, "inferred \(list.joined(separator: "; ")); --set and --input decide types too",
            at: SourcePlace(source.name), severity: .note)
    }

    /// Likeliest first. What the user gave settles it; then how the name is used, then what it is called.
    private func candidates(for name: String, uses: [SyntaxNode]) -> [String] {
        if importer.options.inputs.contains(where: { $0.name == name }) { return ["sampler2D"] }
        if let text = importer.options.settings.last(where: { $0.name == name })?.value,
            let (values, form) = TypedValue.read(text)
        {
            if ["true", "false"].contains(text.lowercased()) { return ["bool", "float"] }
            if form == .colour { return ["vec4", "vec3"] }
            let written = form == .constructor ? [text.prefix { $0 != "(" }.trimmed] : []
            if let types = [
                1: ["float", "int", "bool"], 2: ["vec2"], 3: ["vec3"], 4: ["vec4", "mat2"], 9: ["mat3"], 16: ["mat4"],
            ][values.count] {
                return written + types
            }
        }
        let isSampled = uses.contains { use in
            use.parent?.kind == .call && ["ts_premultiplied", "texture"].contains(use.parent?.text)
                && use.parent?.argument(0) == use
        }
        if isSampled { return ["sampler2D"] }
        let letters = uses.compactMap(\.parent).filter { $0.kind == .member }.flatMap(\.text)
        let least = letters.map { "wa".contains($0) ? 4 : "zb".contains($0) ? 3 : 2 }.max() ?? 1
        let word = name.lowercased()
        let isPair =
            Self.sizeNames.contains(name) || word == "c"
            || ["offset", "center", "centre", "position", "point"].contains(where: word.hasSuffix)
        let rows = max(least, word.hasSuffix("color") || word.hasSuffix("colour") ? 4 : isPair ? 2 : 1)
        return [ValueType.vector(rows).description] + (least...4).map { ValueType.vector($0).description } + [
            "int", "bool", "mat2", "mat3", "mat4", "sampler2D",
        ]
    }
}
