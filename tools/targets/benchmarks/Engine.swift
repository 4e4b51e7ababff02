import Diagnostics
import Harness

/// Processor time of whole processes at 1280x720. Start-up, measured on a 2x2 frame, is taken off each. That takes off
/// the driver's compiler. It leaves in the engine's JIT, which so small a frame does not start.
func measureEngine(shader: String?) throws -> Bool {
    let folder = try Folder()
    func seconds(_ words: [String]) throws -> Double {
        func run(_ size: String) throws -> Double {
            median(
                try (0..<5).map { _ in
                    try twinshade(words + [shader ?? bundledShader("canyon.frag"), "--size", size]).cpuSeconds
                })
        }
        return try run("1280x720") - run("2x2")
    }
    func frames(_ count: Int, on backend: String) throws -> Double {
        try seconds(["record", "--frames", "\(count)", "-o", folder["%d.png"], "--backend", backend]) / Double(count)
    }
    func show(_ label: String, _ seconds: Double, against baseline: Double, _ name: String, target: Double) -> Bool {
        let ratio = seconds / baseline
        print(
            "\(label.padded(to: 26))\(seconds.fixed(2)) s, \(ratio.fixed(2)) times \(name) (target \(target.fixed(0)))")
        return ratio <= target
    }
    let driver = try frames(1, on: "gpu")
    print("\("GL driver, one frame:".padded(to: 26))\(driver.fixed(2)) s; the targets are for llvmpipe")
    let first = try frames(1, on: "cpu")
    print(
        "\("engine, one frame:".padded(to: 26))\(first.fixed(2)) s, \((first / driver).fixed(2)) times the driver, with its JIT's start-up"
    )
    let results = [
        show(
            "engine, each of 8 frames:", try frames(8, on: "cpu"), against: try frames(8, on: "gpu"), "the driver",
            target: 1),
        show("lint:", try seconds(["lint"]), against: driver, "the driver", target: 10),
        show("compare:", try seconds(["compare"]), against: driver, "the driver", target: 10),
    ]
    return !results.contains(false)
}
