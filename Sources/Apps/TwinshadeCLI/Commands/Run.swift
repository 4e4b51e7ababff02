import JSON
import Window

private let noPanel = Option("no-panel", help: "show the picture alone; Tab brings the panel back")
private let interval = Option(
    "frame-interval", "N", help: "draw for every Nth refresh of the display: 2 halves the rate (1)")
private let restart = Option("restart-on-reload", help: "go back to time 0 on every save")

extension Subcommand {
    static let run = Subcommand(
        name: "run", operands: "[SCENE]", summary: "Open a window that reloads the scene on every save",
        details: """
            With no scene it opens a gallery. --size is that of the picture, in pixels on any screen.
            Drag to pan, turn the wheel to zoom about the pointer, and press H for the other keys.
            """,
        options: Option.moment + Option.scene + [.exact, .target] + [noPanel, interval, restart, .followLinks, .json],
        examples: ["julia", "waves.frag --input u_tex0=photo.jpg"]
    ) { arguments in
        Interruption.catchSignals()
        var options = Workbench.Options(start: try arguments.timeline()[0])
        (options.request, options.showsPanel) = (
            try arguments.operands.first.map(arguments.request), !arguments.has(noPanel)
        )
        (options.interval, options.restartsOnReload) = (
            try arguments.integer(interval, in: 1...60) ?? 1, arguments.has(restart)
        )
        let summary = try Workbench.run(
            options,
            isCancelled: { Interruption.reason != nil }, report: Console.report)
        if arguments.has(.json) {
            Console.print(
                ([
                    "frames": summary.frames,
                    "frames_per_second": Double(summary.frames - 1) / max(summary.seconds, 1e-9),
                ] as JSON).text())
        }
        return .success
    }
}
