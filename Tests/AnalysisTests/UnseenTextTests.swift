import TestSupport
import Testing

/// `fix` respects the text that did not run: other branches, other values of a macro, and other scenes.
@Suite struct UnseenTextTests {
    static let later = at(3, 48, 32)

    /// Each has a finding with no macro defined, and must draw as before with `OTHER` defined as 5.
    @Test(arguments: [
        ("#ifndef OTHER\n#define OTHER 4\n#endif", "v = float(i % OTHER) / 5.;", "uint(OTHER)"),
        (
            "#ifdef OTHER\n#define POWER 3.\n#else\n#define POWER 2.\n#endif", "v += pow(x, POWER) * .2;",
            "powOfAnySignOr(x, POWER,"
        ),
        (
            "#ifndef OTHER\nvec2 f(vec2 p) { return normalize(p); }\n#else\nvec2 f(vec2 p) { return p; }\n#endif",
            "v = f(vec2(i, 0)).x * normalize(vec2(i - 1, 0)).x;", "normalizeOrZero(p)"
        ),
        (
            "#ifdef OTHER\n#define T vec3\n#else\n#define T vec2\n#endif", "T w; T p = T(i); v = normalize(p).x + w.x;",
            "T w = T(0)"
        ),
        (
            "#define CUBE(a) pow(a, 3.)", "v += CUBE(x) * .1;\n#ifdef OTHER\nv += CUBE(x++) * .1 + x * .1;\n#endif",
            "powOfAnySignOr(a, 3., 0.0)"
        ),
        (
            "#ifdef OTHER\nvec2 normalizeOrZero(vec2 v) { return v; }\n#endif", "v = normalize(vec2(i, 0)).x;",
            "normalizeOrZero2("
        ),
        ("#define vector 2.", "v = normalize(vec2(i, 0)).x / vector;", "vec2 vector_"),
        (
            "void f(float x, out float y) {\n#ifndef OTHER\n    x *= 2.;\n#endif\n    if (x > 0.) y = 1.;\n}",
            "f(x, v);", "{ y = 0.0;\n#ifndef"
        ),
        ("", "v = normalize(vec2(i, 0)).x * float(__LINE__) / 9.;", "normalizeOrZero("),
    ])
    func otherMacrosDrawAsBefore(before: String, body: String, expected: String) throws {
        let folder = try Folder(["a.glsl": FixTests.image(body, before: before)])
        func pictures() throws -> [Picture] {
            try [[:], ["OTHER": "5"]].map { try FixTests.nvidia(folder["a.glsl"], at: Self.later, defining: $0) }
        }
        let originals = try pictures()
        let (fixer, left) = try FixTests.fix(folder, "a.glsl")
        let text = try folder.text("a.glsl")
        #expect(left.map(fixer.reason) == [] && text.contains(expected), "\(text)")
        #expect(try zip(pictures(), originals).map { FixTests.apart($0, $1) } == [0, 0])
    }

    @Test(arguments: [
        ("#define TWICE 2 * i", "v = float(8 / TWICE + 8 / (i * 0 + 1)) / 99.;", ""),
        ("#define HALF i / 2", "v = float(8 / HALF) / 9.;", "cut across"),
        ("#define max(a, b) ((a) + (b))", "v = normalize(vec2(i, 0)).x + 1.;", ""),
        ("", "float a\n#if MODE == 1\n= .5\n#endif\n; v = a;", "cut across"),
        ("#define abs(a) (a)", "v = pow(x, 2.);", "redefines"),
        ("struct S { float a;\n#ifdef OTHER\nfloat b;\n#endif\n};", "S s; v = s.a;", "types may be others"),
    ])
    func whatCannotBeEditedIsLeftWithAReason(before: String, body: String, reason: String) throws {
        let folder = try Folder(["a.glsl": FixTests.image(body, before: before)])
        let original = try FixTests.nvidia(folder["a.glsl"])
        let (fixer, left) = try FixTests.fix(folder, "a.glsl")
        #expect(try FixTests.apart(FixTests.nvidia(folder["a.glsl"]), original) == 0)
        #expect(reason.isEmpty || left.map(fixer.reason).contains { $0.contains(reason) }, "\(left.map(fixer.reason))")
    }

    @Test func aGlobalStaysInItsBranch() throws {
        let code = """
            precision highp float; uniform float u_time;
            #ifdef SLOW
            float t = u_time * 0.1;
            #else
            float t = u_time * 0.5;
            #endif
            void main() { gl_FragColor = vec4(t); }
            """
        let folder = try Folder(["a.frag": code])
        let outcome = try folder.twinshade("fix a.frag --target webgl1 --write")
        #expect(try outcome.status == 1 && outcome.errors.contains("inside an #if") && folder.text("a.frag") == code)
    }

