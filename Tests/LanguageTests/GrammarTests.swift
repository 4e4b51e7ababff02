import TestSupport
import Testing

@Suite struct GrammarTests {
    /// `line severity code` for each.
    static func check(_ text: String, on target: Target, named name: String = "a.frag") throws -> [String] {
        let folder = try Folder([name: text])
        var request = SceneRequest(folder[name])
        request.options.target = target
        return request.diagnostics().filter { $0.code != .standIn }.map {
            "\($0.place?.line ?? 0) \($0.severity) \($0.code)"
        }
    }

    /// The globals are on line 4, and the statements on line 6.
    static func shader(_ version: String, _ body: String, globals: String = "") -> String {
        let output = ["100", "110", "120"].contains(version) ? "#define o gl_FragColor" : "out vec4 o;"
        let precision = version == "100" || version.hasSuffix("es") ? "precision highp float;" : ""
        return
            "#version \(version)\n\(precision) uniform float t; uniform int n;\n\(output)\n\(globals)\nvoid main() {\n\(body)\no = vec4(t); }"
    }

    static let webGL2: [(globals: String, body: String, code: String?)] = [
        ("", "float x = 1.0; uint u = 1u; int i = n % 2 << 1; switch (n) { case 1: break; }", nil),
        (
            "float buffer = 1.; const float k = sin(1.); float g = k * 2.;", "float a[2] = float[](1., t); a[n] = 1.;",
            nil
        ),
        ("#if defined(X) && X\n#endif", "", nil), ("", "float x = 1;", "implicit-conversion"),
        ("", "float x = t * n;", "implicit-conversion"), ("", "float x = pow(t, 2);", "implicit-conversion"),
        ("", "uint u = 1;", "implicit-conversion"),
        ("", "vec2 v = t > 0. ? ivec2(1) : vec2(2);", "implicit-conversion"),
        ("float f() { return 1; }", "", "implicit-conversion"),
        ("struct S { float a; }; S s = S(1);", "", "implicit-conversion"),
        ("float g = t;", "", "not-constant"), ("", "const float c = t;", "not-constant"),
        ("", "float x = fma(t, t, t);", "missing-feature"), ("", "float a[2] = {1., 2.};", "missing-feature"),
        ("", "float a[2][2];", "missing-feature"), ("", "vec2 v = t.xx;", "missing-feature"),
        ("uniform float u = 1.;", "", "missing-feature"), ("", "switch (n) { case 1: }", "missing-feature"),
        ("struct S { float a; }; S f(S a, S b) { return t > 0. ? a : b; }", "", "missing-feature"),
        ("vec4 f(sampler2D s) { return texture2D(s, vec2(0)); }", "", "missing-feature"),
        ("", "float filter = 1.;", "reserved-name"), ("", "float a__b = 1.;", "reserved-name"),
        ("float sin(int x) { return 1.; }", "", "reserved-name"), ("#if X\n#endif", "", "preprocessor"),
        ("float f(); float g() { return f(); }", "", "undeclared"),
        (
            "struct A { int a; }; struct B { A a; }; struct C { B a; }; struct D { C a; }; struct E { D a; };", "",
            "target-limit"
        ),
    ]

    static let webGL1: [(globals: String, body: String, code: String?)] = [
        (
            "const int N = 4; float round(float x) { return x; }",
            "float a[4]; for (int i = 0; i < N; i += 2) a[i + 1] = round(t);", nil
        ),
        ("#extension GL_OES_standard_derivatives : enable", "", nil),
        ("", "for (int i = 0; i < n; i++) {}", "loop-form"), ("", "for (int i = n; i < 4; i++) {}", "loop-form"),
        ("", "for (int i = 0; i < 4; i++) i++;", "loop-form"), ("", "for (int i = 1; i < 4; i *= 2) {}", "loop-form"),
        ("", "while (t < 0.) break;", "loop-form"), ("", "vec4 v = vec4(t); v[n] = 1.;", "index-not-constant"),
        ("", "int i = n % 2;", "missing-feature"), ("", "float x = tanh(t);", "missing-feature"),
        ("", "int i = abs(n);", "missing-feature"), ("", "float x = 1.f;", "missing-feature"),
        ("", "float x = dFdx(t);", "missing-feature"), ("", "float a[2], b[2]; a = b;", "missing-feature"),
        ("float f() { return 1.; } float g = f();", "", "not-constant"),
    ]

