import Diagnostics
import Foundation
import Harness
import Platform

/// From the start of a save to the changed pixel on the X server, in a 1280x720 window that is animating.
/// The baseline is what the same save costs without hot reloading: a fresh `render` process.
func measureReloading(shader: String?) throws -> Bool {
    let original = try String(contentsOfFile: shader ?? bundledShader("gradient.frag"), encoding: .utf8)
    // No shader cache can have seen this text, and its corner shows which save it is.
    let salt = Double.random(in: 0..<0.1)
    func text(_ save: Int) -> String {
        """
        #define main original
        \(original)
        #undef main
        void main() { original(); if (gl_FragCoord.x < 20.0) gl_FragColor = vec4(\(Double(save) + salt) / 255.0, 1.0, 0.0, 1.0); }
        """
    }
    let folder = try Folder(["a.frag": text(0)])
    let screen = try Screen()
    let window = try Child([Child.twinshade, "run", folder["a.frag"], "--no-panel"])
    func shows(_ save: Int, within seconds: Double) -> Bool {
        eventually(within: seconds, every: 0.001) { screen.rgb(x: 5, y: 5) == [UInt8(save), 255, 0] }
    }
    guard shows(0, within: 20) else { throw HarnessFailure("the window did not open: \(window.errorsSoFar)") }
    var delays: [Double] = []
    for save in 1...100 {
        Thread.sleep(forTimeInterval: .random(in: 0.02...0.08))
        let start = Machine.now
        try (save % 2 == 0 ? folder.replace : folder.overwrite)("a.frag", text(save))
        if shows(save, within: 2) { delays.append(1000 * (Machine.now - start)) }
    }
    window.send(SIGTERM)
    try window.wait()
    guard !delays.isEmpty else { throw HarnessFailure("no save was shown") }
    let restart = median(
        try (101...105).map { save in
            try folder.replace("a.frag", with: text(save))
            return 1000 * (try twinshade(["render", folder["a.frag"], "-o", folder["a.png"]]).seconds)
        })
    print("save to pixel:       median \(median(delays).fixed(1)) ms (target 50), slowest \(delays.max()!.fixed(1)) ms")
    print("saves lost:          \(100 - delays.count) of 100")
    print("a fresh render:      \(restart.fixed(0)) ms, \((restart / median(delays)).fixed(1)) times as long")
    return median(delays) <= 50 && delays.count == 100
}
