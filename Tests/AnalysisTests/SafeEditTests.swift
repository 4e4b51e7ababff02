import CPUBackend
import Causes
import ShaderVM
import TestSupport
import Testing

@testable import Fixing

/// Holds every safe edit, and not only the one that `fix` would pick, to its promise on seeded random operands.
@Suite struct SafeEditTests {
    static let frame = at(0, 64, 64)

    /// Floats of either sign from 1e-36 to 1e38, with zeros, ones and small numbers among them, and integers likewise.
    static func shader(_ body: String) -> String {
        """
        #version 450
        out vec4 o;
        uint next(uint s) {
            s = (uint(gl_FragCoord.x) * 64u + uint(gl_FragCoord.y)) * 16u + s;
            s = (s ^ s >> 16) * 0x9E3779B1u + 1u; s = (s ^ s >> 15) * 0x85EBCA6Bu; return s ^ s >> 13;
        }
        int whole(uint s) { uint h = next(s); return (h & 3u) == 0u ? int(h) : int(h >> 8 & 15u) - 6; }
        float real(uint s) {
            uint h = next(s), kind = h & 7u;
            if (kind < 2u) return float(int(h >> 8 & 7u) - 3) * .5;
            return uintBitsToFloat((h & 0x807FFFFFu) | (kind < 5u ? 8u + next(s + 8u) % 246u : 123u + (h >> 4 & 7u)) << 23);
        }
        #define POWER 3.
        void main() {
            float a = real(0u), b = real(1u), c = real(2u), v = 0.; int i = whole(3u), j = whole(4u), n = 0;
            \(body)
            o = vec4(v, n >> 16, n & 0xFFFF, 1);
        }
        """
    }

    static func floats(_ scene: Scene, as arithmetic: Arithmetic?) throws -> [Colour] {
        try Inspector(scene.computed(as: arithmetic)).floats(of: Graph.screen, at: frame, on: CPUBackend()).colours
    }

    /// A formula may stand for a built-in function, and `pow` of a tiny number is good to only five places.
    static func areSame(_ a: Colour, _ b: Colour) -> Bool {
        a.y == b.y && a.z == b.z
            && (a.x == b.x || (a.x.isNaN && b.x.isNaN) || abs(a.x - b.x) <= 1e-5 * max(abs(a.x), 1e-31))
    }

