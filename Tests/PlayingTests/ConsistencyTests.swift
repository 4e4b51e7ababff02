import TestSupport
import Testing

/// A frame must be the same however it is reached. Scenes that could not keep that are refused.
@Suite struct ConsistencyTests {
    static let files = [
        "count.comp": "layout(local_size_x = 1) in; buffer b { uint n; }; void main() { n++; }",
        "clock.comp":
            "layout(local_size_x = 1) in; buffer b { uint n; }; uniform float u_time; void main() { n = uint(60. * u_time + .5); }",
        "show.frag": "buffer b { uint n; }; void main() { gl_FragColor = vec4(n) / 255.; }",
        "big.frag": "buffer b { vec4 v[9]; }; void main() { gl_FragColor = v[8]; }",
        "read.frag": "uniform sampler2D i; void main() { gl_FragColor = texture2D(i, vec2(0)); }",
        "red.frag": "void main() { gl_FragColor = vec4(4, 0, 0, .25); }",
    ]

    static func folder(_ members: String) throws -> Folder {
        try Folder(
            files.merging([
                "scene.json": #"{"version": 1, "buffers": {"b": {"bytes": 4}, "p": {"bytes": 4}}, \#(members)}"#
            ]) { $1 })
    }

    @Test(
        arguments: [
            (#""step_rate": 60, "passes": [{"compute": "count.comp", "groups": 1}, {"fragment": "show.frag"}]"#, 11),
            (
                #""pending": "p", "passes": [{"compute": "clock.comp", "groups": 1, "runs": "refine"}, {"fragment": "show.frag"}]"#,
                10
            ),
        ] as [(String, UInt8)])
    func renderAndRecordAgree(members: String, expected: UInt8) throws {
        let folder = try Self.folder(members)
        for line in ["render . --frame 10 -o a.png", "record . --frames 11 -o %d.png"] {
            try folder.twinshade(line + " --size 2x2")
        }
        #expect(
            try folder.picture("a.png").rgba(0, 0)[0] == expected && folder.picture("10.png").rgba(0, 0)[0] == expected)
    }

    @Test(arguments: [
        (
            #""images": {"i": {}}, "passes": [{"fragment": "red.frag", "target": "i", "runs": "start"}, {"fragment": "read.frag"}]"#,
            "read-before-write"
        ),
        (
            #""step_rate": 9, "images": {"i": {"kept": true}}, "passes": [{"fragment": "read.frag", "target": "i", "runs": "step", "reads": {"i": {"last_frame": true}}}, {"fragment": "read.frag"}]"#,
            "unsupported"
        ),
        (#""passes": [{"fragment": "big.frag"}]"#, "bad-size"),
        (
            #""images": {"d": {}, "i": {"size": ["d.width", "d.height"]}}, "passes": [{"fragment": "red.frag", "target": "i"}, {"fragment": "read.frag"}]"#,
            "cannot-tile"
        ),
    ])
    func whatCannotAgreeIsRefused(members: String, code: String) throws {
        #expect(
            try Self.folder(members).twinshade(
                "render . --size 8x8 -o a.png" + (code == "cannot-tile" ? " --tile 4" : "")
            ).errors.contains(code))
    }

    @Test func blendingIsTheSameAtSixteenBits() throws {
        let folder = try Self.folder(#""passes": [{"fragment": "red.frag", "blend": "alpha"}]"#)
        try folder.twinshade("render . --size 2x2 --depth 16 -o a.png")
        #expect(try folder.picture("a.png").rgba(0, 0)[0] == 64)
    }

    @Test func aCopyOpensAsTheSceneThatWasCopied() throws {
        let inner =
            #"{"version": 1, "inputs": {"i": {"scene": "../"}, "j": {"scene": "julia"}}, "passes": [{"fragment": "../read.frag", "name": "inner"}]}"#
        let folder = try Self.folder(#""passes": [{"fragment": "red.frag"}]"#)
        try folder.replace("in/scene.json", with: inner)
        var request = SceneRequest(folder["in"])
        request.allowedPaths = [folder.path]
        try SceneCopy(of: Scene(request)).write(to: folder["copy"])
        #expect(
            try Scene(folder["copy"]).graph.passes.map(\.name) == ["inner"]
                && folder.names(in: "copy") == ["files", "scene.json"])
    }

    @Test(arguments: [
        ("render swarm --key count@0=9", "cannot have keyframes"),
        ("render genie --backend reference --size 2x4000 --set columns=1024", "too-large"),
        ("render deep-zoom --size 2x2 --set center_y=0." + String(repeating: "0", count: 13000) + "1e-20000", "wrote"),
    ])
    func extremesAreHandled(line: String, expected: String) throws {
        let outcome = try Folder().twinshade(line + " -o a.png")
        #expect((outcome.errors + outcome.output).contains(expected))
    }

    @Test func aReplacedParentFolderIsNoticed() throws {
        let folder = try Folder(["a/b/c.frag": "old", "new/b/c.frag": "newer"])
        let watcher = try FileWatcher {}
        watcher.watch([folder["a/b/c.frag"]: Files.stamp(folder["a/b/c.frag"])])
        try Child(["sh", "-c", "mv a old && mv new a"], in: folder).wait()
        #expect(eventually { watcher.takeChange() })
    }
}
