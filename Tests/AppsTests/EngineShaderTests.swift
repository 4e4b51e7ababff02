import TestSupport
import Testing

/// The shaders of engines and other hosts, as their owners have them.
@Suite struct EngineShaderTests {
    static let litVertex = """
        #version 330 core
        layout(location = 0) in vec3 aPos; layout(location = 1) in vec3 aNormal;
        uniform mat4 model, view, projection; out vec3 facing;
        void main() { facing = mat3(model) * aNormal; gl_Position = projection * view * model * vec4(aPos, 1.0); }
        """
    static let litFragment =
        "#version 330 core\nin vec3 facing; out vec4 colour;\nvoid main() { colour = vec4(0.5 * normalize(facing) + 0.5, 1); }"

    static func codes(_ outcome: Child.Outcome, _ severity: String) throws -> [String] {
        try outcome.json.required("files").asArray().flatMap { try $0.required("diagnostics").asArray() }
            .filter { $0["severity"]?.string == severity }.compactMap { $0["code"]?.string }.uniqued
    }

    @Test(arguments: [
        (
            "a.gs",
            "#version 150\nlayout(points) in; layout(points, max_vertices = 1) out; void main() { gl_Position = gl_in[0].gl_Position; EmitVertex(); }"
        ),
        ("a.tesc", "#version 320 es\nlayout(vertices = 3) out; void main() { gl_TessLevelInner[0] = 1.0; }"),
        ("a.glsl", "#version 400\nlayout(quads) in; void main() { gl_Position = vec4(gl_TessCoord, 1); }"),
        ("a.vs", "void main() { gl_Position = ftransform(); gl_FrontColor = gl_FrontLightProduct[0].diffuse; }"),
        ("a.frag", "#version 400\nuniform samplerBuffer b; out vec4 c; void main() { c = texelFetch(b, 0); }"),
        (
            "a.frag",
            "#version 450\nlayout(set = 0, binding = 0) uniform texture2D t; layout(set = 0, binding = 1) uniform sampler s;\nlayout(location = 0) out vec4 c; void main() { c = texture(sampler2D(t, s), vec2(0)); }"
        ),
        ("a.fs", "#version 330\nin Block { vec3 far; } given; out vec4 c; void main() { c = vec4(given.far, 1); }"),
        ("a.frag", "#version 460\nlayout(std430) buffer Data { vec4 v; }; out vec4 c; void main() { c = v; }"),
        ("a.glsl", "float twice(float x) { return 2.0 * x; }"),
    ])
    func anyValidShaderChecks(name: String, text: String) throws {
        let outcome = try Folder([name: text]).twinshade("check \(name) --json")
        #expect(outcome.status == 0, "\(outcome.output)")
    }

    @Test(
        arguments: [
            ("#version 110\nvoid main() { float x = 1; gl_FragColor = vec4(x); }", "implicit-conversion"),
            ("#version 120\nvoid main() { gl_FragColor = vec4(float(gl_PrimitiveID)); }", nil),
            ("int x;\n#version 330\nvoid main() {}", "wrong-version"),
        ] as [(String, String?)])
    func whatItsVersionForbidsFails(text: String, code: String?) throws {
        let outcome = try Folder(["a.frag": text]).twinshade("check a.frag --json")
        #expect(outcome.status == 2)
        if let code { #expect(try Self.codes(outcome, "error") == [code]) }
    }

    @Test(arguments: [
        ("in vec3 facing;", "in vec3 facing, other; vec3 f() { return other; }", "has no output 'other'"),
        ("in vec3 facing;", "flat in vec3 facing;", "flat here and smooth"),
        ("in vec3 facing;", "in vec3 facing; uniform mat3 view;", "mat3 here and mat4"),
    ])
    func aFolderIsLinkedByName(old: String, new: String, message: String) throws {
        let folder = try Folder([
            "good/lit_vs.glsl": Self.litVertex, "good/lit_fs.glsl": Self.litFragment, "bad/lit.vs": Self.litVertex,
            "bad/lit.fs": Self.litFragment.replacing(old, with: new),
        ])
        let outcome = try folder.twinshade("check good bad")
        #expect(
            outcome.output == "good/lit_fs.glsl: ok\ngood/lit_vs.glsl: ok\nbad/lit.fs: failed\nbad/lit.vs: failed\n")
        #expect(outcome.errors.contains("bad/lit.fs:2: error: ") && outcome.errors.contains(message))
        let compared = try folder.twinshade("compare good bad --size 32x32")
        #expect(compared.output.hasPrefix("ok         good/lit_fs.glsl\n"))
    }