    @Test func eachTargetRefusesWhatChromiumDoes() throws {
        let browser = try Chromium()
        try browser.open("<canvas></canvas>")
        for (cases, version, target, context) in [
            (Self.webGL2, "300 es", Target.webgl2, "webgl2"), (Self.webGL1, "100", .webgl1, "webgl"),
        ] {
            try browser.evaluate(
                "var gl = document.createElement('canvas').getContext('\(context)'); !gl.getExtension('OES_standard_derivatives')"
            )
            for (globals, body, code) in cases {
                let text = Self.shader(version, body, globals: globals)
                let line = body.isEmpty ? 4 : 6
                #expect(
                    try Self.check(text, on: target) == [code].compactMap { $0.map { "\(line) error \($0)" } },
                    "\(text)")
                let compiles = try browser.evaluate(
                    "s = gl.createShader(gl.FRAGMENT_SHADER); gl.shaderSource(s, \(text.json.text())); gl.compileShader(s); gl.getShaderParameter(s, gl.COMPILE_STATUS)"
                )
                #expect(compiles?.text() == "\(code == nil)", "\(text)")
            }
        }
    }

    @Test(arguments: [
        ("330", "const float c = t;", "not-constant"), ("110", "int i = n >> 1;", "missing-feature"),
        ("110", "float x = 1;", "implicit-conversion"), ("120", "float x = round(t);", "missing-feature"),
        ("330", "float x = fma(t, t, t);", "missing-feature"), ("300 es", "float x = 1;", "implicit-conversion"),
    ])
    func whatAFilesOwnVersionForbidsFailsACheckButIsDrawn(version: String, body: String, code: String) throws {
        #expect(try Self.check(Self.shader(version, body), on: .desktop) == ["6 error \(code)"])
        #expect(try Self.check(Self.shader("450", body), on: .desktop).isEmpty)
        #expect(try pixel(["a.frag": Self.shader(version, body)]) == [0, 0, 0, 0])
    }

    @Test func versionsAndPrecisionsAreTheTargets() throws {
        #expect(try Self.check(Self.shader("300 es", ""), on: .webgl1).contains("1 error wrong-version"))
        #expect(try Self.check(Self.shader("310 es", "int i = bitCount(n);"), on: .phone).isEmpty)
        #expect(
            try Self.check(Self.shader("330", ""), on: .phone) == ["1 error wrong-version", "2 error no-precision"])
        let guarded =
            "#ifdef GL_ES\nprecision mediump float;\n#endif\nuniform float t;\nvoid main() { gl_FragColor = vec4(t); }"
        for target in Target.allCases { #expect(try Self.check(guarded, on: target).isEmpty) }
        #expect(try Self.check(Self.shader("450", "double d = t;"), on: .metal) == ["6 error missing-feature"])
        #expect(
            try Self.check("attribute vec4 p;\nvoid main() { gl_Position = p * 2; }", on: .webgl1, named: "a.vert") == [
                "2 error implicit-conversion"
            ])
    }

    @Test func aHostsOwnCodeIsNotHeldAgainstTheAuthor() throws {
        let toy =
            "float g; void mainImage(out vec4 o, vec2 u) { float a[40]; a[0] = g; o = texture(iChannel0, u) + a[1]; }"
        let isf =
            "/*{\"INPUTS\": [{\"NAME\": \"inputImage\", \"TYPE\": \"image\"}]}*/\nvoid main() { vec4 c = IMG_THIS_PIXEL(inputImage); gl_FragColor = c; }"
        for target in Target.allCases {
            #expect(try Self.check(toy, on: target).isEmpty)
            #expect(try Self.check(isf, on: target, named: "a.fs").isEmpty)
        }
    }
}
