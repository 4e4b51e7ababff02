import TestSupport
import Testing

/// A GPU with a fault planted in one pass.
final class FaultyGPU: Backend {
    enum Fault: CaseIterable { case wrongFilter, shift, patch }

    let gpu: any Backend
    let fault: Fault
    let pass: String

    init(_ gpu: any Backend, fault: Fault, in pass: String) { (self.gpu, self.fault, self.pass) = (gpu, fault, pass) }

    var renderer: Renderer { gpu.renderer }
    var capabilities: Capabilities { gpu.capabilities }
    func load(_ program: Program, as id: ResourceID) throws { try gpu.load(program, as: id) }
    func createImage(_ id: ResourceID, layout: ImageLayout) throws { try gpu.createImage(id, layout: layout) }
    func createBuffer(_ id: ResourceID, bytes: [UInt8]) throws { try gpu.createBuffer(id, bytes: bytes) }
    func write(_ bytes: [UInt8], toBuffer buffer: ResourceID) { gpu.write(bytes, toBuffer: buffer) }
    func release(_ id: ResourceID) { gpu.release(id) }
    func fill(_ part: ImagePart, of image: ResourceID, with texel: Colour) { gpu.fill(part, of: image, with: texel) }
    func clear(_ image: ResourceID, to colour: Colour) { gpu.clear(image, to: colour) }
    func copy(_ source: ResourceID, to destination: ResourceID) { gpu.copy(source, to: destination) }
    func write(_ picture: Picture, to image: ResourceID) { gpu.write(picture, to: image) }
    func readImage(_ image: ResourceID) -> Picture { gpu.readImage(image) }
    func readBuffer(_ buffer: ResourceID) -> [UInt8] { gpu.readBuffer(buffer) }

    func execute(_ command: Command) throws {
        var command = command
        if command.pass == pass, fault == .wrongFilter {
            command.textures = command.textures.mapValues { ($0.image, Sampling(filter: .nearest)) }
        }
        try gpu.execute(command)
        guard command.pass == pass, let target = command.draw?.target else { return }
        let picture = gpu.readImage(target)
        var colours = picture.colours
        if fault == .shift { colours.insert(colours.removeLast(), at: 0) }
        for index in 0..<(fault == .patch ? 64 : 0) {
            colours[(20 + index / 8) * picture.size.width + 20 + index % 8].y += 0.05
        }
        gpu.write(Picture(size: picture.size, colours: colours), to: target)
    }
}

@Suite struct EngineTests {
    @Test(arguments: View.all) func builtInScenesAgreeThreeWays(view: View) throws {
        let scene = try view.load()
        let comparison = try scene.compare(view.timeline)
        #expect(comparison.screen.counts[.mismatch] <= 5 && comparison.screen.counts[.undefined] == 0)
        #expect(comparison.screen.counts[.ok] >= comparison.screen.counts.total * 96 / 100)
        #expect(try scene.reference(for: view.timeline[0]).judge(comparison.screen.cpu).counts[.mismatch] <= 5)
    }

