import Diagnostics
import Harness

/// Past each limit, how soon the refusal comes under a cap of 4 GB and 20 s. Below them, what ten times the size costs.
func measureLimits(shader: String?) throws -> Bool {
    func times(_ count: Int, _ text: String) -> String { String(repeating: text, count: count) }
    func passes(_ count: Int) -> String {
        #"{"version": 1, "passes": ["# + times(count, #"{"fragment": "plain.frag"},"#) + "]}"
    }
    func source(_ count: Int) -> String {
        (0..<count).map { "float f\($0)(float x) { return x + \($0).; }\n" }.joined() + plain
    }
    func controls(_ count: Int) -> String {
        (0..<count).map { "uniform float u\($0); // = 0.5 in 0..2\n" }.joined() + plain
    }
    func findings(_ count: Int) -> String {
        let sums: String = (1...count).map { "s += pow(x + \($0)e-4, 2.) * .01;\n" }.joined()
        return "void main() { float x = gl_FragCoord.x / 32. - .5, s = 0.;\n\(sums)gl_FragColor = vec4(s); }"
    }
    let plain = "void main() { gl_FragColor = gl_FragCoord / 999.; }"
    var files = [
        "plain.frag": plain, "huge.frag": times(17 << 20, " "), "passes.json": passes(257),
        "deep.json": times(100_000, "["),
        "macros.frag": (0..<40).map { "#define M\($0) M\($0 + 1) M\($0 + 1)\n" }.joined() + "M0",
        "uniforms.frag":
            "struct S { float a; }; uniform S s[60000][60000]; void main() { gl_FragColor = vec4(s[1][1].a); }",
        "endless.frag": "void main() { float x = 0.; while (gl_FragCoord.x > 0.) x++; gl_FragColor = vec4(x); }",
        "typo.frag":
            "void main() { float t = 0., s = 0.; for (; t < 1.; t + .1) s += sin(s); gl_FragColor = vec4(s); }",
        "array.frag": "uniform int k; void main() { float a[10000]; a[k] = 1.; gl_FragColor = vec4(a[k + 1]); }",
        "calls.frag": "float f0(float x) { return sin(x); }\n"
            + (0..<40).map { "float f\($0 + 1)(float x) { return f\($0)(f\($0)(x)); }\n" }.joined()
            + "void main() { gl_FragColor = vec4(f40(gl_FragCoord.x)); }",
        "findings.frag": findings(30), "more-findings.frag": findings(300),
        "controls.frag": controls(300), "more-controls.frag": controls(3000),
        "small.frag": source(300), "large.frag": source(3000), "few.json": passes(25), "many.json": passes(250),
    ]
    for depth in 0..<70 { files["nest\(depth).frag"] = "#include \"nest\(depth + 1).frag\"" }
    for index in 0..<200 {
        for suite in index < 20 ? ["few", "many"] : ["many"] {
            files["\(suite)/\(index).frag"] = "void main() { oops\(index); }"
        }
    }
    let folder = try Folder(files)
    func run(_ line: String) throws -> Child.Outcome {
        try Child(
            ["prlimit", "--as=4000000000", "timeout", "-s", "KILL", "20", Child.twinshade]
                + line.split(separator: " ").map(String.init), in: folder
        ).wait()
    }
    var isMet = true
    for line in [
        "check huge.frag", "check macros.frag", "check nest0.frag", "check deep.json", "check passes.json",
        "check uniforms.frag",
        "render julia --size 200000x200000 -o a.png", "record julia --size 20000x20000 --frames 1 -o %d.png",
        "render swarm --set count=4000001 -o a.png", "render swarm --time 1e8 -o a.png",
        "render endless.frag --backend cpu --size 8x8 -o a.png", "lint typo.frag", "render array.frag -o a.png",
        "render calls.frag -o a.png", "lint plain.frag --size 16384x8192",
        "render plain.frag --size 16384x8192 -o a.exr",
        "render mandelbrot --set iterations=60000 --set skip_interior=false --size 4k --timeout 1 -o a.png",
    ] {
        let outcome = try run(line)
        let message = outcome.errors.lines.first { $0.contains("error: ") } ?? ""
        let code = message.split(separator: "[").last?.dropLast() ?? ""
        print("\(outcome.seconds.fixed(2)) s, \(outcome.peakMegabytes.fixed(0)) MB, \(code)".padded(to: 36) + line)
        isMet = isMet && outcome.status == 2 && outcome.seconds < 10
    }
    let render = "render -o a.png"
    for (name, small, large) in [
        ("source", "check small.frag", "check large.frag"), ("passes", "\(render) few.json", "\(render) many.json"),
        ("controls", "check controls.frag", "check more-controls.frag"), ("broken shaders", "test few", "test many"),
        ("findings", "fix findings.frag --write", "fix more-findings.frag --write"),
        ("pixels", "\(render) julia --size 1280x720", "\(render) julia --size 4048x2277"),
        (
            "frames", "record julia --size 320x180 -o %d.png --frames 60",
            "record julia --size 320x180 -o %d.png --frames 600"
        ),
    ] {
        let (one, ten) = (try run(small), try run(large))
        print(
            "ten times the \(name):".padded(to: 32)
                + "\((ten.cpuSeconds / one.cpuSeconds).fixed(1)) times the processor time (target 12)")
        isMet =
            isMet && [one, ten].allSatisfy { $0.status == (name == "broken shaders" ? 2 : 0) }
            && ten.cpuSeconds <= 12 * one.cpuSeconds
    }
    return isMet
}
