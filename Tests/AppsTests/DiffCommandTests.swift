import TestSupport
import Testing

@Suite struct DiffCommandTests {
    private static func paint(_ colour: String, after head: String = "") -> String {
        head + "void main() { gl_FragColor = vec4(\(colour), 1); }\n"
    }

    @discardableResult
    private func git(_ line: String, in folder: Folder) throws -> String {
        let settings = "-c user.name=a -c user.email=a@example.com -c protocol.file.allow=always "
        let outcome = try Child(["git"] + (settings + line).split(separator: " ").map(String.init), in: folder).wait()
        try #require(outcome.status == 0, "\(outcome.errors)")
        return outcome.output
    }

    @Test func twoFilesGiveAVerdictTheirCostsAPictureAndAPage() throws {
        let wave = "sin(gl_FragCoord.x)"
        let folder = try Folder([
            "a.frag": Self.paint("\(wave), 0, 0"), "<b>.frag": Self.paint("\(wave), cos(gl_FragCoord.y), 0"),
        ])
        let outcome = try folder.twinshade("diff a.frag <b>.frag --size 32x16 --timing 0.01 --json -o d.png --report r")
        let json = try outcome.json
        #expect(outcome.status == 1 && json["verdict"]?.string == "changed")
        #expect(json["cost"]?["modelled"]?["change"]?.number ?? 0 > 0.2)
        #expect(json["cost"]?["timed"]?["interval"]?.array?.count == 2)
        #expect(try folder.picture("d.png").size == PixelSize(112, 16))
        let page: String = try folder.text("r/index.html")
        #expect(page.contains("&lt;b&gt;.frag") && !page.contains("<b>.frag") && page.contains(#"class="wipe""#))
        #expect(try folder.twinshade("diff a.frag a.frag --size 32x16 --no-cost").status == 0)
        #expect(try folder.twinshade("diff a.frag").status == 2)
    }

    @Test func theWholeOfALoopIsCompared() throws {
        let scene = #"{"version": 1, "loop": 12, "passes": [{"fragment": "a.frag"}]}"#
        let folder = try Folder([
            "a/scene.json": scene, "a/a.frag": "void main() { gl_FragColor = vec4(1); }", "b/scene.json": scene,
            "b/a.frag": "uniform float u_time; void main() { gl_FragColor = vec4(u_time < 7.); }",
        ])
        #expect(try folder.twinshade("diff a b --size 8x8 --no-cost").status == 1)
        #expect(try folder.twinshade("diff a b --size 8x8 --no-cost --duration 5").status == 0)
    }

    @Test func aCommitBringsItsOwnIncludesInputsAndSubmodules() throws {
        let library = try Folder(["blue.glsl": "#define BLUE 1.\n"])
        for line in ["init -q", "add .", "commit -qm one"] { try git(line, in: library) }
        let head = "#include \"../old/red.glsl\"\n#include \"../lib/blue.glsl\"\nuniform sampler2D map;\n"
        let folder = try Folder([
            "scene/a.frag": Self.paint("RED, texture2D(map, vec2(.5)).g, BLUE", after: head),
            "old/red.glsl": "#define RED 1.\n",
        ])
        func paintMap(_ colour: [UInt8]) throws {
            try Files.write(Picture(size: PixelSize(1, 1), bytes: colour).png(), to: folder["maps/map.png"])
        }
        try paintMap(green)
        for line in ["init -q", "submodule add -q \(library.path) lib", "add .", "commit -qm one"] {
            try git(line, in: folder)
        }
        try git("rm -rq old", in: folder)
        try folder.replace(
            "scene/a.frag", with: Self.paint("0, texture2D(map, vec2(.5)).g, 0", after: "uniform sampler2D map;\n"))
        try folder.replace("lib/blue.glsl", with: "#define BLUE 0.\n")
        try paintMap(black)
        let status: String = try git("status --porcelain", in: folder)
        let line = "diff scene/a.frag --input map=maps/map.png --size 4x4 --backend cpu --no-cost --confine-to ."
        #expect(try folder.twinshade(line + " --rev HEAD -o d.png").status == 1)
        #expect(try folder.picture("d.png").rgba(0, 0) == white && folder.picture("d.png").rgba(12, 0) == black)
        #expect(try git("status --porcelain", in: folder) == status + "?? d.png\n")
        let refused = try folder.twinshade(line + " --rev --output=lost")
        #expect(refused.status == 2 && refused.errors.contains("'--output=lost' is not a commit"))
    }
}
