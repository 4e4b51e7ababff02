import Glibc
import TestSupport
import Testing

extension WindowTests {
    @Test func aKilledWorkerIsReplaced() throws {
        let folder = try Folder(["a.frag": "void main() { gl_FragColor = vec4(1); }"])
        let window = try Child([Child.twinshade, "run", "a.frag", "--size", "8x8", "--no-panel"], in: folder)
        #expect(eventually { window.errorsSoFar.contains("[loaded]") })
        let worker = try #require(window.children.first)
        kill(worker, SIGKILL)
        try folder.replace("a.frag", with: "void main() { oops; }")
        #expect(eventually { window.errorsSoFar.contains("[undeclared]") })
    }
}
