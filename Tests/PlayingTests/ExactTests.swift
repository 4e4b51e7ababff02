import GLBackend
import Glibc
import TestSupport
import Testing

/// Exact shading must give the same bits on the driver and on the engine, and those must be the right numbers.
@Suite struct ExactTests {
    /// `x` runs from 0 to 1 over the pixels of a 32×32 frame, and `p` is the pixel's position from 0 to 1.
    static func shader(_ body: String, before: String = "") -> String {
        """
        #version 450
        out vec4 o; uniform float zero; \(before)
        void main() {
            float x = (floor(gl_FragCoord.x) + 32. * floor(gl_FragCoord.y) + .5) / 1024.;
            vec2 p = gl_FragCoord.xy / 32.; int i = int(x * 1024.) - 512;
            \(body)
        }
        """
    }

    static func exact(_ name: String) throws -> Scene {
        var request = SceneRequest(name)
        request.isExact = true
        return try Scene(request)
    }

    /// Every NaN is one NaN, and each zero one zero.
    static func bits(_ scene: Scene, on device: Device, at timeline: Timeline = at(0, 32, 32)) throws -> [UInt32] {
        let picture = try device.withBackend { try Inspector(scene).floats(of: Graph.screen, at: timeline, on: $0) }
        return picture.colours.flatMap { [$0.x, $0.y, $0.z, $0.w] }.map { ($0.isNaN ? Float.nan : $0 + 0).bitPattern }
    }

    /// The engine's values, once the driver has been seen to give the same.
    static func agreed(_ scene: Scene, at timeline: Timeline = at(0, 32, 32)) throws -> [Float] {
        let ours = try bits(scene, on: .cpu, at: timeline)
        let apart = zip(ours, try bits(scene, on: .gpu, at: timeline)).count { $0 != $1 }
        #expect(apart == 0)
        return ours.map(Float.init(bitPattern:))
    }

    static func agreed(_ body: String, before: String = "") throws -> [Float] {
        let folder = try Folder(["a.frag": shader(body, before: before)])
        return try withExtendedLifetime(folder) { try agreed(exact(folder["a.frag"])) }
    }

    struct Function: CustomTestStringConvertible {
        let testDescription: String
        let range: ClosedRange<Double>
        let reference: @Sendable (Double) -> Double

        init(_ glsl: String, _ range: ClosedRange<Double>, _ reference: @escaping @Sendable (Double) -> Double) {
            testDescription = glsl
            self.range = range
            self.reference = reference
        }
    }

    static let functions: [Function] = [
        Function("sin(t)", -64...64) { sin($0) }, Function("cos(t)", -64...64) { cos($0) },
        Function("tan(t)", -1...1) { tan($0) }, Function("asin(t)", -1...1) { asin($0) },
        Function("acos(t)", -1...1) { acos($0) }, Function("atan(t)", -16...16) { atan($0) },
        Function("atan(t, -1.)", -4...4) { atan2($0, -1) }, Function("exp(t)", -4...4) { exp($0) },
        Function("exp2(t)", -128...128) { exp2($0) }, Function("log(t)", 0...64) { log($0) },
        Function("log2(t)", 0...2) { log2($0) }, Function("pow(t, 2.5)", 0...4) { pow($0, 2.5) },
        Function("pow(t, 3.)", -2...2) { $0 * $0 * $0 }, Function("sqrt(t)", 0...1024) { $0.squareRoot() },
        Function("inversesqrt(t)", 0...4) { 1 / $0.squareRoot() }, Function("7. / t", -8...8) { 7 / $0 },
        Function("tanh(t)", -128...128) { tanh($0) }, Function("sinh(t)", -2...2) { sinh($0) },
        Function("cosh(t)", -2...2) { cosh($0) }, Function("asinh(t)", -8...8) { asinh($0) },
        Function("acosh(t)", 2...4) { acosh($0) }, Function("atanh(t)", -0.5...0.5) { atanh($0) },
        Function("mod(t, 3.)", -8...8) { $0 - 3 * floor($0 / 3) },
        Function("length(vec3(t, 1, 2))", -4...4) { ($0 * $0 + 5).squareRoot() },
        Function("determinant(mat3(t, 1, 0, 2, 3, 1, 0, 1, 4))", -2...2) { 11 * $0 - 8 },
        Function("inverse(mat2(t, 1, 2, 3))[1][0]", 1...3) { -2 / (3 * $0 - 2) },
        Function("(mat2(t, 1, 2, 3) * mat2(1, 2, 3, 4) * vec2(1, t)).x", -2...2) { $0 + 4 + (3 * $0 + 8) * $0 },
        Function("(vec2(1, t) * mat3x2(1, 2, 3, 4, 5, 6)).z", -2...2) { 5 + 6 * $0 },
    ]

