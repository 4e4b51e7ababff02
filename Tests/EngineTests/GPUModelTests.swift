import CPUBackend
import ShaderVM
import TestSupport
import Testing

/// Holds `--as nvidia` to what an H100 and an H200 gave, with driver 580.178.
@Suite struct GPUModelTests {
    enum Tier: CaseIterable {
        case interpreter, checking, kernel, narrowKernel

        var engine: CPUBackend {
            let engine = CPUBackend(log: self == .checking ? HazardLog() : nil)
            engine.jit = .never
            guard EngineHardware.jit.isUsed else { return engine }
            if self == .kernel { engine.jit = .always(EngineHardware.vectors!, inlines: false) }
            if self == .narrowKernel { engine.jit = .always(.init(hasAVX512: false), inlines: true) }
            return engine
        }
    }

    static func scene(_ path: String, as arithmetic: Arithmetic? = .nvidia) throws -> Scene {
        var request = SceneRequest(path)
        request.gpuArithmetic = arithmetic
        return try Scene(request)
    }

    /// The floats of the second frame, since a kernel is compiled only after a batch has been interpreted.
    static func floats(_ code: String, _ width: Int, _ height: Int, in tier: Tier, as arithmetic: Arithmetic? = .nvidia)
        throws -> [Colour]
    {
        let folder = try Folder([
            "scene.json": """
            {"version": 1, "images": {"floats": {"format": "rgba32f"}},
             "passes": [{"fragment": "a.frag", "target": "floats"}, {"fragment": "show.frag"}]}
            """,
            "a.frag": "#version 450\n" + Files.text(fixture("nvidia/hash.glsl")) + code,
            "show.frag": "uniform sampler2D floats; void main() { gl_FragColor = texture2D(floats, vec2(0)); }",
        ])
        let (engine, timeline) = (tier.engine, at(0, width, height))
        return try scene(folder.path, as: arithmetic).play(timeline, on: engine) { player in
            for _ in 0..<2 { try player.advance(timeline[0]) }
            return engine.readImage(player.image("floats")!.id).colours
        }
    }

    /// A sum over every argument in a range, and over every 61st, of the result's bits times an odd weight.
    static let measured: [(call: String, from: Float, to: Float, sums: [UInt32])] = [
        ("1. / x", 1, 2, [0x91DD_DF03, 0xCF8B_8D8B]), ("inversesqrt(x)", 1, 4, [0x9106_D70D, 0x65A4_BD03]),
        ("sqrt(x)", 1, 4, [0x1260_1793, 0x4EDD_F694]), ("exp2(x)", 1, 2, [0xA9AB_950E, 0xA791_64A9]),
        ("log2(x)", 0.5, 2, [0x7397_605B, 0xE157_5DBD]), ("sin(x)", 1, 8, [0xEA99_94CA, 0x58B9_2791]),
    ]

    @Test(arguments: measured.indices, Tier.allCases)
    func specialFunctionsHaveTheMeasuredBits(index: Int, tier: Tier) throws {
        let (call, from, to, sums) = Self.measured[index]
        let isWhole = tier == .kernel || tier == .interpreter
        let stride = isWhole ? 1 : 61
        let code = """
            out vec4 o;
            void main() {
                uint sum = 0u, pixel = uint(gl_FragCoord.x) + 64u * uint(gl_FragCoord.y);
                for (uint bits = \(from.bitPattern)u + pixel * \(stride)u; bits < \(to.bitPattern)u; bits += \(4096 * stride)u) {
                    float x = uintBitsToFloat(bits);
                    sum += floatBitsToUint(\(call)) * (2u * bits + 1u);
                }
                o = vec4(sum >> 16, sum & 0xffffu, 0, 1);
            }
            """
        let parts = try Self.floats(code, 64, 64, in: tier).map { UInt32($0.x) << 16 | UInt32($0.y) }
        #expect(parts.reduce(0, &+) == sums[isWhole ? 0 : 1], "\(call)")
    }

    static func expressions() throws -> [(sum: UInt32, body: String)] {
        try Files.text(fixture("nvidia/expressions.tsv")).split(separator: "\n").dropFirst().map {
            (UInt32($0.prefix(8), radix: 16)!, String($0.dropFirst(9)))
        }
    }

