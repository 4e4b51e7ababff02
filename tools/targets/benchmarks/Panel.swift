import Diagnostics
import Foundation
import Harness
import JSON
import Platform

/// A window on one shader, with the panel.
private final class Window {
    let folder: Folder
    let child: Child

    init(_ text: String, scene: String = "a.frag") throws {
        folder = try Folder(["a.frag": text])
        child = try Child([Child.twinshade, "run", scene, "--json"], in: folder)
        guard eventually({ child.errorsSoFar.contains("[loaded]") }) else { throw HarnessFailure(child.errorsSoFar) }
        try send("mousemove", "1400", "700")
    }

    func send(_ words: String...) throws { try Child(["xdotool"] + words).wait() }

    /// Milliseconds from the pointer's reaching the help button to that button's lighting up: median and slowest.
    func delays() throws -> (median: Double, slowest: Double) {
        let screen = try Screen()
        var delays: [Double] = []
        for turn in 0..<40 {
            Thread.sleep(forTimeInterval: .random(in: 0.03...0.06))
            let (before, start) = (screen.rgb(x: 1582, y: 22), Machine.now)
            screen.movePointer(x: turn % 2 == 0 ? 1592 : 1500, y: turn % 2 == 0 ? 28 : 5)
            _ = eventually(within: 3, every: 0.001) { screen.rgb(x: 1582, y: 22) != before }
            delays.append(1000 * (Machine.now - start))
        }
        return (median(delays), delays.max()!)
    }
}

/// How soon the panel answers while the scene is busy. The baseline is the same with a still scene.
func measurePanel(shader: String?) throws -> Bool {
    func looping(_ turns: Int) -> String {
        "uniform float u_time; void main() { float x = u_time; for (int i = 0; i < \(turns); i++) x = sin(x + gl_FragCoord.x); gl_FragColor = vec4(x); }"
    }
    let slow = try shader.map { try Files.text($0) } ?? looping(400)
    let steps = (0..<3000).map { "x = sin(x * \(Double($0) + .random(in: 0..<1)) + p);" }.joined(separator: "\n")
    let situations: [(name: String, text: String, begin: (Window) throws -> Void)] = [
        ("a still scene", "void main() { gl_FragColor = vec4(1); }", { _ in }), ("slow frames", slow, { _ in }),
        (
            "a long compile", looping(1),
            {
                try $0.folder.replace(
                    "a.frag", with: "void main() { float x = 0., p = gl_FragCoord.x; \(steps) gl_FragColor = vec4(x); }"
                )
            }
        ),
        ("a comparison", slow, { try $0.send("key", "c") }), ("a recording", slow, { try $0.send("key", "v") }),
    ]
    var isMet = true
    for (name, text, begin) in situations {
        let window = try Window(text)
        try begin(window)
        let (median, slowest) = try window.delays()
        print("\(name):".padded(to: 21) + "median \(median.fixed(0)) ms (target 50), slowest \(slowest.fixed(0))")
        isMet = isMet && median <= 50
    }
    let paused = try Window(looping(1))
    try paused.send("key", "space")
    Thread.sleep(forTimeInterval: 1)
    let before = try paused.child.usage().cpuSeconds
    Thread.sleep(forTimeInterval: 5)
    let idle = (try paused.child.usage().cpuSeconds - before) / 5
    print("paused:              \((100 * idle).fixed(1))% of a core (target 1)")
    return isMet && idle <= 0.01
}

/// Frames a second in the real window, with and without the panel.
func windowRates(of scene: String) throws -> [Double] {
    try [false, true].map { hidesPanel in
        let child = try Child([Child.twinshade, "run", scene, "--json"] + (hidesPanel ? ["--no-panel"] : []))
        Thread.sleep(forTimeInterval: 10)
        child.send(SIGTERM)
        return try JSON(parsing: child.wait().output, at: SourcePlace("run")).required("frames_per_second").asNumber()
    }
}

/// Memory over a thousand saves, one in three of them broken. The baseline is that after the first two hundred.
func measureSoak(shader: String?) throws -> Bool {
    let original = try Files.text(shader ?? bundledShader("gradient.frag"))
    let window = try Window(original)
    var early = 0.0
    for save in 1...1000 {
        let length = window.child.errorsSoFar.utf8.count
        try window.folder.replace(
            "a.frag", with: original + (save % 3 == 0 ? "\nbroken\(save)" : "\nuniform float u\(save);"))
        guard eventually(every: 0.002, { window.child.errorsSoFar.utf8.count > length }) else {
            throw HarnessFailure("save \(save) was lost")
        }
        if save == 200 { early = try window.child.usage().megabytes }
    }
    let late = try window.child.usage().megabytes
    print(
        "resident memory:     \(early.fixed(0)) MB after 200 saves, \(late.fixed(0)) MB after 1000 (target: within 5%)")
    return late <= 1.05 * early
}