    @Test(arguments: functions) func aFunctionIsRightToAFewUlps(function: Function) throws {
        let (low, high) = (function.range.lowerBound, function.range.upperBound)
        let values = try Self.agreed(
            "float t = \(low) + \(high - low) * x; o = vec4(t, \(function.testDescription), 0, 1);")
        let errors = stride(from: 0, to: values.count, by: 4).map { index in
            let expected = function.reference(Double(values[index]))
            return abs(Double(values[index + 1]) - expected) / max(1, abs(expected))
        }
        #expect(errors.allSatisfy { $0 < 1e-6 }, "\(errors.max() ?? 0)")
    }

    @Test(arguments: [
        "floor(float(3 * i) / (zero + 3.)) == float(i)", "sqrt(float(i * i)) == abs(float(i))",
        "normalize(vec3(0, 1. + zero, 0)) == vec3(0, 1, 0)", "pow(2. + zero, float(i / 8)) == exp2(float(i / 8))",
        "cos(zero) == 1. && sin(zero) == 0. && pow(zero, zero) == 1. && atan(zero, zero) == 0.",
        "i / int(zero) == 0 && 1 << i == 1 << (i & 31) && uint(-x) == 0u && int(1e20 * x) > 0",
        "isnan(sqrt(-x)) && isinf(1. / zero) && isnan((sqrt(-x) * vec2(1, 0)).y)",
        "vec3(1, 2, 3)[i] == float(clamp(i + 1, 1, 3))", "unpackHalf2x16(packHalf2x16(vec2(2049. + zero))).x == 2048.",
        "floatBitsToInt(intBitsToFloat(i)) == i", "unset() == 0. && early(i) == float(i > 0)",
    ])
    func whatShouldBeExactIs(test: String) throws {
        let functions = "float unset() { float a[3]; return a[1]; } float early(int n) { if (n > 0) return 1.; }"
        #expect(try Self.agreed("o = vec4(\(test));", before: functions).allSatisfy { $0 == 1 })
    }

    @Test(arguments: [
        (
            "o = texWithOffset(p, fract(sin(dot(p, vec2(127.1, 311.7))) * 43758.5453));",
            "vec4 texWithOffset(vec2 p, float k) { return vec4(k); }"
        ),
        ("o = textureOffset(u_tex0, p, ivec2(1), fract(sin(x) * 43758.5453) * 4.);", "uniform sampler2D u_tex0;"),
        ("o = vec4(smoothstep(.5 - BLUR, .5 + BLUR, p.x));", "const float BLUR = 0.;"),
        ("o = vec4(mod(p.x, 0.), mod(p.x, 0), p.x / (1. - 1.), mix(sqrt(-x), x, 1.));", ""),
        (
            "float period = 0.; o = vec4(wrapped(p.x, 0.), mod(p.x, period), period * sqrt(-x), 1);",
            "float wrapped(float a, float b) { return mod(a, b); }"
        ),
        ("float whole = .25 + zero; o = vec4(whole + modf(9. * x, whole));", ""),
    ])
    func noSpellingAndNoConstantEscapes(body: String, before: String) throws {
        #expect(try Self.agreed(body, before: before).count == 4096)
    }

    @Test(arguments: [
        "layout(location = 0) out vec4 p; layout(location = 1) out vec4 q; void main() { p = q = V; }",
        "layout(location = 0) out vec4 p[2]; void main() { p[0] = p[1] = V; }",
    ])
    func everyTargetIsRounded(code: String) throws {
        let folder = try Folder([
            "scene.json": """
            {"version": 1, "images": {"a": {"format": "rgba16f"}, "b": {"format": "rgba16f"}},
             "passes": [{"fragment": "w.frag", "target": ["a", "b"]}, {"fragment": "s.frag"}]}
            """,
            "w.frag": "#version 450\n#define V vec4(gl_FragCoord.x * .0137 + gl_FragCoord.y * .00071)\n" + code,
            "s.frag": Self.shader(
                "o = vec4(texture(a, p).x, texture(b, p).x, 0, 1);", before: "uniform sampler2D a, b;"),
        ])
        let values = try Self.agreed(Self.exact(folder.path))
        #expect(stride(from: 0, to: values.count, by: 4).allSatisfy { values[$0] == values[$0 + 1] && values[$0] > 0 })
    }

