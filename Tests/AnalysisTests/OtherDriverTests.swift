import TestSupport
import Testing

/// What real drivers do and GLSL allows must come out as sensitive, not as a mismatch. Each driver is played by a
/// second shader that spells out its arithmetic, so these need no such GPU.
@Suite struct OtherDriverTests {
    struct Case: CustomTestStringConvertible {
        let testDescription: String
        /// Expressions for the pixel's brightness.
        let written: String
        let computed: String

        init(_ name: String, _ written: String, as computed: String) {
            testDescription = name
            self.written = written
            self.computed = computed
        }
    }

    static let cases = [
        Case("mix with one product", "mix(i * .37, -.1, one) == -.1", as: "i * .37 + (-.1 - i * .37) == -.1"),
        Case("a fused product", "(i + 100.5) * .1 - (i + 100.5) * (one * .1) == 0.", as: "false"),
        Case(
            "the sine of a large angle, in turns", "sin(654321. + 7. * i) == 0.",
            as: "fract(2. * ((654321. + 7. * i) * .15915494)) == 0."),
        Case(
            "stars that few trials light", "fract(sin(1e3 + i * 12.9898) * 43758.5) > .996",
            as: "fract(sin(1e3 + i * 78.233) * 43758.5) > .99"),
        Case(
            "two images that err apart", "texture(a, between).r - texture(b, between).r > -9.5 / 255.", as: "true"),
        Case("an answer in 8 bits", "texture(a, between).r == texelFetch(a, ivec2(0), 0).r", as: "true"),
        Case(
            "mipmaps that drift", "8. * texelFetch(a, ivec2(0), 6).r - 3.",
            as: "8. * (texelFetch(a, ivec2(0), 6).r + 2. / 255.) - 3."),
    ]

    static func judge(_ written: String, drawnAs computed: String) throws -> PixelCounts {
        let folder = try Folder(
            ["written.frag": written, "computed.frag": computed].mapValues {
                """
                #version 450
                #iChannel0 "file://a.png"
                #iChannel1 "file://b.png"
                #iChannel0::MinFilter "LinearMipMapLinear"
                #define a iChannel0
                #define b iChannel1
                void mainImage(out vec4 o, vec2 p) {
                    float i = floor(p.x) + 32. * floor(p.y), one = iResolution.x / 32.;
                    vec2 between = vec2(.7, .5) / 64.;
                    o = vec4(vec3(\($0)), 1);
                }
                """
            })
        // Columns alternate between two greys one step apart, and b is ten steps above a.
        for (name, grey) in [("a.png", 100), ("b.png", 110)] {
            let bytes = (0..<4 * 64 * 64).map { UInt8($0 % 4 == 3 ? 255 : grey + $0 / 4 % 2) }
            try Files.write(Picture(size: PixelSize(64, 64), bytes: bytes).png(), to: folder[name])
        }
        let screenshot = try scene(folder["computed.frag"]).render(at(0, 32, 32), on: .cpu).picture
        return try CheckedFrame(of: scene(folder["written.frag"]), at: at(0, 32, 32)).judge(
            screenshot, named: "", Criteria()
        )
        .screen.counts
    }

    @Test(arguments: cases) func aDriverVariationIsExplained(test: Case) throws {
        let counts = try Self.judge(test.written, drawnAs: test.computed)
        #expect(counts[.mismatch] == 0 && counts[.sensitive] > 0)
    }

    @Test(arguments: [
        ("mix(i * .37, -.1, one) < -.11", "true"), ("sin(i * .001 + .1) == 0.", "true"),
        ("texture(a, between).r - texture(b, between).r > -6. / 255.", "true"),
        ("texelFetch(a, ivec2(0), 6).r", "texelFetch(a, ivec2(0), 6).r + 9. / 255."),
    ])
    func moreThanAVariationIsAMismatch(written: String, computed: String) throws {
        #expect(try Self.judge(written, drawnAs: computed)[.mismatch] == 1024)
    }

    @Test(arguments: [("0x7FC00000u", "nan"), ("0x7F800000u", "infinity")])
    func whatOnlyTheGPUWroteIsFoundWhereItIsRead(bits: String, code: String) throws {
        let json = """
            {"version": 1, "images": {"a": {"format": "rgba32f", "kept": true}}, "passes": [
             {"fragment": "a.frag", "target": "a", "uniforms": {"count": "frame"}, "reads": {"a": {"last_frame": true}}},
             {"fragment": "b.frag"}]}
            """
        let head = "#version 450\nout vec4 o; uniform sampler2D a; uniform int count;\nvoid main() {\n"
        let files: KeyValuePairs = [
            "scene.json": json, "b.frag": head + "o = texelFetch(a, ivec2(0), 0); }",
            "a.frag": head + "o = texelFetch(a, ivec2(0), 0);\nif (count == 0) o = vec4(uintBitsToFloat(\(bits))); }",
        ]
        let result = try withScene(files) { try $0.compare(at(0.1)) }
        #expect(FindingTests.describe(result) == ["\(code):4:64"])
    }
}
