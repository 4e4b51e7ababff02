import Diagnostics
import JSON
import Media
import Platform
import TwinshadeKit

private let output = Option("output", short: "-o", "PATTERN", help: "where the frames go, such as 'frames/%05d.png'")
private let frames = Option("frames", "N", help: "how many frames")
private let duration = Option("duration", "SECONDS", help: "how long, instead of --frames")

extension Subcommand {
    static let record = Subcommand(
        name: "record", operands: "SCENE", summary: "Write an animation as numbered PNG frames",
        details: "Files count from 0. Frame i is at --time + i/fps, however long it takes to draw.",
        options: [output, frames, duration] + Option.moment + Option.scene + [.backend, .precision, .json],
        examples: [
            "genie --duration 0.6 -o 'genie/%03d.png'", "waves.frag --frames 240 --fps 24 --size 4k -o 'out/%05d.png'",
        ]
    ) { arguments in
        let timeline = try arguments.timeline()
        let pattern = try FramePattern(pngPath(arguments.required(output)))
        let count = try frameCount(arguments, fps: timeline.fps)
        var scene = try arguments.scene()
        scene.stretch(over: count, of: timeline)
        var bar = ProgressBar(total: count)
        var recorder = Recorder(timeline, frames: count, to: pattern)
        recorder.progress = { done in
            if Interruption.isRequested, done < count {
                throw Diagnostic("interrupted", "stopped early; every file written is whole")
            }
            bar.show(done)
        }
        Interruption.catchSignals()
        let start = Machine.now
        let outcome = Result { try recorder.record(scene, on: arguments.device(for: scene)) }
        bar.erase()
        let renderer = try outcome.get()
        let seconds = Machine.now - start
        arguments.print(
            "wrote \(count) frames of \(timeline.size), \(pattern.path(frame: 0)) to \(pattern.path(frame: count - 1)), "
                + "at \((Double(count) / seconds).fixed(1)) frames/s, drawn by \(renderer)",
            json: [
                "output": arguments[output], "frames": count, "fps": timeline.fps, "width": timeline.size.width,
                "height": timeline.size.height, "seconds": seconds, "renderer": renderer.name,
                "software": renderer.isSoftware,
            ])
        return .success
    }
}

private func frameCount(_ arguments: Arguments, fps: Double) throws -> Int {
    guard arguments.has(frames) != arguments.has(duration) else {
        throw Diagnostic("usage", "say how much to record with either --frames N or --duration SECONDS")
    }
    if let count = try arguments.integer(frames, in: 1...Limits.frames) { return count }
    let seconds = try arguments.number(duration, in: 0.000_001...Double(Limits.frames) / fps) ?? 0
    return max(1, Int((seconds * fps).rounded()))
}
