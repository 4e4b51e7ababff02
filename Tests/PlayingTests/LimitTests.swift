import CGL
import GLBackend
import Glibc
import TestSupport
import Testing

@Suite struct LimitTests {
    static let white = "void main() { gl_FragColor = vec4(1); }"

    /// Each function calls the one before it twice.
    static func doubling(_ levels: Int) -> String {
        "uniform float u; float f0(float x) { return sin(x); }\n"
            + (0..<levels).map { "float f\($0 + 1)(float x) { return f\($0)(f\($0)(x)); }\n" }.joined()
            + "void main() { gl_FragColor = vec4(f\(levels)(u)); }"
    }

    static var usesLLVMPipe: Bool { (try? withGPU { $0.renderer.isLLVMpipe }) == true }

    @Test(arguments: [
        "render two.json --backend cpu -o a.png", "lint two.json", "compare two.json", "lint a.frag --size 8192x8192",
        "render a.frag --size 16384x8192 -o a.exr", "record a.frag --size 16384x8192 --frames 1 -o %d.exr",
        "render doubling.frag -o a.png", "render mesh.json --backend cpu -o a.png",
    ])
    func tooMuchIsRefusedUnderAMemoryCap(line: String) throws {
        let image = #"{"size": [16384, 8192], "format": "rgba32f"}"#
        let folder = try Folder([
            "a.frag": Self.white, "doubling.frag": Self.doubling(40),
            "two.json":
                #"{"version": 1, "images": {"a": \#(image), "b": \#(image)}, "passes": [{"fragment": "a.frag"}]}"#,
            "mesh.json":
                #"{"version": 1, "passes": [{"vertex": "wide.vert", "fragment": "wide.frag", "mesh": {"columns": 2048, "rows": 2048}}]}"#,
            "wide.vert":
                "in vec4 a_position; out mat4 m[3]; void main() { gl_Position = a_position; m[0] = m[1] = m[2] = outerProduct(a_position, a_position); }",
            "wide.frag": "in mat4 m[3]; out vec4 c; void main() { c = m[0] * m[1] * m[2] * vec4(1); }",
        ])
        let words = line.split(separator: " ").map(String.init)
        let outcome = try Child(["prlimit", "--as=4000000000", Child.twinshade] + words, in: folder).wait()
        #expect(outcome.status == 2 && outcome.errors.contains("[too-large]"), "\(outcome.errors)")
    }

    @Test(.enabled(if: usesLLVMPipe)) func aHugeWrittenArrayIsRefusedOnLLVMPipeAlone() throws {
        let text = "uniform int k;\nvoid main() { float a[5000];\na[k] = 1.; gl_FragColor = vec4(a[k]); }"
        #expect(refusal(["a.frag": text]) == "a.frag:3 too-large")
        #expect(
            try withScene(["a.frag": text]) { try $0.render(at(), on: .cpu).picture.rgba(0, 0) } == [
                255, 255, 255, 255,
            ])
    }

    @Test(.enabled(if: usesLLVMPipe)) func aSlowDriverCompileIsNamedAndCanBeEnded() throws {
        let folder = try Folder(["a.frag": Self.doubling(12)])
        let timed = try folder.twinshade("render a.frag --size 8x8 -o a.png --timeout 8")
        #expect(timed.errors.contains(/a\.frag: error: .* still compiling this shader \[timeout\]/))
        let child = try Child([Child.twinshade, "record", "a.frag", "--frames", "2", "-o", "a.y4m"], in: folder)
        #expect(eventually { folder.names().count > 1 })
        child.send(SIGTERM)
        #expect(try child.wait().errors.contains("[interrupted]") && folder.names() == ["a.frag"])
    }

    @Test(arguments: [("for (; t < 1.; t + .1) sum += .01;", 3), ("while (gl_FragCoord.x > 40.) sum = sin(sum);", 3)])
    func anEndlessLoopIsNamed(loop: String, line: Int) throws {
        let text =
            "void main() { float t = 0., sum = 0.;\nfor (int i = 0; i < 9; i++) sum += t;\n\(loop)\ngl_FragColor = vec4(sum); }"
        let error = try withScene(["a.frag": text]) { scene in failure { try scene.lint(at(0, 64, 16)) } }
        #expect(error?.code.rawValue == "endless-loop" && error?.place?.line == line)
    }

    @Test func aLongLoopIsNotEndless() throws {
        let text =
            "void main() { int n = 0; while (n < 20000 * int(gl_FragCoord.x)) n++; gl_FragColor = vec4(n / 20000) / 255.; }"
        #expect(
            try withScene(["a.frag": text]) { try $0.render(at(0, 16, 2), on: .cpu).picture.rgba(15, 0) } == [
                15, 15, 15, 15,
            ])
    }

    @Test(arguments: [60_000, 100_000]) func aLongLoopRunsToItsEndOnAnyDriver(turns: Int) throws {
        let folder = try Folder([
            "a.frag": """
            uniform int turns;
            void main() { int n = 0; while (n < (gl_FragCoord.x < 1. ? turns : 1)) n++; gl_FragColor = vec4(n == turns); }
            """
        ])
        let outcome = try folder.twinshade("render a.frag --size 64x1 -o a.png --set turns=\(turns)")
        #expect(outcome.status == 0)
        #expect(try folder.picture("a.png").rgba(0, 0)[0] == 255)
        #expect(turns > 65_535 || !outcome.errors.contains("[driver-loop-limit]"))
    }

    @Test(arguments: [(GL_TIMEOUT_EXPIRED, true), (GL_TIMEOUT_EXPIRED, false), (GL_WAIT_FAILED, false), (0, false)])
    func aLostContextEndsTheWaitForAFrame(status: Int32, saysSo: Bool) {
        let error = failure { try ReadbackRing.awaitFence(waitASecond: { GLenum(status) }, isContextLost: { saysSo }) }
        #expect(error?.code.rawValue == "driver")
    }

    /// Larger than one band of a read-back.
    @Test func everyRowOfALargeFloatImageIsReadBack() throws {
        let text = "void main() { gl_FragColor = gl_FragCoord; }"
        let picture = try withScene(["a.frag": text]) { scene in
            try withGPU { try Inspector(scene).floats(of: Graph.screen, at: at(0, 16384, 1030), on: $0) }
        }
        #expect([0, 5, 6, 1029].map { picture[x: 16383, fromTop: $0].y } == [1029.5, 1024.5, 1023.5, 0.5])
    }
}
