import CPUBackend
import TestSupport
import Testing

/// More causes than a word of taint has bits for.
@Suite struct ManyFindingsTests {
    static let timeline = at(0, 64, 2)
    static let head =
        "#version 450\nout vec4 o; uniform sampler2D a;\nvoid main() { float x = gl_FragCoord.x, v = 0.;\n"

    /// Line 3 + n holds `statement(n)`, for n from 1.
    static func shader(lines count: Int, _ statement: (Int) -> String) -> String {
        head + (1...count).map { statement($0) + "\n" }.joined() + "o = vec4(v, 0, 0, 1); }"
    }

    /// Line 3 + n is undefined in the first n columns.
    static let roots = shader(lines: 45) { "v += sqrt(x - \($0).);" }
    static let rootFindings = (1...45).reversed().map { "sqrt-negative:\(3 + $0):\(2 * $0)" }

    @Test func everyCommandCountsEachLineExactly() throws {
        try withScene(["a.frag": Self.roots]) { scene in
            let screenshot = try scene.render(Self.timeline).picture
            let results = [
                try scene.lint(Self.timeline), try scene.compare(Self.timeline),
                try CheckedFrame(of: scene, at: Self.timeline).judge(screenshot, named: "", Criteria()),
            ]
            for result in results {
                #expect(FindingTests.describe(result) == Self.rootFindings)
                #expect(result.screen.counts[.undefined] == 90)
            }
        }
    }

    @Test func causesAreFollowedThroughImages() throws {
        let json =
            #"{"version": 1, "images": {"a": {}}, "passes": [{"fragment": "a.frag", "target": "a"}, {"fragment": "b.frag"}]}"#
        let reader = Self.shader(lines: 1) { _ in "v = texelFetch(a, ivec2(x, 0), 0).r;" }
        try withScene(["scene.json": json, "a.frag": Self.roots, "b.frag": reader]) { scene in
            for result in [try scene.lint(Self.timeline), try scene.compare(Self.timeline)] {
                #expect(FindingTests.describe(result) == Self.rootFindings)
            }
        }
    }

    @Test(arguments: [
        ("infinity", "if (int(x) == N) v = 1. / (x - N.5);"),
        ("smoothstep-reversed", "if (int(x) == N) v = smoothstep(99., 0., x);"),
    ])
    func theSmallClassesHaveNoLimitEither(code: String, statement: String) throws {
        let text = Self.shader(lines: 14) { statement.replacing("N", with: "\($0)") }
        let result = try withScene(["a.frag": text]) { try $0.lint(Self.timeline) }
        #expect(FindingTests.describe(result) == (1...14).map { "\(code):\(3 + $0):2" })
    }

    @Test func aTraceNamesEveryCause() throws {
        let trace = try withScene(["a.frag": Self.roots]) {
            try Tracer($0).trace(Self.timeline, .pixel(x: 2, y: 0), watching: "v")
        }
        let last = try #require(trace.trace.watched.last)
        #expect(trace.causes(of: last).map(\.place.line) == (3...45).map { 3 + $0 })
    }

    @Test(arguments: [("v", 3), ("x < 0. ? v : 0.", 1)])
    func theFrameIsDrawnAgainOnlyIfTheOverflowReachesIt(red: String, expected: Int) throws {
        var plays = 0
        try withScene(["a.frag": Self.roots.replacing("vec4(v,", with: "vec4(\(red),")]) { scene in
            let frame = try CheckedFrame(precision: .single) { cpu, atFrame, finish in
                plays += 1
                try scene.play(Self.timeline, on: cpu) { player in
                    atFrame()
                    try player.advance(Self.timeline[0])
                    finish(player.screen)
                }
            }
            _ = try frame.lint(Criteria())
        }
        #expect(plays == expected)
    }

    @Test func anEqualOperationOnAnotherLineIsNotBlamed() throws {
        let text = Self.shader(lines: 2) { $0 == 1 ? "float unused = 1. / (x - .5);" : "v = 1. / (x - .5);" }
        let result = try withScene(["a.frag": text]) { try $0.lint(Self.timeline) }
        #expect(FindingTests.describe(result) == ["infinity:5:2"])
    }
}
