import TestSupport
import Testing

@Suite struct GoldenTests {
    static func folder() throws -> Folder {
        try Folder([
            "s/plain.frag":
                "#include \"lib/part.glsl\"\nuniform float gain; // = 1\nvoid main() { gl_FragColor = gain * shade(); }",
            "s/lib/part.glsl": "vec4 shade() { return vec4(gl_FragCoord.xy / 320., 0, 1); }",
            "s/deep/hash <&\">,%.glsl":
                "void mainImage(out vec4 o, vec2 p) { o = vec4(fract(sin(dot(p, vec2(12.9, 78.2))) * 43758.5)); }",
            "s/folder/scene.json": #"{"version": 1, "passes": [{"fragment": "inner.frag"}]}"#,
            "s/folder/inner.frag": "void main() { gl_FragColor = vec4(1); }",
        ])
    }

    static func outcomes(_ outcome: Child.Outcome) throws -> [String: String] {
        Dictionary(
            uniqueKeysWithValues: try outcome.json["cases"]!.array!.map {
                (String($0["name"]!.string!.prefix(9)), $0["outcome"]!.string!)
            })
    }

    @Test func aFailureLeavesAnIndexAndEachNewPicture() throws {
        let folder = try Self.folder()
        #expect(try folder.twinshade("test s --json").json["index"]?.string == "s/test-report/index.html")
        let page = try folder.text("s/test-report/index.html")
        #expect(
            page.contains("hash &lt;&amp;&quot;&gt;,%.glsl")
                && page.contains("./deep/hash%20%3C%26%22%3E%2C%25.glsl/new.png"))
        let drawn = try folder.picture("s/test-report/plain.frag/new.png")
        #expect(
            try folder.twinshade("test s --update").status == 0 && folder.picture("s/goldens/plain.frag.png") == drawn)
        #expect(
            !Files.exists(folder["s/test-report/index.html"])
                && !Files.exists(folder["s/test-report/plain.frag/new.png"]))
    }

    @Test func aReportLeavesAUsersOwnNewPicture() throws {
        let folder = try Self.folder()
        try folder.twinshade("render julia --size 4x4 -o s/folder/new.png")
        let own = try folder.picture("s/folder/new.png")
        let failed = try folder.twinshade("test s --filter folder --report s")
        #expect(failed.status == 1 && failed.output.contains("this picture is not a report's"))
        #expect(try folder.twinshade("test s --filter folder --report s --update").status == 0)
        #expect(try folder.picture("s/folder/new.png") == own)
    }

    @Test func goldensAreWrittenThenHeldTo() throws {
        let folder = try Self.folder()
        #expect(try folder.twinshade("test s").status == 1)
        #expect(
            try Self.outcomes(folder.twinshade("test s --update --json")) == [
                "plain.fra": "updated", "lib/part.": "skipped", "deep/hash": "updated", "folder": "updated",
            ])
        // The hash would show any difference between the two builds of the engine.
        #expect(
            try folder.twinshade(
                "test s --tolerance 0",
                environment: ["TWINSHADE_NO_AVX2": "1", "__EGL_VENDOR_LIBRARY_FILENAMES": "/none"]
            ).status == 0)
        let gpu = try folder.twinshade("test s --backend gpu --json")
        #expect(
            try gpu.status == 0
                && gpu.json["cases"]!.array!.map { $0["set_aside"]!.number! > 0 } == [true, false, false, false])

        let original = try folder.text("s/lib/part.glsl")
        try folder.replace("s/lib/part.glsl", with: original.replacing("0, 1", with: "gl_FragCoord.xy == vec2(3.5), 1"))
        for backend in ["cpu", "gpu"] {
            let outcome = try folder.twinshade("test s --filter plain --backend \(backend)")
            #expect(
                outcome.status == 1
                    && outcome.output.contains("1 pixels differ from the golden, by up to 255/255 at 3,176"))
        }
        #expect(try folder.text("s/test-report/plain.frag/index.html").contains("The golden"))
        try folder.replace("s/lib/part.glsl", with: original)
        #expect(
            try folder.twinshade("test s --filter plain").status == 0
                && folder.names(in: "s/test-report/plain.frag").isEmpty)
    }

    @Test func aGoldenWhoseSceneIsGoneIsNamedAndKept() throws {
        let folder = try Self.folder()
        #expect(try !folder.twinshade("test s --size 8x8 --update").errors.contains("[unused-golden]"))
        try folder.replace("s/twinshade-tests.json", with: #"{"version": 1, "skip": ["deep"]}"#)
        for _ in 0..<2 {
            let outcome = try folder.twinshade("test s --size 8x8 --update --filter plain")
            let warnings = outcome.errors.lines.filter { $0.contains("[unused-golden]") }
            #expect(outcome.status == 0 && warnings.count == 1 && warnings[0].hasPrefix("s/goldens/deep/hash"))
        }
    }

    @Test func templatesAreSkippedAndAnEditedComputeSceneFails() throws {
        let folder = try Folder([
            "red.frag": "#define C 1\n#include \"t.glsl\"", "t.glsl": "void main() { gl_FragColor = vec4(C); }",
        ])
        try SceneCopy(of: Scene("swarm")).write(to: folder["swarm"])
        let line = "test . --size 16x9 --time 0 --update --json"
        #expect(
            try Self.outcomes(folder.twinshade(line)) == [
                "red.frag": "updated", "t.glsl": "skipped", "swarm": "updated",
            ])
        try folder.replace("swarm/comet.frag", with: "void main() { discard; }")
        #expect(try Self.outcomes(folder.twinshade(line.replacing("--update ", with: "")))["swarm"] == "failed")
    }

    /// The reference never runs the scene's shaders, so its picture says nothing of them.
    @Test func aGoldenThatOnlyTheReferenceDrawsFails() throws {
        let folder = try Folder()
        try SceneCopy(of: Scene("swarm")).write(to: folder["s/swarm"])
        try folder.replace("s/swarm/default.recipe", with: "60 * (120, 5, 9, 0.7, 0.4, 30, 0.1, 0.6)")
        let line = "test s --size 96x54 --time 2 --json"
        try folder.twinshade("render s/swarm --size 96x54 --time 2 --backend reference -o s/goldens/swarm.png")
        #expect(try Self.outcomes(folder.twinshade(line)) == ["swarm": "failed"])
        #expect(try Self.outcomes(folder.twinshade(line + " --update")) == ["swarm": "updated"])
        #expect(try Self.outcomes(folder.twinshade(line)) == ["swarm": "passed"])
    }

    @Test func aBufferThatNoPictureShowsHasAGoldenOfItsOwn() throws {
        let folder = try Folder(resultBufferScene(value: "sqrt(float(i))"))
        try folder.twinshade("test . --size 8x8 --update")
        #expect(try folder.text("goldens/scene.values.csv").hasPrefix("v\n0\n1\n1.4142135\n"))
        try folder.replace("a.comp", with: resultBufferScene(value: "sqrt(float(i)) * 1.000001")["a.comp"]!)
        #expect(try folder.twinshade("test . --size 8x8").status == 0)
        #expect(try folder.twinshade("test . --size 8x8 --tolerance 0").status == 1)
        try folder.replace("a.comp", with: resultBufferScene(value: "sqrt(float(i)) * 1.01")["a.comp"]!)
        let outcome = try folder.twinshade("test . --size 8x8")
        #expect(outcome.status == 1 && outcome.output.contains("63 numbers in buffer 'values' differ"))
    }

    @Test func ciFormatsKeepAUsersTextAsText() throws {
        let folder = try Self.folder()
        try folder.replace("s/plain.frag", with: "\nvoid main() { oops; }")
        let outcome = try folder.twinshade("test s --size 8x8 --junit out.xml --github")
        #expect(
            outcome.status == 2
                && outcome.output.contains("::error file=s/plain.frag,line=2,title=plain.frag::'oops' is not declared"))
        #expect(outcome.output.contains("::error file=s/deep/hash <&\">%2C%25.glsl,line=1,"))
        let script =
            "import xml.etree.ElementTree as x; s = x.parse('out.xml').find('testsuite'); print(s.get('failures'), s.get('errors'), s[0].get('name'))"
        #expect(try Child(["python3", "-c", script], in: folder).wait().output == "2 1 deep/hash <&\">,%.glsl\n")
    }

    /// The stored golden also holds every later release, on every machine, to the same picture.
    @Test func aStoredSuiteOfVersionOnePasses() throws {
        let outcome = try Folder().twinshade("test --json --report report", fixture("goldens-v1"))
        #expect(try Self.outcomes(outcome) == ["rings.fra": "passed", "dim": "passed", "julia": "passed"])
    }

    @Test(arguments: [
        (#"{"scene": "a.frag", "name": "../x"}"#, "bad-value"), (#"{"scene": "a.frag", "sise": "1x1"}"#, "unknown-key"),
        (#"{"scene": "a.frag"}, {"scene": "a.frag"}"#, "duplicate-name"),
    ])
    func aBadCaseIsRefused(cases: String, code: String) throws {
        let folder = try Folder([
            "a.frag": "void main() {}", "twinshade-tests.json": #"{"version": 1, "cases": [\#(cases)]}"#,
        ])
        #expect(try folder.twinshade("test . --update").errors.contains(code) && folder.names().count == 2)
    }
}
