import Diagnostics
import Harness

/// Processor time of whole processes at 1280x720. Start-up and compiling, measured on a 2x2 frame, are taken off each.
func measureEngine(shader: String?) throws -> Bool {
    let folder = try Folder()
    func seconds(_ words: [String]) throws -> Double {
        func run(_ size: String) throws -> Double {
            median(
                try (0..<3).map { _ in
                    try twinshade(words + [shader ?? bundledShader("canyon.frag"), "--size", size]).cpuSeconds
                })
        }
        return try run("1280x720") - run("2x2")
    }
    let record = ["record", "--frames", "1", "-o", folder["%d.png"]]
    let (driver, engine, compare) = (
        try seconds(record), try seconds(record + ["--backend", "cpu"]), try seconds(["compare"])
    )
    print("GL driver:           \(driver.fixed(2)) s")
    print(
        "CPU engine:          \(engine.fixed(2)) s, \((engine / driver).fixed(2)) times the driver (target 3, for llvmpipe)"
    )
    print("compare:             \(compare.fixed(2)) s, \((compare / engine).fixed(2)) times the engine (target 5)")
    return engine <= 3 * driver && compare <= 5 * engine
}
