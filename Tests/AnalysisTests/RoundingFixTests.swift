import TestSupport
import Testing

@Suite struct RoundingFixTests {
    static let moment = at(0, 64, 64)
    /// Neither is a frame that `fix` draws.
    static let elsewhere = [at(0, 72, 40), at(11, 100, 50)]
    static let sineHash = "float h(vec2 c) { return fract(sin(dot(c, vec2(71.3, 19.7))) * 51234.5); }"

    static func driver(_ path: String, at moment: Timeline) throws -> Picture { try scene(path).render(moment).picture }

    @Test(arguments: [
        (sineHash, "v = h(floor(u));"), (sineHash, "v = h(u / iResolution.xy + iTime);"),
        ("#define h(c) fract(5e4 * sin(dot(c, vec2(71.3, 19.7))))", "v = h(floor(u));"),
        (
            "float h(vec2 c) { c = c * mat2(171.3, 319.7, 57.1, 213.9); return fract(sin(c.x + c.y) * 51234.5); }",
            "v = h(floor(u));"
        ),
        (
            "float h(vec2 c) { vec3 q = fract(c.xyx * 7.137); q += dot(q, q.yzx + 191.9); return fract((q.x + q.y) * q.z); }",
            "v = h(floor(u));"
        ),
        (
            "float h(vec2 c) { float n = c.x + 57. * c.y; return fract(sin(n + vec2(0, 1)) * 51234.5).y; }",
            "v = h(floor(u));"
        ),
        ("", "v = .5 + .5 * sin(dot(u, vec2(91731.3, 53377.7)));"),
        ("", "int k = floatBitsToInt(cos(u.x + 99. * u.y)); v = float(k * k * k >> 8 & 255) / 255.;"),
        (
            "",
            "v = mod(floor(u.x), iResolution.x - 29.) / 40. + mod(floor(u.y), iResolution.x / iResolution.x + 6.) / 9.;"
        ),
    ])
    func everyDriverDrawsTheKeptPicture(before: String, body: String) throws {
        let folder = try Folder(["a.glsl": FixTests.image(body, before: before)])
        let path = folder["a.glsl"]
        let kept = try Self.elsewhere.map { try FixTests.nvidia(path, at: $0) }
        #expect(try FixTests.fix(folder, "a.glsl", at: Self.moment).fixer.draft.isEmpty, "only when asked")
        let (fixer, left) = try FixTests.fix(folder, "a.glsl", rounding: true, at: Self.moment)
        let text = try folder.text("a.glsl")
        #expect(
            left.map(fixer.reason) == [] && fixer.changes.allSatisfy { $0.kind == .pinning } && fixer.addedCost > 0,
            "\(text)")
        for (moment, wanted) in zip(Self.elsewhere, kept) {
            for picture in try [FixTests.nvidia(path, at: moment), Self.driver(path, at: moment)] {
                #expect(100 * FixTests.apart(picture, wanted, by: 8) <= moment.size.count, "\(text)")
            }
        }
        try FixTests.expectValidWebGL2(text)
    }

    /// NVIDIA fuses the quotient with the sum in the next statement, which shows at only some times and sizes.
    @Test func anOrderThatIsRightOnlyAtFirstIsRefused() throws {
        let folder = try Folder([
            "a.glsl": FixTests.image(
                "vec2 p = u / iResolution.xy; v = .2 * p.x + .5 * h(p + fract(iTime));", before: Self.sineHash)
        ])
        let before = try FixTests.nvidia(folder["a.glsl"], at: at(4.5, 128, 72))
        try FixTests.fix(folder, "a.glsl", rounding: true)
        let apart = try FixTests.apart(FixTests.nvidia(folder["a.glsl"], at: at(4.5, 128, 72)), before)
        #expect(100 * apart <= before.size.count, "the pictures agree")
    }

    @Test func aFileForWebGL1StaysValidThere() throws {
        let hash = "float h(float n) { return fract(sin(n) * 1234.5); }"
        let folder = try Folder([
            "a.frag":
                "precision highp float;\n\(hash)\nvoid main() { gl_FragColor = vec4(h(gl_FragCoord.x * 57. + gl_FragCoord.y)); }"
        ])
        let kept = try FixTests.nvidia(folder["a.frag"], at: Self.moment)
        #expect(try FixTests.fix(folder, "a.frag", rounding: true).left.isEmpty)
        #expect(try FixTests.apart(Self.driver(folder["a.frag"], at: Self.moment), kept, by: 8) < 41)
        try FixTests.expectValid("#version 100\n" + folder.text("a.frag"))
    }

    @Test func theDriversPictureOrAScreenshotCanBeKept() throws {
        let code = FixTests.image("v = h(floor(u / 4.));", before: Self.sineHash)
        let folder = try Folder(["a.glsl": code, "b.glsl": code, "c.glsl": code])
        let (own, theirs) = try (
            Self.driver(folder["a.glsl"], at: Self.moment), FixTests.nvidia(folder["a.glsl"], at: Self.moment)
        )
        #expect(try folder.twinshade("render a.glsl --size 64x64 -o own.png").status == 0)
        #expect(try folder.twinshade("render a.glsl --size 64x64 --as nvidia -o theirs.png").status == 0)
        for (name, keep, wanted) in [
            ("a.glsl", "here", own), ("b.glsl", "own.png", own), ("c.glsl", "theirs.png", theirs),
        ] {
            let outcome = try folder.twinshade("fix \(name) --rounding --time 0 --write --keep \(keep)")
            for picture in try [
                FixTests.nvidia(folder[name], at: Self.moment), Self.driver(folder[name], at: Self.moment),
            ] {
                #expect(FixTests.apart(picture, wanted, by: 8) < 82, "\(keep): \(outcome.errors)")
            }
        }
        #expect(try folder.twinshade("fix a.glsl --keep amd").errors.contains("nvidia"))
    }

    /// `exp` has no written-out form, so this seed differs between drivers whatever is done to the hash.
    @Test func aNewHashNeedsUnsafeAndLeavesNoDeadLines() throws {
        let hash =
            "float h(vec2 c) {\n    c = c * mat2(171.3, 319.7, 57.1, 213.9);\n    return fract(sin(c.x + c.y) * 51234.5);\n}"
        let folder = try Folder(["a.glsl": FixTests.image("v = h(exp(log(floor(u / 8.) + 1.)));", before: hash)])
        let safe = try FixTests.fix(folder, "a.glsl", rounding: true)
        #expect(
            safe.fixer.changes.allSatisfy(\.kind.isSafe)
                && safe.left.map(safe.fixer.reason).contains { $0.contains("--unsafe") })
        try folder.replace("a.glsl", with: FixTests.image("v = h(exp(log(floor(u / 8.) + 1.)));", before: hash))
        let (fixer, left) = try FixTests.fix(folder, "a.glsl", rounding: true, unsafe: true)
        let text = try folder.text("a.glsl")
        #expect(left.isEmpty && fixer.changes.contains { $0.kind == .reseeds && $0.changedPixels > 0 }, "\(text)")
        #expect(text.contains("stableHash(c") && !text.contains("mat2"), "\(text)")
        #expect(
            try FixTests.apart(FixTests.nvidia(folder["a.glsl"]), Self.driver(folder["a.glsl"], at: FixTests.moment))
                < 11)
    }

    @Test(arguments: [false, true]) func grainStaysFineAtAnyTimeAndSize(unsafe: Bool) throws {
        let folder = try Folder([
            "a.frag": """
            precision highp float; uniform vec2 u_resolution; uniform float u_time;
            float hash(vec2 p) { return fract(sin(dot(p, vec2(12.9898, 78.233))) * 43758.5453); }
            void main() { gl_FragColor = vec4(vec3(hash(gl_FragCoord.xy / u_resolution + u_time)), 1.); }
            """
        ])
        func flatness() throws -> [Double] {
            try [at(0, 3840, 8), at(600, 1280, 24)].map { moment in
                let colours = try FixTests.nvidia(folder["a.frag"], at: moment).colours
                return Double(zip(colours, colours.dropFirst()).count { $0 == $1 }) / Double(colours.count)
            }
        }
        let before = try flatness()
        try FixTests.fix(folder, "a.frag", rounding: true, unsafe: unsafe)
        #expect(try zip(flatness(), before).allSatisfy { $0 < $1 + 0.1 })
        #expect(try !unsafe || scene(folder["a.frag"]).lint(Self.moment).verdict == .ok)
    }

    @Test(arguments: [false, true]) func aSlowFadeGoesOn(unsafe: Bool) throws {
        let folder = try Folder([
            "a.glsl": """
            #iChannel0 "self"
            void mainImage(out vec4 o, vec2 u) {
                vec4 last = texelFetch(iChannel0, ivec2(u), 0);
                float chaos = iFrame == 0 ? fract(.1 + u.x / 41. + u.y / 999.) : last.x;
                o = vec4(3.9 * chaos * (1. - chaos), iFrame == 0 ? 1. : last.y * .9995, 0, 1);
            }
            """
        ])
        #expect(
            try !FixTests.fix(folder, "a.glsl", rounding: true, unsafe: unsafe, at: at(0.6, 32, 32)).fixer.draft.isEmpty
        )
        #expect(try FixTests.nvidia(folder["a.glsl"], at: at(30, 2, 2)).rgba(0, 0)[1] == 104)
    }
}
