import TestSupport
import Testing

@Suite struct FindingTests {
    /// The body starts on line 4. In a 16×16 frame, x is negative in the left half and i runs from −8 to 7.
    static func shader(_ body: String, before: String = "") -> String {
        """
        #version 450
        out vec4 o; uniform float zero; \(before)
        void main() { float x = gl_FragCoord.x / 8. - 1., v = .5; int i = int(gl_FragCoord.x) - 8;
        \(body)
        o = vec4(vec3(v), 1); }
        """
    }

    static func lint(_ text: String, pedantic: Bool = false) throws -> Comparison {
        var criteria = Criteria()
        criteria.isPedantic = pedantic
        return try withScene(["a.frag": text]) { try $0.lint(at(0, 16, 16), criteria: criteria) }
    }

    static func describe(_ comparison: Comparison) -> [String] {
        comparison.rankedFindings.map { "\($0.code.rawValue):\($0.place.line):\($0.pixels)" }
    }

    @Test(arguments: [
        ("v = pow(x, 2.);", "pow-negative-base:4:128"), ("v = pow(zero, x);", "pow-zero-base:4:128"),
        ("v = max(sqrt(x), 0.);", "sqrt-negative:4:128"), ("v = inversesqrt(x);", "inversesqrt-domain:4:128"),
        ("v = log2(x);", "log-domain:4:128"), ("v = acos(2. * x);", "asin-domain:4:128"),
        ("v = atanh(2. * x);", "hyperbolic-domain:4:128"),
        ("v = atan(zero, float(i));", "atan-origin:4:16"), ("v = normalize(vec2(i, 0)).x;", "normalize-zero:4:16"),
        ("v = clamp(.5, 0., x);", "clamp-reversed:4:128"),
        ("v = smoothstep(0., zero, x);", "smoothstep-equal-edges:4:256"),
        ("v = float(8 / i);", "integer-division-by-zero:4:16"), ("v = float(i % 3);", "remainder-negative:4:128"),
        ("v = float(1 << i);", "shift-out-of-range:4:128"),
        ("v = float(uint(float(i)));", "conversion-out-of-range:4:128"),
        ("v = vec3(1, 0, 1)[i];", "index-out-of-range:4:208"),
        ("float a[2] = float[](0., 1.); a[i] = .2; v = a[0];", "index-out-of-range:4:224"),
        ("v = zero / float(i);", "nan:4:16"), ("v = 1. / float(i);", "infinity:4:16"),
        ("v = pow(-2., .5);", "pow-negative-base:4:256"), ("v = sqrt(sinh(-3.));", "sqrt-negative:4:256"),
        ("v = sqrt(cos(3.));", "sqrt-negative:4:256"),
        // Constants that the compiler folds.
        ("v = float(7 / 0);", "integer-division-by-zero:4:256"), ("v = float(-7 % 3);", "remainder-negative:4:256"),
        ("const vec2 k = pow(vec2(2, -.8), vec2(3)); v = k.y;", "pow-negative-base:4:256"),
        ("const int n = 40; v = float(1 << n);", "shift-out-of-range:4:256"),
        ("v = float(uint(-2.));", "conversion-out-of-range:4:256"),
        ("v = clamp(.5, 1., 0.);", "clamp-reversed:4:256"), ("v = normalize(vec2(0)).x;", "normalize-zero:4:256"),
        ("v = float((int(0x80000000u) + int(zero)) / min(i, -1));", "integer-division-overflow:4:144"),
        ("float none = 0.; v = min(abs(x) / none, 1.);", "constant-zero-divisor:4:256"),
        ("v = tanh(88. * x);", "tanh-overflow:4:128"), ("v = round(max(8. * x, 0.));", "round-at-half:4:128"),
        ("float slope = 2. * dFdx(x * x); v = dFdy(slope);", "second-derivative:4:256"),
        ("v = float(floatBitsToInt(intBitsToFloat(max(i, 0)) + zero));", "subnormal-bits:4:112"),
        ("v = x * 2. + (x += 1.);", "operand-order:4:256"), ("v = vec2(i, i++).x;", "operand-order:4:256"),
        ("if (i > 0) v = dFdx(x);", "derivative-in-divergent-flow:4:16"),
        ("float u; if (x > 0.) u = 1.;\nv = u;", "unset-variable:5:128"), ("if (x < 0.) return;", "unset-output:5:128"),
        // Through control flow alone, whichever way the branch goes.
        ("if (sqrt(x) > 2.) v = 1.;", "sqrt-negative:4:128"), ("if (sqrt(x) > 2.) discard;", "sqrt-negative:4:128"),
        ("for (int n = 0; n < 3; n++) { if (sqrt(x) > 2.) break; v += .1; }", "sqrt-negative:4:128"),
        ("switch (int(sqrt(x))) { case 5: v = 1.; }", "sqrt-negative:4:128"),
    ])
    func undefinedResultsReachThePixel(body: String, expected: String) throws {
        let result = try Self.lint(Self.shader(body))
        #expect(Self.describe(result) == [expected])
        #expect(result.verdict == .undefined)
    }

