import ShaderIR
import TestSupport
import Testing

/// One finding for one cause, in the author's words.
@Suite struct CauseTests {
    static func lint(_ text: String, time: Double = 0) throws -> Comparison {
        try withScene(["a.glsl": text]) { try $0.lint(at(time, 48, 32)) }
    }

    static func image(_ body: String, before: String = "") -> String {
        "\(before)\nvoid mainImage(out vec4 o, vec2 u) {\n\(body)\n}\n"
    }

    @Test func aWeakHashIsNamedRatherThanWhatItSways() throws {
        let hash =
            "vec2 jitter(vec2 c) { c = vec2(dot(c, vec2(531.7, 877.1)), dot(c, vec2(919.3, 283.9))); return fract(sin(c) * 21.7); }"
        let result = try Self.lint(
            Self.image("vec2 j = jitter(floor(u / 2.));\no = sin(40. * j.xyxy);\no *= o;", before: hash))
        #expect(FindingTests.describe(result).map { $0.prefix(21) } == ["rounding-amplified:1:"])
        #expect(result.findings[0].message.hasPrefix("this sine hash, `fract(sin(c) * 21.7)`"))
    }

    @Test func oneOverflowIsOneFinding() throws {
        let grow =
            "float grow(vec2 z) {\nfor (int i = 0; i < 9; i++) {\nz = mat2(.6, .8, -.8, .6) * z;\nz *= length(z); }\nreturn length(z); }"
        let result = try Self.lint(
            Self.image("o = vec4(grow(u / 9.) - grow(u / 8.));\no.y = grow(u / 7.);", before: grow))
        #expect(result.findings.count == 1 && result.findings[0].place.line == 4)
        #expect(result.findings[0].message.contains("overflows"))
    }

    @Test func aNaNIsBlamedOnTheInfinityThatMadeIt() throws {
        let result = try Self.lint(Self.image("float big = 1. / floor(u.x / 8.);\no = vec4(big - 2. * big);"))
        #expect(FindingTests.describe(result) == ["nan:3:256"] && result.findings[0].message.contains("divides by 0"))
    }

    @Test(arguments: ["exp(9. * u.x)", "pow(u.x, 40.)", "cosh(9. * u.x)"])
    func aPowerThatIsTooLargeIsCalledAnOverflow(power: String) throws {
        let result = try Self.lint(Self.image("float big = \(power);\no = vec4(big - 2. * big);"))
        #expect(result.findings.count == 1 && result.findings[0].message.hasPrefix("`\(power)` overflows"))
    }

    @Test func bitsThatSpellANaNAreNotToBeClamped() throws {
        let result = try Self.lint(Self.image("o = vec4(uintBitsToFloat(0x7fc00000u + uint(u.x)));"))
        #expect(result.findings.map(\.code) == [.notANumber])
        #expect(result.findings[0].suggestion.hasPrefix("pack at most 30 bits"))
    }

    @Test func everyUseOfAMacroIsOneFinding() throws {
        let result = try Self.lint(
            Self.image("o = vec4(ROOT(u.x - 8.));\no.y = ROOT(u.y - 8.);", before: "#define ROOT(v) sqrt(v)"))
        #expect(result.findings.map(\.pixels) == [8 * 32 + 8 * 40])
        #expect(result.findings[0].suggestion.hasPrefix("write `sqrt(max(v, 0.0))`, unless"))
    }

