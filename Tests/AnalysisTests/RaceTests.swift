import TestSupport
import Testing

@Suite struct RaceTests {
    static func lint(_ code: String, size: Int = 64, groups: Int = 1, showing shown: String = "v") throws -> Comparison
    {
        let folder = try computeFolder(code, size: size, groups: groups, showing: shown)
        return try withExtendedLifetime(folder) { try scene(folder.path).lint(computeFrame) }
    }

    /// Each as `code line`, and for a race the line of the other side.
    static func found(_ result: Comparison) -> [String] {
        result.findings.map { finding in
            let other = finding.causes.first?.occurrence.other.map { " \($0.place.line)" } ?? ""
            return "\(finding.verdict == .ok ? "note" : finding.code.rawValue) \(finding.place.line)\(other)"
        }.sorted()
    }

    static let tile = "shared uint t[64];"

    @Test(arguments: [
        ("\(tile) void main() { t[i] = i;\nvalues[g] = t[63u - i]; }", ["data-race 5 4"]),
        // The read comes first, and what it gives is never used.
        ("\(tile) void main() { t[i] = 0u; barrier(); uint x = t[i ^ 1u];\nt[i] = i; }", ["data-race 4 5"]),
        (
            "\(tile) void main() { t[i] = i; barrier();\nfor (uint n = 32u; n > 0u; n /= 2u) if (i < n) t[i] += t[i + n]; }",
            ["data-race 5 5"]
        ),
        (
            "\(tile) void main() { t[i] = i; memoryBarrierShared();\nvalues[g] = t[0];\nvalues[g] += t[1]; }",
            ["data-race 5 4", "data-race 6 4"]
        ),
        ("shared uint n; void main() { if (i == 0u) n = 0u;\natomicAdd(n, 1u); }", ["data-race 5 4"]),
        ("void main() { values[g / 4u] += 1u; }", ["data-race 4 4"]),
        (
            "shared uint n; void main() { if (i == 0u) n = 1u; barrier(); values[g] = n;\nif (i == 1u) n = 2u; }",
            ["data-race 4 5"]
        ),
        // The tickets do not make the first invocation wait for the last.
        (
            "\(tile) void main() { t[i] = i; memoryBarrierShared(); uint n = atomicAdd(values[255], 1u);\nif (n < 200u) values[g] = t[63u - i]; }",
            ["data-race 5 4"]
        ),
        ("void main() { values[i] = gl_WorkGroupID.x; }", ["data-race 4 4"]),
        (
            "void main() { values[g] = g; memoryBarrier(); barrier();\nif (g > 63u) values[g + 128u] = values[g - 64u]; }",
            ["data-race 5 4"]
        ),
        ("void main() { values[g] = g; barrier();\nvalues[g + 128u] = values[g ^ 1u]; }", ["data-race 5 4"]),
        (
            "layout(r32ui) uniform uimage2D tally; void main() { imageStore(tally, ivec2(g % 16u, g / 16u), uvec4(g));\nvalues[g] = imageLoad(tally, ivec2(0)).x; }",
            ["data-race 5 4"]
        ),
        ("void main() { values[0] = 7u; }", ["note 4 4"]),
        ("void main() { if (i >= 50u) return;\nbarrier(); values[g] = 1u; }", ["barrier-divergence 5"]),
        ("void main() { if (i < 32u) barrier();\nelse barrier(); }", ["barrier-divergence 4", "barrier-divergence 5"]),
        ("void main() { for (uint n = 0u; n < i % 2u + 1u; n++)\nbarrier(); }", ["barrier-divergence 5"]),
        (
            "\(tile) buffer spare { uint s[]; }; void main() { if (i < 60u) t[i] = i; barrier();\ns[g] = t[i]; }",
            ["unset-shared 5"]
        ),
        ("shared uint n; void main() { atomicAdd(n, 1u); barrier(); values[g] = n; }", ["unset-shared 4"]),
        ("void main() {\nvalues[g + 200u] = 1u; }", ["index-out-of-range 5"]),
        ("\(tile) void main() {\nt[i + 1u] = 1u; }", ["index-out-of-range 5"]),
        ("buffer spare { uint s[]; }; void main() {\nvalues[g] = s[1024]; }", ["index-out-of-range 5"]),
        ("void main() { uint slot =\natomicAdd(values[255], 1u); values[slot] = g; }", ["atomic-order 5"]),
        ("void main() { atomicExchange(values[g % 2u], g); }", ["atomic-order 4"]),
        ("void main() { if (pow(float(g) - 9., 2.) > 4.) values[g] = 200u; }", ["pow-negative-base 4"]),
    ])
    func eachFaultIsNamedOnce(code: String, expected: [String]) throws {
        let result = try Self.lint(code, groups: 2)
        #expect(Self.found(result) == expected)
        #expect(result.verdict == (expected[0].hasPrefix("note") ? .ok : .undefined))
    }

