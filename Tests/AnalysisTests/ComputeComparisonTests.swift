import CPUBackend
import Profiling
import TestSupport
import Testing

@Suite struct ComputeComparisonTests {
    /// The driver reads the literal `77u` as `wrong`.
    static func compare(_ code: String, showing shown: String = "v", reading77As wrong: String) throws -> Comparison {
        let folder = try computeFolder(code, groups: 2, showing: shown)
        return try withGPU {
            try scene(folder.path).compare(computeFrame, on: FaultyDriver($0, in: .compute, reading: "77u", as: wrong))
        }
    }

    @Test func theFirstWrongElementIsNamedThoughNoPixelShowsIt() throws {
        let code =
            "struct S { vec3 at; uint n; }; buffer spare { S s[]; }; void main() { s[g].at = vec3(g) / 4.;\ns[g].n = 77u; }"
        #expect(try Self.compare(code, reading77As: "77u").verdict == .ok)
        let result = try Self.compare(code, reading77As: "(g > 99u ? 78u : 77u)")
        #expect(result.verdict == .mismatch && result.screen.counts[.ok] == 256 && result.firstDifferingPass == "work")
        #expect(result.storage.map(\.summary) == ["'spare' after pass 'work': 996 ok, 28 mismatch, first s[100].n"])
        let finding = try #require(result.findings.first)
        #expect(finding.place.line == 5 && finding.message.hasSuffix("s[100].n: 78 on the GPU and 77 on the engine"))
        #expect(finding.suggestion.contains("--invocation 100,0,0"))
    }

    @Test func aFloatOrATexelThatIsSlightlyWrongIsAMismatch() throws {
        let float = try Self.compare(
            "buffer spare { float f[]; }; void main() { f[g] = sqrt(float(g)) * 77u; }", reading77As: "77.1")
        #expect(float.verdict == .mismatch && float.storage[0].firstMismatch == "f[1]")
        let texel = try Self.compare(
            "layout(r32ui) uniform uimage2D tally; void main() { imageStore(tally, ivec2(g % 16u, g / 16u), uvec4(77u)); }",
            reading77As: "(g == 35u ? 0u : 77u)")
        #expect(texel.verdict == .mismatch && texel.storage[0].firstMismatch == "tally[3, 2].r")
    }

    /// An H100 computes `k * (2r - 1)` as `2kr - k`.
    @Test func aProductThatIsMultipliedOutIsNoMismatchNearZero() throws {
        let code = """
            buffer spare { float f[]; };
            void main() { float r = 0.5 + float(g * 37u + 1u) / 16777216.;
                precise float spread = 300. * r - 150.;
                f[g] = 77u == 77 ? 150. * (2. * r - 1.) : 77u == 0 ? spread : spread + 1e-3; }
            """
        let rounded = try Self.compare(code, reading77As: "0u").storage[0]
        #expect(rounded.sensitive > 0 && rounded.mismatches == 0)
        #expect(try Self.compare(code, reading77As: "1u").storage[0].mismatches == 128)
    }

    /// The driver fills the list from the other end.
    static let list =
        "void main() { uint slot = atomicAdd(values[255], 1u); values[77u == 77 ? slot : 127u - slot] = g; }"

    @Test func anotherOrderIsNoMismatchUnlessThePictureShowsIt() throws {
        let sum = "v == 128u ? v : 0u"
        let hidden = try Self.compare(Self.list, showing: sum, reading77As: "0u")
        #expect(hidden.verdict == .ok && hidden.storage[0].reordered > 0 && hidden.storage[0].mismatches == 0)
        let shown = try Self.compare(Self.list, reading77As: "0u")
        #expect(shown.verdict == .undefined && shown.findings.map(\.code) == [.atomicOrder])
    }

    @Test func aFaultCannotHideBehindAnOrder() throws {
        let code = "void main() { values[atomicAdd(values[255], 1u)] = 77u; }"
        #expect(try Self.compare(code, reading77As: "99u").verdict == .mismatch)
    }

    @Test func aTraceFollowsAnInvocationAVertexOrAVarying() throws {
        let folder = try computeFolder(
            "shared uint t[64]; void main() { t[i] = 2u * g;\nuint raced = t[0]; barrier();\nvalues[g] = t[63u - i]; }",
            groups: 6)
        let lines = try folder.twinshade("trace . --size 16x16 --invocation 130").output.lines.map {
            $0.split(separator: " ").dropFirst().joined(separator: " ")
        }
        #expect(
            lines.contains("raced = 256 <- undefined: data-race at line 5") && lines.contains("values[130] = 378"),
            "\(lines)")
        #expect(
            try folder.twinshade("trace . --size 16x16 --invocation 384,0,0").errors.contains("has 384x1x1 invocations")
        )
        #expect(try folder.twinshade("trace . --invocation 1 --pixel 1,1").status == 2)
        let vertex = try folder.twinshade("trace genie --size 64x64 --vertex 16 --watch gl_Position --json").json
        #expect(
            vertex["steps"]?.array?.last?["value"]?.array?.compactMap { $0.number?.fixed(4) }
                == [-0.5, -1, 0, 1].map { $0.fixed(4) })
        try folder.replace("v.frag", with: "varying vec2 v_texcoord;\nvoid main() { gl_FragColor = v_texcoord.xyxy; }")
        #expect(
            try folder.twinshade("trace v.frag --size 4x4 --pixel 0,0").output.contains(
                "v.frag:1  v_texcoord = vec2(0.125, 0.875)"))
        let stored = try folder.twinshade("trace tilt-shift --size 32x32 --pixel 20,1 --pass blur --json").json
        #expect(stored["invocation"]?.array?.compactMap(\.number) == [20, 30, 0])
    }

    @Test func aProfileCountsAcrossBarriers() throws {
        let folder = try computeFolder(
            "void main() { uint x = g;\nfor (int n = 0; n < 10; n++) {\nbarrier();\nx = x / 3u; }\nvalues[g % 256u] = x; }",
            size: 512)
        let profile = try Profiler(scene(folder.path)).profile(computeFrame, pass: "work")
        #expect(profile.loops.map(\.meanTurns) == [10])
        let shares = [6, 7].map { line in profile.lines.first { $0.place.line == line }!.cost.share }
        #expect(abs(shares[0] / shares[1] - 16.0 / 12) < 1e-6)
    }
}
