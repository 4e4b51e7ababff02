import Diagnostics
import Platform
import SceneModel

/// Another shading language, in a file that has failed to compile as GLSL.
struct ForeignLanguage {
    private static let signs: [(name: String, endings: Set<String>, words: Set<String>)] = [
        ("Metal", ["metal"], ["metal_stdlib", "stitchable", "stage_in", "thread_position_in_grid"]),
        (
            "HLSL", ["hlsl", "hlsli", "fx"],
            [
                "sv_target", "sv_target0", "sv_position", "cbuffer", "samplerstate", "numthreads", "cgprogram",
                "hlslprogram",
            ]
        ),
        ("WGSL", ["wgsl"], ["vec4f", "f32"]),
    ]

    /// Hosts that have a GLSL of their own, each with a text that only its files hold.
    private static let hosts: [(name: String, endings: Set<String>, sign: String)] = [
        ("Godot's shading language", ["gdshader", "gdshaderinc"], "shader_type "),
        ("an mpv user shader", ["hook"], "//!HOOK"),
        ("a RetroArch slang shader", ["slang", "slangp", "glslp"], "#pragma stage "),
    ]

    private var advice = "port it, or translate it through SPIR-V"
    private let name: String
    private let place: SourcePlace

    init?(of source: SourceFile) {
        let lines: [String] = source.text.lines.map(\.trimmed)
        for host in Self.hosts {
            let line: Int? = lines.firstIndex { $0.hasPrefix(host.sign) }
            guard line != nil || host.endings.contains(Path.fileExtension(of: source.name)) else { continue }
            name = host.name
            place = line.map { SourcePlace(source.name, line: $0 + 1) } ?? SourcePlace(source.name)
            advice = "only its own host can compile it"
            return
        }
        let tokens = source.tokens
        let isGLSL = tokens.contains { ["gl_FragColor", "gl_FragCoord", "gl_Position", "mainImage"].contains($0.text) }
        for sign in Self.signs {
            let witness = isGLSL ? nil : tokens.first { sign.words.contains($0.text.lowercased()) }
            guard witness != nil || sign.endings.contains(Path.fileExtension(of: source.name)) else { continue }
            name = sign.name
            place = witness?.place ?? SourcePlace(source.name)
            return
        }
        guard !isGLSL, !tokens.contains(where: { $0.text.hasPrefix("vec") }),
            let type = tokens.first(where: { ["float2", "float3", "float4", "half4"].contains($0.text) })
        else { return nil }
        name = "HLSL or Metal"
        place = type.place
    }

    var refusal: Diagnostic {
        Diagnostic(
            .wrongLanguage, "this is \(name), and Twinshade reads only GLSL; \(advice)",
            at: place)
    }
}
