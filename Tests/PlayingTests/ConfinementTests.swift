import Glibc
import TestSupport
import Testing

/// A folder from a stranger stays inside itself.
@Suite struct ConfinementTests {
    static let white = "void main() { gl_FragColor = vec4(1); }"

    static func folder(link: String, to target: String) throws -> Folder {
        let folder = try Folder(["suite/a.frag": white, "out/index.html": "mine", "out/a.frag.png": "mine"])
        try Files.createFolders(Path.folder(of: folder[link]))
        #expect(symlink(target, folder[link]) == 0)
        return folder
    }

    @Test(arguments: [
        ("suite/goldens/a.frag.png", "../../out/a.frag.png"), ("suite/goldens", "../out"),
        ("suite/goldens/a.frag.png", "../a.frag"), ("suite/goldens/a.frag.png", "/dev/null"),
    ])
    func aGoldenIsNotWrittenThroughALink(link: String, target: String) throws {
        let folder = try Self.folder(link: link, to: target)
        let outcome = try folder.twinshade("test suite --size 8x8 --update")
        #expect(outcome.status == 2 && outcome.output.contains("--follow-links [outside-folder]"))
        #expect(try folder.text("out/a.frag.png") == "mine" && folder.text("suite/a.frag") == Self.white)
    }

    @Test func aLinkIsFollowedWhenItStaysInsideOrIsAllowed() throws {
        let outside = try Self.folder(link: "suite/goldens", to: "../out")
        #expect(try outside.twinshade("test suite --size 8x8 --update --follow-links").status == 0)
        #expect(try outside.picture("out/a.frag.png").size == PixelSize(8, 8))
        let inside = try Self.folder(link: "suite/goldens", to: "pictures")
        try Files.createFolders(inside["suite/pictures"])
        #expect(try inside.twinshade("test suite --size 8x8 --update").status == 0)
        #expect(inside.names(in: "suite/pictures") == ["a.frag.png"])
    }

    @Test(arguments: ["", " --report suite/test-report"])
    func aReportIsNeitherRemovedNorWrittenThroughALink(option: String) throws {
        let folder = try Self.folder(link: "suite/test-report/a.frag", to: "../../out")
        #expect(try folder.twinshade("test suite --size 8x8 --update" + option).status == 0)
        try folder.replace("suite/a.frag", with: "void main() { gl_FragColor = vec4(0.5); }")
        let outcome = try folder.twinshade("test suite --size 8x8" + option)
        #expect(outcome.status == 1 && outcome.output.contains("[outside-folder]"))
        #expect(try folder.text("out/index.html") == "mine")
        #expect(try folder.twinshade("test suite --size 8x8 --report elsewhere").status == 1)
        #expect(Files.exists(folder["elsewhere/a.frag/index.html"]))
    }

    @Test(arguments: [#"../\u0301\u0600/../../\u0301x"#, #"/\u0301x"#, #"a\u0600/../../../x"#, #"x\u0000"#])
    func aCaseNameCannotLeave(name: String) throws {
        let folder = try Folder([
            "suite/a.frag": Self.white,
            "suite/twinshade-tests.json":
                #"{"version": 1, "skip": ["a.frag"], "cases": [{"scene": "a.frag", "name": "\#(name)"}]}"#,
        ])
        #expect(try folder.twinshade("test suite --size 8x8 --update").status == 2)
        #expect(folder.names() == ["suite"] && folder.names(in: "suite/goldens").isEmpty)
    }

    @Test func presetsAreNotSavedThroughALink() throws {
        let folder = try Self.folder(link: "suite/a.frag.presets.json", to: "../out/theirs.json")
        let original = #"{"version": 1, "presets": {}}"#
        try folder.replace("out/theirs.json", with: original)
        var presets = try Presets(beside: folder["suite/a.frag"])
        #expect(failure { try presets.save([("k", "1")], as: "one") }?.code.rawValue == "outside-folder")
        #expect(try folder.text("out/theirs.json") == original)
    }

    @Test(arguments: [
        ("a.frag", "#include \"../lib/white.glsl\""), ("a.frag", "#include \"link.inc\""),
        ("a.frag", "#iChannel0 \"../lib/a.png\"\nvoid mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p); }"),
        ("scene.json", #"{"version": 1, "shader": "../lib/white.glsl"}"#),
        (
            "scene.json",
            #"{"version": 1, "inputs": {"a": {"scene": "../lib/white.glsl"}}, "passes": [{"fragment": "w"}]}"#
        ),
    ])
    func readingOutsideIsOrdinaryUntilConfined(name: String, text: String) throws {
        let showing = "uniform sampler2D a; void main() { gl_FragColor = texture2D(a, vec2(0)); }"
        let folder = try Folder(["s/" + name: text, "s/w": showing, "lib/white.glsl": Self.white])
        try Files.write(Picture.quadrants.png(), to: folder["lib/a.png"])
        #expect(symlink("../lib/white.glsl", folder["s/link.inc"]) == 0)
        #expect(try folder.twinshade("check s/\(name)").status == 0)
        #expect(try folder.twinshade("check s/\(name) --confine-to .").status == 0)
        #expect(try folder.twinshade("check s/\(name) --confine").errors.contains("[outside-folder]"))
        let suite = try folder.twinshade("test s --size 8x8 --update --confine")
        #expect(suite.status == 2 && suite.output.contains("[outside-folder]"))
    }

    @Test func confinementLeavesWhatTheUserTypedAndTellsNothingOfTheRest() throws {
        let folder = try Folder([
            "s/a.frag": "uniform sampler2D t; void main() { gl_FragColor = texture2D(t, vec2(0)); }",
            "s/absent.frag": "#include \"../absent\"",
        ])
        try Files.write(Picture.quadrants.png(), to: folder["t.png"])
        #expect(try folder.twinshade("check s/a.frag julia-image --confine").status == 0)
        #expect(try folder.twinshade("check s/a.frag --confine --input t=t.png").status == 0)
        #expect(try folder.twinshade("check s/absent.frag --confine").errors.contains("[outside-folder]"))
    }
}
