import TestSupport
import Testing

@Suite struct TargetTests {
    static func codes(_ body: String, on target: Target) throws -> [String] {
        let folder = try Folder(["a.glsl": FixTests.image(body)])
        return try scene(folder["a.glsl"], on: target).lint(FixTests.moment).findings.map(\.code.rawValue).sorted()
    }

    @Test(arguments: [
        ("float w; if (x > 0.) w = 1.; v = w;", "unset-variable", Target.webgl2),
        ("v = texelFetch(iChannel0, ivec2(i, 0), 0).r;", "fetch-out-of-range", .webgl2),
        ("v = round(float(i) * .5) / 9.;", "round-at-half", .metal),
    ])
    func whatATargetDefinesIsNoFindingThere(body: String, code: String, target: Target) throws {
        #expect(try Self.codes(body, on: target).isEmpty)
        #expect(try Self.codes(body, on: .desktop) == [code])
        #expect(try Self.codes(body, on: .phone).contains(code))
    }

    @Test func aShadertoyFileFetchesZeroOutsideOnEveryBackEnd() throws {
        let text =
            "void mainImage(out vec4 o, vec2 u) { vec4 t = texelFetch(iChannel0, ivec2(u) - 9, 0); o = t + t.a; }"
        for device in [Device.gpu, .cpu] {
            #expect(try withScene(["a.glsl": text]) { try $0.render(at(), on: device).picture.rgba(0, 0) } == black)
        }
    }

    @Test func metalHasFastMath() throws {
        let folder = try Folder([
            "a.frag":
                "uniform float zero; void main() { gl_FragColor = vec4(isinf(1. / zero), tanh(60. + zero) > .5, round(.5 + zero), 1); }"
        ])
        #expect(try scene(folder["a.frag"], on: .metal).render(at(), on: .cpu).picture.rgba(0, 0) == blue)
        #expect(try scene(folder["a.frag"]).render(at(), on: .cpu).picture.rgba(0, 0) == [255, 255, 0, 255])
        let codes = try scene(folder["a.frag"], on: .metal).lint(at()).findings.map(\.code)
        #expect(codes.contains(.fastMath) && codes.contains(.tanhOverflow))
    }

    static let mendable: [(target: String, before: String, body: String)] = [
        ("webgl1", "", "v = round(u.x) / 32.;"),
        (
            "webgl2", "#define N 3\n#define TWICE(a) (a * 2)",
            "v = pow(abs(x), N) + TWICE(x) * i / -40; for (int k = 0; k < N; k++) v += (k + 1) * .01;"
        ),
        (
            "webgl2", "float a = iResolution.x, b = a * 2.; float c = iResolution.y; float w[2] = {b, c};",
            "v = w[0] / w[1] * x;"
        ),
        (
            "webgl2", "float filter(float a__b) { return fma(a__b, .5, .5); }",
            "const float k = x; v = filter(k.x) + float(findMSB(i) + bitCount(uvec2(i)).x) / 99.;"
        ),
        (
            "webgl1", "",
            "v = 0.f; for (int k = 0; k < i; k++) v += .02; int n = 0; while (n < abs(i) % 5) { n++; v += .1; }"
        ),
        (
            "webgl1", "",
            "v = tanh(x) + round(x * 3.1) / 9. + (inverse(transpose(mat2(2, x, 1, 3))) * u).x / 40.; for (float s = 1.; s < 9.; s *= 2.) { if (s == 2.) continue; v += .1 / s; }"
        ),
    ]

    @Test(arguments: mendable) func fixFixesWhatIsMechanical(target: String, before: String, body: String) throws {
        let folder = try Folder(["a.glsl": FixTests.image(body, before: before)])
        let picture = try scene(folder["a.glsl"]).render(FixTests.moment, on: .cpu).picture
        #expect(try folder.twinshade("check a.glsl --target \(target)").status == 2)
        let outcome = try folder.twinshade("fix a.glsl --size 32x32 --write --target \(target)")
        #expect(outcome.status == 0, "\(outcome.errors)")
        #expect(try folder.twinshade("check a.glsl --target \(target),webgl2").status == 0)
        try FixTests.expectValidWebGL2(folder.text("a.glsl"))
        #expect(
            try PhoneTests.shareApart(scene(folder["a.glsl"]).render(FixTests.moment, on: .cpu).picture, picture) == 0)
        #expect(try folder.twinshade("fix a.glsl --size 32x32 --target \(target)").output.isEmpty)
    }

    @Test func aDesktopFileMovesToTheTargetsVersionWholeOrNotAtAll() throws {
        let text =
            "#version 330\r\nuniform float gain = 2.; // 0..4\r\nuniform sampler2D image;\r\nvarying vec2 uv;\r\nvoid main() { gl_FragColor = texture2D(image, uv) * gain / 3; }\r\n"
        let folder = try Folder(["a.frag": text, "b.frag": text.replacing("gain /", with: "float(double(gain)) /")])
        #expect(try folder.twinshade("fix a.frag --size 8x8 --write --target webgl2").status == 0)
        try FixTests.expectValid(folder.text("a.frag"))
        #expect(try folder.text("a.frag").hasPrefix("#version 300 es\r\n#ifdef GL_ES\r\n"))
        #expect(try scene(folder["a.frag"]).parameters["gain"] == [2])
        #expect(try folder.twinshade("fix b.frag --size 8x8 --write --target webgl2").status == 1)
        #expect(try folder.text("b.frag").hasPrefix("#version 330") && folder.text("b.frag").contains("/ 3.0"))
    }

    @Test func severalTargetsGiveOneAnswer() throws {
        let folder = try Folder(["a.frag": PhoneTests.shader("v = length(p) / 400.;")])
        let lint = try folder.twinshade("lint a.frag --size 320x4 --target desktop,phone --json")
        #expect(try lint.status == 1 && lint.json["verdict"]?.string == "undefined")
        #expect(try lint.json["findings"]?.array?.first?["targets"]?.array?.map(\.string) == ["phone"])
        let check = try folder.twinshade("check a.frag --target all --json")
        #expect(
            try check.status == 2
                && check.json["files"]?.array?.first?["refused_by"]?.array?.map(\.string) == ["webgl1"])
        #expect(try folder.twinshade("render a.frag -o a.png --target all").errors.contains("one --target"))
        #expect(try folder.twinshade("check a.frag --target webgl").errors.contains("did you mean"))
    }
}
