import TestSupport

/// Derivatives, and every way to read an image.
extension ParityCase {
    static let sampling = derivatives + filters + lookups + formats

    /// What the `paint` pass leaves in a texel of its 8 by 8 image.
    private static func texel(_ x: Int, _ y: Int) -> [Int] { [32 * x, 32 * y, (x + y) % 2 * 200, 255] }

    /// Reads a painted image through `t`. `uv` runs from −1 to 2 and stays an eighth of a texel from every edge.
    private static func reading(
        _ name: String, _ tolerance: Tolerance, filter: String = "mipmap", wrap: String = "repeat",
        format: String = "rgba8", _ value: String, known: (@Sendable (Int, Int) -> [Int]?)? = nil
    ) -> ParityCase {
        ParityCase(
            name, tolerance,
            scene: """
                "images": {"t": {"size": [8, 8], "format": "\(format)"}},
                "passes": [{"fragment": "paint.frag", "target": "t"},
                    {"fragment": "a.frag", "reads": {"t": {"filter": "\(filter)", "wrap": "\(wrap)"}}}]
                """,
            shaders: [
                "paint.frag": "o = vec4(32 * n, (n.x + n.y) % 2 * 200, 255) / 255.;",
                "a.frag": "uniform sampler2D t; ||| vec2 uv = p * 3. / 32. - 1.; o = \(value);",
            ], known: known)
    }

    /// Reads a painted cube through `t`. `d` points at each face in turn, over a strip of four rows.
    private static func readingCube(
        _ name: String, _ tolerance: Tolerance, filter: String, _ value: String,
        known: (@Sendable (Int, Int) -> [Int]?)? = nil
    ) -> ParityCase {
        ParityCase(
            name, tolerance,
            scene: """
                "images": {"t": {"size": [8, 8], "shape": "cube"}},
                "passes": [{"fragment": "paint.frag", "target": "t", "uniforms": {"side": "face"}},
                    {"fragment": "a.frag", "reads": {"t": {"filter": "\(filter)"}}}]
                """,
            shaders: [
                "paint.frag": "uniform float side; ||| o = vec4(32 * n, 40. * side, 255) / 255.;",
                "a.frag": """
                uniform samplerCube t; |||
                int face = n.y / 4 % 6; vec3 d;
                d[face / 2] = face % 2 == 0 ? 1. : -1.;
                d[(face / 2 + 1) % 3] = p.x / 16. - 1.;
                d[(face / 2 + 2) % 3] = float(n.y % 4) * .6 - .9;
                o = \(value);
                """,
            ], known: known)
    }

    private static func readingInput(
        _ name: String, _ tolerance: Tolerance, input: String, read: String, _ shader: String,
        known: (@Sendable (Int, Int) -> [Int]?)? = nil
    ) -> ParityCase {
        ParityCase(
            name, tolerance,
            scene: """
                "inputs": {"t": {"file": "ramp.png", \(input)}},
                "passes": [{"fragment": "a.frag", "reads": {"t": {\(read)}}}]
                """, shaders: ["a.frag": shader], known: known)
    }

    /// GL lets dFdx use either row of a quad, so each function here has the same slope along both.
    private static let derivatives = [
        ParityCase(
            "derivatives of a plane", .exact,
            shaders: ["a.frag": "float f = 3. * p.x - 5. * p.y; o = vec4(dFdx(f), -dFdy(f), fwidth(f), 255) / 255.;"]
        ) { _, _ in [3, 5, 8, 255] },
        ParityCase(
            "derivatives are taken within a quad", .exact,
            shaders: ["a.frag": "o = vec4(dFdx(p.x * p.x), dFdy(p.y * p.y), fwidth(p * p)) / 255.;"]
        ) { x, y in [x, y, x, y].map { $0 / 2 * 4 + 2 } },
        ParityCase(
            "derivatives after divergence", .exact,
            shaders: ["a.frag": "float f = 0.; for (int i = 0; i < n.x; i++) f += 7.; o = vec4(dFdx(f) / 255.);"]
        ) { _, _ in [7, 7, 7, 7] },
        ParityCase(
            "derivatives at a triangle's edge", .exact,
            scene: #""passes": [{"vertex": "a.vert", "fragment": "a.frag", "mesh": {"columns": 5, "rows": 3}}]"#,
            shaders: [
                "a.vert": "out vec2 v; ||| v = a_texcoord.xy;",
                "a.frag": "in vec2 v; ||| o = vec4(dFdx(v), dFdy(v)) * 3200. / 255.;",
            ]
        ) { _, _ in [100, 0, 0, 100] },
    ]

