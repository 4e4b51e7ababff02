import Diagnostics
import JSON
import Media
import Platform
import Recording
import SceneLoading

private let frames = Option("frames", "N", help: "how many frames to time (about a second of them)")
private let output = Option(
    "output", short: "-o", "FILE", help: "record to here and keep it, instead of scratch PNG frames")
private let passesOnly = Option("passes-only", help: "do not time a recording")

extension Subcommand {
    static let bench = Subcommand(
        name: "bench", operands: "SCENE", summary: "Time each pass, and say where a recording's time goes",
        options: [frames, output, passesOnly] + Option.moment + Option.scene + [.exact] + Option.writing + Option.gpus
            + Option.headless,
        examples: ["julia --size 4k", "swarm --set count=100000 --set spread=10000", "waves.frag -o waves.mp4"]
    ) { arguments in
        let (timeline, scene, device) = (try arguments.timeline(), try arguments.scene(), try arguments.gpu())
        let count = try arguments.integer(frames, in: 1...Limits.frames)
        let timing = try SceneTimer(scene).timeFrames(timeline, frames: count, on: device)
        func row(_ label: String, _ milliseconds: Double, _ note: String = "") -> String {
            "  " + (label.padded(to: 28) + " " + "\(milliseconds.fixed(3)) ms".padded(to: 14) + note).trimmed
        }
        let perFrame = 1000 / Double(timing.frames)
        var lines = [
            "\(scene.request.name) at \(timeline.size) on \(timing.renderer), each of \(timing.frames) frames:"
        ]
        lines += timing.passes.map {
            row(
                $0.name, $0.seconds * perFrame,
                $0.path ?? "\((Double($0.runs) / Double(timing.frames)).significant(3)) runs")
        }
        lines.append(
            row(
                "whole frame", timing.seconds * perFrame,
                "\((Double(timing.frames) / timing.seconds).fixed(1)) frames/s"))
        var json: JSON = [
            "renderer": timing.renderer.name, "software": timing.renderer.isSoftware, "frames": timing.frames,
            "frame_ms": timing.seconds * perFrame,
            "passes": timing.passes.map {
                ["name": $0.name, "path": $0.path, "runs": $0.runs, "ms": $0.seconds * perFrame] as JSON
            },
        ]
        if !arguments.has(passesOnly) {
            let scratch = try ScratchFolder()
            let destination = try arguments.output(
                arguments[output] ?? Path.join(scratch.path, "%d.png"), fallback: .raw)
            var recorder = Recorder(timeline, frames: count ?? min(timing.frames, 16 * Machine.cores), to: destination)
            recorder.quality = try arguments.quality()
            let start = Machine.now
            let summary = try withExtendedLifetime(scratch) { try recorder.record(scene, on: device) }
            let (seconds, each) = (Machine.now - start, 1000 / Double(summary.written))
            let shading = timing.passes.reduce(0) { $0 + $1.seconds } * perFrame
            let onGPU = (summary.drawingSeconds + summary.readingSeconds) * each
            let stages: [(name: String, ms: Double)] = [
                ("shading", shading), ("read-back", max(0, onGPU - shading)),
                ("encoding", summary.encodingSeconds * each / Double(Machine.cores)),
                (
                    destination.format.isVideo ? "ffmpeg" : "writing",
                    summary.writingSeconds * each / Double(destination.format.isStill ? Machine.cores : 1)
                ),
            ]
            let limit = stages.max { $0.ms < $1.ms }!.name
            lines.append(
                "recording \(summary.written) frames as \(destination.format.rawValue) on \(Machine.cores) cores, each frame:"
            )
            lines += stages.map { row($0.name, $0.ms, $0.name == limit ? "the limit" : "") }
            lines.append(
                row("all, overlapped", seconds * each, "\((1000 / (seconds * each)).fixed(1)) frames/s with start-up"))
            json["recording"] = [
                "format": destination.format.rawValue, "frames": summary.written, "frame_ms": seconds * each,
                "limit": limit,
                "bytes": summary.bytes, "stages": stages.map { ["name": $0.name, "ms": $0.ms] as JSON },
            ]
        }
        arguments.print(lines.joined(separator: "\n"), json: json)
        return .success
    }
}
