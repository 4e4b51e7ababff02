import TestSupport
import Testing

@Suite struct SceneFileTests {
    static let show = "uniform sampler2D sum; void main() { gl_FragColor = texture2D(sum, vec2(.5)) / 255.; }"
    static let add =
        "uniform sampler2D sum; uniform float by; void main() { gl_FragColor = texture2D(sum, vec2(.5)) + by; }"

    @Test func feedbackIsWarmedUp() throws {
        let json = """
            {"version": 1, "images": {"sum": {"format": "rgba32f", "kept": true, "size": ["width / 4", 1]}}, "passes": [
              {"fragment": "add.frag", "target": "sum", "uniforms": {"by": "sum.width"}, "reads": {"sum": {"last_frame": true}}},
              {"fragment": "show.frag"}]}
            """
        #expect(try pixel(["scene.json": json, "add.frag": Self.add, "show.frag": Self.show], time: 0.5)[0] == 2 * 31)
    }

    @Test(arguments: [30.0, 60, 144]) func stepsDoNotDependOnFrameRate(fps: Double) throws {
        let json = """
            {"version": 1, "step_rate": 50, "buffers": {"Count": {"bytes": 4}}, "passes": [
              {"compute": "step.comp", "groups": 1, "runs": "step"}, {"fragment": "show.frag"}]}
            """
        let block = "#version 450\nlayout(std430) buffer Count { uint count; };\n"
        let files: KeyValuePairs = [
            "scene.json": json, "step.comp": block + "layout(local_size_x = 1) in; void main() { count++; }",
            "show.frag": block + "out vec4 o; void main() { o = vec4(count) / 255.; }",
        ]
        try withScene(files) { scene in
            try withGPU { gpu in
                let player = try scene.player(on: gpu)
                for frame in 0...Int(fps) { try player.advance(Timeline(size: PixelSize(2, 2), fps: fps)[frame]) }
                #expect(gpu.readImage(player.screen).rgba(0, 0)[0] == 50)
                player.close()
                #expect(gpu.resourceCount == 0)
            }
        }
    }

    @Test(arguments: [
        (#""version": 2, "passes": []"#, "scene.json:1 unknown-version"),
        ("\"version\": 1,\n\"pases\": []", "scene.json:2 unknown-key"),
        ("\"version\": 1\n\"passes\": []", "scene.json:2 bad-json"),
        (#""version": 1, "passes": []"#, "scene.json no-output"),
        (#""version": 1, "shader": "scene.json""#, "scene.json include-cycle"),
        (#""version": 1, "passes": [{"fragment": "absent.frag"}]"#, "scene.json:1 missing-file"),
        (#""version": 1, "passes": [{"fragment": "show.frag"}]"#, "scene.json:1 unknown-input"),
        (
            #""version": 1, "images": {"sum": {}}, "passes": [{"fragment": "show.frag"}]"#,
            "scene.json:1 read-before-write"
        ),
        (#""version": 1, "images": {"sum": {"size": "widht"}}, "passes": []"#, "scene.json:1 unknown-name"),
        (
            #""version": 1, "images": {"sum": {"size": 1e9, "kept": true}}, "passes": [{"fragment": "show.frag"}]"#,
            " too-large"
        ),
    ])
    func mistakesAreNamed(body: String, expected: String) {
        #expect(refusal(["scene.json": "{\(body)}", "show.frag": Self.show]) == expected)
    }

    /// Stored by users under format version 1. Never edit this fixture: later releases must still open it.
    @Test func storedVersionOneOpens() throws {
        let stored = try Scene(fixture("scene-v1"))
        #expect(stored.graph.passes.count == 3)
        #expect(try stored.render(at(0.05)).picture.rgba(4, 4) == [102, 0, 51, 255])
    }
}