    @Test func anUnsetValueNamesItsDeclarationOrTheEarlyReturn() throws {
        let local = try Self.lint(Self.image("float sum;\no = vec4(sum);\no.y = sum + 1.;"))
        #expect(
            local.findings.map(\.message) == ["'sum' is read before it is set; it is declared on line 3 with no value"])
        let hit = "void hit(float x, out vec3 p) {\nif (x > 8.) return;\np = vec3(1); }"
        let out = try Self.lint(Self.image("vec3 p = vec3(0);\nhit(u.x, p);\no = vec4(p, 1);", before: hit))
        #expect(out.findings.map { $0.message.hasSuffix("the return on line 2 comes first") } == [true])
        #expect(out.findings[0].json["origin"]?["line"]?.number == 2)
    }

    @Test(arguments: ["mod(floor(u.x), n)", "floor(floor(u.x) / n)"]) func aQuotientByAUniformThreeIsSensitive(
        text: String
    ) throws {
        let result = try Self.lint(Self.image("o = vec4(\(text) / 16.);", before: "#iUniform float n = 3.0"))
        #expect(
            result.verdict == .sensitive && result.findings.map { $0.message.hasPrefix("`\(text)` jumps") } == [true])
    }

    @Test func driftNamesItsFeedback() throws {
        let body =
            "vec4 x = texelFetch(iChannel0, ivec2(u), 0);\no = iFrame == 0 ? vec4(u.x / 50. + u.y / 2e3) : 3.9 * x * (1. - x);"
        let result = try Self.lint(Self.image(body, before: #"#iChannel0 "self""#), time: 1)
        #expect(result.findings.map(\.place.line) == [3] && result.findings[0].message.contains("feedback of 'a'"))
    }

    @Test func aHashThatSeedsTheFirstFrameIsFound() throws {
        let body =
            "o = texelFetch(iChannel0, ivec2(u), 0);\nif (iFrame == 0) o = vec4(fract(sin(dot(u, vec2(71.3, 19.7))) * 5e4));"
        let result = try Self.lint(Self.image(body, before: #"#iChannel0 "self""#), time: 0.1)
        #expect(result.findings.contains { $0.place.line == 4 && $0.message.contains("sine hash") })
    }

    @Test(arguments: [
        ("sqrt(u.x - 8.)); // twinshade: allow sqrt-negative", Verdict.ok),
        ("sqrt(u.x - 8.)); // twinshade: allow nan", .undefined),
        ("sqrt(u.x - 8.) + log(u.y - 8.)); //twinshade: allow log-domain, sqrt-negative: on purpose", .ok),
        ("sqrt(u.x - 8.) + log(u.y - 8.)); // twinshade: allow log-domain", .undefined),
        ("sqrt(u.x - 8.));\n// twinshade: allow sqrt-negative", .undefined),
        ("fract(sin(dot(u, vec2(71.3, 19.7))) * 5e4)); // twinshade: allow rounding-amplified", .ok),
    ])
    func aCommentAcceptsAFindingOnItsLine(code: String, verdict: Verdict) throws {
        let result = try Self.lint(Self.image("o = vec4(" + code))
        #expect(result.verdict == verdict && result.findings.isEmpty == (verdict == .ok))
    }

    @Test func eachCodeIsInTheManual() throws {
        let text = try ["errors", "findings", "targets"].map { try Files.text(Path.join(projectRoot, "docs/\($0).md")) }
            .joined()
        #expect(Diagnostic.Code.allCases.filter { !text.contains("`\($0)`") } == [])
    }

    @Test func eachHazardHasAnEntryInTheManualWhoseExampleShowsIt() throws {
        let entries = try Files.text(Path.join(projectRoot, "docs/findings.md")).split(separator: "\n### `").dropFirst()
        let needingCompute: [Hazard] = [.dataRace, .barrierDivergence, .unsetShared, .atomicOrder]
        var shown: [String] = []
        for entry in entries {
            guard let example = entry.split(separator: "```").dropFirst().first?.split(separator: "\n").dropFirst()
            else { continue }
            let text = FindingTests.shader(String(example.last!), before: example.dropLast().joined())
            shown.append(String(entry.prefix { $0 != "`" }))
            if needingCompute.contains(where: { $0.rawValue == shown.last }) {
                let code = example.dropLast().joined() + "void main() { \(example.last!) }"
                #expect(try RaceTests.lint(code).findings.map(\.code.rawValue) == [shown.last])
                continue
            }
            guard
                let target = ["fast-math": Target.metal, "mediump-overflow": .phone, "mediump-precision": .phone][
                    shown.last!]
            else {
                #expect(try FindingTests.lint(text).findings.map(\.code.rawValue) == [shown.last])
                continue
            }
            let folder = try Folder(["a.frag": text])
            #expect(
                try scene(folder["a.frag"], on: target).lint(at(0, 16, 16)).findings.contains {
                    $0.code.rawValue == shown.last
                })
        }
        #expect(
            shown.sorted() == (Hazard.hazards.map(\.rawValue) + ["mediump-overflow", "mediump-precision"]).sorted())
    }

    @Test func aSearchOverTimeFindsAHazardThatLastsOneFrame() throws {
        let text = Self.image("o = vec4(sqrt(abs(iTime - .55) - .005));\no.y = log(1.51 - iTime);")
        let result = try withScene(["a.glsl": text]) {
            try Linter($0).lint(at(), over: .seconds(2), criteria: Criteria()).result
        }
        #expect(
            result.findings.map { "\($0.code) \(Int(($0.firstTime! * 60).rounded()))" } == [
                "sqrt-negative 33", "log-domain 91",
            ])
    }
}
