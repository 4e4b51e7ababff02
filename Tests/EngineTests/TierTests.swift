import CPUBackend
import LaneCode
import LaneJIT
import ShaderVM
import Synchronization
import TestSupport
import Testing

/// Holds kernels to the interpreter, bit for bit.
@Suite(.enabled(if: EngineHardware.jit.isUsed)) struct TierTests {
    private final class Counter: Sendable { let count = Atomic(0) }

    private struct Outcome: Equatable {
        /// A NaN's sign and payload depend on the order of operands, which compilers choose.
        var bits: [UInt32]
        var undefined: [String: [Int]]
    }

    /// Each width that this processor has. The widest calls its long operations, and the other writes them out.
    private static let policies: [JITPolicy] =
        [.always(.init(hasAVX512: false), inlines: true), .always(EngineHardware.vectors!, inlines: false)]

    private static let sceneFile = """
        {"version": 1, "images": {"floats": {"format": "rgba32f"}, "noise": {"format": "rgba8", "size": "12"}},
         "passes": [{"fragment": "noise.frag", "target": "noise"},
                    {"fragment": "a.frag", "target": "floats", "reads": {"noise": {"from": "noise", "filter": "mipmap"}}},
                    {"fragment": "noise.frag"}]}
        """
    private static let noise = "void main() { gl_FragColor = fract(gl_FragCoord.xyxy * gl_FragCoord.yyxx * .173); }"

    /// The passes of these have barriers, atomics, lookups, arrays, branches and buffers that a vertex shader reads.
    @Test(arguments: [("swarm", "all-pairs"), ("swarm", "bins"), ("tilt-shift", "")], [0, 6])
    func compiledStretchesGiveTheSameWords(scene named: (name: String, solver: String), trial: Int) throws {
        let loaded =
            try named.solver.isEmpty
            ? scene(named.name) : scene(named.name, set: ["solver": named.solver, "spread": "2000", "count": "600"])
        func run(_ policy: JITPolicy) throws -> (words: [[UInt32]], kernels: Int) {
            let counter = Counter()
            let engine = CPUBackend(trial: trial)
            engine.jit = policy
            engine.didRunKernel = { counter.count.add(1, ordering: .relaxed) }
            var kernelsInDispatches = 0
            var before = 0
            engine.didDraw = { _ in before = counter.count.load(ordering: .relaxed) }
            engine.didDispatch = { _ in kernelsInDispatches = counter.count.load(ordering: .relaxed) - before }
            return try loaded.play(at(0.05, 64, 48), on: engine) { player in
                for _ in 0..<2 { try player.advance(at(0.05, 64, 48)[0]) }
                let buffers = player.commands.flatMap {
                    $0.buffers.sorted { $0.key < $1.key }.map { engine.readBuffer($0.value).words }
                }
                return (
                    buffers + [engine.readImage(player.image("blurred")?.id ?? player.screen).colours.words],
                    kernelsInDispatches
                )
            }
        }
        let interpreted = try run(.never)
        let compiled = try run(Self.policies[trial == 0 ? 1 : 0])
        #expect(interpreted.kernels == 0 && compiled.kernels > 0)
        let isSame = compiled.words == interpreted.words
        #expect(isSame)
    }

    /// Draws twice, since a kernel is compiled only after a batch has been interpreted.
    private func draw(_ scene: Scene, _ policy: JITPolicy, trial: Int, checks: Bool) throws -> (Outcome, kernels: Int) {
        let counter = Counter()
        func drawn(with log: HazardLog?) throws -> (colours: [Colour], taints: [UInt32]) {
            let engine = CPUBackend(log: log, trial: trial)
            engine.jit = policy
            // Only the second pass counts.
            let note: @Sendable () -> Void = { counter.count.add(1, ordering: .relaxed) }
            engine.didDraw = { [unowned engine] job in
                engine.didRunKernel = job.size.width == 12 ? note : nil
            }
            return try scene.play(at(0, 64, 32), on: engine) { player in
                for _ in 0..<2 { try player.advance(at(0, 64, 32)[0]) }
                let image = player.image("floats")!.id
                return (engine.readImage(image).colours, engine.taints(of: image))
            }
        }
        let log = HazardLog()
        let (colours, taints) = try drawn(with: checks ? log : nil)
        let causes = try log.causes(of: taints) { try drawn(with: $0).taints }
        let outcome = Outcome(
            bits: colours.flatMap { colour in (0..<4).map { colour[$0].isNaN ? 1 : colour[$0].bitPattern } },
            undefined: Dictionary(uniqueKeysWithValues: causes.map { ("\($0.place) \($0.hazard)", $1) }))
        return (outcome, counter.count.load(ordering: .relaxed))
    }

    @discardableResult
    private func expectSameBits(_ text: String, trial: Int = 0, checks: Bool = false) throws -> Outcome {
        try withScene(["scene.json": Self.sceneFile, "a.frag": text, "noise.frag": Self.noise]) { scene in
            let (expected, none) = try draw(scene, .never, trial: trial, checks: checks)
            #expect(none == 0 && Set(expected.bits).count > 20)
            for policy in Self.policies {
                let (found, kernels) = try draw(scene, policy, trial: trial, checks: checks)
                #expect(kernels >= 4, "too few batches were compiled to tell")
                let first = zip(expected.bits, found.bits).map(==).firstIndex(of: false)
                #expect(first == nil, "\(policy): \(expected.bits[first!]) became \(found.bits[first!])")
                #expect(found.undefined.mapValues(\.count) == expected.undefined.mapValues(\.count), "\(policy)")
                let reachesTheSame = found.undefined == expected.undefined
                #expect(reachesTheSame)
            }
            return expected
        }
    }

    @Test(arguments: 1...6)
    func randomProgramsGiveTheSameBits(seed: Int) throws {
        try expectSameBits(RandomProgram(seed: seed).text + "uniform sampler2D noise;", checks: seed % 3 == 0)
    }

    /// `a` and `b` go through every pair of some awkward floats, and then through ordinary ones.
    private static func shader(_ body: String) -> String {
        """
        #version 450
        uniform sampler2D noise;
        out vec4 colour;
        const uint awkward[16] = uint[](0u, 0x80000000u, 1u, 0x807fffffu, 0x00800000u, 0x7f800000u, 0xff800000u, 0x7fc00000u,
            0x7f7fffffu, 0x4f000000u, 0xcf000000u, 0x4f800000u, 0x3f000000u, 0xc0200000u, 0x3f800000u, 0x40400000u);
        uint hash = 0u;
        void note(uint x) { hash = (hash ^ x) * 16777619u; hash ^= hash >> 15; }
        void note(int x) { note(uint(x)); }
        void note(float x) { note(isnan(x) ? 1u : floatBitsToUint(x)); }
        void main() {
            ivec2 n = ivec2(gl_FragCoord.xy);
            vec2 p = gl_FragCoord.xy;
            float a = n.x < 16 ? uintBitsToFloat(awkward[n.x & 15]) : (p.x - 40.) * exp2(p.y - 20.) * 1.37;
            float b = n.y < 16 ? uintBitsToFloat(awkward[n.y & 15]) : (p.y - 23.) * .71 + p.x * .013;
            \(body)
        }
        """
    }

    /// Trials 6, 7 and 11 between them fuse, reduce angles both ways, and take coarse derivatives.
    @Test(arguments: [0, -1, 2, 6, 7, 11])
    func everyOperationGivesTheSameBits(trial: Int) throws {
        let reals = [
            "a + b", "a - b", "a * b + p.x", "a / b", "-a", "abs(a)", "min(a, b)", "max(a, b)", "floor(a)", "ceil(a)",
            "trunc(a)", "roundEven(a)", "sqrt(a)", "inversesqrt(a)", "sin(a)", "cos(a)", "exp2(b)", "log2(a)",
            "atan(a, b == b ? b : 1.)", "asin(b * .1)", "dFdx(b)", "dFdy(b)", "dFdxCoarse(b)", "float(i)", "float(u)",
            "unpackHalf2x16(u).x", "texture(noise, p * b * .01).x", "textureLod(noise, vec2(a, b), p.x * .05).w",
        ]
        let words = [
            "int(a)", "uint(a)", "packHalf2x16(vec2(a == a ? a : 0., 1))", "i / j", "i % j", "u / uint(j)",
            "u % uint(j)",
            "i << j", "i >> j", "u >> j", "bitCount(u)", "findLSB(u)", "findMSB(u)", "bitfieldReverse(u)", "high",
            "signedHigh", "min(u, uint(j))", "int(a < b) + 2 * int(a <= b) + 4 * int(a == b) + 8 * int(a != b)",
        ]
        let body = """
            uint u = a == a ? floatBitsToUint(a) : 5u, high, low;
            int i = int(u), j = n.y - 9, signedHigh, signedLow;
            umulExtended(u, u, high, low);
            imulExtended(i, j, signedHigh, signedLow);
            \((reals + words).map { "note(\($0));" }.joined(separator: "\n"))
            colour = vec4(hash & 0xffffu, hash >> 16, a * b, sin(a) / b);
            """
        try expectSameBits(Self.shader(body), trial: trial)
    }

    /// A kernel has its own way with angles, which must know when to give way: near multiples of π/2, and when large.
    @Test func sinesGiveTheSameBitsAtEverySize() throws {
        let body = """
            for (int turn = 0; turn < 300; turn++) {
                float spread = uintBitsToFloat(0x30000000u + uint(turn) * 1600000u + uint(n.x + 64 * n.y) * 701u);
                float quarters = float(turn * 32 + n.y) * 1.57079633;
                float near = uintBitsToFloat(floatBitsToUint(quarters + 1.57079633) + uint(n.x / 16) - 2u);
                note(sin(spread)); note(cos(-spread)); note(sin(-near)); note(cos(near));
            }
            colour = vec4(hash & 0xffffu, hash >> 16, 0, 1);
            """
        try expectSameBits(Self.shader(body))
    }

    @Test func undefinedResultsReachTheSamePixels() throws {
        let body = """
            float maybe, list[3] = float[](1., 2., 3.);
            if (n.x % 5 != 0) maybe = p.y;
            list[n.y % 3] = sqrt(p.x - 3. * mod(p.y, 4.));
            vec4 sum = vec4(n.y % 7 == 0 ? maybe : 1., list[n.x % 3], pow(max(p.x - 9., 0.), 2.2), 1. / float(n.x % 11));
            for (int turn = 0; turn < n.x % 4; turn++) {
                if (n.y % 9 == 0 && log(p.x - 30.) > 1.) break;
                if (n.y % 13 == 1) sum += texture(noise, p * .3);
                sum.z += texelFetch(noise, ivec2(n.x % 14, turn), 0).x * smoothstep(9., 2., p.y);
            }
            colour = sum + float(n.y % 8 == 5) / float(n.x % 16 + n.y % 8) * p.x;
            """
        let found = try expectSameBits(Self.shader(body), checks: true).undefined.keys
        #expect(
            Set(found.map { $0.split(separator: " ").last! }).isSuperset(of: [
                "unset-variable", "sqrt-negative", "log-domain", "infinity", "nan", "fetch-out-of-range",
                "derivative-in-divergent-flow", "smoothstep-reversed",
            ]))
    }

    /// The interpreter's first batch has met none of these.
    @Test(arguments: [
        "sqrt(far)", "min(1., float(far > 0.) / float(far > 0.) * 2. + 1.)", "1e38 * (far > 0. ? 1. : 9.)",
        "texelFetch(noise, ivec2(far > 0. ? 1 : 99), 0).x",
    ])
    func aHazardThatAKernelDoesNotExpectIsFound(value: String) throws {
        let body = "float far = n == ivec2(61, 29) ? -1. : p.x; colour = vec4(\(value), p, 1);"
        let found = try expectSameBits(Self.shader(body), checks: true).undefined
        #expect(Array(found.values) == [[29 * 64 + 61]])
    }

    @Test func aKernelLeavesAnEndlessLoopToTheInterpreter() throws {
        let text =
            "void main() {\nfloat x = 0.;\nwhile (gl_FragCoord.x > 60. && x >= 0.) x = abs(x - 1.);\ngl_FragColor = vec4(x); }"
        let engine = CPUBackend()
        engine.jit = Self.policies[0]
        let error = failure { try withScene(["a.frag": text]) { try $0.render(at(0, 64, 16), on: engine) } }
        #expect(error?.code == .endlessLoop && error?.place?.line == 3)
    }

    @Test func aSmallJobIsNotCompiledAndALargeOneIs() throws {
        let text =
            "void main() { float x = gl_FragCoord.x; for (int i = 0; i < 4000; i++) x = x * .5 + 1.; gl_FragColor = vec4(x); }"
        func kernels(side: Int) throws -> Int {
            let (engine, counter) = (CPUBackend(), Counter())
            engine.jit = .whenItRepays
            engine.didRunKernel = { counter.count.add(1, ordering: .relaxed) }
            _ = try withScene(["a.frag": text]) { try $0.render(at(0, side, side), on: engine) }
            return counter.count.load(ordering: .relaxed)
        }
        #expect(try kernels(side: 32) == 0 && kernels(side: 512) > 0)
    }
}
