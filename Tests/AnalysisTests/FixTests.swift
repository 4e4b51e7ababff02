import TestSupport
import Testing

@Suite struct FixTests {
    static let moment = at(0, 32, 32)

    /// Fixes the first file, writes the result, and checks that a second run has nothing to add.
    @discardableResult
    static func fix(_ folder: Folder, _ name: String, rounding: Bool = false, at moment: Timeline = moment) throws -> (
        fixer: Fixer, left: [Finding]
    ) {
        var fixer = Fixer(try scene(folder[name]))
        let left = try fixer.fix(from: moment, over: .moment, rounding: rounding)
        try fixer.draft.write()
        var again = Fixer(try scene(folder[name]))
        _ = try again.fix(from: moment, over: .moment, rounding: rounding)
        #expect(again.draft.isEmpty)
        return (fixer, left)
    }

    /// As a browser would get it.
    static func expectValidWebGL2(_ code: String) throws {
        let head =
            "#version 300 es\nprecision highp float; precision highp int; uniform vec3 iResolution; uniform float iTime; uniform sampler2D iChannel0; out vec4 colour;\n"
        try expectValid(head + code + "\nvoid main() { mainImage(colour, gl_FragCoord.xy); }")
    }

    static func expectValid(_ shader: String) throws {
        let folder = try Folder(["a.frag": shader])
        let outcome = try Child(["glslangValidator", folder["a.frag"]]).wait()
        #expect(outcome.status == 0, "\(outcome.output)\n\(shader)")
    }

    static func image(_ body: String, before: String = "") -> String {
        "\(before)\nvoid mainImage(out vec4 o, vec2 u) {\n    float x = u.x / 16. - 1., v = .5; int i = int(u.x) - 16;\n    \(body)\n    o = vec4(v);\n}\n"
    }

    @Test(arguments: [
        ("v = pow(x, 2.);", "pow(abs(x), 2.)"), ("v = pow(x, 1.5);", "pow(max(x, 0.0), 1.5)"),
        ("v = .5 + pow(x, 3.);", "sign(x) * pow(abs(x), 3.)"), ("v = pow(max(x, 0.), iTime);", "1e-20"),
        ("v = sqrt(x);", "sqrt(max(x, 0.0))"), ("v = inversesqrt(x) * .1;", "1e-20"), ("v = -log2(x);", "log2(max("),
        ("v = asin(2. * x);", "clamp(2. * x, -1.0, 1.0)"), ("v = atanh(2. * x);", "0.9999999"),
        ("v = atan(iTime, float(i));", "float(i) + 1e-20"),
        ("v = normalize(vec2(i, 0)).x;", "normalizeOrZero(vec2(i, 0))"),
        ("v = clamp(.5, 0., x);", "min(max(.5, 0.), x)"),
        ("v = smoothstep(0., iTime, x);", "smoothstepAnyEdges(0., iTime, x)"),
        ("v = float(8 / i);", "i == 0 ?"), ("v = float(i % 4) / 4.;", "(i & 3)"),
        ("i %= 3; v = float(i) / 3.;", "i = int(uint(i) % uint(3))"),
        ("v = float(1 << i);", "(i & 31)"), ("v = float(uint(x * 9.) & 1u);", "uint(int(x * 9.))"),
        ("v = vec3(1, 0, 1)[i];", "[clamp(i, 0, 2)]"),
        ("float a[2] = float[](0., 1.); a[i] = .2; v = a[0];", "a.length() - 1"),
        ("v = iTime / float(i);", "(float(i) + 1e-20)"), ("v = 1. / float(i);", "1e-20"),
        ("v = tanh(88. * x);", "clamp(88. * x, -20.0, 20.0)"), ("v = mod(round(u.x), 2.);", "roundEven(u.x)"),
        ("v = x - (x += .5);", "float changed = (x += .5);"), ("float w, z = 1.; v = w + z;", "float w = 0.0, z = 1."),
        ("float a[3]; v = a[1];", "a[element] = 0.0"),
        ("struct S { int n; vec2 p; }; S s; v = s.p.x;", "S s = S(0, vec2(0.0))"),
        ("v = texelFetch(iChannel0, ivec2(i, 0), 0).r;", "texelFetchOrZero(iChannel0"),
        ("vec2 z = u; for (int n = 0; n < 9; n++) z = z * z + z.yx; v = z.x - z.y;", "clamp("),
        ("if (x + u.y / 40. > .1) v = texture(iChannel0, u / 20.).r;", "if (noteBranch(x + u.y / 40. > .1))"),
        ("for (int n = 0; n < 9; n++) { if (n > i) break; v += dFdx(x * x); }", "dFdxInBranch"),
    ])
    func anUndefinedResultIsFixedAndDefinedPixelsStay(body: String, expected: String) throws {
        let folder = try Folder(["a.glsl": Self.image(body)])
        let before = try scene(folder["a.glsl"]).lint(Self.moment)
        try #require(before.verdict == .undefined)
        #expect(try Self.fix(folder, "a.glsl").left.isEmpty)
        let text = try Files.text(folder["a.glsl"])
        let after = try scene(folder["a.glsl"]).lint(Self.moment)
        #expect(text.contains(expected), "\(text)")
        #expect(after.screen.counts[.undefined] == 0)
        let changed = PixelVerdicts(after.screen.cpu, against: before.screen.cpu, tolerance: 1).pixels(
            judged: .mismatch)
        #expect(changed.allSatisfy { before.screen.verdicts[$0] == .undefined })
        try Self.expectValidWebGL2(text)
    }

