import Diagnostics
import Harness
import JSON
import Platform

private func settings(_ values: String...) -> [String] { values.flatMap { ["--set", $0] } }

/// Steps a second at constant density and on a dense recipe. The baseline of each is a tenth as many particles.
func measureSwarm(shader: String?) throws -> Bool {
    let folder = try Folder([
        // Strong separation keeps the particles evenly spread, and so the candidates at about 200.
        "sparse": "1 * (30, 2, 6, 0.02, 0.1, 30, 0.05, 0.5)", "dense": "1 * (300, 4, 10, 0.9, 0.5, 0.1, 0.05, 0.5)",
    ])
    let isSoftware = try usesSoftware()
    func sparse(_ count: Int) -> [String] {
        let spread = 30.03 * (9 * Double(count) / 200).squareRoot()
        return ["swarm", "--size", "64x64", "--input", "recipe=" + folder["sparse"]]
            + settings("count=\(count)", "world=wrap", "spread=\(spread)")
    }
    func stepSeconds(_ words: [String], steps: Int) throws -> Double {
        let result = try bench(words + ["--fps", "60/\(steps)", "--frames", "3"])
        let drawing = result["passes"]?.array?.first { $0["name"]?.string == "comet" }?["ms"]?.number ?? 0
        return (try result.required("frame_ms").asNumber() - drawing) / 1000 / Double(steps)
    }
    func referenceSeconds(_ count: Int) throws -> Double {
        let words = ["render"] + sparse(count) + ["--backend", "reference", "--dump", "camera=/dev/null", "--frame"]
        // The same steps for both sizes: a swarm that has settled costs less than one that has not.
        let steps = 30
        return median(
            try (0..<3).map { _ in try twinshade(words + ["\(steps)"]).cpuSeconds - twinshade(words + ["0"]).cpuSeconds
            }) / Double(steps)
    }
    let (count, steps) = isSoftware ? (200_000, 4) : (1_000_000, 200)
    let (large, small) = (
        try stepSeconds(sparse(count), steps: steps), try stepSeconds(sparse(count / 10), steps: steps)
    )
    let cpu = try referenceSeconds(200_000) / referenceSeconds(20000)
    let denseCount = isSoftware ? 8192 : 270_336
    let dense =
        ["swarm", "--size", "64x64", "--input", "recipe=" + folder["dense"]]
        + settings("count=\(denseCount)", "solver=all-pairs")
    let pairs = Double(denseCount * denseCount) / (try stepSeconds(dense, steps: 4))
    let rate = 1000 / (try bench(["swarm", "--time", "5", "--frames", "300"]).required("frame_ms").asNumber())
    print(
        "sparse:              \(count) particles at \((1 / large).fixed(1)) steps/s (target on an H100: 500 for a million)"
    )
    print("ten times as many:   \((large / small).fixed(1)) times the time, and \(cpu.fixed(1)) on the CPU (target 12)")
    print(
        "dense:               \(pairs.significant(3)) pair tests/s with \(denseCount) particles (target on an H100: 1e12)"
    )
    print("default, 1280x720:   \(rate.fixed(0)) frames/s (target 60)")
    let shown = Machine.variable("DISPLAY") == nil ? [] : try windowRates(of: "swarm")
    if !shown.isEmpty {
        print("in the window:       \(shown[1].fixed(0)) frames/s, and \(shown[0].fixed(0)) with the panel")
    }
    return large <= 12 * small && cpu <= 12 && ([rate] + shown).min()! >= 60
        && (isSoftware || large <= 1.0 / 500 && pairs >= 1e12)
}

/// Two benchmark places. The baseline is plain perturbation, with no skipping.
func measureDeepZoom(shader: String?) throws -> Bool {
    let isSoftware = try usesSoftware()
    let near =
        ["deep-zoom", "--size", isSoftware ? "320x180" : "1080p"]
        + settings(
            "center_x=-0.743643887037158704752191506114774", "center_y=0.131825904205311970493132056385139",
            "zoom=1e30", "iterations=100000")
    let far =
        ["deep-zoom", "--size", isSoftware ? "96x54" : "1080p"]
        + settings(
            "center_x=-0.0494700290631040937516922267273536301187457124882248793181",
            "center_y=-0.6747875758446753640113920531305976563347707068224034806980", "zoom=1e50", "iterations=263010")
    func seconds(_ words: [String]) throws -> Double {
        try bench(words + ["--frames", "1"]).required("frame_ms").asNumber() / 1000
    }
    let (frame, whole) = (try seconds(near), try twinshade(["render"] + near + ["-o", "/dev/null"]).seconds)
    let (skipping, plain) = (try seconds(far), try seconds(far + settings("skip=false")))
    print(
        "1e30 at \(near[2]):".padded(to: 21)
            + "\(frame.fixed(2)) s a frame (target on an H100: 1); \(whole.fixed(2)) s as a whole `render`")
    print(
        "1e50 at \(far[2]):".padded(to: 21)
            + "\(skipping.fixed(2)) s; plain \(plain.fixed(2)) s, \((plain / skipping).fixed(1)) times as long (target 10)"
    )
    return plain >= 10 * skipping && (isSoftware || frame < 1)
}
