import Diagnostics
import Harness

/// Processor time of whole processes. What the same command takes for next to no work is taken off each, which takes off
/// start-up and the driver's compiler.
func measureCompute(shader: String?) throws -> Bool {
    let folder = try Folder()
    let sizes = (work: ["--size", "1280x720"], idle: ["--size", "2x2"])
    func simulation(_ settings: String...) -> (work: [String], idle: [String]) {
        let words = ["--size", "16x16"] + settings.flatMap { ["--set", $0] }
        return (words + ["--frame", "20"], words + ["--frame", "1"])
    }
    let cases: [(name: String, scene: String, words: (work: [String], idle: [String]))] =
        shader.map { [($0, $0, sizes)] } ?? [
            ("tilt-shift", "tilt-shift", sizes),
            (
                "life", bundledShader("life"),
                simulation()
            ),
            ("swarm, all pairs", "swarm", simulation("count=8192", "solver=all-pairs")),
            ("swarm, bins", "swarm", simulation("count=40000", "spread=8000", "solver=bins")),
            ("deep-zoom", "deep-zoom", (["--size", "320x180"], sizes.idle)),
        ]
    print("scene".padded(to: 18) + "driver  engine (target 2 times llvmpipe)  checking (target 10 times the engine)")
    var isMet = true
    for (name, scene, words) in cases {
        func seconds(_ command: String...) throws -> Double {
            func run(_ more: [String]) throws -> Double {
                median(try (0..<3).map { _ in try twinshade(command + [scene] + more).cpuSeconds })
            }
            return try run(words.work) - run(words.idle)
        }
        let driver = try seconds("render", "-o", folder["a.png"])
        let engine = try seconds("render", "-o", folder["a.png"], "--backend", "cpu")
        // A trace plays the scene once with every check, which `lint` follows with trials of other rounding and order.
        let checking = try seconds("trace", "--vertex", "0")
        print(
            name.padded(to: 18) + "\(driver.fixed(2)) s  "
                + "\(engine.fixed(2)) s, \((engine / driver).fixed(2)) times".padded(to: 34)
                + "\(checking.fixed(2)) s, \((checking / engine).fixed(1)) times")
        isMet = isMet && engine <= 2 * driver && checking <= 10 * engine
    }
    return isMet
}