    @Test(arguments: [
        "if (sqrt(x) < .5) v = 1.;", "if (sqrt(x) > -1.) v = 1.;", "v = float(i % 3) / 3.;", "v = x + (x += .5);",
    ])
    func thePictureOnWhichDriversAgreeIsKept(body: String) throws {
        let folder = try Folder(["a.glsl": Self.image(body)])
        let before = try scene(folder["a.glsl"]).render(Self.moment).picture
        #expect(try Self.fix(folder, "a.glsl").fixer.changes.count == 1)
        #expect(try scene(folder["a.glsl"]).render(Self.moment).picture == before)
    }

    @Test func whatCannotBeFixedIsReportedAndOnlyWhatFiredIsEdited() throws {
        let body = "v = sqrt(x + 2.) + dFdx(dFdy(x * x));\n    v += log(x); // twinshade: allow log-domain"
        let folder = try Folder(["a.glsl": Self.image(body)])
        let (fixer, left) = try Self.fix(folder, "a.glsl")
        #expect(fixer.draft.isEmpty && left.map(\.code) == [.secondDerivative])
    }

    @Test(arguments: [
        (
            "float t = x * .3; for (int k = 0; k < 30; k++) { t = x > 0. ? fract(t * 2.3 + u.y * .013) : t * .5; } v = t;",
            "fract(roundedTo("
        ),
        (
            "float t = .4 + x * .3 + u.y * .001; for (int k = 0; k < 36; k++) { t *= 3.9 * (1. - t); } v = t;",
            "t = roundedTo(t, "
        ),
        (
            "for (int k = 0; k < 2; k++) v += float(6 - 12 * k) * (texture(iChannel0, u / 2e3 + float(k) * 1e-4).x + texture(iChannel0, u / 1e3 + float(k) * 1e-4).y);",
            "textureBilinear"
        ),
        (
            "uvec2 b = floatBitsToUint(u / 7.3 * 1.1); uint h = (b.x * 747796405u ^ b.y) * 2891336453u; v = float((h ^ h >> 15) * 277803737u >> 8) / 16777216.;",
            "+ 256u) >> 9"
        ),
        ("v = .5 + .5 * sin(dot(u, vec2(91731.3, 53377.7)));", "sin(6.2831853 * stableHash"),
        (
            "int k = floatBitsToInt(cos(u.x + 99. * u.y)); v = float(k * k * k >> 8 & 255) / 255.;",
            "int(hashRounded(1u, u.x + 99. * u.y))"
        ),
        ("v = .5 + .5 * cos(mod(float((i + 32 * int(u.y) + 900) * 1000003), 6.2831853));", "6.2831853 * stableHash"),
    ])
    func roundingFixesLoopsBitsAndHugeAngles(body: String, expected: String) throws {
        let folder = try Folder(["a.glsl": Self.image(body)])
        let before = try scene(folder["a.glsl"]).lint(Self.moment).screen.counts[.sensitive]
        try Self.fix(folder, "a.glsl", rounding: true)
        let text = try folder.text("a.glsl")
        #expect(text.contains(expected), "\(text)")
        #expect(try 4 * scene(folder["a.glsl"]).lint(Self.moment).screen.counts[.sensitive] < before)
        try Self.expectValidWebGL2(text)
    }

