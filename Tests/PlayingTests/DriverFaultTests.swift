import GLBackend
import TestSupport
import Testing

/// A driver may lose its GPU, cut a loop short, or be reset for taking too long. None of that may pass for a picture.
@Suite struct DriverFaultTests {
    /// Stands in for a driver whose GPU is reset before a read-back. Like a real one, it says so only once.
    static let resettingDriver = """
        static int lost;
        void glGetTextureSubImage(void) { lost = 1; }
        void glGetNamedBufferSubData(void) { lost = 1; }
        unsigned glGetGraphicsResetStatus(void) { unsigned status = lost ? 0x8253 : 0; lost = 0; return status; }
        """
    static let count =
        "uniform int turns; // = 100000\nfloat count() { float n = 0.; for (int i = 0; i < turns; i++) n++; return n / float(turns); }\n"
    static let software = ["LIBGL_ALWAYS_SOFTWARE": "1"]
    /// Debian 12's llvmpipe has a limit on loops, and Debian 13's has none.
    static let cutsLoops =
        (try? Folder().twinshade("info", environment: software).output.contains(/Mesa 2[5-9]\./)) != true

    @Test(arguments: [
        "render . -o old.png", "render julia -o old.png --tile 4", "render . --dump values=old.png",
        "compare . -o old.png",
        "record . --frames 2 -o old.png --format raw", "compare julia --against reference -o old.png",
        "test . --update --backend gpu",
    ])
    func afterAResetNothingIsWrittenOrJudged(line: String) throws {
        let folder = try Folder(
            resultBufferScene(value: "1.").merging(["lost.c": Self.resettingDriver, "old.png": "old"]) { $1 })
        #expect(try Child(["clang", "-shared", "-fPIC", "-o", "lost.so", "lost.c"], in: folder).wait().status == 0)
        let outcome = try folder.twinshade(line + " --size 8x8", environment: ["LD_PRELOAD": folder["lost.so"]])
        #expect(
            outcome.status == 2 && (outcome.errors + outcome.output).contains("the GPU was reset"), "\(outcome.errors)")
        #expect(try folder.text("old.png") == "old")
    }

    @Test(arguments: [
        ("void main() { gl_FragColor = vec4(vec3(count()), 1); }", ""),
        ("void main() { gl_FragColor = vec4(vec3(count()), 1); }", " --shading compute"),
        ("void main() { gl_FragColor = vec4(vec3(count()), 1); }", " --tile 2"),
        ("void main() { if (count() < .9) discard; gl_FragColor = vec4(1); }", ""),
    ])
    func whatLlvmpipeCutsShortTheEngineDraws(main: String, options: String) throws {
        let folder = try Folder(["a.frag": Self.count + main])
        for line in ["render a.frag -o 0.png", "record a.frag --frames 2 -o %d.png"]
        where !(options + line).contains(/tile.*record/) {
            Files.remove(folder["0.png"])
            let json = try folder.twinshade(line + " --size 2x2 --json" + options, environment: Self.software).json
            #expect(try folder.picture("0.png").rgba(0, 0) == white)
            #expect(json["renderer"]?.string?.contains("CPU engine") == Self.cutsLoops)
            #expect(
                json["warnings"]?.array?.map { $0["code"]?.string } == (Self.cutsLoops ? ["driver-loop-limit"] : []))
        }
    }

    @Test func aCutLoopReachesNeitherABufferNorAPipe() throws {
        var files = resultBufferScene(value: "count()")
        files["a.comp"] = Self.count + files["a.comp"]!
        let folder = try Folder(files)
        try folder.twinshade("render . --size 2x2 --dump values=a.csv", environment: Self.software)
        #expect(try folder.text("a.csv") == "v\n" + String(repeating: "1\n", count: 64))
        let piped = try folder.twinshade("record . --size 2x2 --frames 2 -o -", environment: Self.software)
        guard Self.cutsLoops else { return #expect(piped.status == 0) }
        #expect(piped.status == 2 && piped.output.isEmpty && piped.errors.contains("--backend cpu, or on a GPU"))
    }

    @Test(arguments: [
        ("julia", Shading.fragment), ("julia", .compute), ("mirror-cube", .auto), ("studio", .auto), ("crates", .auto),
        ("tilt-shift", .auto), ("deep-zoom", .auto),
    ])
    func slicesGiveThePictureOfAWholeCommand(name: String, shading: Shading) throws {
        let scene = try Scene(name)
        let drawn = try [nil, DrawSlicer(sliceSeconds: 1e-9, waitsForQuickCommands: false)].map { slicer in
            try withGPU(.gl(index: nil, shading: shading)) { gpu in
                slicer?.slicesEverything = true
                gpu.slicer = slicer
                return (picture: try scene.render(at(0.2, 48, 27), on: gpu), slices: slicer?.sliceCount ?? 0)
            }
        }
        #expect(drawn[0].picture == drawn[1].picture && drawn[1].slices > 3)
    }

    @Test func aHeadlessDrawIsSlicedUntilItIsKnownToBeQuick() throws {
        let counts = try withGPU { gpu in
            let player = try Scene("julia").player(on: gpu)
            defer { player.close() }
            return try (0..<3).map { frame in
                try player.advance(at(0, 64, 64)[frame])
                return gpu.slicer?.sliceCount ?? 0
            }
        }
        #expect(counts[0] > 1 && counts[2] == counts[1])
    }
}
