import TestSupport
import Testing

/// A pixel that is sensitive or undefined must not be a place where a fault can hide.
@Suite struct PlantedFaultTests {
    static let noise = "fract(sin(dot(gl_FragCoord.xy, vec2(1271.3, 3119.7))) * 43758.5)"

    /// The driver reads the literal `0.25` as `wrong`.
    static func compare(_ value: String, readingQuarterAs wrong: String) throws -> Comparison {
        let text =
            "#version 450\nout vec4 o;\nvoid main() {\nfloat x = gl_FragCoord.x / 32.;\nfloat v = \(value);\no = vec4(v * .5 + .1);\n}"
        return try withScene(["a.frag": text]) { scene in
            try withGPU { try scene.compare(at(0, 32, 32), on: FaultyDriver($0, reading: "0.25", as: wrong)) }
        }
    }

    @Test(arguments: ["fract(\(noise) + 0.25)", "fract(pow(-x, 2.) + 0.25)"])
    func whatIsSetAsideIsCheckedWithExactShading(value: String) throws {
        let sound = try Self.compare(value, readingQuarterAs: "0.25")
        #expect(sound.verdict < .mismatch && sound.coverage?.unchecked == 0)
        #expect(sound.coverage?.exactly == 1024 - sound.screen.counts[.ok])
        let faulty = try Self.compare(value, readingQuarterAs: "(gl_FragCoord.y < 4. ? 0.35 : 0.25)")
        #expect(
            faulty.verdict == .mismatch && faulty.screen.counts[.mismatch] > 115
                && faulty.screen.counts[.mismatch] <= 128)
        #expect(faulty.rankedFindings[0].code == .unexplained && faulty.rankedFindings[0].place.line == 5)
    }

    @Test func bisectionNamesTheFirstExpressionThatDiffers() throws {
        let finding = try Self.compare("sqrt(x) * min(x, 0.25) + x * x", readingQuarterAs: "0.5").rankedFindings[0]
        #expect(
            finding.message.contains(
                "`min(x, 0.25)` is the first expression that differs: 0.5 on the GPU and 0.25 on the engine"))
        #expect(finding.place.line == 5 && finding.place.extent?.column == 21)
    }

    @Test func faintNoiseExcusesNoLargeDifference() throws {
        func shader(_ offset: String) -> String {
            "void main() { gl_FragColor = vec4(vec3(.1 * \(Self.noise) + \(offset)), 1); }"
        }
        let theirs = try withScene(["a.frag": shader(".6")]) { try $0.render(at(0, 32, 32)).picture }
        let result = try withScene(["a.frag": shader(".1")]) {
            try CheckedFrame(of: $0, at: at(0, 32, 32)).judge(theirs, named: "", Criteria())
        }
        #expect(result.screen.counts[.mismatch] == 1024)
    }

    @Test func aScreenshotLeavesSensitivePixelsUnchecked() throws {
        let text = "void main() { gl_FragColor = vec4(vec3(\(Self.noise)), 1); }"
        let theirs = try withScene(["a.frag": text.replacing("1271.3", with: "1271.4")]) {
            try $0.render(at(0, 32, 32)).picture
        }
        let result = try withScene(["a.frag": text]) {
            try CheckedFrame(of: $0, at: at(0, 32, 32)).judge(theirs, named: "", Criteria())
        }
        #expect(try #require(result.coverage).unchecked > 900 && result.summary.contains("not at all"))
    }

    @Test(arguments: ["7u", "0x7F800001u"]) func integersStoredAsFloatsPassThroughAnImage(bits: String) throws {
        let json =
            #"{"version": 1, "images": {"a": {"format": "rgba32f"}}, "passes": [{"fragment": "a.frag", "target": "a"}, {"fragment": "b.frag"}]}"#
        let head = "#version 450\nout vec4 o; uniform sampler2D a; uniform uint none;\nvoid main() { o = vec4("
        let files: KeyValuePairs = [
            "scene.json": json, "a.frag": head + "uintBitsToFloat(\(bits) + none)); }",
            "b.frag": head + "floatBitsToUint(texelFetch(a, ivec2(0), 0).x) == \(bits)); }",
        ]
        #expect(try withScene(files) { try $0.render(at(), on: .cpu).picture.rgba(0, 0) } == white)
    }
}