    @Test(arguments: [
        (
            "v = .5 + .4 * cos(u.x * u.y / sin(1e-4 + iTime) / 1e3) + .1 * sin(x);",
            "sinPrecise(1e-4 + iTime) / 1e3) + .1 * sin(x)"
        ),
        ("v = .5 + .5 * cos(400. * acos(x * cos(u.y * .01)));", "acosPrecise(x * cos("),
        ("v = .5 + .5 * cos(400. * asin(x * cos(u.y * .01)));", "asinPrecise(x * cos("),
    ])
    func onlyTheCallsThatFeedAnAmplifierAreReplaced(body: String, expected: String) throws {
        let folder = try Folder(["a.glsl": Self.image(body)])
        let before = try scene(folder["a.glsl"]).lint(Self.moment)
        try #require(before.verdict == .sensitive)
        try Self.fix(folder, "a.glsl", rounding: true)
        let text = try folder.text("a.glsl")
        let after = try scene(folder["a.glsl"]).lint(Self.moment)
        #expect(text.contains(expected) && after.verdict == .ok, "\(text)")
        let moves = zip(before.screen.cpu.colours, after.screen.cpu.colours).map { abs($0.x - $1.x) }
        #expect(moves.reduce(0, +) / 1024 < 0.02, "the picture stays")
        try Self.expectValidWebGL2(text)
    }

    @Test func feedbackThatDriftsIsRoundedAsItIsRead() throws {
        let body =
            "v = iFrame == 0 ? .1 + u.x / 41. + u.y / 999. : texelFetch(iChannel0, ivec2(u), 0).x; v *= 3.9 * (1. - v);"
        let folder = try Folder(["a.glsl": Self.image(body, before: "#iChannel0 \"self\"")])
        #expect(try Self.fix(folder, "a.glsl", rounding: true, at: at(0.6, 32, 32)).left.isEmpty)
        #expect(try folder.text("a.glsl").contains("roundedTo(texelFetch(iChannel0, ivec2(u), 0), 9).x"))
    }

    @Test func aSecondHelperDoesNotPartTheFirstFromItsComment() throws {
        let body = "v = fract(sin(dot(floor(u), vec2(12.9898, 78.233))) * 43758.5) * .5 + .5 * cos(400. * acos(x));"
        let folder = try Folder(["a.glsl": Self.image(body).trimmed])
        try Self.fix(folder, "a.glsl", rounding: true)
        let text = try folder.text("a.glsl")
        #expect(text.contains("acosPrecise(x)") && text.contains("do not matter.\nuint hashRounded"), "\(text)")
    }

    @Test func anEditThatWouldChangeDefinedPixelsIsDropped() throws {
        // The usual floor of 1e-20 would fix the left half, and lift every value on the right.
        let folder = try Folder(["a.glsl": Self.image("v = log(x * 1e-25) / -70.;")])
        func rightHalf() throws -> [Colour] {
            let colours = try scene(folder["a.glsl"]).render(Self.moment, on: .cpu).picture.colours
            return colours.indices.filter { $0 % 32 >= 16 }.map { colours[$0] }
        }
        let before = try rightHalf()
        let (fixer, left) = try Self.fix(folder, "a.glsl")
        #expect(fixer.changes.count == 1 && left.isEmpty)
        #expect(try rightHalf() == before && !Files.text(folder["a.glsl"]).contains("1e-20"))
    }

    @Test func returnsAndOutParametersGetStatementsInTheAuthorsLayout() throws {
        let before =
            "float f(float x) {\r\n\tif (x > 0.) return 1.;\r\n}\r\nvoid g(float x, out float y) {\r\n\tif (x > .5) return;\r\n\ty = 1.;\r\n}\r"
        let folder = try Folder(["a.glsl": Self.image("g(x, v); v += f(x);", before: before)])
        try Self.fix(folder, "a.glsl")
        let expected =
            "float f(float x) {\r\n\tif (x > 0.) return 1.;\r\n\treturn 0.0;\r\n}\r\nvoid g(float x, out float y) {\r\n\ty = 0.0;\r\n\tif (x > .5) return;\r\n\ty = 1.;\r\n}\r"
        #expect(try folder.bytes("a.glsl") == Array(Self.image("g(x, v); v += f(x);", before: expected).utf8))
    }