    @Test(arguments: ["rgba8", "rgba16f"]) func aStoreToAnImageIsRounded(format: String) throws {
        let folder = try Folder([
            "scene.json": """
            {"version": 1, "images": {"a": {"format": "\(format)", "size": 32}},
             "passes": [{"compute": "w.comp", "groups": [1]}, {"fragment": "s.frag"}]}
            """,
            "w.comp": """
            #version 450
            layout(local_size_x = 32, local_size_y = 32) in; layout(\(format)) uniform image2D a;
            void main() { float n = float(gl_LocalInvocationIndex); imageStore(a, ivec2(gl_LocalInvocationID.xy), vec4(n * .00071, n / 510., n / 1020., 1)); }
            """,
            "s.frag": Self.shader("o = texelFetch(a, ivec2(gl_FragCoord.xy), 0);", before: "uniform sampler2D a;"),
        ])
        #expect(try Self.agreed(Self.exact(folder.path)).contains { $0 > 0.5 && $0 < 1 })
    }

    @Test func aSineHashAgreesOnlyWithExactShading() throws {
        let body = "o = fract(sin(dot(gl_FragCoord.xy, vec2(12.9898, 78.233)) + vec4(0, 1, 2, 3)) * 43758.5453);"
        try withScene(["a.frag": Self.shader(body)]) { plain in
            let apart = zip(try Self.bits(plain, on: .cpu), try Self.bits(plain, on: .gpu)).count { $0 != $1 }
            #expect(apart > 100)
        }
        let values = try Self.agreed(body)
        #expect(abs(values.reduce(0, +) / Float(values.count) - 0.5) < 0.02)
    }

    @Test func constantsAssignmentsAndOrderKeepTheirMeaning() throws {
        let values = try Self.agreed(
            """
            float a[N] = float[](1., 2., 3.), s = 1.; int k = 0;
            a[k++] += K.y; a[k]++; s *= s += 1.;
            switch (k) { case N / 2: o = vec4(a[0], a[1], s, s + next(s)); }
            """,
            before:
                "const int N = int(1.5 * 2.); const vec2 K = vec2(1, 2) * sqrt(4.); float next(inout float s) { return ++s; }"
        )
        #expect(Array(values.prefix(4)) == [5, 3, 4, 9])
    }

    @Test(arguments: [(32, 32), (31, 17)]) func aDerivativeIsZeroWhereItsQuadHasSplit(width: Int, height: Int) throws {
        let folder = try Folder([
            "a.frag": Self.shader("o = vec4(0); if (gl_FragCoord.x + gl_FragCoord.y < 15.) o.x = dFdx(gl_FragCoord.x);")
        ])
        let values = try Self.agreed(Self.exact(folder["a.frag"]), at: at(0, width, height))
        #expect(values.reduce(0, +) == 84, "21 whole quads")
    }

    static func sampling(_ body: String, image: String, filter: String, wrap: String) throws -> (
        exact: [Float], plain: [Float]
    ) {
        let json = """
            {"version": 1, "images": {"a": \(image)}, "passes": [{"fragment": "a.frag", "target": "a", "uniforms": {"face": "face"}},
            {"fragment": "b.frag", "reads": {"a": {"filter": "\(filter)", "wrap": "\(wrap)"}}}]}
            """
        let type = image.contains("cube") ? "samplerCube" : "sampler2D"
        let folder = try Folder([
            "scene.json": json,
            "a.frag": shader("o = .5 + .4 * sin(vec4(3. * p, 4. * (p.x + p.y), face));", before: "uniform float face;"),
            "b.frag": shader(
                body,
                before:
                    "uniform \(type) a; vec4 look(\(type) s, vec\(type == "sampler2D" ? 2 : 3) at) { return texture(s, at); }"
            ),
        ])
        return (try agreed(exact(folder.path)), try bits(scene(folder.path), on: .cpu).map(Float.init(bitPattern:)))
    }