    @Test(arguments: [
        "v = sqrt(a);", "v = inversesqrt(a);", "v = log(a);", "v = log2(a);", "v = asin(a);", "v = acos(a);",
        "v = acosh(min(a, 1e9));",
        "v = atanh(a);", "v = pow(clamp(a, -9., 9.), 2.);", "v = pow(clamp(a, -9., 9.), 3.);",
        "v = pow(clamp(a, -9., 9.), 1.5);",
        "v = pow(clamp(a, -9., 9.), POWER);", "v = pow(clamp(a, -9., 9.), clamp(b, -.9, .9));", "v = atan(a, b);",
        "v = normalize(clamp(vec2(a, b), -1e9, 1e9)).x;", "v = clamp(a, b, c);", "v = tanh(a);", "v = round(a);",
        "v = smoothstep(float(i & 3), 3., clamp(c, -9., 9.));", "v = a / b;", "v = exp(a);", "v = exp2(a);",
        "v = a * b;",
        "n = i / j;", "n = i % j;", "n = (i >> 1) % 8;", "n = int(uint(i) / uint(j));", "n = i << j;", "n = int(a);",
        "n = int(uint(a));",
        "n = bitfieldExtract(i, j & 63, 7);", "v = vec3(a, b, c)[i];", "float list[3] = float[](a, b, c); v = list[i];",
        "float list[2] = float[](a, b); list[i] = c; v = list[0]; n = floatBitsToInt(list[1]);",
    ])
    func definedValuesStay(body: String) throws {
        let folder = try Folder(["a.frag": Self.shader(body)])
        let original = try scene(folder["a.frag"])
        let checked = try CheckedFrame(of: original, at: Self.frame)
        let isUndefined = try checked.undefinedPixels(Criteria())
        let sources = original.graph.passes.flatMap { $0.program.shaders.map(\.source) }
        let context = FixContext(sources: sources, hasIntegers: true, keeping: GPUModel.all[0])
        let findings = try checked.undefinedFindings(Criteria()).filter { $0.verdict == .undefined }
        let fixes = findings.flatMap { $0.causes[0].fixes(in: context) }.filter(\.kind.isSafe)
        try #require(!fixes.isEmpty && isUndefined.count { !$0 } > 200)
        let (plain, kept) = try (Self.floats(original, as: nil), Self.floats(original, as: .nvidia))
        var keepsEverything = false
        for fix in fixes {
            let draft = try Draft().applying(#require(Patch(fix.allEdits(in: context))), to: original)
            let edited = try draft.load(original.request)
            let after = try Self.floats(edited, as: nil)
            let spoilt = after.indices.filter { !isUndefined[$0] && !Self.areSame(after[$0], plain[$0]) }
            #expect(spoilt.isEmpty, "\(draft.diffs[0].text) \(spoilt.prefix(3).map { (plain[$0], after[$0]) })")
            if try zip(Self.floats(edited, as: .nvidia), kept).allSatisfy(Self.areSame) { keepsEverything = true }
        }
        if fixes.contains(where: { $0.kind == .exact }) { #expect(keepsEverything, "no edit gives what the GPU gives") }
    }

    @Test func everyHelperIsValidInWebGL2() throws {
        let library = HelperLibrary(
            [
                .sizes("fixes/arithmetic"), .samplers("fixes/lookups"), .samplers("fetch"), .sizes("fixes/pinned"),
                .matrices("fixes/pinned-matrices"),
            ],
            defining: GPUModel.all[0].macros)
        let usable = library.all.filter { !$0.name.contains("Fine") && !$0.name.contains("Coarse") }
        let code = usable.flatMap { $0.lines(isHighp: true, naming: \.name) }.joined(separator: "\n")
        try FixTests.expectValid(
            "#version 300 es\nprecision mediump float; precision highp sampler3D;\n\(code)\nvoid main() {}")
    }

    @Test func aWrittenOutLookupFollowsALevelThatVaries() throws {
        let library = HelperLibrary([.samplers("fixes/lookups")], defining: GPUModel.all[0].macros)
        let lookup = try #require(library.overloads(of: "textureTrilinear").first)
        let code = lookup.withDependencies.flatMap { $0.lines(naming: \.name) }.joined(separator: "\n")
        let level = "floor(u.x / 2.) * .13"
        let folder = try Folder([
            "a.glsl": FixTests.image("v = textureLod(iChannel0, u / 61., \(level)).g;"),
            "b.glsl": FixTests.image("v = textureTrilinear(iChannel0, u / 61., \(level), true).g;", before: code),
        ])
        let wanted = try FixTests.nvidia(folder["a.glsl"], at: Self.frame)
        #expect(try FixTests.apart(FixTests.nvidia(folder["b.glsl"], at: Self.frame), wanted, by: 1) == 0)
        #expect(try FixTests.apart(scene(folder["b.glsl"]).render(Self.frame).picture, wanted, by: 8) == 0)
    }

    /// Each written-out function gives the model's bits on the engine, in trials of other rounding, and on this machine's driver.
    @Test(arguments: [
        ("sinByTable", "sin"), ("cosByTable", "cos"), ("sqrtByTable", "sqrt"), ("inversesqrtByTable", "inversesqrt"),
        ("reciprocalByTable", "1. / "),
    ])
    func aTableGivesTheGPUsBits(helper: String, builtIn: String) throws {
        let library = HelperLibrary([.sizes("fixes/pinned")], defining: GPUModel.all[0].macros)
        let code = library[helper, .float].withDependencies.flatMap { $0.lines(naming: \.name) }.joined(separator: "\n")
        let operand = "(uintBitsToFloat(next(0u) % 0x0C000000u + 0x3B000000u))"
        let folder = try Folder([
            "a.frag": Self.shader("n = floatBitsToInt(\(builtIn)\(operand));"),
            "b.frag": Self.shader("n = floatBitsToInt(\(helper)\(operand));").replacing("#define POWER 3.", with: code),
        ])
        let wanted = try Self.floats(scene(folder["a.frag"]), as: .nvidia)
        #expect(try Self.floats(scene(folder["a.frag"]), as: nil) != wanted)
        let inspector = try Inspector(scene(folder["b.frag"]))
        for trial in [0, -1, -2] {
            #expect(
                try inspector.floats(of: Graph.screen, at: Self.frame, on: CPUBackend(trial: trial)).colours == wanted)
        }
        #expect(try withGPU { try inspector.floats(of: Graph.screen, at: Self.frame, on: $0) }.colours == wanted)
    }
}