    @Test(arguments: [
        ("layout(location = 1) out vec2 a; void main() { a = vec2(0); }", "link"), ("void Main() {}", "no-entry-point"),
    ])
    func aProgramThatCannotLinkFails(vertex: String, code: String) throws {
        let folder = try Folder([
            "a.vert": "#version 410\n" + vertex,
            "a.frag": "#version 410\nlayout(location = 0) in vec2 a; out vec4 c; void main() { c = a.xyxy; }",
        ])
        #expect(try Self.codes(folder.twinshade("check . --json"), "error") == [code])
    }

    @Test func aP5SketchShowsItsStandInTheRightWayUp() throws {
        let lookup =
            "uniform sampler2D tex0; varying vec2 t; void main() { gl_FragColor = texture2D(tex0, vec2(t.x, V)); }"
        let folder = try Folder([
            "a.vert":
                "attribute vec3 aPosition; varying vec2 t; void main() { t = aPosition.xy; gl_Position = vec4(aPosition * 2.0 - 1.0, 1); }",
            "a.frag": lookup.replacing("V", with: "1.0 - t.y"), "plain.frag": lookup.replacing("V", with: "t.y"),
        ])
        let tops = try ["a.frag", "plain.frag"].map { try scene(folder[$0]).render(at(0, 16, 16)).picture.rgba(3, 2) }
        #expect(steps(tops[0], from: tops[1].map(Int.init)) <= 2)
    }

    @Test func aUniformWithTwoPrecisionsDoesNotLinkOnES() throws {
        let folder = try Folder([
            "a.vert": "attribute vec4 aPos; uniform float k; void main() { gl_Position = k * aPos; }",
            "a.frag": "precision mediump float;\nuniform float k; void main() { gl_FragColor = vec4(k); }",
        ])
        #expect(try Self.codes(folder.twinshade("check a.frag --target webgl1 --json"), "error") == ["link"])
        #expect(try folder.twinshade("check a.frag").status == 0)
    }

