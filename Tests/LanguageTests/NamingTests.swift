import TestSupport
import Testing

/// An author's names and macros are the author's, whatever GLSL 4.50, glslang or Twinshade uses them for.
@Suite struct NamingTests {
    static func toy(_ body: String, before: String = "") -> String {
        before + "\nvoid mainImage(out vec4 o, vec2 p) { \(body) }"
    }

    @Test(arguments: [
        toy(
            "o.y = noise2(p) * noise3(vec3(1)) * noise4(o);",
            before: "#define N(n, t) float n(t x) { return 1.; }\nN(noise2, vec2) N(noise3, vec3) N(noise4, vec4)"),
        toy(
            "o.y = float(fma(0., 0., 0.)) * fma(vec2(1), vec2(1), vec2(0)).x;",
            before: "int fma(float a, float b, float c) { return 1; }"),
        toy("float ts_colour[2], ts_unset = 1.; o.y = ts_unset + ts_colour[1] + ts_main;", before: "float ts_main;"),
        toy("patch p1; p1.sample = 1.; o.y = p1.sample + p1.input;", before: "struct patch { float sample, input; };"),
        toy("float texture = 1., a = 0., a_ts = 1.; o.y = texture * a_ts + a + texture2D(iChannel0, p).x * 0.;"),
        toy(
            "o.y = 0.5;",
            before:
                "#define mainImage one(out vec4 o, vec2 p); void mainImage(out vec4 o, vec2 p) { one(o, p); o *= 2.; } void one"
        ),
        "void one(out vec4, vec2); void mainImage(out vec4 o, vec2 p) { one(o, p); o *= 2.; }\n#define mainImage one"
            + toy("o.y = .5;"),
        "#define mainImage(o, p) o.y = 1.",
        toy("o.y = 1. + rays[1].start;", before: "struct Ray { float start; }, rays[2];"),
        toy("o.y = 1.;", before: "// art \\\\\n"),
        toy("float a[010], b[0x2], c[2u]; o.y = 1. + a[7] + b[1] + c[1];"),
        toy("o.y = 1.;") + "\\\n\\",
    ])
    func itDrawsWhatItsAuthorMeant(text: String) throws {
        for device in [Device.gpu, .cpu] {
            #expect(try withScene(["a.glsl": text]) { try $0.render(at(), on: device).picture.rgba(0, 0) } == green)
        }
    }

    @Test func aTraceShowsEveryNameAndWholePaths() throws {
        let folder = try Folder([
            "deep/er/a.glsl": Self.toy(
                "float param = 1., indexable = 2., start_ts = 3., ts_x = 4.; o = vec4(param + indexable + start_ts + ts_x);"
            )
        ])
        let output = try folder.twinshade("trace deep/er/a.glsl --size 2x2 --pixel 0,0").output
        for step in ["param = 1", "indexable = 2", "start_ts = 3", "ts_x = 4"] {
            #expect(
                output.lines.contains { $0.hasPrefix("deep/er/a.glsl:2 ") && $0.hasSuffix(" " + step) }, "\(output)")
        }
    }

    @Test func controlsKeepTheirNamesOrderAndComments() throws {
        let text = """
            struct S { float filter; };
            uniform float start_ts; /* = 1 */ uniform float param; /* = 2 */
            uniform float ts_gain /* = 3 */,
                          last; // = 4
            uniform S input;
            void main() { gl_FragColor = vec4(input.filter + last, ts_gain, param, start_ts); }
            """
        let parameters = try withScene(["a.frag": text]) {
            $0.graph.parameters.map { "\($0.name)=\($0.defaultValue[0])" }
        }
        #expect(parameters == ["start_ts=1.0", "param=2.0", "ts_gain=3.0", "last=4.0", "input.filter=0.0"])
    }

    @Test func aHugeUnsetStructIsIgnoredOrRefused() throws {
        let structs =
            "struct S0 { float a, b, c, d, e, f, g, h; };"
            + (1...8).map { "struct S\($0) { S\($0 - 1) a, b, c, d, e, f, g, h; };" }.joined()
        #expect(try withScene(["a.glsl": Self.toy("S8 s; o = vec4(1);", before: structs)]) { $0.warnings } == [])
        #expect(
            refusal(["a.glsl": Self.toy("S8 s; o.x = s.a.a.a.a.a.a.a.a.a;", before: structs)]) == "a.glsl:2 too-large")
    }

    @Test func fixedBuiltInsAgreeWithTheDriver() throws {
        let text =
            "void main() { gl_FragColor = vec4(gl_SamplePosition * gl_DepthRange.diff * .8, gl_DepthRange.near, gl_DepthRange.far); }"
        #expect(
            try withScene(["a.frag": text]) { try $0.render(at(), on: .cpu).picture.rgba(0, 0) } == [102, 102, 0, 255])
    }

    @Test func inferenceGoesBackWhenALaterUseDisagrees() throws {
        let text = "void main() { vec3 v = a * b; float _ts = sin(b); gl_FragColor = vec4(v * _ts, u_time); }"
        #expect(
            try withScene(["a.fsh": text]) { $0.graph.parameters.map { "\($0.type) \($0.name)" } } == [
                "vec3 a", "float b",
            ])
    }
}
