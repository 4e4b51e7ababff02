import TestSupport
import Testing

/// What a job's first frame takes from the files and settings around it.
@Suite struct FirstFrameTests {
    @Test func anEventThatIsSetHappensOnce() throws {
        let shader = """
            /*{"INPUTS": [{"NAME": "hit", "TYPE": "event"}], "PASSES": [{"TARGET": "sum", "PERSISTENT": true}]}*/
            void main() { gl_FragColor = vec4(IMG_THIS_PIXEL(sum).r + (hit ? 0.2 : 0.0), 0, 0, 1); }
            """
        #expect(try pixel(["a.fs": shader], set: ["hit": "true"], time: 0.05) == [51, 0, 0, 255])
    }

    @Test func aSceneInputIsFoundBesideTheFileThatNamesIt() throws {
        let files: KeyValuePairs = [
            "scene.json": #"{"version": 1, "inputs": {"t": {"scene": "inner"}}, "passes": [{"fragment": "a.frag"}]}"#,
            "a.frag": "uniform sampler2D t; void main() { gl_FragColor = texture2D(t, vec2(0.5)); }",
            "inner/scene.json": #"{"version": 1, "passes": [{"fragment": "b.frag"}]}"#,
            "inner/b.frag": "void main() { gl_FragColor = vec4(0, 1, 0, 1); }",
        ]
        #expect(try pixel(files) == green)
    }

    @Test func framesThatAreRemovedAreReported() throws {
        let folder = try Folder([:])
        try folder.twinshade("record julia --size 8x8 --frames 4 -o %d.png")
        #expect(
            try folder.twinshade("record julia --size 8x8 --frames 1 -o %d.png").errors.contains("removed 3 frames"))
    }

    @Test(arguments: [("0.0", 0), ("volume", 2)]) func lintCompilesTheSoundPass(value: String, status: Int32) throws {
        let folder = try Folder([
            "Image.glsl": "void mainImage(out vec4 o, vec2 p) { o = vec4(1); }",
            "Sound.glsl": "vec2 mainSound(int s, float t) { return vec2(\(value)); }",
        ])
        let outcome = try folder.twinshade("lint Image.glsl --size 8x8")
        #expect(outcome.status == status && outcome.output.contains("only the picture was examined") == (status == 0))
    }
}