    @Test func aGlobalThatAParameterHidesIsStillSet() throws {
        let folder = try Folder([
            "a.glsl": """
            vec2 p = vec2(iTime * .2, 0.);
            float disc(vec2 q) { return step(length(q - p - .3), .2); }
            void mainImage(out vec4 O, vec2 p) { O = vec4(disc(gl_FragCoord.xy / iResolution.y)); }
            """
        ])
        let before = try FixTests.nvidia(folder["a.glsl"], at: Self.later)
        #expect(try folder.twinshade("fix a.glsl --target webgl2 --write").status == 0)
        #expect(
            try folder.text("a.glsl").contains("setGlobals();")
                && FixTests.nvidia(folder["a.glsl"], at: Self.later) == before)
    }

    @Test func aUniformKeepsADefaultThatIsAnExpression() throws {
        let code =
            "precision highp float;\nuniform vec3 sky = vec3(51., 102., 255.) / 255.;\nvoid main() { gl_FragColor = vec4(sky, 1.); }"
        let folder = try Folder(["a.frag": code])
        #expect(try folder.twinshade("fix a.frag --target webgl1 --write").status == 0)
        #expect(try FixTests.nvidia(folder["a.frag"]).rgba(0, 0) == [51, 102, 255, 255])
    }

    /// Only `a.frag` is named. `other/b.frag` includes the same file.
    @Test(arguments: [
        ("float t = u_time * .5;", "", "t", "", "t", "webgl1", false),
        ("float half__of(float x) { return x * .5; }", "", "half__of(1.)", "", "half__of(.5)", "webgl1", false),
        (
            "float f(float x) { return normalize(vec2(x, 0.)).x; }", "", "f(floor(gl_FragCoord.x / 8.))",
            "float normalizeOrZero(vec2 v) { return .5; }", "f(1.) * normalizeOrZero(vec2(1))", "desktop", true
        ),
        (
            "float f(float x) { return pow(x, POWER); }", "#define POWER 2.", "f(gl_FragCoord.x / 48. - .5)",
            "#define POWER 3.",
            ".5 + 4. * f(gl_FragCoord.x / 48. - .5)", "desktop", true
        ),
    ])
    func aSceneThatSharesAnIncludeDrawsAsBefore(
        library: String, ownHead: String, own: String, otherHead: String, other: String, target: String, isEdited: Bool
    ) throws {
        func shader(_ head: String, _ include: String, _ value: String) -> String {
            "precision highp float; uniform float u_time;\n\(head)\n#include \"\(include)\"\nvoid main() { gl_FragColor = vec4(\(value)); }"
        }
        let folder = try Folder([
            "lib.glsl": library, "a.frag": shader(ownHead, "lib.glsl", own),
            "other/b.frag": shader(otherHead, "../lib.glsl", other),
        ])
        let before = try FixTests.nvidia(folder["other/b.frag"], at: Self.later)
        let outcome = try folder.twinshade("fix a.frag --write --target \(target)")
        #expect(
            try (folder.text("lib.glsl") != library) == isEdited && outcome.status == (isEdited ? 0 : 1),
            "\(outcome.errors)")
        #expect(try FixTests.nvidia(folder["other/b.frag"], at: Self.later) == before)
    }

    @Test func aFileMovesToES300OnRequest() throws {
        let code =
            "precision highp float;\nvarying vec2 v_texcoord; uniform sampler2D tex;\nvoid main() { gl_FragColor = texture2D(tex, v_texcoord); }"
        let folder = try Folder(["a.frag": code])
        #expect(try folder.twinshade("fix a.frag --target webgl2").output.isEmpty)
        #expect(try folder.twinshade("fix a.frag --es300").status == 2)
        #expect(try folder.twinshade("fix a.frag --target webgl2 --es300 --write").status == 0)
        #expect(try folder.text("a.frag").hasPrefix("#version 300 es\n"))
        try FixTests.expectValid(folder.text("a.frag"))
        let branching = code + "\n#if 0\nfloat smooth;\n#endif\n"
        try folder.replace("a.frag", with: branching)
        #expect(try folder.twinshade("fix a.frag --target webgl2 --es300 --write").errors.contains("`smooth`"))
        #expect(try folder.text("a.frag") == branching)
    }
}
