import Compare
import Diagnostics
import JSON
import SceneModel
import ShaderVM

private let pixel = Option("pixel", "X,Y", help: "the pixel, from the top left")
private let watch = Option("watch", "NAME", help: "show every value of this one variable instead")
private let pass = Option("pass", "NAME", help: "the pass to trace (the last that draws the pixel)")

extension Subcommand {
    static let trace = Subcommand(
        name: "trace", operands: "SCENE", summary: "Print one pixel's values, line by line",
        details: "It runs on the CPU. A long loop shows its first two and last two turns.",
        options: [pixel, watch, pass] + Option.moment + Option.scene + [.target, .precision] + Option.headless,
        examples: ["julia --pixel 640,300", "julia --pixel 640,300 --watch z --precision 64"]
    ) { arguments in
        let text = try arguments.required(pixel)
        guard let numbers = TypedValue.read(text)?.values, numbers.count == 2, let x = Int(exactly: numbers[0]),
            let y = Int(exactly: numbers[1])
        else { throw Diagnostic(.badValue, "--pixel takes two whole numbers, such as 640,360; not '\(text)'") }
        let timeline = try arguments.timeline()
        let result = try arguments.scene().trace(
            timeline, x: x, y: y, pass: arguments[pass], watching: arguments[watch], precision: arguments.precision())
        let entries = arguments.has(watch) ? result.trace.watched.map(Trace.Entry.assignment) : result.trace.entries
        let rows = result.rows(
            entries, digits: try arguments.precision() == .double ? 15 : 7, showsTurns: arguments.has(watch))
        let colour = (0..<4).map { Double(result.colour[$0]) }
        let width = rows.map(\.place.description.count).max() ?? 0
        var lines =
            ["pixel \(x),\(y) of pass '\(result.pass)'"]
            + rows.map { row in
                row.place.description.padded(to: width) + "  "
                    + String(repeating: "  ", count: row.depth) + row.text
                    + (row.causes.isEmpty ? "" : "   <- undefined: " + row.causes.joined(separator: ", "))
            }
        if result.trace.watched.count == Trace.mostWatched {
            lines.append("… only the first \(Trace.mostWatched) values are shown")
        }
        lines.append("stored colour: (\(colour.map { $0.significant(4) }.joined(separator: ", ")))")
        arguments.print(
            lines.joined(separator: "\n"),
            json: ["pixel": [x, y], "pass": result.pass, "colour": colour, "steps": result.json(entries)])
        return .success
    }
}

extension PixelTrace {
    fileprivate func json(_ entries: [Trace.Entry]) -> [JSON] {
        entries.map { entry in
            switch entry {
            case .assignment(let step):
                let causes = self.causes(of: step).map(\.hazard.rawValue)
                return step.place.json.adding([
                    "name": step.name, "type": step.type?.description, "value": step.type.map { _ in step.values },
                    "turns": step.turns, "undefined": causes.isEmpty ? nil : causes,
                ])
            case .call(let call):
                return call.place.json.adding(["call": call.name, "steps": json(call.turns[0].entries)])
            case .loop(let loop):
                return loop.place.json.adding([
                    "loop": loop.turns.map { ["turn": $0.number, "steps": json($0.entries)] as JSON }
                ])
            }
        }
    }
}