    @Test(arguments: [
        ("look(a, 3.1 * p - 1.07)", "rgba8", "linear", "repeat"),
        ("look(a, 3.1 * p - 1.07)", "rgba16f", "linear", "mirror"),
        ("look(a, 3.1 * p - 1.07)", "rgba32f", "nearest", "clamp"),
        ("look(a, 5. * p * p)", "rgba8", "mipmap", "mirror"),
        ("textureLod(a, p, float(i & 7) * .6)", "rgba16f", "mipmap", "clamp"),
        ("texture(a, p, 3. * x)", "rgba32f", "mipmap", "mirror"),
        ("textureGrad(a, p, vec2(x, 0), vec2(0))", "rgba8", "mipmap", "clamp"),
        ("textureGather(a, .9 * p, 2)", "rgba8", "linear", "repeat"),
        ("textureOffset(a, p, ivec2(3, -2)) + textureProj(a, vec3(p, 2))", "rgba32f", "linear", "repeat"),
        ("texelFetch(a, ivec2(gl_FragCoord.xy) - 4, i & 3)", "rgba8", "mipmap", "clamp"),
    ])
    func lookupsAgreeAndFilterAsOpenGLDoes(lookup: String, format: String, filter: String, wrap: String) throws {
        let image = #"{"format": "\#(format)", "size": [21, 13]}"#
        let (exact, plain) = try Self.sampling("o = \(lookup);", image: image, filter: filter, wrap: wrap)
        #expect(
            zip(exact, plain).allSatisfy { abs($0 - $1) < 3 / 255 },
            "\(zip(exact, plain).map { abs($0 - $1) }.max() ?? 0)")
    }

    @Test(arguments: ["linear", "nearest", "mipmap"]) func cubesAgreeAcrossTheirSeams(filter: String) throws {
        let body = "float turn = 6.3 * p.x; o = textureLod(a, vec3(cos(turn), 3.01 * p.y - 1.5, sin(turn)), 2. * x);"
        let (exact, plain) = try Self.sampling(
            body, image: #"{"shape": "cube", "size": [16, 16]}"#, filter: filter, wrap: "clamp")
        // Only at its corners does a cube's filter differ from the one that OpenGL recommends.
        #expect(zip(exact, plain).count { abs($0 - $1) > 3 / 255 } < exact.count / 20)
    }

    @Test(arguments: [Shading.fragment, .compute]) func feedbackAndVaryingsGiveTheSameBytes(shading: Shading) throws {
        let text = """
            uniform sampler2D u_buffer0; uniform float u_time; varying vec2 v_texcoord;
            void main() {
            #ifdef BUFFER_0
                gl_FragColor = fract(3.7 * texture2D(u_buffer0, v_texcoord * .97) + sin(1e3 * v_texcoord.xyxy + u_time));
            #else
                gl_FragColor = texture2D(u_buffer0, v_texcoord);
            #endif
            }
            """
        let folder = try Folder(["a.frag": text])
        let scene = try Self.exact(folder["a.frag"])
        let ours = try scene.render(at(0.2, 30, 20), on: .cpu).picture
        #expect(try scene.render(at(0.2, 30, 20), on: .gl(index: nil, shading: shading)).picture == ours)
        #expect(Set(ours.colours).count > 500)
    }

    @Test(arguments: ["julia", "mandelbrot", "genie", "mirror-cube", "crates", "swarm", "deep-zoom"])
    func aBuiltInSceneStillMatchesItsReference(name: String) throws {
        #expect(try Self.exact(name).compareWithReference(at(0.25, 96, 54)).verdict < .undefined)
    }

    @Test func aListIsReadFromLeftToRight() throws {
        #expect(try Self.agreed("float s = .25, b[2] = {s, s += x}; o = vec4(b[0]);").allSatisfy { $0 == 0.25 })
    }

    @Test func aLocalMayHaveTheNameOfABuiltIn() throws {
        #expect(Set(try Self.agreed("float clamp = 1.; o = vec4(vec2(0, clamp)[i]);")) == [0, 1])
    }

    @Test func aNarrowOutputIsOpaque() throws {
        let folder = try Folder(["a.frag": "#version 450\nout vec2 o; void main() { o = vec2(.25); }"])
        #expect(try Self.agreed(Self.exact(folder["a.frag"])).prefix(4) == [0.25, 0.25, 0, 1])
    }

    @Test func anUnsetVaryingIsZero() throws {
        let folder = try Folder([
            "a.frag": "#version 450\nin float w; out vec4 o; void main() { o = vec4(w); }",
            "a.vert": """
            #version 450
            in vec4 a_position; out float w; void main() { gl_Position = a_position; if (a_position.x > 9.) w = 1.; }
            """,
            "scene.json": #"{"version": 1, "passes": [{"vertex": "a.vert", "fragment": "a.frag"}]}"#,
        ])
        #expect(try Self.agreed(Self.exact(folder.path)).allSatisfy { $0 == 0 })
    }

    @Test func aSamplerInAStructIsRefused() throws {
        let before = "struct S { sampler2D s; }; vec4 f(S a) { return texture(a.s, vec2(0)); }"
        let folder = try Folder(["a.frag": Self.shader("o = vec4(x);", before: before)])
        #expect(failure { try Self.exact(folder["a.frag"]) }?.code == .unsupported)
    }
}