    @Test(arguments: ["UTF-8", "UTF-16", "Latin-1"]) func macrosInIncludesKeepTheirCommentsAndEncoding(encoding: String)
        throws
    {
        func saved(_ text: String) -> [UInt8] {
            if encoding == "UTF-16" { return [0xFF, 0xFE] + text.utf16.flatMap { [UInt8($0 & 255), UInt8($0 >> 8)] } }
            return encoding == "UTF-8" ? Array(("\u{FEFF}" + text).utf8) : text.unicodeScalars.map { UInt8($0.value) }
        }
        let main = Self.image("v = ROOT(HALF(x));", before: #"#include "lib/m.glsl""#)
        let folder = try Folder(["a.glsl": main])
        try Files.write(
            saved(
                "// café au lait, déjà vu\r\n#define HALF(a) (a / 2.)\r\n#define ROOT(a) \\\r\n  sqrt( /* é */ a * 2. )\r\n"
            ), to: folder["lib/m.glsl"])
        try Self.fix(folder, "a.glsl")
        #expect(
            try folder.bytes("lib/m.glsl")
                == saved(
                    "// café au lait, déjà vu\r\n#define HALF(a) (a / 2.)\r\n#define ROOT(a) \\\r\n  sqrt( /* é */ max(a * 2., 0.0) )\r\n"
                ))
        #expect(try Files.text(folder["a.glsl"]) == main)
    }

