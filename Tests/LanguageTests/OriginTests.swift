import Diagnostics
import GLSLOrigins
import Testing

struct OriginTests {
    static let body = "uniform float gain;\nvoid main() {\n    colour = vec4(gain * 0.25);\n}\n"

    func file(_ text: String, _ path: String) throws -> OriginFile {
        try OriginFile(saved: Array(text.utf8), path: path)
    }

    func traced(_ shader: String, among files: KeyValuePairs<String, String>, opened: Bool = true) throws
        -> TracedShader
    {
        TracedShader(Array(shader.utf8), among: try files.map { (try file($1, $0), opened) })
    }

    func edited(_ shader: String, from text: String, at path: String, _ old: String, _ new: String) throws
        -> StitchedShader
    {
        let first = TracedShader(Array(shader.utf8), among: [(try file(text, path), path.hasSuffix("glsl"))])
        return try StitchedShader(first) { _ in try file(text.replacing(old, with: new), path) }
    }

    func words(_ shader: StitchedShader) -> String {
        String(decoding: shader.text, as: UTF8.self).filter { !$0.isWhitespace }
    }

    @Test(arguments: [
        ("a.glsl", body, 3),
        ("a.glsl", "\u{FEFF}// é\r\n" + body.replacing("\n", with: "\r\n"), 4),
        ("a.cpp", "int x;\nauto text = R\"glsl(\n\(body))glsl\";\nint y;", 5),
        (
            "a.c",
            "char *text =\n\"uniform float gain;\\n\" // why\n\"void main() {\\n\"\n\"colour = vec4(gain * 0.25);\\n}\\n\";",
            4
        ),
        (
            "a.js",
            "const text = ['uniform float gain;',\n'void main() {',\n'colour = vec4(gain * 0.25);',\n'}'].join('\\n');",
            3
        ),
        ("a.js", "const text = `\(body)`;", 3),
        ("a.html", "<script id=\"a\" type=\"x\">\n\(body)</script>", 4),
        ("a.lua", "local text = [[\n\(body)]]", 4),
        ("a.py", "text = \"\"\"\n\(body)\"\"\"", 4),
        ("a.py", "text = f\"\"\"\n\(body.replacing("{", with: "{{").replacing("}", with: "}}"))\"\"\"", 4),
    ])
    func anEditReachesAShaderHoweverItIsKept(path: String, text: String, line: Int) throws {
        let shader = try edited(
            "#version 330\nout vec4 colour;\n" + Self.body, from: text, at: path, "0.25", "0.5 + gain")
        #expect(words(shader) == "#version330outvec4colour;uniformfloatgain;voidmain(){colour=vec4(gain*0.5+gain);}")
        let lines = String(decoding: shader.text, as: UTF8.self).lines
        let changed = try #require(lines.firstIndex { $0.contains("0.5") })
        #expect(shader.place(line: changed + 1, column: nil) == SourcePlace(path, line: line))
        #expect(shader.place(line: 1, column: nil) == nil)
    }

    @Test func whatTheProgramRewritesCannotBeEditedButTheRestCan() throws {
        let text =
            "uniform float gain;\nvoid main() {\n    float level = $LEVEL$;\n    colour = vec4(gain * level * 0.25);\n}\n"
        let shader = text.replacing("$LEVEL$", with: "3.0").replacing("void", with: "const float added = 1.0; void")
        #expect(
            words(try edited(shader, from: text, at: "a.glsl", "0.25", "0.5")).hasSuffix(
                "1.0;voidmain(){floatlevel=3.0;colour=vec4(gain*level*0.5);}"))
        let error = #expect(throws: Diagnostic.self) { try edited(shader, from: text, at: "a.glsl", "LEVEL", "OTHER") }
        #expect(error?.code == .cannotReload && error?.place?.line == 3)
    }

    @Test func eachPassOfAFileGetsOnlyItsOwnEdits() throws {
        let passes = ["return 2.0 * tex(pos) - 0.5 * around(pos);", "return vec4(0.25, 0.9, 0.8, 1.0) * tex(pos);"]
        let text = passes.map { "//!HOOK MAIN\n//!BIND HOOKED\nvec4 hook() {\n    \($0)\n}\n" }.joined()
        let shaders = try passes.map {
            try edited(
                "vec4 hook() { \($0) }\nvoid main() { vec4 c = vec4(0.0, 1.0); c = hook(); }", from: text, at: "a.glsl",
                "0.25", "0.75")
        }
        #expect(shaders.map { words($0).contains("0.75") } == [false, true])
        #expect(shaders.map { $0.linesLeftOut[0].lines } == [[9], []])
    }

    @Test func aFileThatIsOnlyAlikeIsNoOrigin() throws {
        let other = Self.body.replacing("gain * 0.25", with: "1.0 - gain / 3.0")
        #expect(
            try traced(Self.body, among: ["like.frag": other, "own.frag": Self.body]).excerpts.map(\.path) == [
                "own.frag"
            ])
        #expect(try traced(Self.body, among: ["like.frag": other], opened: false).excerpts.isEmpty)
    }

    @Test func anExcerptKeepsNothingOfTheStatementBeforeIt() throws {
        let excerpt = try traced(Self.body, among: ["a.py": "key = \"secret\"\ntext = \"\"\"\(Self.body)\"\"\""])
            .excerpts[0]
        #expect(excerpt.before == ["text", "=", "\"", "\"", "\""])
    }

    @Test(arguments: [
        ("0:12(5): error: `x' undeclared", 5), ("0(12) : error C1008: `x' undeclared", nil),
        ("ERROR: 0:12: `x' undeclared", nil),
    ])
    func eachDriversLogGivesItsLine(log: String, column: Int?) {
        let entry = DriverLog.errors(in: "0:3(1): warning: unused\n" + log)[0]
        #expect(entry.line == 12 && entry.column == column && entry.reason.hasSuffix("`x' undeclared"))
    }
}