    /// Each expression fills a band of 32 by 8 pixels. Returns those whose bits are not the GPU's.
    static func wrong(among lines: [(sum: UInt32, body: String)], in tier: Tier, as arithmetic: Arithmetic?) throws
        -> [String]
    {
        var code = "uniform vec4 u = vec4(1.37, -2.71, 0.313, 7.77); uniform int n = 5; out vec4 result; vec4 o;\n"
        for (index, line) in lines.enumerated() {
            code += "void band\(index)() { vec4 a = operands(0u), b = operands(1u), c = operands(2u), d = operands(3u);"
            code += " o = vec4(0); \(line.body) }\n"
        }
        let calls = lines.indices.map { "if (band == \($0)) band\($0)();" }.joined()
        code += "void main() { int band = int(gl_FragCoord.y) / 8; \(calls) result = o; }"
        let colours = try floats(code, 32, 8 * lines.count, in: tier, as: arithmetic)
        return lines.indices.filter { band in
            var sum: UInt32 = 0
            for index in 0..<1024 {
                let value = colours[256 * band + index / 4][index % 4]
                let bits: UInt32 = value.isNaN ? 1 : value == 0 ? 0 : value.bitPattern
                sum &+= bits &* UInt32(2 * index + 1) &+ bits >> 13
            }
            return sum != lines[band].sum
        }.map { lines[$0].body }
    }

    @Test(arguments: 0..<6, [Tier.interpreter, .checking, .kernel])
    func expressionsAreCompiledAsTheDriverDoes(part: Int, tier: Tier) throws {
        #expect(
            try Self.wrong(among: Array(Self.expressions()[40 * part..<40 * part + 40]), in: tier, as: .nvidia) == [])
    }

    @Test func theEnginesOwnArithmeticGivesOtherBits() throws {
        #expect(try Self.wrong(among: Array(Self.expressions().suffix(20)), in: .interpreter, as: nil).count > 10)
    }

    @Test(arguments: [Tier.interpreter, .checking, .kernel])
    func lookupsAndDerivativesAreTheGPUs(tier: Tier) throws {
        let expected = try Picture(decoding: Files.read(fixture("nvidia/sampling.png"), limit: .max), from: "")
        let drawn = try Self.scene(fixture("nvidia/sampling")).render(at(0, 32, 128), on: tier.engine)
        let worst: [Float] = (0..<16).map { band in
            (256 * band..<256 * band + 256).map { distance(drawn.colours[$0], expected.colours[$0]).rounded() }.max()!
        }
        // The level of detail is known to 1/256, and the weights of an odd level to as much.
        #expect(worst.indices.allSatisfy { worst[$0] <= ((12...14).contains($0) ? 1 : 0) }, "\(worst)")
    }

    @Test(arguments: [(80, 45, 1.5), (60, 33, 2.5), (10, 11, 1.5), (58, 5, 2.5), (14, 11, 1.5), (64, 36, 2.5)])
    func aMipLevelSlipsAtSomeSizes(width: Int, height: Int, second: Float) throws {
        let folder = try Folder([
            "scene.json": """
            {"version": 1, "images": {"ramp": {"format": "rgba32f", "size": [\(width), \(height)]}},
             "passes": [{"fragment": "ramp.frag", "target": "ramp"},
                        {"fragment": "show.frag", "reads": {"ramp": {"filter": "mipmap"}}}]}
            """,
            "ramp.frag": "void main() { gl_FragColor = floor(gl_FragCoord); }",
            "show.frag":
                "#version 330\nuniform sampler2D ramp; out vec4 o; void main() { o = texelFetch(ramp, ivec2(1), 1) * 20. / 255.; }",
        ])
        #expect(try Self.scene(folder.path).render(at(), on: .cpu).picture.rgba(0, 0)[0] == UInt8(20 * second))
    }

    @Test func aDiscardStillKeepsAPixelOutOfAnEndlessLoop() throws {
        let code = """
            out vec4 o;
            void main() {
                float step = floor(gl_FragCoord.x) * .25, turns = 0.;
                if (step <= 0.) discard;
                for (float t = 0.; t < 1.; t += step) turns++;
                o = vec4(turns, fwidth(gl_FragCoord.y), 0, 1);
            }
            """
        #expect(try Self.floats(code, 8, 8, in: .interpreter)[1].x == 4)
    }

    @Test func aDoubleIsRefused() {
        let code = "out vec4 o; void main() { o = vec4(double(gl_FragCoord.x) / 3.0lf); }"
        #expect(failure { try Self.floats(code, 8, 8, in: .interpreter) }?.code == .cpuUnsupported)
    }
}
