import Compare
import Media
import Platform
import TwinshadeKit

private let against = Option("against", "WHO", help: "reference, the Swift answer for a built-in scene")
private let output = Option("output", short: "-o", "FILE", help: "a PNG of GPU, CPU and verdict map, side by side")
private let tolerance = Option("tolerance", "N", help: "the difference that still counts as equal, in 255ths (3)")
private let strict = Option("strict", help: "exit 1 on any verdict but ok")

extension Subcommand {
    static let compare = Subcommand(
        name: "compare", operands: "SCENE", summary: "Hold the GPU's frame to the CPU's",
        options: [against, output, tolerance, strict] + Option.moment + Option.scene + [.json],
        examples: ["mandelbrot --against reference -o difference.png"]
    ) { arguments in
        let timeline = try arguments.timeline()
        let picturePath = try arguments[output].map(pngPath)
        let tolerance = try arguments.number(tolerance, in: 0...255).map(Float.init) ?? Judgement.defaultTolerance
        let _: Comparison.Opponent? = try arguments.choice(against)
        let scene = try arguments.scene()
        if let warning = scene.staleReferenceWarning { Console.report(warning) }
        let comparison = try scene.compareWithReference(timeline, tolerance: tolerance)
        if let picturePath { try Files.write(comparison.screen.sideBySide.png(), to: picturePath) }
        arguments.print(comparison.summary, json: comparison.json)
        return comparison.verdict >= (arguments.has(strict) ? .sensitive : .mismatch) ? .difference : .success
    }
}
