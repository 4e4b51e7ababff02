import Window

private let noPanel = Option("no-panel", help: "show the picture alone")

extension Subcommand {
    static let run = Subcommand(
        name: "run", operands: "[SCENE]", summary: "Open a window that reloads the scene on every save",
        details: """
            Drag to pan, turn the wheel to zoom about the pointer, right-drag to move `c`.
            Space pauses, R restarts time, 0 resets the parameters, Escape quits.
            """,
        options: Option.moment + Option.scene + [noPanel], examples: ["julia", "waves.frag --input u_tex0=photo.jpg"]
    ) { arguments in
        Interruption.catchSignals()
        try Workbench.run(
            arguments.request(for: arguments.operands.first ?? "julia"), from: arguments.timeline()[0],
            isCancelled: { Interruption.reason != nil }, report: Console.report)
        return .success
    }
}
