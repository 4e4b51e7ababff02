import TestSupport
import Testing

@Suite struct CompileErrorTests {
    /// Each as `line:column code`.
    static func errors(_ text: String, named name: String = "a.frag") throws -> [String] {
        let folder = try Folder([name: text])
        return SceneRequest(folder[name]).diagnostics().filter { $0.severity == .error }.map {
            "\($0.place?.line ?? 0):\($0.place?.extent?.column ?? 0) \($0.code)"
        }
    }

    @Test func everyErrorIsReportedOnce() throws {
        let text = """
            void main() {
                float a = first + first;
                vec3 b = vec2(1);
                float c = nothing(1.0), d = first.xy;
                gl_FragColor = vec4(second, third, b.xy);
            }
            """
        #expect(
            try Self.errors(text) == [
                "2:15 undeclared", "3:10 compile", "4:15 compile", "5:25 undeclared", "5:33 undeclared",
            ])
    }

    @Test func errorsAfterASyntaxErrorAreReportedToo() throws {
        let text = "void main() {\n  float a = 1.0\n  vec2 b = (a +;\n  a = b.x + oops;\n  gl_FragColor = vec3(a);\n}"
        #expect(try Self.errors(text) == ["2:13 compile", "3:16 compile", "4:13 undeclared", "5:3 compile"])
    }

    @Test func aSyntaxErrorQuotesTheAuthorsWord() throws {
        let error = failure {
            try withScene(["a.frag": "void main() { float a = 1. gl_FragColor = vec4(a); }"]) { _ in }
        }
        #expect(error?.message == "syntax error: expected ';', found 'gl_FragColor'")
    }

    @Test func eachPassAndEachDirectiveHasItsErrors() throws {
        let pass = #"{"type": "TYPE", "code": "void mainImage(out vec4 o, vec2 p) { o = TYPE_; }"}"#
        let passes = ["buffer", "image"].map { pass.replacing("TYPE", with: $0) }.joined(separator: ",")
        #expect(
            try Self.errors(#"{"renderpass": [\#(passes)]}"#, named: "a.json") == [
                "1:42 undeclared", "1:42 undeclared",
            ])
        #expect(
            try Self.errors("#include \"x\"\n#defin A\nvoid main() {}") == [
                "1:1 missing-include", "2:1 unknown-directive",
            ])
    }

    @Test func aMessageShowsTheLineAndTheMacro() throws {
        let folder = try Folder([
            "a.frag": "#define GLOW(x) (x * gain)\nvoid main() {\n\tgl_FragColor = vec4(GLOW(2.0));\n}"
        ])
        let outcome = try folder.twinshade("check a.frag --json")
        #expect(
            outcome.errors == """
                a.frag:3: error: 'gain' is not declared [undeclared]
                    3 |  gl_FragColor = vec4(GLOW(2.0));
                      |                      ^~~~~~~~~
                  in macro 'GLOW', defined at a.frag:1
                    1 | #define GLOW(x) (x * gain)
                      |                      ^~~~

                """)
        let error = try #require(try outcome.json["files"]?.array?.first?["diagnostics"]?.array?.first)
        #expect(["line", "column", "end_line", "end_column"].map { error[$0]?.number } == [3, 22, 3, 31])
        #expect(error["macros"]?.array?.first?["name"]?.string == "GLOW")
    }

    @Test(arguments: [
        ("a.glsl", "void mainImage(out vec4[() {}]", "1:26 compile"),
        (
            "a.fsh", "void main() { vec4 c = u_tint.x * texture2D(u_texture, v_tex_coord);\ngl_FragColor = c *",
            "2:18 compile"
        ),
        ("a.frag", "void main() { # }", "1:15 compile"),
        ("a.frag", "void main() { float a = \"x\" \\ 1; }", "1:25 compile"),
        ("a.metal", "#include <metal_stdlib>\nusing namespace metal;", "1:11 wrong-language"),
        ("a.frag", "float4 main(float2 uv : TEXCOORD0) : SV_Target { return 1; }", "1:38 wrong-language"),
        ("a.comp", "layout(local_size_x = 1) in;\nvoid main() { oops; }", "2:15 undeclared"),
    ])
    func theFirstErrorIsTheRealOne(name: String, text: String, expected: String) throws {
        #expect(try Self.errors(text, named: name).first == expected)
    }

    @Test(arguments: [
        (
            "a.comp",
            "layout(local_size_x = 16) in; buffer b { float v[]; }; void main() { v[gl_LocalInvocationID.x] = 1.; }"
        ),
        ("a.vert", "attribute vec4 a_position; void main() { gl_Position = a_position; }"),
    ])
    func aLooseShaderIsCheckedAsItsStage(name: String, text: String) throws {
        #expect(try Self.errors(text, named: name) == [])
        let folder = try Folder([name: text])
        #expect(failure { try Scene(folder[name]) }?.message.contains("name it in a scene.json") == true)
    }
}
