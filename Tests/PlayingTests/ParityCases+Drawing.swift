import TestSupport

/// Clipping, coverage, interpolation and the fixed-function stages.
extension ParityCase {
    static let drawing = coverage + varyings + depthTests + stencilTests + blends

    private static let nothing = [0, 0, 0, 0]
    private static let full = [255, 255, 255, 255]

    /// One draw, with these extra keys in its pass and a depth image `z` to hand.
    private static func mesh(
        _ name: String, _ tolerance: Tolerance, _ keys: String = "", vertex: String, fragment: String,
        known: (@Sendable (Int, Int) -> [Int]?)? = nil
    ) -> ParityCase {
        ParityCase(
            name, tolerance,
            scene: """
                "images": {"z": {"format": "depth"}}, "passes": [{"vertex": "a.vert", "fragment": "a.frag", \(keys)}]
                """, shaders: ["a.vert": vertex, "a.frag": fragment], known: known)
    }

    private static let tumbledCube = """
        out vec3 v; |||
        mat3 turn = mat3(.8, .36, -.48, 0, .8, .6, .6, -.48, .64);
        vec3 eye = turn * a_position.xyz - vec3(0, 0, 4);
        v = a_normal.xyz * .3 + a_position.xyz * .1 + .5;
        gl_Position = vec4(2. * eye.xy, -1.5 * eye.z - 3., -eye.z);
        """

    private static let coverage =
        [
            mesh(
                "edges through pixel centres are drawn once", .exact,
                #""mesh": {"columns": 8, "rows": 8}, "blend": "add""#,
                vertex: "gl_Position.xy = a_position.xy * 1.25 + 1. / 32.;", fragment: "o = vec4(.2);"
            ) { _, _ in [51, 51, 51, 51] },
            mesh(
                "slanted edges are drawn once", .exact, #""mesh": {"columns": 13, "rows": 11}, "blend": "add""#,
                vertex: "gl_Position.xy = a_position.xy * 1.2 + .04 * sin(9. * a_position.yx);",
                fragment: "o = vec4(.2);"
            ) { _, _ in [51, 51, 51, 51] },
            mesh(
                "which edges own their pixels", .exact, vertex: "gl_Position.xy = a_position.xy * .5 + 1. / 32.;",
                fragment: "o = vec4(p / 255. - .5 / 255., 0, 1);"),
            mesh(
                "the near and far planes", .exact, vertex: "gl_Position.z = 2. * a_position.x;",
                fragment: "o = vec4(1);"
            ) {
                x, _ in (8..<24).contains(x) ? full : nothing
            },
            mesh(
                "a floor that runs behind the eye", .slantedEdges,
                vertex: """
                    out vec2 v; ||| v = a_texcoord.xy; float w = 1. + 2. * a_position.y;
                    gl_Position = vec4(a_position.x, -.45, 1.1 * w - 1.2, w);
                    """, fragment: "in vec2 v; ||| o = vec4(v, gl_FragCoord.z, 1);"),
            mesh(
                "instances", .exact, #""instances": 4"#,
                vertex: """
                    flat out int id; ||| id = gl_InstanceID; gl_Position.x = (a_texcoord.x + float(id)) * .5 - 1.;
                    """, fragment: "flat in int id; ||| o = vec4(id, 0, 0, 255) / 255.;"
            ) { x, _ in [x / 8, 0, 0, 255] },
            mesh(
                "a cube with depth", .slantedEdges, #""mesh": "cube", "depth": {"image": "z"}"#, vertex: tumbledCube,
                fragment: "in vec3 v; ||| o = vec4(v, gl_FragCoord.z);"),
            mesh(
                "the inside of a cube", .slantedEdges, #""mesh": "cube", "cull": "front""#, vertex: tumbledCube,
                fragment: "in vec3 v; ||| o = vec4(v, gl_FrontFacing);"),
        ]
        + ["none", "back", "front"].map { (cull: String) in
            // The second instance is mirrored, so that the left half of the picture faces away.
            mesh(
                "cull \(cull), and gl_FrontFacing", .exact, #""instances": 2, "cull": "\#(cull)""#,
                vertex: "gl_Position.x = gl_InstanceID == 0 ? a_texcoord.x : -a_texcoord.x;",
                fragment: "o = vec4(gl_FrontFacing, !gl_FrontFacing, 0, 1);"
            ) { x, _ in cull == (x < 16 ? "back" : "front") ? nothing : x < 16 ? [0, 255, 0, 255] : [255, 0, 0, 255] }
        }

    /// Covers the picture, with w running from 1 on the left to 3 on the right.
    private static let receding = "v = a_texcoord.x; gl_Position *= 1. + 2. * v;"