    @Test func anExportIsEditedInsideItsStrings() throws {
        func export(_ common: String, _ image: String) -> String {
            #"{ "Shader": {"renderpass": [{"type": "common", "code": "\#(common)"},"# + "\r\n"
                + #"  {"type":"image", "inputs":[], "code":"\/\/ \u00e9 \ud83d\ude00 \"é\"\nvoid mainImage(out vec4 o, vec2 u) {\n\#(image)\n}"}]}}"#
        }
        let folder = try Folder([
            "a.json": export(#"\/\/ é\nfloat f(float x) { return sqrt(x \/ 9.); }"#, #"\to.x = f(u.x - 9.);"#)
        ])
        try Self.fix(folder, "a.json")
        let expected = export(
            #"\/\/ é\nfloat f(float x) { return sqrt(max(x / 9., 0.0)); }"#, #"\to = vec4(0.0);\n\to.x = f(u.x - 9.);"#)
        #expect(String(decoding: try folder.bytes("a.json"), as: UTF8.self) == expected)
    }

    @Test func nothingIsWrittenIfAFileHasChanged() throws {
        let folder = try Folder([
            "a.glsl": Self.image("v = f(x) + log(x + .5);", before: #"#include "b.glsl""#),
            "b.glsl": "float f(float x) { return sqrt(x); }",
        ])
        let saved = try folder.bytes("a.glsl")
        var fixer = Fixer(try scene(folder["a.glsl"]))
        try fixer.fixUndefined(at: Self.moment)
        try #require(fixer.draft.paths.count == 2)
        try folder.replace("b.glsl", with: "newer")
        #expect(failure { try fixer.draft.write() }?.code == .changedMeanwhile)
        #expect(
            try folder.bytes("a.glsl") == saved && Files.text(folder["b.glsl"]) == "newer"
                && Files.names(in: folder.path).count == 2)
    }

    @Test func aFileOutsideTheScenesFolderIsLeftAlone() throws {
        let folder = try Folder([
            "s/a.glsl": Self.image("v = f(x);", before: #"#include "../b.glsl""#),
            "b.glsl": "float f(float x) { return sqrt(x); }",
        ])
        let (fixer, left) = try Self.fix(folder, "s/a.glsl")
        #expect(fixer.draft.isEmpty && left.count == 1 && fixer.refusedFiles == [folder["b.glsl"]])
    }

    @Test(arguments: [
        ("v = float(bitfieldExtract(255, i++, 4)) / 16.;", "", "i++"),
        ("v = P(x) + .5; if (x > 5.) v = P(x++);", "#define P(a) pow(a, 3.)", "(a)"),
        ("int a[2] = int[](8, 9); a[n()] /= i; v = float(a[0]) / 9.;", "int k = 0; int n() { return k++; }", "[n()]"),
    ])
    func noEffectIsRepeated(body: String, before: String, effect: String) throws {
        let folder = try Folder(["a.glsl": Self.image(body, before: before)])
        let fixer = try Self.fix(folder, "a.glsl").fixer
        let text = try Files.text(folder["a.glsl"])
        #expect(text.ranges(of: effect).count <= (effect == "(a)" ? 2 : 1) && !text.contains("sign("), "\(text)")
        #expect(fixer.changes.isEmpty == (effect == "i++"))
    }

    @Test func aChangeIsNotMovedPastWhatReadsIt() throws {
        let before = "float s = 0.; float n() { return s += .25; } float m() { return s; }"
        let folder = try Folder(["a.glsl": Self.image("v = vec2(m(), s - n()).y + .5;", before: before)])
        try Self.fix(folder, "a.glsl")
        #expect(try !Files.text(folder["a.glsl"]).contains("changed"))
    }

    static let hashes = [
        "float h(vec2 c) { return fract(sin(dot(c, vec2(71.3, 19.7))) * 51234.5); }",
        "float h(vec2 c) { c = c * mat2(171.3, 319.7, 57.1, 213.9); return fract(sin(c.x + c.y) * 51234.5); }",
        "#define h(c) fract(5e4 * sin(dot(c, vec2(71.3, 19.7))))",
        "float h(vec2 c) { vec3 q = fract(c.xyx * 7.137); q += dot(q, q.yzx + 191.9); return fract((q.x + q.y) * q.z); }",
        "float h(vec2 c) { float n = c.x + 57. * c.y; return fract(sin(n + vec2(0, 1)) * 51234.5).y; }",
    ]

    @Test(arguments: hashes, [true, false]) func aHashBecomesOneThatDriversAgreeOn(hash: String, isModern: Bool) throws
    {
        let plain = "precision highp float;\n\(hash)\nvoid main() { gl_FragColor = vec4(h(floor(gl_FragCoord.xy))); }\n"
        let folder = try Folder(["a.glsl": isModern ? Self.image("v = h(floor(u));", before: hash) : plain])
        let moment = at(0, 64, 64)
        #expect(try Self.fix(folder, "a.glsl", at: moment).fixer.draft.isEmpty, "only when asked")
        #expect(try Self.fix(folder, "a.glsl", rounding: true, at: moment).fixer.changes.map(\.reseeds) == [true])
        let fixed = try scene(folder["a.glsl"])
        #expect(try fixed.lint(moment).verdict == .ok && fixed.compare(moment).screen.counts[.ok] == 4096)
        let values = try fixed.render(moment).picture.colours.map(\.x)
        let quarters = (0..<4).map { quarter in values.count { min(3, Int(4 * $0)) == quarter } }
        let likeness = [1, 64, 65].map { step in
            zip(values, values.dropFirst(step)).reduce(0) { $0 + ($1.0 - 0.5) * ($1.1 - 0.5) } * 12 / 4096
        }
        #expect(
            quarters.allSatisfy { abs($0 - 1024) < 120 } && likeness.allSatisfy { abs($0) < 0.08 },
            "\(quarters) \(likeness)")
        let text = try Files.text(folder["a.glsl"])
        try isModern ? Self.expectValidWebGL2(text) : Self.expectValid("#version 100\n" + text)
    }

    @Test(arguments: [
        "v = mod(floor(u.x), iResolution.x - 29.) / 3.;", "v = float(floor(u.x) * .1 * 10. < floor(u.x));",
        "v = float(mod(floor(u.x), iResolution.x - 29.) == 0.);",
    ])
    func aValueOnAJumpIsMovedOffIt(body: String) throws {
        let folder = try Folder(["a.glsl": Self.image(body)])
        try #require(try scene(folder["a.glsl"]).lint(Self.moment).verdict == .sensitive)
        #expect(try Self.fix(folder, "a.glsl", rounding: true).fixer.changes.map(\.reseeds) == [false])
        #expect(try scene(folder["a.glsl"]).lint(Self.moment).verdict == .ok)
    }
}
