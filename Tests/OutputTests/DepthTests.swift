import TestSupport
import Testing

/// Each scene has a dark ramp, which 8 bits would cut into a few steps.
@Suite struct DepthTests {
    private static let ramp = "float ramp() { return 0.02 * gl_FragCoord.x / 64.; }\n"
    /// In 8 bits this sticks at 50/255, where floats would fade on.
    private static let trail = "(u_time < 0.01 ? 0.3 : 0.99 * last.g)"

    private static func scene(_ passes: String, images: String = "") -> String {
        #"{"version": 1, "images": {\#(images)}, "passes": [\#(passes)]}"#
    }

    private static let files: [String: String] = [
        "back.frag": ramp + """
            uniform sampler2D backbuffer; uniform float u_time;
            void main() { vec4 last = texture2D(backbuffer, vec2(0.5)); gl_FragColor = vec4(ramp(), \(trail), 0, 1); }
            """,
        "last.fs": #"/*{"PASSES": [{"TARGET": "kept", "PERSISTENT": true}]}*/"# + "\n#define u_time TIME\n" + ramp + """
            void main() { vec4 last = IMG_THIS_PIXEL(kept); gl_FragColor = vec4(ramp(), \(trail), 0, 1); }
            """,
        "bright.frag": "void main() { gl_FragColor = vec4(0, 3, 0.8, 1); }",
        "veil.frag": ramp + "void main() { gl_FragColor = vec4(2. * ramp(), 0, 0, 0.5); }",
        "blend.json": scene(
            """
            {"fragment": "bright.frag"}, {"name": "more", "fragment": "bright.frag", "blend": "add"},
            {"fragment": "veil.frag", "blend": "alpha"}
            """),
        "show.frag": """
        uniform sampler2D past; uniform float u_time;
        void main() { gl_FragColor = vec4(0, u_time < 0.01 ? 0.3 : texture2D(past, vec2(0.5)).g, 0, 1); }
        """,
        "fade.frag": ramp + "void main() { gl_FragColor = vec4(50. * ramp(), 0, 0, 0.012); }",
        "keep.frag": "uniform sampler2D screen; void main() { gl_FragColor = texture2D(screen, vec2(0.5)); }",
        "fade.json": scene(
            """
            {"fragment": "show.frag"}, {"fragment": "fade.frag", "blend": "alpha"},
            {"fragment": "keep.frag", "target": "past"}
            """, images: #""past": {"kept": true}"#),
        "again.frag": ramp + """
            uniform sampler2D screen;
            void main() { gl_FragColor = vec4(ramp(), texture2D(screen, vec2(0.5)).g + 0.0015, 0, 1); }
            """,
        "black.frag": "void main() { gl_FragColor = vec4(0, 0, 0, 1); }",
        "again.json": scene(#"{"fragment": "black.frag"}, {"fragment": "again.frag", "repeat": 20}"#),
        "store.comp": """
        #version 450
        layout(local_size_x = 64, local_size_y = 2) in; layout(rgba8) uniform image2D screen;
        void main() {
            ivec2 p = ivec2(gl_GlobalInvocationID);
            for (int i = 0; i < 20; i++)
                imageStore(screen, p, vec4(0.02 * float(p.x) / 64., imageLoad(screen, p).g + 0.0015, 0, 1));
        }
        """,
        "store.json": scene(#"{"compute": "store.comp", "groups": [1]}"#),
    ]

    @Test(
        arguments: [
            "back.frag", "back.frag --exact", "last.fs", "blend.json", "fade.json", "again.json", "store.json",
        ],
        ["gpu", "cpu"])
    func aDeepPictureIsTheSameOneWithMoreLevels(scene: String, backend: String) throws {
        let folder = try Folder(Self.files)
        let deep = ["16.png"] + (scene == "blend.json" ? [] : ["32.exr"])
        for file in ["8.png"] + deep {
            let depth = file == "16.png" ? " --depth 16" : ""
            let outcome = try folder.twinshade(
                "render \(scene) --size 64x2 --time 2 --backend \(backend) -o \(file)\(depth)")
            try #require(outcome.status == 0, "\(outcome.errors)")
        }
        let shallow = try folder.picture("8.png").colours
        #expect(Set(shallow.map(\.x)).count < 8)
        for file in deep {
            let colours = try folder.picture(file).colours
            #expect(Set(colours.map(\.x)).count > (scene == "fade.json" ? 40 : 60), "\(file)")
            // An 8-bit blend may round its colour, its alpha and its result, each by half a step.
            let differences: [Float] = zip(colours, shallow).map { max(($0 - $1).max(), ($1 - $0).max()) }
            #expect(differences.max()! <= 1.5 / 255, "\(file)")
        }
    }
}