    private static let filters = ["clamp", "repeat", "mirror"].flatMap { (wrap: String) -> [ParityCase] in
        let wrapped: @Sendable (Int) -> Int = { pixel in
            let index = (6 * pixel + 3) / 8 - 8
            let phase = (index + 16) % 16
            return wrap == "clamp" ? min(max(index, 0), 7) : wrap == "repeat" ? phase % 8 : min(phase, 15 - phase)
        }
        let flat = [
            reading("2D nearest \(wrap)", .exact, filter: "nearest", wrap: wrap, "texture(t, uv)") {
                texel(wrapped($0), wrapped($1))
            },
            reading("2D linear \(wrap)", .filtering, filter: "linear", wrap: wrap, "texture(t, uv)"),
            reading("2D mipmap \(wrap)", .mipmapping, wrap: wrap, "texture(t, p / 4. - 2.9)"),
        ]
        let volumes = [("nearest", Tolerance.exact), ("linear", .filtering), ("mipmap", .mipmapping)].map {
            readingInput(
                "3D \($0) \(wrap)", $1, input: #""shape": "3d""#, read: #""filter": "\#($0)", "wrap": "\#(wrap)""#,
                "uniform sampler3D t; ||| o = textureLod(t, vec3(p * 3. / 32. - 1., p.x / 9. - 1.), 1.);")
        }
        return flat + volumes
    }

    private static let lookups = [
        reading("texelFetch", .exact, "texelFetch(t, n % 8, 0)") { texel($0 % 8, $1 % 8) },
        reading("texelFetchOffset", .exact, "texelFetchOffset(t, n % 4, 0, ivec2(3, 1))") {
            texel($0 % 4 + 3, $1 % 4 + 1)
        },
        reading("a smaller level is a mean", .rounding, "texelFetch(t, n % 4, 1)") { (x: Int, y: Int) in
            [x, y].map { $0 % 4 * 64 + 16 } + [100, 255]
        },
        reading("textureSize", .exact, "vec4(textureSize(t, 0), textureSize(t, 2)) / 255.") { _, _ in [8, 8, 2, 2] },
        reading("beyond the last level", .mipmapping, "textureLod(t, uv, 9.)") { _, _ in [112, 112, 100, 255] },
        reading("textureLod", .mipmapping, "textureLod(t, uv, float(n.y / 2) * .25 - .5)"),
        reading("the larger slope picks the level", .mipmapping, "texture(t, p * vec2(.0625, .5) + .1)"),
        reading("between levels", .estimatedLevel, "texture(t, p * .18)"),
        reading("bias", .mipmapping, "texture(t, p / 4. + .1, float(n.y / 8) - 1.)"),
        reading("textureGrad", .mipmapping, "textureGrad(t, uv, vec2(exp2(float(n.y / 8)) / 8., 0), vec2(0, .01))"),
        reading("textureOffset", .exact, filter: "nearest", "textureOffset(t, p / 8., ivec2(-3, 2))") {
            texel(($0 + 5) % 8, ($1 + 2) % 8)
        },
        reading("textureLodOffset", .mipmapping, "textureLodOffset(t, uv, 1., ivec2(1, -1))"),
        reading("textureProj", .exact, filter: "nearest", "textureProj(t, vec3(p, 8))") { texel($0 % 8, $1 % 8) },
        reading("textureProj of a vec4", .filtering, filter: "linear", "textureProj(t, vec4(p, 99, 16. + p.y))"),
        reading("textureProjLod", .mipmapping, "textureProjLod(t, vec3(2. * uv, 2), 1.)"),
        readingCube("cube faces", .exact, filter: "nearest", "texture(t, d).bbba") { (_: Int, y: Int) in
            [Int](repeating: y / 4 % 6 * 40, count: 3) + [255]
        },
        readingCube("cube nearest", .exact, filter: "nearest", "texture(t, 3. * d)"),
        // This reaches the corners, where the missing fourth texel is the mean of the other three.
        readingCube("cube linear", .filtering, filter: "linear", "texture(t, d)"),
        readingCube("cube level", .mipmapping, filter: "mipmap", "textureLod(t, mix(d * .7, d, step(1., abs(d))), 1.)"),
    ]

