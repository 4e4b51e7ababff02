import TestSupport
import Testing

/// What `lint` and `fix` look at when they are given no time.
@Suite struct SearchTests {
    static func shader(_ value: String) -> String {
        "uniform float u_time; void main() { gl_FragColor = vec4(vec3(\(value)), 1.0); }"
    }

    @Test(arguments: [("sqrt(cos(u_time))", 95.0 / 60), ("sqrt(abs(u_time - 3.) - .001)", 3)])
    func whatGoesWrongLaterIsFoundAndFixed(value: String, time: Double) throws {
        let folder = try Folder(["a.frag": Self.shader(value)])
        let json = try folder.twinshade("lint a.frag --size 32x18 --json").json
        let finding = try #require(json["findings"]?.array?.first)
        #expect(finding["code"]?.string == "sqrt-negative" && finding["time"]?.number == time)
        #expect(json["examined"]?["to"]?.number == 5 && json["examined"]?["frames"]?.number == 301)
        let atZero = try folder.twinshade("lint a.frag --size 32x18 --time 0")
        #expect(atZero.status == 0 && atZero.output.contains("examined: only 0 s"))
        #expect(
            try folder.twinshade("fix a.frag --size 32x18 --write").errors.contains(
                "1 mended, 0 left; examined 0 to 5 s"))
        #expect(try folder.twinshade("lint a.frag --size 32x18").status == 0)
    }

    @Test func feedbackIsPlayedUpToWhatGoesWrong() throws {
        let text = """
            #iChannel0 "self"
            void mainImage(out vec4 o, vec2 p) { float n = texelFetch(iChannel0, ivec2(p), 0).x + 1.; o = vec4(n, sqrt(100.5 - n), 0, 1); }
            """
        let result = try withScene(["a.glsl": text]) {
            try Linter($0).lint(at(), over: .firstSeconds, criteria: Criteria()).result
        }
        #expect(result.findings.map(\.code) == [.sqrtNegative] && result.findings.first?.firstTime == 100.0 / 60)
    }

    @Test func aStillSceneIsDrawnOnce() throws {
        let examined = try withScene(["a.frag": Self.shader(".5")]) {
            try Linter($0).search(.firstSeconds, from: at(), criteria: Criteria())
        }
        #expect(examined.isStill && examined.moments.count == 1)
    }

    @Test(arguments: [
        ("pow(float(i) - 31.5, 1. / 3.)", "pow-negative-base", "32 NaNs"), ("float(i) / float(i)", "nan", "a NaN"),
        ("sqrt(float(i) + 2. - u_time)", "sqrt-negative", "a NaN"),
    ])
    func aNaNInABufferIsAFinding(value: String, code: String, amount: String) throws {
        let folder = try Folder(resultBufferScene(value: value))
        for line in ["lint . --size 8x8", "compare . --size 8x8 --time 2.5 --strict"] {
            let outcome = try folder.twinshade(line)
            #expect(
                outcome.status == 1 && outcome.errors.contains("it leaves \(amount) in 'values'"), "\(outcome.errors)")
            #expect(outcome.errors.hasPrefix("./a.comp:2:") || outcome.errors.hasPrefix("a.comp:2:"))
            #expect(outcome.errors.contains("[\(code)]"))
        }
        #expect(try Folder(resultBufferScene(value: "sqrt(float(i))")).twinshade("lint . --size 8x8").status == 0)
    }
}
