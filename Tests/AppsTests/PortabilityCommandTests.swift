import TestSupport
import Testing

/// `lint`, `fix` and `--exact` as scripts use them.
@Suite struct PortabilityCommandTests {
    static let good = "void main() { gl_FragColor = vec4(1); }\n"
    static let undefined = "// é\r\nvoid main() {\r\n  gl_FragColor = vec4(sqrt(gl_FragCoord.x - 4.));\r\n}"

    @Test func lintTakesAFolderAndWritesAnnotationsAndSARIF() throws {
        let folder = try Folder([
            "s/good.frag": Self.good, "s/a b,c.frag": Self.undefined, "s/lib/part.glsl": "float f() { return gain; }",
            "s/uses.frag": "uniform float gain;\n#include \"lib/part.glsl\"\n" + Self.good,
        ])
        let outcome = try folder.twinshade("lint s --size 8x8 --github --sarif out.sarif")
        #expect(outcome.status == 1 && outcome.output.contains("2 ok, 1 undefined"))
        #expect(
            outcome.output.contains("::warning file=s/a b%2Cc.frag,line=3,col=23,endColumn=48,title=sqrt-negative::"))
        let log = try JSON(parsing: Files.text(folder["out.sarif"]), at: SourcePlace("out.sarif"))
        let results = try #require(log["runs"]?.array?.first?["results"]?.array)
        let location = results[0]["locations"]?.array?.first?["physicalLocation"]
        #expect(results.count == 1 && results[0]["ruleId"]?.string == "sqrt-negative")
        #expect(
            location?["artifactLocation"]?["uri"]?.string == "s/a%20b%2Cc.frag"
                && location?["region"]?["startLine"]?.number == 3)
    }

    @Test func lintGoesOnAfterASceneThatCannotBeDrawn() throws {
        let folder = try Folder([
            "bad.frag": "void main() { oops; }", "good.frag": Self.good + "// twinshade: allow sqrt-negativ\n",
        ])
        let outcome = try folder.twinshade("lint bad.frag good.frag --size 8x8 --json")
        #expect(try outcome.status == 2 && outcome.json["scenes"]?.array?.map { $0["verdict"]?.string } == ["ok", nil])
        #expect(outcome.errors.contains("did you mean 'sqrt-negative'?"))
        #expect(try folder.twinshade("lint good.frag --size 8x8 --sarif good.frag").status == 2)
    }

    @Test func theDiffIsWhatWriteDoes() throws {
        let folder = try Folder(["a.frag": Self.undefined, "b.frag": Self.undefined])
        let shown = try folder.twinshade("fix a.frag --size 8x8")
        #expect(try shown.status == 1 && folder.bytes("a.frag") == Array(Self.undefined.utf8))
        try Files.write(Array(shown.output.utf8), to: folder["a.diff"])
        #expect(try Child(["patch", "--binary", "-p0", "-i", "a.diff"], in: folder).wait().status == 0)
        #expect(try folder.twinshade("fix b.frag --size 8x8 --write").status == 0)
        #expect(
            try folder.bytes("a.frag") == folder.bytes("b.frag") && folder.bytes("a.frag") != Array(Self.undefined.utf8)
        )
        let again = try folder.twinshade("fix a.frag b.frag --size 8x8")
        #expect(again.status == 0 && again.output.isEmpty)
    }

    @Test func exactGoldensHoldTheGPUWithNothingSetAside() throws {
        let folder = try Folder([
            "s/a.frag":
                "void main() { gl_FragColor = fract(sin(gl_FragCoord.xyxy * 917.3) * 43758.5) + sqrt(gl_FragCoord.x - 9.); }"
        ])
        #expect(try folder.twinshade("test s --size 32x32 --exact --update").status == 0)
        let exact = try folder.twinshade("test s --size 32x32 --exact --backend gpu --tolerance 0 --json")
        #expect(try exact.status == 0 && exact.json["cases"]?.array?.first?["checked"]?["directly"]?.number == 1024)
        #expect(try folder.twinshade("test s --size 32x32 --update").status == 0)
        let plain = try folder.twinshade("test s --size 32x32 --backend gpu")
        #expect(
            plain.output.contains("pixels set aside; checked")
                && plain.output.contains("with exact shading on both sides"))
    }
}
