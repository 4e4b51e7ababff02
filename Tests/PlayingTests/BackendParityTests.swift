import TestSupport
import Testing

/// A 32 by 32 scene that both back ends must draw alike.
struct ParityCase: Sendable, CustomTestStringConvertible {
    /// How far a channel may be out, in steps of 1/255, and in how many pixels it may be further out.
    struct Tolerance {
        var steps: Int
        var outliers = 0

        /// Every value is a whole number of steps.
        static let exact = Tolerance(steps: 0)
        /// Two floats that differ in their last bits can round to neighbouring bytes.
        static let rounding = Tolerance(steps: 1)
        /// Drivers weigh texels in 8 bits and may round after each of the two axes.
        static let filtering = Tolerance(steps: 2)
        /// As `filtering`, with one rounding more to make the levels and another to blend two of them.
        static let mipmapping = Tolerance(steps: 4)
        /// GL lets the level of detail be approximate. llvmpipe's is out by up to 0.09, and levels here differ by up
        /// to half the range.
        static let estimatedLevel = Tolerance(steps: 12)
        /// Drivers snap vertices to 1/256 of a pixel, which moves varyings a little and can flip a pixel on an edge.
        static let slantedEdges = Tolerance(steps: 2, outliers: 4)
    }

    static let side = 32

    let testDescription: String
    /// The members of scene.json, apart from the version.
    let scene: String
    /// Bodies of `main`, by file name. Text before a `|||` stands outside the function.
    let shaders: [String: String]
    let tolerance: Tolerance
    var time = 0.0
    /// The bytes at x and y from the bottom left, where they are known without a renderer.
    var known: (@Sendable (Int, Int) -> [Int]?)?

    init(
        _ name: String, _ tolerance: Tolerance, scene: String = #""passes": [{"fragment": "a.frag"}]"#,
        shaders: [String: String], time: Double = 0, known: (@Sendable (Int, Int) -> [Int]?)? = nil
    ) {
        testDescription = name
        self.tolerance = tolerance
        self.scene = scene
        self.shaders = shaders
        self.time = time
        self.known = known
    }

    /// A fragment shader has `o` to write, and its place as `p` in pixels and `n` in whole pixels.
    func folder() throws -> Folder {
        var files = ["scene.json": "{\"version\": 1, \(scene)}"]
        for (name, text) in shaders {
            let parts = text.split(separator: "|||")
            let (globals, locals) =
                switch Path.fileExtension(of: name) {
                case "frag": ("out vec4 o;", "vec2 p = gl_FragCoord.xy; ivec2 n = ivec2(p);")
                case "vert": ("in vec4 a_position, a_texcoord, a_normal;", "gl_Position = a_position;")
                default: ("layout(local_size_x = 8) in;", "")
                }
            files[name] = """
                #version 450
                \(globals) \(parts.dropLast().joined())
                void main() { \(locals) \(parts[parts.count - 1]) }
                """
        }
        let folder = try Folder(files)
        let ramp = (0..<64).flatMap { (index: Int) in [4 * index, 255 - 4 * index, 128, 128].map { UInt8($0) } }
        try Files.write(Picture(size: PixelSize(8, 8), bytes: ramp).png(), to: folder["ramp.png"])
        return folder
    }

    /// Nil if the picture is within the tolerance of `expected`.
    func mismatch(of picture: Picture, with expected: (Int, Int) -> [Int]?) -> String? {
        var misses: [String] = []
        for y in 0..<Self.side {
            for x in 0..<Self.side {
                guard let wanted = expected(x, y) else { continue }
                let found = picture.channels(x, fromBottom: y)
                if zip(found, wanted).contains(where: { abs($0 - $1) > tolerance.steps }) {
                    misses.append("(\(x), \(y)) is \(found), not \(wanted)")
                }
            }
        }
        return misses.count > tolerance.outliers ? "\(misses.count) pixels are out; \(misses[0])" : nil
    }
}

extension Picture {
    fileprivate func channels(_ x: Int, fromBottom y: Int) -> [Int] { rgba(x, size.height - 1 - y).map(Int.init) }
}

@Suite struct BackendParityTests {
    @Test(arguments: ParityCase.sampling + ParityCase.drawing)
    func bothBackEndsDrawAlike(_ sample: ParityCase) throws {
        let folder = try sample.folder()
        let loaded = try withExtendedLifetime(folder) { try Scene(folder["scene.json"]) }
        let timeline = at(sample.time, ParityCase.side, ParityCase.side)
        let expected = try loaded.render(timeline).picture
        // The engine runs no compute pass, but a comparison hands it what the GPU computed.
        let computes = loaded.graph.passes.contains { $0.drawing == nil }
        let found = try computes ? loaded.compare(timeline).screen.cpu : loaded.render(timeline, on: .cpu).picture
        if let miss = sample.mismatch(of: found, with: expected.channels) { Issue.record("against the GPU: \(miss)") }
        guard let known = sample.known else {
            #expect(Set(expected.colours).count > 2, "two blank pictures agree about nothing")
            return
        }
        if let miss = sample.mismatch(of: expected, with: known) { Issue.record("the GPU is wrong: \(miss)") }
        if let miss = sample.mismatch(of: found, with: known) { Issue.record("the engine is wrong: \(miss)") }
    }

    @Test func theWidestTolerancesCatchAFlip() throws {
        for tolerance in [ParityCase.Tolerance.estimatedLevel, .slantedEdges] {
            let sample = ParityCase("ramp", tolerance, shaders: ["a.frag": "o = vec4(p / 32., 0, 1);"])
            let folder = try sample.folder()
            let picture = try withExtendedLifetime(folder) { try Scene(folder.path).render(at(0, 32, 32)).picture }
            #expect(sample.mismatch(of: picture.flipped, with: picture.channels) != nil)
        }
    }
}
