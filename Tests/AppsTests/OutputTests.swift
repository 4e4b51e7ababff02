import Glibc
import Numbers
import TestSupport
import Testing

/// Nothing that a job writes costs the user another file, and what it fails to write is reported.
@Suite struct OutputTests {
    static let clock = CommandLineTests.clock

    static func shell(_ script: String, in folder: Folder) throws -> Child.Outcome {
        try Child(["bash", "-c", script, Child.twinshade], in: folder).wait()
    }

    @Test func twoJobsShareAFramePattern() throws {
        let folder = try Folder(["a.frag": Self.clock])
        let command = [Child.twinshade, "record", "a.frag", "--size", "8x8", "--frames", "300", "-o", "f/%d.png"]
        let jobs = try (0..<3).map { _ in try Child(command, in: folder) }
        #expect(try jobs.map { try $0.wait().status } == [0, 0, 0])
        #expect(
            try folder.names(in: "f").map { try folder.picture("f/" + $0).size.count }
                == Array(repeating: 64, count: 300))
    }

    @Test func onlyAbandonedTemporaryFilesAreRemoved() throws {
        let folder = try Folder([".twinshade-otherhost-1.part": "in use elsewhere"])
        let (first, second) = (try PendingFile(folder["a"]), try PendingFile(folder["a"]))
        try Files.write([1], to: first.temporary!.replacing(".part", with: "0.part"))
        PendingFile.removeAbandoned(in: folder.path)
        try first.commit()
        try second.commit()
        #expect(folder.names() == [".twinshade-otherhost-1.part", "a"])
    }

    @Test(arguments: [
        "render swarm -o a.png --dump particles=./a.png",
        "render swarm --dump particles=a.csv --dump genomes=here/a.csv",
        "record swarm --frames 9 -o f/%02d.png --dump particles=f/07.png",
        "lint a.frag --report r -o 0.png --dump b=r/index.html",
        "compare a.frag --image 0.png -o 0.png", "render swarm --dump particles=- --json",
        "record a.frag --frames 2 --input t=0.png -o %d.png", "test . --junit goldens/a.frag.png",
    ])
    func oneFileIsNotTwoOutputsNorAnInputToo(line: String) throws {
        let folder = try Folder([
            "a.frag": "uniform sampler2D t; void main() { gl_FragColor = texture2D(t, vec2(0)); }",
            "b.json":
                #"{"version": 1, "buffers": {"b": {"bytes": 4}}, "passes": [{"fragment": "a.frag"}], "inputs": {"t": {}}}"#,
        ])
        try Files.write(Picture.quadrants.png(), to: folder["0.png"])
        #expect(symlink(".", folder["here"]) == 0)
        let outcome = try folder.twinshade(line.replacing("lint a.frag", with: "lint b.json") + " --size 2x2")
        #expect(outcome.status == 2 && outcome.errors.contains(/\[(bad-output|usage)\]/), "\(outcome.errors)")
        #expect(try folder.names() == ["0.png", "a.frag", "b.json", "here"] && folder.picture("0.png") == .quadrants)
    }

    @Test(arguments: ["lint a.frag", "compare a.frag", "profile a.frag", "diff a.frag a.frag --no-cost", "test ."])
    func aReportReplacesOnlyAReport(command: String) throws {
        let own = "<!doctype html><title>My site</title>"
        let pages = ["site/index.html", "site/a.frag/index.html"]
        let folder = try Folder(["a.frag": "void main() { gl_FragColor = vec4(1); }", pages[0]: own, pages[1]: own])
        #expect(try folder.twinshade("test . --update --size 2x2").status == 0)
        let outcome = try folder.twinshade(command + " --size 2x2 --report site")
        #expect(outcome.status == 2 && outcome.errors.contains("[exists]"), "\(outcome.errors)")
        #expect(try pages.map { try Files.text(folder[$0]) } == [own, own])
        for _ in 0..<2 { #expect(try folder.twinshade(command + " --size 2x2 --report new").status == 0) }
    }

    @Test(
        arguments: [0o600, 0o664, 0o444, 0o755] as [mode_t],
        ["render julia -o a.png", "record julia --frames 2 -o a.mp4"])
    func aReplacedFileKeepsItsMode(mode: mode_t, line: String) throws {
        let name = String(line.suffix(5))
        let folder = try Folder([name: "old"])
        chmod(folder[name], mode)
        #expect(try folder.twinshade(line + " --size 8x8").status == 0 && folder.text(name) != "old")
        var status = stat()
        #expect(stat(folder[name], &status) == 0 && status.st_mode & 0o777 == mode)
    }

    @Test func aHangupKeepsTheVideo() throws {
        let folder = try Folder(["a.frag": Self.clock])
        let words = "record a.frag --size 64x64 --frames 1000000 -o a.y4m".split(separator: " ").map(String.init)
        let child = try Child(["env", "--default-signal=HUP", Child.twinshade] + words, in: folder)
        #expect(
            eventually { folder.names().contains { $0.hasSuffix(".part") && Files.size(folder[$0]) ?? 0 > 20_000 } })
        child.send(SIGHUP)
        #expect(try child.wait().errors.contains("they are in a.y4m [interrupted]"))
        #expect(folder.names() == ["a.frag", "a.y4m"])
    }

    @Test(arguments: ["list >/dev/full", "--version >&-", "lint julia --size 8x8 --json >/dev/full"])
    func aLostResultIsAFailure(line: String) throws {
        let outcome = try Self.shell("\"$0\" " + line, in: Folder())
        #expect(outcome.status == 2 && outcome.errors.contains("cannot write to standard output"))
    }

    @Test func csvHeadersStayText() {
        let table = Table(
            columns: ["x, m", "say \"hi\"", "=1+1", " @a", "-y", "a\nb", "z"], values: [1, 2, 3, 4, -5, 6, 7])
        #expect(table.csv == "\"x, m\",\"say \"\"hi\"\"\",\"'=1+1\",\"' @a\",\"'-y\",\"a\nb\",z\n1,2,3,4,-5,6,7\n")
    }

    @Test func junitIsWellFormedWhateverTheName() throws {
        let folder = try Folder(["s/a\u{FFFF}\u{FFFE}\u{1}\t<\u{301}.frag": Self.clock])
        try folder.twinshade("test s --size 8x8 --junit out.xml")
        let script =
            "import xml.etree.ElementTree as x; print(ascii(x.parse('out.xml').find('.//testcase').get('name')))"
        #expect(
            try Child(["python3", "-c", script], in: folder).wait().output == #"'a\ufffd\ufffd\ufffd\t<\u0301.frag'"#
                + "\n")
    }

    @Test func jsonTellsNaNFromInfinity() throws {
        let folder = try Folder([
            "a.frag": "uniform float z;\nvoid main() { vec4 v = vec4(z / z, 1. / z, -1. / z, 2); gl_FragColor = v; }"
        ])
        let step = try folder.twinshade("trace a.frag --size 2x2 --pixel 0,0 --watch v --json").json["steps"]?.array?
            .first
        #expect(step?["value"]?.text() == "[null, null, null, 2]")
        #expect(step?["value_text"]?.text() == #"["nan", "inf", "-inf", "2"]"#)
    }

    @Test func latin1FileNamesOpenAndAreWritten() throws {
        let folder = try Folder()
        let script = #"""
            e=$'\xe9'; mkdir "d$e" && echo 'void main() { gl_FragColor = vec4(1); }' >"d$e/l$e.inc" &&
            echo "#include \"l$e.inc\"" >"d$e/caf$e.frag" && "$0" render "d$e/caf$e.frag" --size 8x8 -o "o$e.png" &&
            "$0" record "d$e/caf$e.frag" --size 8x8 --frames 2 -o "d$e/v$e.mp4" && "$0" test "d$e" --size 8x8 --update &&
            test -s "o$e.png" -a -s "d$e/v$e.mp4" -a -s "d$e/goldens/caf$e.frag.png"
            """#
        let outcome = try Self.shell(script, in: folder)
        #expect(outcome.status == 0 && outcome.output.contains("café.frag"), "\(outcome.errors)")
        let name = String(systemBytes: [0x61, 0xE9, 0x27])
        #expect(try Self.shell("printf %s \(name.shellQuoted) | od -An -tx1", in: folder).output == " 61 e9 27\n")
    }

    @Test func shadersCompileWhenTheParentIgnoresChildren() throws {
        let folder = try Folder(["good.frag": Self.clock, "bad.frag": "void main() { oops; }"])
        let outcome = try Child(
            ["env", "--ignore-signal=CHLD", Child.twinshade, "check", "good.frag", "bad.frag"], in: folder
        ).wait()
        #expect(outcome.output == "good.frag: ok\nbad.frag: failed\n" && outcome.errors.contains("[undeclared]"))
    }
}