    private static let formats = [
        readingInput(
            "sRGB is decoded, but not alpha", .rounding, input: #""srgb": true"#, read: #""filter": "nearest""#,
            "uniform sampler2D t; ||| o = texture(t, p / 32.).bbba;"
        ) { _, _ in [55, 55, 55, 128] },
        readingInput(
            "sRGB is decoded before filtering", .filtering, input: #""srgb": true"#, read: #""wrap": "repeat""#,
            "uniform sampler2D t; ||| o = texture(t, p / 32.);"),
        readingInput(
            "a cube input", .exact, input: #""shape": "cube""#, read: #""filter": "nearest""#,
            "uniform samplerCube t; ||| o = texture(t, vec3(p / 16. - 1., -1));"),
        reading("half floats are filtered", .filtering, filter: "linear", format: "rgba16f", "texture(t, uv)"),
        reading("floats have mipmaps", .mipmapping, format: "rgba32f", "textureLod(t, uv, 1.5)"),
        ParityCase(
            "each format keeps what it can", .exact,
            scene: """
                "images": {"a": {}, "b": {"format": "rgba16f"}, "c": {"format": "rgba32f"}},
                "passes": [{"fragment": "paint.frag", "target": "a"}, {"fragment": "paint.frag", "target": "b"},
                    {"fragment": "paint.frag", "target": "c"}, {"fragment": "a.frag"}]
                """,
            shaders: [
                "paint.frag": "o = vec4(4097, -9, 0, 0);",
                "a.frag": """
                uniform sampler2D a, b, c; |||
                vec4 x = texelFetch(a, n, 0), y = texelFetch(b, n, 0), z = texelFetch(c, n, 0);
                o = vec4(x.r - x.g, y.r - 4000., z.r - 4000., -y.g) / 255.;
                """,
            ]
        ) { _, _ in [1, 96, 97, 9] },
        ParityCase(
            "feedback over seven frames", .exact,
            scene: """
                "images": {"t": {"format": "rgba32f", "kept": true}},
                "passes": [{"fragment": "step.frag", "target": "t", "reads": {"t": {"last_frame": true}}},
                    {"fragment": "a.frag"}]
                """,
            shaders: [
                "step.frag": "uniform sampler2D t; ||| o = texelFetch(t, n.yx, 0) + vec4(n, 1, 2);",
                "a.frag": "uniform sampler2D t; ||| o = texelFetch(t, n, 0) / 255.;",
            ], time: 0.1
        ) { (x: Int, y: Int) in [3 * (x + y) + x, 3 * (x + y) + y, 7, 14] },
        ParityCase(
            "a storage buffer", .exact,
            scene: """
                "buffers": {"Cells": {"bytes": 1040}},
                "passes": [{"compute": "a.comp", "groups": [4]}, {"fragment": "a.frag"}]
                """,
            shaders: [
                "a.comp": """
                \(cells) ||| uint i = gl_GlobalInvocationID.x; cells[i] = Cell(vec3(0, 0, 2u * i), 3u * i, vec2(0, 5));
                """,
                "a.frag": """
                \(cells) ||| o = vec4(cells[n.x].a.z, cells[n.y].b, cells[n.x].c.y, cells.length()) / 255.;
                """,
            ]
        ) { (x: Int, y: Int) in [2 * x, 3 * y, 5, 32] },
    ]

    private static let cells =
        "struct Cell { vec3 a; uint b; vec2 c; }; layout(std430) buffer Cells { float first; Cell cells[]; };"
}
