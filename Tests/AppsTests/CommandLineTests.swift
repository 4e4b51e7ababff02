import Glibc
import TestSupport
import Testing

@Suite struct CommandLineTests {
    static let clock =
        "uniform float u_time; void main() { gl_FragColor = vec4(u_time / 2.55, gl_FragCoord.y / 8., 0, 1); }"

    @Test func recordWritesExactlyTheFramesAskedFor() throws {
        let folder = try Folder(["a.frag": Self.clock])
        for name in ["one", "two"] {
            let outcome = try folder.twinshade(
                "record a.frag --size 33x7 --time 1 --fps 100 --duration 0.25 --json -o \(name)/x/%03d.png")
            #expect(try outcome.json["frames"]?.number == 25)
        }
        let names = folder.names(in: "one/x")
        #expect(names.count == 25 && names.first == "000.png" && names.last == "024.png")
        for (index, name) in names.enumerated() {
            #expect(try folder.picture("one/x/\(name)").rgba(0, 0) == [UInt8(100 + index), 207, 0, 255])
            #expect(try folder.bytes("one/x/\(name)") == folder.bytes("two/x/\(name)"))
        }
        try folder.twinshade("render a.frag --size 33x7 --fps 100 --frame 110 -o still.png")
        #expect(try folder.picture("still.png") == folder.picture("one/x/010.png"))
    }

    @Test func interruptedRecordingLeavesWholeFiles() throws {
        let folder = try Folder(["a.frag": Self.clock])
        let child = try Child([Child.twinshade, "record", "a.frag", "--frames", "1000000", "-o", "%d.png"], in: folder)
        #expect(eventually { Files.exists(folder["3.png"]) })
        child.send(SIGINT)
        #expect(try child.wait().status == 2)
        for name in folder.names() where name != "a.frag" {
            #expect(try folder.picture(name).size == PixelSize(1280, 720))
        }
    }

    @Test(arguments: [
        ("render absent.frag -o out.png", "missing-file"), ("render broken.frag -o out.png", "undeclared"),
        ("render julia-image --input image=cut.png -o out.png", "bad-image"),
        ("render julia-image --input image=cut.jpg -o out.png", "bad-image"),
        ("render julia --set zom=2 -o out.png", "did you mean 'zoom'"),
        ("render julia --set c=1 -o out.png", "bad-value"),
        ("render julia --size 900000x9 -o out.png", "bad-size"), ("render julia --size 0x9 -o out.png", "bad-size"),
        ("render julia --size 8x8 -o out.png/a.png", "unwritable"),
        ("record julia --size 8x8 --frames 9 -o out.png/%d.png", "unwritable"),
        ("record julia --frames 9 -o out.png", "bad-output"),
        ("render mandlebrot -o out.png", "did you mean 'mandelbrot'"), ("rendre julia", "did you mean 'render'"),
        ("render julia --szie 8x8", "did you mean '--size'"), ("new . --from julia", "exists"),
    ])
    func badInputGivesOneMessageAndLosesNothing(line: String, expected: String) throws {
        let folder = try Folder(["out.png": "precious", "broken.frag": "void main() { oops; }"])
        try Files.write(Array(Picture.quadrants.png().dropLast(20)), to: folder["cut.png"])
        try Files.write(
            Array(Files.read(fixture("red-over-blue.jpg"), limit: .max).dropLast(12)), to: folder["cut.jpg"])
        let before = folder.names()
        let outcome = try folder.twinshade(line)
        #expect(outcome.status == 2)
        #expect(
            outcome.errors.lines.count { $0.first?.isWhitespace == false } == 1 && outcome.errors.contains(expected),
            "\(outcome.errors)")
        #expect(try folder.names() == before && folder.text("out.png") == "precious")
    }

    @Test func copiesRunAndKeepTheirReference() throws {
        let folder = try Folder(["src/a.frag": "#include \"../lib/b.glsl\"", "lib/b.glsl": Self.clock])
        for line in ["new first", "new second --from genie", "new third --from src/a.frag", "check first second third"]
        {
            #expect(try folder.twinshade(line).status == 0)
        }
        let json = try folder.twinshade("compare second --against reference --size 64x36 --time 0.3 --json -o side.png")
            .json
        #expect(json["verdict"]?.string == "ok" && json["pixels"]?["total"]?.number == 64 * 36)
        #expect(json["software"]?.bool == json["renderer"]?.string?.contains("llvmpipe"))
        #expect(try folder.picture("side.png").size == PixelSize(3 * 64 + 16, 36))
        try folder.replace(
            "second/warp.frag", with: folder.text("second/warp.frag").replacing("sum / alpha", with: "sum.bgr"))
        let edited = try folder.twinshade("compare second --against reference --size 64x36")
        #expect(edited.status == 1 && edited.errors.contains("reference-stale"))
    }

    @Test func listInfoAndHelp() throws {
        let folder = try Folder()
        #expect(
            try folder.twinshade("list --json").json["scenes"]?.array?.compactMap { $0["name"]?.string }
                == SceneNames.builtInNames)
        #expect(try folder.twinshade("info julia --set zoom=3").output.contains("float zoom = 3"))
        #expect(try folder.twinshade("info --json").json["renderer"]?.string?.isEmpty == false)
        #expect(try folder.twinshade("record --help").output.contains("Examples:\n  twinshade record"))
    }

    @Test(arguments: [255, 254] as [UInt8]) func pngRoundTrips(alphaOfLastPixel: UInt8) throws {
        var bytes = (0..<4 * 37 * 5).map { $0 % 4 == 3 ? 255 : UInt8(truncatingIfNeeded: $0 * $0 / 7) }
        bytes[3] = alphaOfLastPixel
        let picture = Picture(size: PixelSize(37, 5), bytes: bytes)
        #expect(try Picture(decoding: picture.png(), from: "") == picture)
        #expect(picture.png()[25] == (alphaOfLastPixel == 255 ? 2 : 6), "the colour type is RGB only when opaque")
    }
}
