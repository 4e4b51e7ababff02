import TestSupport
import Testing

@Suite struct PhoneTests {
    static let moment = at(600, 320, 64)

    /// The body is on line 7, and sets the grey `v`.
    static func shader(_ body: String, before: String = "") -> String {
        "#version 300 es\nprecision mediump float;\nuniform float u_time; out vec4 colour;\n\(before)\nvoid main() {\nvec2 p = gl_FragCoord.xy; float v;\n\(body)\ncolour = vec4(v, v, v, 1); }"
    }

    static let spoilt: [(body: String, code: String)] = [
        ("v = 1. - sqrt(dot(p, p)) / 400.;", "mediump-overflow"), ("v = 1. - length(p) / 400.;", "mediump-overflow"),
        ("v = fract(p.x / 320. + u_time);", "mediump-precision"),
        ("v = (p.x / 320. + 300.) - u_time * .5;", "mediump-precision"),
        ("v = 0.; for (int i = 0; i < 3000; i++) v += u_time / 600.; v /= 4000.;", "mediump-precision"),
        ("vec2 c = floor(p / 4.); v = min((c.x * 30. + 7.) * c.x / 1000. / 200., 1.);", "mediump-overflow"),
        ("ivec2 q = ivec2(gl_FragCoord.xy); int k = q.y * 1000 + q.x; v = float(k / 256) / 256.;", "mediump-overflow"),
    ]

    static func shareApart(_ a: Picture, _ b: Picture) -> Double {
        Double(PixelVerdicts(a, against: b, tolerance: 3).counts[.mismatch]) / Double(a.size.count)
    }

    static let hasHalves = (try? ESDriver.draw(shader("v = 1.;"), size: PixelSize(1, 1))) != nil

    @Test(.enabled(if: hasHalves), arguments: spoilt.map(\.body))
    func theModelDrawsWhatADriverWith16BitsDoes(body: String) throws {
        let folder = try Folder(["a.frag": Self.shader(body)])
        let real = try #require(try ESDriver.draw(Self.shader(body), size: Self.moment.size, uniforms: ["u_time": 600]))
        let phone = try scene(folder["a.frag"], on: .phone)
        #expect(try Self.shareApart(phone.render(Self.moment, on: .cpu).picture, real) < 0.01)
        #expect(try Self.shareApart(phone.render(Self.moment, on: .gpu).picture, real) < 0.01)
        #expect(try Self.shareApart(scene(folder["a.frag"]).render(Self.moment, on: .cpu).picture, real) > 0.1)
    }

    @Test(arguments: spoilt) func lintNamesTheLineAndFixFixesIt(body: String, code: String) throws {
        let folder = try Folder(["a.frag": Self.shader(body)])
        let findings = try scene(folder["a.frag"], on: .phone).lint(Self.moment).findings.filter(\.isAboutPrecision)
        #expect(findings.map { "\($0.place.line) \($0.code)" } == ["7 \(code)"])
        #expect(try !scene(folder["a.frag"]).lint(Self.moment).findings.contains(where: \.isAboutPrecision))
        let full = try scene(folder["a.frag"]).render(Self.moment, on: .cpu).picture
        #expect(try folder.twinshade("fix a.frag --target phone --size 320x64 --time 600 --write").status == 0)
        #expect(
            try Self.shareApart(scene(folder["a.frag"], on: .phone).render(Self.moment, on: .cpu).picture, full) < 0.01)
        guard let real = try ESDriver.draw(folder.text("a.frag"), size: Self.moment.size, uniforms: ["u_time": 600])
        else { return }
        #expect(Self.shareApart(real, full) < 0.01)
    }

    @Test func aFindingGivesTheValueAndItsStep() throws {
        let folder = try Folder([
            "a.frag": Self.shader("float s = p.x / 320. + u_time * .5;\nv = .5 + .5 * sin(s * 6.);")
        ])
        let findings = try scene(folder["a.frag"], on: .phone).lint(Self.moment).findings
        #expect(findings.count == 1 && findings[0].place.line == 7)
        #expect(
            findings[0].message.hasPrefix("`p.x / 320. + u_time * .5` reaches 300.")
                && findings[0].message.contains("steps of 0.25"))
    }

    @Test func fixRaisesOnlyWhatNeedsIt() throws {
        let before = "float square(float a) { return a * a; } float dim(float a) { return a * .9; }"
        let body = "lowp float tint = .8; float far = square(p.x); v = dim(tint) * (sqrt(far) / 400.);"
        let folder = try Folder(["a.frag": Self.shader(body, before: before)])
        try folder.twinshade("fix a.frag --target phone --size 320x8 --write")
        let expected = Self.shader(
            body.replacing("float far", with: "highp float far"),
            before: before.replacing("float square(float", with: "highp float square(highp float"))
        #expect(try folder.text("a.frag") == expected)
        #expect(try folder.twinshade("fix a.frag --target phone --size 320x8").output.isEmpty)
    }

    @Test func anOperationHasThePrecisionOfItsHighestOperand() throws {
        for body in [
            "highp float x = p.x; v = sqrt(x * p.x) / 400.;",
            "precision highp float; float x = p.x; v = sqrt(x * x) / 400.;",
        ] {
            let folder = try Folder(["a.frag": Self.shader(body)])
            #expect(try scene(folder["a.frag"], on: .phone).lint(Self.moment).verdict == .ok)
        }
    }

    @Test func aTraceShowsThePhonesValuesAndNoHelper() throws {
        let folder = try Folder(["a.frag": Self.shader("v = u_time + .3;")])
        let output = try folder.twinshade("trace a.frag --target phone --time 600 --size 4x4 --pixel 0,0").output
        #expect(output.contains("600.5") && !output.contains("ts_"))
    }
}