    @Test(arguments: [
        "\(tile) void main() { t[i] = i; barrier(); values[g] = t[63u - i]; barrier(); t[i] = 0u; }",
        "void main() { values[g] = g; groupMemoryBarrier(); barrier(); values[g + 128u] = values[g ^ 1u]; }",
        "void main() { uint x = values[g ^ 1u]; barrier(); values[g] = x + 1u; }",
        "void main() { if (gl_WorkGroupID.x == 0u) return; barrier(); values[g] = 1u; }",
        "shared uvec4 t[64]; void main() { t[i].x = i; t[i].y = i; barrier(); t[i].w = 1u; uvec2 v = t[i ^ 1u].xy; values[g] = v.x + v.y; }",
        "\(tile) void main() { if (i < 32u) t[i] = i; barrier(); uint x = t[i]; values[g] = i < 32u ? x : 0u; }",
        // The order of the tickets is lost in the sum.
        "void main() { atomicAdd(values[0], atomicAdd(values[1], 1u)); }",
        // The last invocation of a group reads what all have published.
        "\(tile) void main() { t[i] = i; memoryBarrierShared(); if (atomicAdd(values[250u + gl_WorkGroupID.x], 1u) == 63u) values[gl_WorkGroupID.x] = t[5] + t[63]; }",
        // So does the last group.
        """
        shared bool isLast; void main() { values[g] = g; memoryBarrier(); barrier();
        if (i == 0u) isLast = atomicAdd(values[255], 1u) == 1u;
        barrier(); if (isLast) values[128u + i] = values[i] + values[64u + i]; }
        """,
    ])
    func soundCodeIsLeftAlone(code: String) throws {
        let result = try Self.lint(code, groups: 2)
        #expect(Self.found(result) == [] && result.verdict == .ok)
    }