    private static let varyings = [
        mesh(
            "perspective-correct varyings", .rounding, vertex: "out float v; ||| \(receding)",
            fragment: "in float v; ||| o = vec4(v, gl_FragCoord.w, 0, 1);"
        ) { (x: Int, _: Int) in
            let share = (Double(x) + 0.5) / 32
            let inverseW: Double = 1 - share * 2 / 3
            return [share / 3 / inverseW, inverseW, 0, 1].map { Int((255 * $0).rounded()) }
        },
        mesh(
            "noperspective varyings", .rounding, vertex: "noperspective out float v; ||| \(receding)",
            fragment: "noperspective in float v; ||| o = vec4(v * 64. / 255., 0, 0, 1);"
        ) { (x: Int, _: Int) in [2 * x + 1, 0, 0, 255] },
        mesh(
            "flat varyings come from the last vertex", .exact,
            vertex: "flat out vec2 v; flat out int id; ||| v = a_texcoord.xy; id = gl_VertexID;",
            fragment: "flat in vec2 v; flat in int id; ||| o = vec4(v, float(id) / 255., 1);"
        ) { (x: Int, y: Int) in x == y ? nil : x > y ? [255, 255, 3, 255] : [0, 255, 2, 255] },
        mesh(
            "arrays and matrices as varyings", .rounding,
            vertex: "out float a[2]; out mat2 m; ||| a = float[](.2, a_texcoord.x); m = mat2(a_texcoord.yxwz);",
            fragment: "in float a[2]; in mat2 m; ||| o = vec4(a[n.y & 1], m[0], m[1].x);"),
    ]

    /// Whether each test passes for a value below, at and above the stored one.
    private static let outcomes: [(name: String, passes: [Bool])] = [
        ("never", [false, false, false]), ("less", [true, false, false]), ("equal", [false, true, false]),
        ("less-or-equal", [true, true, false]), ("greater", [false, false, true]), ("not-equal", [true, false, true]),
        ("greater-or-equal", [false, true, true]), ("always", [true, true, true]),
    ]

    /// Passes that share the depth image `z`.
    private static func layered(
        _ name: String, _ passes: [String], shaders: [String: String], known: @escaping @Sendable (Int, Int) -> [Int]?
    ) -> ParityCase {
        let list = passes.map { "{\($0)}" }.joined(separator: ", ")
        return ParityCase(
            name, .exact, scene: #""images": {"z": {"format": "depth"}}, "passes": [\#(list)]"#,
            shaders: shaders.merging(["white.frag": "o = vec4(1);"]) { $1 }, known: known)
    }

    private static let depthTests =
        outcomes.map { name, passes in
            layered(
                "gl_FragDepth with test \(name)",
                [
                    #""fragment": "a.frag", "writes_colour": false, "depth": {"image": "z"}"#,
                    #""fragment": "b.frag", "depth": {"image": "z", "test": "\#(name)"}"#,
                ],
                shaders: [
                    "a.frag": "o = vec4(1); gl_FragDepth = .5;",
                    "b.frag": "o = vec4(1); gl_FragDepth = float(n.x % 3 + 1) * .25;",
                ]
            ) { x, _ in passes[x % 3] ? full : nothing }
        }
        + [true, false].map { (writes: Bool) in
            layered(
                "discard, with depth write \(writes)",
                [
                    #""fragment": "a.frag", "depth": {"image": "z", "write": \#(writes)}"#,
                    #""fragment": "white.frag", "depth": {"image": "z"}"#,
                ], shaders: ["a.frag": "if (n.x % 3 == 0) discard; o = vec4(0);"]
            ) { x, _ in writes && x % 3 != 0 ? nothing : full }
        }

    private static func stencilling(_ shader: String, _ keys: String) -> String {
        #""fragment": "\#(shader).frag", "depth": {"image": "z", "test": "always"}, "stencil": {\#(keys)}"#
    }

    private static let stencilTests =
        outcomes.map { name, passes in
            layered(
                "stencil test \(name)",
                [
                    stencilling("a", #""write": "increment""#), stencilling("b", #""write": "increment""#),
                    stencilling("white", #""test": "\#(name)", "value": 1"#),
                ],
                shaders: [
                    "a.frag": "if (n.x % 3 > 0) discard; o = vec4(0);",
                    "b.frag": "if (n.x % 3 > 1) discard; o = vec4(0);",
                ]
            ) { x, _ in passes[x % 3] ? full : nothing }
        }
        + [("keep", 255), ("replace", 7), ("increment", 255), ("invert", 0)].map { (write: String, result: Int) in
            layered(
                "stencil write \(write), from 255",
                [
                    stencilling("a", #""write": "replace", "value": 255"#),
                    stencilling("a", #""write": "\#(write)", "value": 7"#),
                    stencilling("white", #""test": "equal", "value": \#(result)"#),
                ], shaders: ["a.frag": "o = vec4(0);"]
            ) { _, _ in full }
        }

    /// (0.8, 0.4, 0, 0.6) over (0.2, 0.4, 0.6, 0.8).
    private static let blends = [
        ("replace", [204, 102, 0, 153]), ("alpha", [143, 102, 61, 235]), ("premultiplied", [224, 143, 61, 235]),
        ("add", [255, 204, 153, 255]),
    ].flatMap { (blend: String, result: [Int]) in
        ["rgba8", "rgba32f"].map { (format: String) in
            ParityCase(
                "blend \(blend) into \(format)", .rounding,
                scene: """
                    "images": {"t": {"format": "\(format)"}},
                    "passes": [{"fragment": "a.frag", "target": "t", "clear": [0.2, 0.4, 0.6, 0.8], "blend": "\(blend)"},
                        {"fragment": "b.frag"}]
                    """,
                shaders: [
                    "a.frag": "o = n.y == 0 ? vec4(.8, .4, 0, .6) : vec4(p / 16. - .5, .3, p.x / 24. - .1);",
                    "b.frag": "uniform sampler2D t; ||| o = texelFetch(t, n, 0);",
                ]
            ) { _, y in y == 0 ? result : nil }
        }
    }
}
