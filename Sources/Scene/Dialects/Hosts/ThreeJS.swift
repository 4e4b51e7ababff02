import SceneModel

/// What three.js puts before the shaders of a ShaderMaterial, and its commonest chunks as they work with a default renderer.
enum ThreeJS {
    private static let shared: [String: String] = [
        "viewMatrix": "uniform mat4", "cameraPosition": "uniform vec3", "isOrthographic": "uniform bool",
    ]
    private static let ofVertices: [String: String] = shared.merging([
        "modelMatrix": "uniform mat4", "modelViewMatrix": "uniform mat4", "projectionMatrix": "uniform mat4",
        "normalMatrix": "uniform mat3", "position": "attribute vec3", "normal": "attribute vec3",
        "uv": "attribute vec2",
        "color": "attribute vec3", "tangent": "attribute vec4", "instanceMatrix": "attribute mat4",
    ]) { $1 }
    /// Without one of these, a name such as `uv` that is not declared is only a mistake.
    private static let signs: Set<String> = [
        "viewMatrix", "cameraPosition", "modelViewMatrix", "projectionMatrix", "position",
    ]

    /// These do nothing without fog, tone mapping, clipping planes, dithering or a logarithmic depth buffer.
    private static let idleChunks: [String] =
        ["fog", "logdepthbuf", "clipping_planes"].flatMap {
            ["\($0)_pars_vertex", "\($0)_vertex", "\($0)_pars_fragment", "\($0)_fragment"]
        }
        + ["tonemapping_fragment", "dithering_pars_fragment", "dithering_fragment"]
    private static let toSRGB = """
        gl_FragColor.rgb = mix(
            1.055 * pow(max(gl_FragColor.rgb, 0.0031308), vec3(1.0 / 2.4)) - 0.055, 12.92 * gl_FragColor.rgb,
            step(gl_FragColor.rgb, vec3(0.0031308)));
        """

    static let chunks: [String: String] = [
        "colorspace_fragment": toSRGB, "encodings_fragment": toSRGB,
        "begin_vertex": "vec3 transformed = position;", "beginnormal_vertex": "vec3 objectNormal = normal;",
        "defaultnormal_vertex": "vec3 transformedNormal = normalMatrix * objectNormal;",
        "project_vertex":
            "vec4 mvPosition = modelViewMatrix * vec4(transformed, 1.0); gl_Position = projectionMatrix * mvPosition;",
        "common": """
        #define PI 3.14159265359
        #define PI2 (2.0 * PI)
        #define PI_HALF (0.5 * PI)
        #define RECIPROCAL_PI (1.0 / PI)
        #define RECIPROCAL_PI2 (0.5 / PI)
        #define EPSILON 1e-6
        #ifndef saturate
        #define saturate(x) clamp(x, 0.0, 1.0)
        #endif
        float pow2(float x) { return x * x; }
        float pow3(float x) { return x * pow2(x); }
        float pow4(float x) { return pow2(pow2(x)); }
        """,
    ].merging(idleChunks.map { ($0, "") }) { $1 }

    /// For the names that the code uses and leaves to its host. Nil if it is no such shader.
    static func declarations(for code: Preprocessor, stage: ShaderStage) -> String? {
        guard code.directives.version == nil, stage == .vertex || stage == .fragment,
            code.output.contains(where: { signs.contains($0.text) })
        else { return nil }
        let known: [String: String] = stage == .vertex ? ofVertices : shared
        let wanted: [String] = SemanticModel(code.tree).undeclared.keys.filter { known[$0] != nil }.sorted()
        return signs.isDisjoint(with: wanted) ? nil : wanted.map { "\(known[$0]!) \($0);" }.joined()
    }
}