    @Test func aRaceNamesBothSidesAndTaintsItsReaders() throws {
        let code =
            "struct P { vec2 at; uint n; }; shared P p[600];\nvoid main() { p[i].n = 0u; barrier(); if (i < 100u) values[i] = p[i + 500u].n;\np[i].n = 9u; }"
        let race = try #require(Self.lint(code, size: 600).findings.first)
        #expect(
            race.message
                == "`p[i + 500u].n` reads 'p[500].n' in invocation 0,0,0, and `p[i].n = 9u` at line 6 writes it in invocation 500,0,0, with no barrier between"
        )
        #expect(race.pixels == 100 && race.pass == "work")
        #expect(try Self.lint(code + " // twinshade: allow data-race", size: 600).verdict == .ok)
        #expect(
            Self.found(try Self.lint("void main() { if (i < 256u) barrier(); }", size: 512)) == ["barrier-divergence 4"]
        )
    }

    @Test func fragmentsAndAliasedBlocksRaceToo() throws {
        let files: KeyValuePairs = [
            "scene.json":
                #"{"version": 1, "buffers": {"b": {"bytes": 256}}, "passes": [{"fragment": "a.frag", "buffers": {"From": "b", "To": "b"}}]}"#,
            "a.frag":
                "#version 450\nreadonly buffer From { float from[]; }; writeonly buffer To { float to[]; }; out vec4 o;\nvoid main() { int k = int(gl_FragCoord.x) + 8 * int(gl_FragCoord.y); to[k] = 1.; o = vec4(from[63 - k]); }",
        ]
        let result = try withScene(files) { try $0.lint(at()) }
        #expect(
            result.findings.map(\.code) == [.dataRace] && result.findings[0].message.contains("a fragment of pixel"))
    }

    /// No step has been taken at time 0, and another pass never runs.
    @Test func theFirstStepIsCheckedAndWhatIsNotIsNamed() throws {
        let folder = try computeFolder("void main() { values[0] = g; }")
        try folder.replace(
            "scene.json",
            with: """
                {"version": 1, "step_rate": 2, "buffers": {"result": {"bytes": 1024}}, "passes": [{"compute": "work.comp", "groups": 1, "runs": "step"},
                 {"compute": "work.comp", "name": "off", "groups": 1, "if": 0}, {"fragment": "show.frag"}]}
                """)
        for result in try [scene(folder.path).lint(computeFrame), scene(folder.path).compare(at(0.7, 16, 16))] {
            #expect(result.verdict == .undefined && result.findings.map(\.code) == [.dataRace])
            #expect(result.notes.contains("not checked, since they did not run here: 'off'"))
        }
    }

    @Test func aHashInAComputePassIsNamed() throws {
        let result = try Self.lint(
            "void main() {\nfloat h = fract(sin(float(g) * 127.1) * 43758.5453);\nvalues[g] = uint(h * 255.); }",
            groups: 4)
        #expect(result.verdict == .sensitive && Self.found(result) == ["rounding-amplified 5"])
    }

    static func fixed(_ code: String) throws -> String {
        let folder = try computeFolder(code)
        try folder.twinshade("fix . --size 16x16 --write")
        return try folder.text("work.comp").lines.dropFirst(3).joined(separator: "\n").trimmed
    }

    @Test(arguments: [
        (
            "\(tile) void main() {\n  t[i] = i;\n  values[g] = t[63u - i];\n}",
            "\(tile) void main() {\n  t[i] = i;\n  barrier();\n  values[g] = t[63u - i];\n}"
        ),
        (
            "\(tile) void main() { t[i] = i; barrier();\n  for (uint n = 32u; n > 0u; n /= 2u)\n    if (i < n) t[i] += t[i + n]; // halve\n}",
            "\(tile) void main() { t[i] = i; barrier();\n  for (uint n = 32u; n > 0u; n /= 2u) {\n    if (i < n) t[i] += t[i + n]; // halve\n    barrier();\n  }\n}"
        ),
        (
            "\(tile) void main() { for (uint n = 0u; n < 3u; n++) { t[i] = n; values[g] += t[i ^ 1u]; } }",
            "\(tile) void main() { for (uint n = 0u; n < 3u; n++) { t[i] = n; barrier(); values[g] += t[i ^ 1u]; barrier(); } }"
        ),
        (
            "\(tile) void put() { t[i] = i; } void main() { put(); values[g] = t[0]; }",
            "\(tile) void put() { t[i] = i; } void main() { put(); barrier(); values[g] = t[0]; }"
        ),
        (
            "void main() { values[g] = g; values[g + 64u] = values[0]; }",
            "void main() { values[g] = g; groupMemoryBarrier(); barrier(); values[g + 64u] = values[0]; }"
        ),
    ])
    func fixAddsTheBarrier(code: String, expected: String) throws { #expect(try Self.fixed(code) == expected) }

    /// In the first two, every invocation happens to get there, with these inputs.
    @Test(arguments: [
        "\(tile) uniform uint count = 64u; void main() { if (g >= count) return; t[i] = i; values[g] = t[63u - i]; }",
        "\(tile) void main() { for (uint n = i; n < 64u; n += 64u) { t[i] = i; values[g] = t[63u - i]; } }",
        "void main() { values[0] += 1u; }",
    ])
    func fixLeavesWhatItCannotProve(code: String) throws { #expect(try Self.fixed(code) == code) }
}