    @Test func aFileThatIsNoShaderAndNoIncludeIsReported() throws {
        let folder = try Folder([
            "a.frag": "#include \"part.frag\"\nvoid main() { gl_FragColor = f(); }",
            "part.frag": "vec4 f() { return vec4(1); }",
            "library.glsl": "float g() { return 1.0; }", "typo.frag": "void mian() {}",
        ])
        for command in ["check .", "lint . --size 8x8"] {
            let outcome = try folder.twinshade(command)
            #expect(
                outcome.status == 2 && outcome.errors.contains("typo.frag") && !outcome.errors.contains("part.frag"))
        }
    }

    @Test(arguments: [
        ("a.gdshader", "shader_type spatial;\nvoid fragment() { ALBEDO = vec3(1); }", "Godot"),
        ("a.glsl", "//!HOOK LUMA\nvec4 hook() { return LUMA_tex(LUMA_pos); }", "mpv"),
        (
            "a.slang", "#version 450\n#pragma stage vertex\nvoid main() {}\n#pragma stage fragment\nvoid main() {}",
            "RetroArch"
        ),
    ])
    func anotherHostsLanguageIsNamedOnce(name: String, text: String, host: String) throws {
        let outcome = try Folder([name: text]).twinshade("check \(name) --json")
        #expect(try Self.codes(outcome, "error") == ["wrong-language"] && outcome.output.contains(host))
    }

    @Test(arguments: [
        ("#version 410 core\nvoid main() { gl_FragColor = vec4(1); }", ["removed-name"]),
        ("#version 330 compatibility\nvoid main() { gl_FragColor = vec4(1); }", []),
        ("#version 330\nuniform B { vec4 v; }; out vec4 c; void main() { c = v; }", ["block-layout"]),
        ("#version 330\nlayout(std140) uniform; uniform B { vec4 v; }; out vec4 c; void main() { c = v; }", []),
    ])
    func validCodeThatADriverMayTreatOtherwiseIsWarnedOf(text: String, expected: [String]) throws {
        let folder = try Folder(["a.frag": text])
        #expect(try Self.codes(folder.twinshade("check a.frag --json"), "warning") == expected)
        _ = try folder.twinshade("fix a.frag --write")
        #expect(try Self.codes(folder.twinshade("check a.frag --json"), "warning") == [])
    }

    @Test(arguments: [
        ("int(gl_FragCoord.x) & 1", true), ("side()", true), ("k & 1", false), ("i", false),
    ])
    func aSamplerIndexMustBeDynamicallyUniform(index: String, varies: Bool) throws {
        let text = """
            #version 450
            uniform sampler2D sheets[2]; uniform int k; in vec2 uv; out vec4 c;
            int side() { int s = 0; if (uv.x > 0.5) s = 1; return s; }
            void main() { c = vec4(0); for (int i = 0; i < 2; i++) { int which = \(index); c += 0.5 * texture(sheets[which], uv); } }
            """
        let folder = try Folder(["a.frag": text])
        #expect(
            try scene(folder["a.frag"]).lint(at(0, 16, 16)).findings.contains { $0.code == .samplerIndex } == varies)
        #expect(try folder.twinshade("fix a.frag --write").status == 0)
        #expect(try scene(folder["a.frag"]).compare(at(0, 16, 16)).verdict == .ok)
    }

    @Test(arguments: [
        (litVertex, litFragment, [128, 130, 255]),
        (
            "varying vec3 n; void main() {\n#include <begin_vertex>\n#include <project_vertex>\nn = normalMatrix * normal; }",
            "varying vec3 n; void main() { gl_FragColor = vec4(0.2 * n.z, 0, cameraPosition.z > 0.0, 1);\n#include <colorspace_fragment>\n}",
            [124, 0, 255]
        ),
        (
            "attribute vec3 aPosition; attribute vec2 aTexCoord; varying vec2 t; void main() { t = aTexCoord; gl_Position = vec4(aPosition * 2.0 - 1.0, 1); }",
            "varying vec2 t; uniform float uTime; void main() { gl_FragColor = vec4(t, uTime / 10.0, 1); }",
            [128, 128, 51]
        ),
        (
            "#version 330\nin vec3 vertexPosition; in vec4 vertexColor; uniform mat4 mvp; out vec4 fragColor; void main() { fragColor = vertexColor; gl_Position = mvp * vec4(vertexPosition, 1); }",
            "#version 330\nin vec4 fragColor; uniform vec4 colDiffuse; out vec4 finalColor; void main() { finalColor = 0.4 * fragColor * colDiffuse; finalColor.a = 1.0; }",
            [102, 102, 102]
        ),
        (
            "#version 110\nvoid main() { gl_Position = ftransform(); gl_FrontColor = vec4(gl_NormalMatrix * gl_Normal, 1); }",
            "#version 110\nvoid main() { gl_FragColor = gl_Color; }", [0, 0, 255]
        ),
        (
            "void main() { gl_Position = ftransform(); }",
            "void main() { gl_FragColor = gl_FrontMaterial.diffuse * gl_LightSource[0].diffuse * gl_LightSource[0].position.z; }",
            [204, 204, 204]
        ),
        (
            "attribute vec3 aPos; uniform mat4 view, projection; void main() { gl_Position = (projection * mat4(mat3(view)) * vec4(aPos, 1)).xyww; }",
            "void main() { gl_FragColor = vec4(0, 1, 0, 1); }", [0, 255, 0]
        ),
    ])
    func aPairDrawsWithNoTyping(vertex: String, fragment: String, middle: [Int]) throws {
        let folder = try Folder(["a.vert": vertex, "a.frag": fragment])
        let pair = try scene(folder["a.frag"])
        #expect(steps(try pair.render(at(2, 65, 65)).picture.rgba(32, 32), from: middle + [255]) <= 3)
        #expect(pair.warnings.filter { $0.severity == .warning && $0.code != .removedName }.isEmpty)
    }

    @Test func aSceneMapsOtherNames() throws {
        let folder = try Folder([
            "scene.json":
                #"{"version": 1, "shader": "a.frag", "names": {"p": "position", "clock": "time", "whole": "model-view-projection"}}"#,
            "a.vert": "attribute vec4 p; uniform mat4 whole; void main() { gl_Position = whole * p; }",
            "a.frag": "uniform float clock; void main() { gl_FragColor = vec4(clock / 10.0, 1, 0, 1); }",
        ])
        let picture = try scene(folder["scene.json"]).render(at(2, 32, 32)).picture
        #expect(picture.rgba(16, 16) == [51, 255, 0, 255] && picture.rgba(0, 0) == [0, 0, 0, 255])
    }

    @Test(arguments: [
        ("uniform sampler2D screen; varying vec4 vertTexCoord, vertColor; void main() { gl_FragColor = vertColor * texture2D(screen, vertTexCoord.st); }"),
        ("#version 110\nuniform sampler2D texture; void main() { gl_FragColor = gl_Color * texture2D(texture, gl_TexCoord[0].xy); }"),
        ("void mainImage(out vec4 c, vec2 p) { c = p.x < iCurrentCursor.x + iTimeCursorChange ? texture(iChannel0, p / iResolution.xy) : iCurrentCursorColor; }"),
        """
        #pragma parameter GAIN "Gain" 1.0 0.0 2.0 0.1
        #ifdef VERTEX
        attribute vec4 VertexCoord, TexCoord; uniform mat4 MVPMatrix; varying vec2 t;
        void main() { gl_Position = MVPMatrix * VertexCoord; t = TexCoord.xy; }
        #elif defined(FRAGMENT)
        uniform sampler2D Texture; uniform float GAIN; varying vec2 t;
        void main() { gl_FragColor = GAIN * texture2D(Texture, t); }
        #endif
        """,
    ])
    func aFilterShowsItsInputUpright(text: String) throws {
        let folder = try Folder(["a.glsl": text])
        let picture = Picture(
            size: PixelSize(2, 2), bytes: [255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 9, 9, 9, 255])
        try folder.write(picture.png(), to: "in.png")
        let name = ["screen", "iChannel0", "Texture"].first(where: text.contains) ?? "texture"
        #expect(try folder.twinshade("render a.glsl --input \(name)=in.png --size 2x2 -o out.png").status == 0)
        #expect(try folder.picture("out.png").bytes == picture.bytes)
    }

    @Test func ourOwnZerosAreNamedAndNotCured() throws {
        let folder = try Folder([
            "a.frag":
                "#version 120\nuniform vec2 extent; uniform float tuned = 0.5;\nvoid main() { gl_FragColor = vec4(gl_FragCoord.xy / extent * tuned, 0, 1); }"
        ])
        #expect(
            try scene(folder["a.frag"]).warnings.map(\.message) == [
                "nothing sets extent, so it stays 0; give values as --set extent=VALUE"
            ])
        #expect(try scene(folder["a.frag"], set: ["extent": "8,8"]).warnings.isEmpty)
        let fixed = try folder.twinshade("fix a.frag --unsafe")
        #expect(fixed.output.isEmpty && fixed.errors.contains("once extent has a value"))
        #expect(try folder.twinshade("test . --update").errors.contains("[flat-golden]"))
    }
}
