import TestSupport
import Testing

@Suite struct PlainGLSLTests {
    @Test func hostUniformsAndOrientation() throws {
        let shader = """
            uniform vec2 u_resolution; uniform float u_time; uniform int u_frame; varying vec2 v_texcoord;
            void main() { gl_FragColor = vec4(gl_FragCoord.y / u_resolution.y, v_texcoord.x, u_time / 10., float(u_frame) / 255.); }
            """
        #expect(try pixel(["a.frag": shader], time: 2) == [239, 16, 51, 120])
    }

    @Test func everyKindOfUniformCanBeSet() throws {
        let shader = """
            #version 330
            struct Light { vec2 place; bool isOn; };
            uniform Light lights[2]; uniform mat2 m; uniform int n[3]; uniform uint u; uniform vec2 u_mouse;
            uniform float k = 0.2; uniform float gain; // = 0.4 in 0..1
            out vec4 o;
            void main() { o = vec4(lights[1].isOn ? lights[1].place.y + m[1][0] : 0., n[2] + int(u), u_mouse.x, 255. * (k + gain)) / 255.; }
            """
        let settings: KeyValuePairs = [
            "lights[1].isOn": "true", "lights[1].place": "vec2(1, 2)", "m": "1,2,30,4", "n[2]": "-3", "u": "10",
            "u_mouse": "9,0",
        ]
        #expect(try pixel(["a.frag": shader], set: settings) == [32, 7, 9, 153])
    }

    @Test func imagesAreUprightAndKnowTheirSize() throws {
        let folder = try Folder([
            "a.frag": """
            uniform sampler2D u_tex0; uniform vec2 u_tex0Resolution;
            void main() { gl_FragColor = texture2D(u_tex0, gl_FragCoord.xy / u_tex0Resolution); }
            """
        ])
        try Files.write(Picture.quadrants.png(), to: folder["in.png"])
        let picture = try scene(folder["a.frag"], inputs: ["u_tex0": folder["in.png"]]).render(at(0, 2, 2)).picture
        #expect([picture.rgba(0, 0), picture.rgba(1, 0), picture.rgba(0, 1)] == [red, green, blue])
        let photo = try scene(folder["a.frag"], inputs: ["u_tex0": fixture("red-over-blue.jpg")]).render(at(0, 32, 32))
            .picture
        #expect(photo.rgba(4, 4)[0] > 240 && photo.rgba(4, 28)[2] > 240)
    }

    @Test func includesAreRelativeAndReadOnce() throws {
        let files: KeyValuePairs = [
            "a.frag":
                "#include \"lib/b.glsl\"\n#pragma include \"c.glsl\"\n#if 0\n#include \"absent\"\n#endif\nvoid main() { gl_FragColor = b(); }",
            "lib/b.glsl": "#include \"../c.glsl\"\nvec4 b() { return c; }",
            "c.glsl": "const vec4 c = vec4(0, 1, 0, 1);",
        ]
        #expect(try pixel(files) == green)
    }

    @Test(arguments: [
        "#define F(x) x\n#define G(a, b) a ## b\nvoid main() { gl_FragColor = F( ) G(ve, c4)(F(F(0)), 1, 0, 1); }",
        "#define A vec4(0, \\\n 1, 0, 1)\n#if defined(A) && (1 << 2) == 4 && !B\nvoid main() { gl_FragData[0] = A; }\n#else\nno\n#endif",
        "#version 100\nprecision mediump float;\n#ifdef GL_ES\nvoid main() { lowp float buffer = 1., filter = 0., texture = 1.; gl_FragColor = vec4(filter, buffer, 0, texture); }\n#endif",
        "#version 300 es\nprecision highp float; out vec4 a;\nvoid main() { a = vec4(0, __VERSION__ == 300, 0, __LINE__ == 3); }",
        "void main() { float lowp = 1., precision; float mat4x2 = 0.; precision = 1.; gl_FragColor = vec4(mat4x2, lowp, 0, precision); }",
        "#version 120\ninvariant varying vec4 v_color; varying vec2 uv; invariant uv;\nvoid main() { gl_FragColor = v_color * vec4(0, 1, 0, 1); }",
        "float x = 1.;\n#define x (x - 1.)\nvoid main() { gl_FragColor = vec4(x, 1, 0, 1); }",
    ])
    func olderAndOdderGLSLRuns(text: String) throws { #expect(try pixel(["a.frag": text]) == green) }

    @Test func errorsNameTheAuthorsLine() {
        let main = "#include \"b.glsl\"\n\nvoid main() { gl_FragColor = vec4(f()); }"
        #expect(
            refusal(["a.frag": main, "b.glsl": "/* one\ntwo */\nfloat f() { return oops; }"]) == "b.glsl:3 undeclared")
        #expect(refusal(["a.frag": main, "b.glsl": "\n\n\n\n"]) == "a.frag:3 compile")
        #expect(refusal(["a.frag": main]) == "a.frag:1 missing-include")
        #expect(refusal(["a.frag": "\n#ifdef A\n"]) == "a.frag:2 preprocessor")
        #expect(refusal(["a.frag": "float f;"]) == "a.frag no-entry-point")
    }

    @Test func runawayIncludesAndMacrosAreRefused() throws {
        #expect(refusal(["a.frag": "#include \"b\"", "b": "\n#include \"a.frag\""]) == "b:2 include-cycle")
        let doubling = (1...40).map { "#define M\($0) M\($0 - 1) M\($0 - 1)\n" }.joined()
        #expect(refusal(["a.frag": doubling + "M40"]) == "a.frag:41 too-large")
        let folder = try Folder(
            Dictionary(uniqueKeysWithValues: (0...70).map { ("\($0).frag", "#include \"\($0 + 1).frag\"") }))
        #expect(failure { try Scene(folder["0.frag"]) }?.code.rawValue == "too-deep")
    }
}