    @Test func float64ComesCloserToTheReference() throws {
        let deep = try scene("mandelbrot", set: ["zoom": "65536", "offset": "0.53125,0.5625", "iterations": "300"])
        let julia = try scene("julia", set: ["c": "-0.75,0.125"])
        for scene in [deep, julia] {
            let exact = try scene.render(at(0, 128, 64), on: .reference).picture
            #expect(
                try scene.reference(for: at(0, 128, 64)[0]).judge(
                    scene.render(at(0, 128, 64), on: .engine(.double)).picture
                ).counts[.ok] == exact.size.count)
        }
        let text = "uniform float one; void main() { gl_FragColor = vec4(((one + 1e-9) - one) * 1e9); }"
        try withScene(["a.frag": text], set: ["one": "1"]) { scene in
            let reds = try [Device.cpu, .engine(.double)].map { try scene.render(at(), on: $0).picture.rgba(0, 0)[0] }
            #expect(reds == [0, 255])
        }
    }

    @Test(arguments: FaultyGPU.Fault.allCases) func plantedFaultsAreMismatchesOfTheirOwnPass(fault: FaultyGPU.Fault)
        throws
    {
        let json = """
            {"version": 1, "images": {"small": {"size": [16, 16]}, "large": {}}, "passes": [{"fragment": "waves.frag", "target": "small"},
             {"fragment": "read.frag", "name": "enlarge", "target": "large", "reads": {"image": {"from": "small"}}},
             {"fragment": "read.frag", "name": "show", "reads": {"image": {"from": "large"}}}]}
            """
        let files: KeyValuePairs = [
            "scene.json": json,
            "waves.frag": "void main() { gl_FragColor = vec4(.5 + .4 * sin(gl_FragCoord.xyx), 1); }",
            "read.frag":
                "uniform sampler2D image; varying vec2 uv; void main() { gl_FragColor = texture2D(image, uv); }",
        ]
        try withScene(files) { scene in
            #expect(try scene.compare(at(0, 64, 64)).verdict == .ok)
            let result = try withGPU {
                try scene.compare(at(0, 64, 64), on: FaultyGPU($0, fault: fault, in: "enlarge"))
            }
            #expect(result.verdict == .mismatch && result.firstDifferingPass == "enlarge")
            #expect(result.passes.map(\.judged.counts.verdict) == [.ok, .mismatch, .ok])
            #expect(result.passes[1].judged.counts[.sensitive] < result.passes[1].judged.counts[.mismatch] / 4)
        }
    }

    @Test func screenshotsAreJudged() throws {
        let folder = try Folder()
        try folder.twinshade("render genie --size 160x90 --time 0.3 -o shot.png")
        #expect(try folder.twinshade("compare genie --time 0.3 --image shot.png --strict").status == 0)
        let wrong = try folder.twinshade("compare genie --time 0.31 --image shot.png --json --report out")
        #expect(wrong.status == 1)
        #expect(try wrong.json["findings"]?.array?.first?["code"]?.string == "unexplained")
        #expect(try folder.text("out/index.html").contains("twinshade trace genie --size 160x90 --time 0.31 --pixel"))
    }

    @Test func worksWithNoDriver() throws {
        let folder = try Folder()
        let noDriver = ["__EGL_VENDOR_LIBRARY_FILENAMES": "/absent.json"]
        #expect(try folder.twinshade("render julia -o a.png", environment: noDriver).errors.contains("[no-gl]"))
        for line in [
            "render julia -o a.png --backend cpu", "record genie --frames 2 -o %d.png --backend cpu", "lint genie",
        ] {
            #expect(try folder.twinshade(line + " --size 64x36", environment: noDriver).status == 0)
        }
        #expect(folder.names() == ["0.png", "1.png", "a.png"])
    }

    #if arch(x86_64)
        @Test func aProcessorWithoutAVXDrawsTheSameBytes() throws {
            let shader = """
                void main() { vec2 p = gl_FragCoord.xy * 1.37;
                gl_FragColor = fract(5e4 * vec4(sin(p.x * p.y), pow(p.x, .3), atan(p.y, p.x) + floor(p.x), exp(-p.y * .1) * p.x + p.y)); }
                """
            let folder = try Folder(["a.frag": shader])
            let words = ["render", "a.frag", "--backend", "cpu", "--size", "32x32", "-o"]
            try Child([Child.twinshade] + words + ["here.png"], in: folder).wait()
            let old = try Child(["qemu-x86_64", "-cpu", "Nehalem", Child.twinshade] + words + ["old.png"], in: folder)
                .wait()
            #expect(old.status == 0 && !old.output.contains("AVX2"), "\(old.errors)")
            #expect(try folder.picture("here.png") == folder.picture("old.png"))
        }
    #endif

    @Test func endlessLoopsEndWithTheirLine() throws {
        let text =
            "void main() { float v = 0.;\nwhile (gl_FragCoord.x > 0.) {\nfor (int i = 0; i < 3; i++) v += 1.; }\ngl_FragColor = vec4(v); }"
        let error = try withScene(["a.frag": text]) { scene in failure { try scene.compare(at(0, 2, 2)) } }
        #expect(error?.code.rawValue == "endless-loop" && error?.place?.line == 2)
    }

    @Test func whatCannotRunIsRefusedByName() throws {
        let vote =
            "#version 450\n#extension GL_ARB_shader_group_vote : require\nout vec4 o;\nvoid main() { o = vec4(anyInvocationARB(gl_FragCoord.x > 2.)); }"
        let error = try withScene(["a.frag": vote]) { scene in failure { try scene.render(at(), on: .cpu) } }
        #expect(error?.code == .cpuUnsupported && error?.place?.line == 4)
        let doubling = (1...40).map { "float f\($0)(float x) { return f\($0 - 1)(x) * f\($0 - 1)(x + 1.); }\n" }
            .joined()
        let huge =
            "float f0(float x) { return sin(x); }\n\(doubling)void main() { gl_FragColor = vec4(f40(gl_FragCoord.x)); }"
        #expect(
            try withScene(["a.frag": huge]) { scene in failure { try scene.render(at(), on: .cpu) } }?.code.rawValue
                == "cpu-unsupported")
    }

    @Test func aCompilerCrashBecomesAMessage() throws {
        // glslang recurses on the depth of an expression, and runs out of stack.
        let folder = try Folder([
            "a.frag": "uniform float x; void main() { gl_FragColor = vec4(x" + String(repeating: "+x", count: 300_000)
                + "); }"
        ])
        let outcome = try folder.twinshade("check a.frag")
        #expect(outcome.status == 2 && outcome.errors.contains("[compiler-"), "\(outcome.errors)")
    }

    @Test func tracesFoldLoopsAndWatchVariables() throws {
        let shader = """
            float twice(float a) { return 2. * a; }
            void main() { float sum = gl_FragCoord.y;
                for (int i = 0; i < 50; i++) sum += twice(1.);
                gl_FragColor = vec4(sqrt(-sum)); }
            """
        let folder = try Folder(["a.frag": shader])
        let text = try folder.twinshade("trace a.frag --size 4x4 --pixel 1,0").output
        for part in ["sum = 3.5", "twice():", "… 47 more turns", "sum = 103.5", "undefined: sqrt-negative at line 4"] {
            #expect(text.contains(part), "\(text)")
        }
        let steps = try folder.twinshade("trace a.frag --size 4x4 --pixel 1,3 --watch sum --json").json["steps"]?.array
        #expect(steps?.compactMap { $0["value"]?.array?.first?.number } == (0...50).map { 0.5 + 2 * Double($0) })
        #expect(
            try folder.twinshade("trace a.frag --pixel 1,3 --size 4x4 --watch sun").errors.contains(
                "did you mean 'sum'"))
        #expect(try folder.twinshade("trace a.frag --pixel 4,0 --size 4x4").status == 2)
    }
}
