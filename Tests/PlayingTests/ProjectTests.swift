import Glibc
import TestSupport
import Testing

/// Under default settings, a stranger's scene gets nothing from outside its project but shaders.
@Suite struct ProjectTests {
    static let secret = "API_TOKEN=hunter2"
    static let shown =
        "#iChannel0 \"../private.png\"\nvoid mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p / 8.); }"

    static func folder(_ files: [String: String]) throws -> Folder {
        let folder = try Folder(
            files.merging(["keys.txt": secret, "keys.h": secret, "lib/one.glsl": "#define ONE 1."]) { $1 })
        try Files.write(Picture.quadrants.png(), to: folder["private.png"])
        return folder
    }

    static func including(_ path: String) -> String {
        "#include \"\(path)\"\nvoid main() { gl_FragColor = vec4(ONE); }"
    }

    @Test(arguments: [
        ("a.frag", including("../keys.txt")), ("a.frag", including("../keys.h")), ("a.frag", including("link.glsl")),
        ("a.frag", including("../absent.txt")), ("link.glsl", ""),
        ("scene.json", #"{"version": 1, "shader": "../keys.txt"}"#),
        ("scene.json", #"{"version": 1, "passes": [{"fragment": "../keys.txt"}]}"#),
        ("scene.json", #"{"version": 1, "include": "..", "shader": "b.frag"}"#),
    ])
    func textFromOutsideIsRefusedAndNeverQuoted(name: String, text: String) throws {
        let folder = try Self.folder(["s/b.frag": Self.including("keys.txt"), "s/" + name: text])
        Files.remove(folder["s/link.glsl"])
        #expect(symlink("../keys.txt", folder["s/link.glsl"]) == 0)
        for command in ["check", "lint --size 8x8 --github", "render --size 8x8 -o a.png --json"] {
            let outcome = try folder.twinshade("\(command) s/\(name)")
            #expect(outcome.status == 2 && outcome.errors.contains("--allow [outside-folder]"), "\(outcome.errors)")
            #expect(!(outcome.errors + outcome.output).contains("hunter2"))
        }
        let found = SceneRequest(folder["s/" + name]).sourceDiagnostics(files: SceneNames.newFiles())
        #expect(found.first?.code == .outsideFolder && !found.contains { $0.annotated.contains("hunter2") })
    }

    @Test func aShaderFromOutsideIsIncludedAndShared() throws {
        let folder = try Self.folder(["s/a.frag": Self.including("../lib/one.glsl")])
        for line in ["export s/a.frag --to web -o a.html", "test s --size 8x8 --update", "new copy --from s/a.frag"] {
            #expect(try folder.twinshade(line).status == 0, "\(line)")
        }
        #expect(try folder.twinshade("check copy").status == 0)
    }

    @Test func aCheckoutIsOneProjectButForGitsOwnFolder() throws {
        let folder = try Self.folder([
            "repo/.git/config": Self.secret, "repo/common.h": "#define ONE 1.",
            "repo/s/a.frag": Self.including("../common.h"),
            "repo/s/b.frag": Self.including("../.git/config"),
        ])
        #expect(try folder.twinshade("check repo/s/a.frag").status == 0)
        #expect(try folder.twinshade("check repo/s/b.frag --confine-to repo").errors.contains("[outside-folder]"))
        #expect(try folder.twinshade("check repo/s/b.frag").errors.contains("[outside-folder]"))
        #expect(try folder.twinshade("check repo/s/a.frag", environment: ["HOME": folder["repo"]]).status == 2)
        for option in ["-I repo", "--allow repo/common.h"] {
            #expect(
                try folder.twinshade("check repo/s/a.frag \(option)", environment: ["HOME": folder["repo"]]).status == 0
            )
        }
    }

    @Test(arguments: [
        "export s/a.glsl --to web -o out", "export s/a.glsl --to metal -o out", "export s/a.glsl --to swiftui -o out",
        "new out --from s/a.glsl", "lint s/a.glsl --size 8x8 --report out", "compare s/a.glsl --size 8x8 --report out",
        "lint s/a.glsl --size 8x8 -o out.png", "profile s/a.glsl --size 8x8 --report out", "test s --size 8x8 --update",
    ])
    func aPictureFromOutsideIsSharedOnlyOnceItIsNamed(line: String) throws {
        let folder = try Self.folder(["s/a.glsl": Self.shown])
        let refused = try folder.twinshade(line)
        #expect(refused.status == 2 && (refused.errors + refused.output).contains(/--allow \S*private.png/))
        #expect(!["out", "out.png", "s/goldens"].contains { Files.exists(folder[$0]) })
        #expect(try folder.twinshade(line + " --allow private.png").status == 0)
    }

    @Test func aPictureFromOutsideIsStillDrawnForItsOwner() throws {
        let folder = try Self.folder(["s/a.glsl": Self.shown])
        #expect(try folder.twinshade("render s/a.glsl --size 8x8 -o a.png").status == 0)
        #expect(try folder.twinshade("export s/a.glsl --input iChannel0=private.png --to web -o a.html").status == 0)
    }

    @Test(arguments: [("vec4(1)", PixelSize(1, 1)), ("vec4(iChannelResolution[0], 1) / 4.", PixelSize(2, 2))])
    func anInputThatIsNotSampledIsLeftOut(colour: String, size: PixelSize) throws {
        let folder = try Self.folder([
            "a.glsl": "#iChannel0 \"private.png\"\nvoid mainImage(out vec4 o, vec2 p) { o = \(colour); }"
        ])
        var request = SceneRequest(folder["a.glsl"])
        let whole = try Scene(request)
        request.isShared = true
        let shared = try Scene(request)
        guard case .picture(let picture) = shared.content(of: shared.graph.inputs[0]) else {
            throw Diagnostic.cancelled
        }
        #expect(picture.size == size && picture.bytes.allSatisfy { $0 == 0 })
        #expect(try shared.render(at(), on: .cpu).picture == whole.render(at(), on: .cpu).picture)
    }

    @Test func aSuiteCannotReachOutThroughItsCasesOrItsGoldens() throws {
        let folder = try Self.folder([
            "s/a.frag": "uniform sampler2D t; void main() { gl_FragColor = texture2D(t, vec2(0)); }",
            "s/twinshade-tests.json":
                #"{"version": 1, "cases": [{"name": "b", "scene": "a.frag", "input": {"t": "../private.png"}}]}"#,
            "s/goldens/keep": "",
        ])
        #expect(symlink("../../private.png", folder["s/goldens/a.frag.png"]) == 0)
        let outcome = try folder.twinshade("test s --size 2x2 --json")
        #expect(try outcome.json["error"]?.number == 2)
        #expect(try !folder.text("s/test-report/index.html").contains("base64"))
    }

    @Test(arguments: [false, true]) func annotationsNamePathsFromTheCheckout(hasGit: Bool) throws {
        let folder = try Folder([
            "gfx/a.frag": "void main() { gl_FragColor = vec4(sqrt(gl_FragCoord.x - 4.)); }",
            hasGit ? ".git/HEAD" : "x": "",
        ])
        let script = "cd gfx && \(Child.twinshade) lint . --size 8x8 --github --sarif ../a.sarif"
        let environment = ["GITHUB_WORKSPACE": hasGit ? "/nowhere" : folder.path]
        let outcome = try Child(["sh", "-c", script], in: folder, environment: environment).wait()
        #expect(outcome.output.contains("::warning file=gfx/a.frag,line=1,"))
        #expect(try folder.text("a.sarif").contains(#""uri": "gfx/a.frag""#))
    }
}