    @Test(arguments: [
        "float r = sqrt(x); v = x > 0. ? r : 0.;", "float r = sqrt(x); if (x > 0. && r < .5) v = r;",
        "float r = sqrt(x); if (r < .5 && x > 0.) v = r;", "v = log(x); v = .25;", "vec2 p; p.x = x; v = p.x;",
        "v = min(1. / float(i * i), 1.);", "float u; if (x > 0.) u = 1.; else u = 0.; v = u;",
        "if (i >= 0) v = dFdx(x);", "v = (x += 1.) * x;", "v = abs(x) + (x += 1.);", "x *= x + 1.; v = x;",
        "v = pow(2., 3.) + float(7 % 3);", "v = tanh(40. * x) + round(x / 3.);", "v = dFdx(x / fwidth(x));",
        "v = uintBitsToFloat(0x3F000000u | uint(i + 8));",
        "float w = 0.; if (sqrt(x) > .5) w = 1.;", "v = mod(gl_FragCoord.x - .5, 4.) + floor(x * 8.);",
    ])
    func harmlessCodeIsNotReported(body: String) throws {
        let result = try Self.lint(Self.shader(body))
        #expect(result.verdict == .ok && result.findings.isEmpty, "\(Self.describe(result))")
    }

    @Test func callsCarryUndefinedResults() throws {
        let missing = try Self.lint(Self.shader("v = f(x);", before: "float f(float a) { if (a > 0.) return 1.; }"))
        #expect(missing.findings.map(\.code.rawValue) == ["missing-return"] && missing.screen.counts[.undefined] == 128)
        let unset = try Self.lint(
            Self.shader("g(x, v);", before: "void g(float a, out float b) { if (a > 0.) b = 1.; }"))
        #expect(
            unset.findings.map(\.message) == [
                "the out parameter 'b' is read before it is set; it is declared on line 2 as `out`, which starts with no value"
            ])
    }

    @Test func reversedSmoothstepCountsOnlyWhenPedantic() throws {
        let text = Self.shader("v = smoothstep(.5, -.5, x);")
        let lenient = try Self.lint(text)
        #expect(lenient.verdict == .ok && Self.describe(lenient) == ["smoothstep-reversed:4:256"])
        #expect(try Self.lint(text, pedantic: true).verdict == .undefined)
    }

    @Test func theAmplifyingLineIsNamed() throws {
        let result = try Self.lint(
            Self.shader(
                "float seed = dot(gl_FragCoord.xy, vec2(127.3, 311.9));\nv = fract(sin(seed) * 51234.5);\nv *= .9;"))
        #expect(result.verdict == .sensitive)
        #expect(result.findings.map { "\($0.code.rawValue):\($0.place.line)" } == ["rounding-amplified:5"])
    }

    @Test func undefinedTexelsCountOnlyWhereTheyAreRead() throws {
        let json =
            #"{"version": 1, "images": {"a": {}}, "passes": [{"fragment": "a.frag", "target": "a"}, {"fragment": "b.frag"}]}"#
        for (column, expected) in [(2, ["sqrt-negative:4:256"]), (12, [])] {
            let reader = Self.shader("v = texelFetch(a, ivec2(\(column), 0), 0).r;", before: "uniform sampler2D a;")
            try withScene(["scene.json": json, "a.frag": Self.shader("v = sqrt(x);"), "b.frag": reader]) { scene in
                for result in [try scene.lint(at(0, 16, 16)), try scene.compare(at(0, 16, 16))] {
                    #expect(
                        Self.describe(result) == expected && result.verdict == (expected.isEmpty ? .ok : .undefined))
                }
            }
        }
    }
}
