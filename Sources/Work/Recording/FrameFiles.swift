import Diagnostics
import Media
import Platform
import SceneLoading
import SceneModel

/// A recording as numbered files. Each carries a fingerprint of all that its picture depends on, so that a recording
/// can be resumed with no other record of it, and two different ones are never mixed.
struct FrameFiles {
    let pattern: FramePattern
    private let timeline: Timeline
    private let ending: [UInt8]
    private let fingerprint: Fingerprint

    init(_ recorder: Recorder, scene: Scene, device: Device) throws {
        (pattern, timeline) = (try FramePattern(recorder.output.path), recorder.timeline)
        ending = recorder.output.format.lastBytes
        let contents = try scene.files.paths.map { path in
            Fingerprint().adding(try scene.files.head(of: path, count: 64 << 20)).adding("\(Files.size(path) ?? 0)")
                .description
        }
        let values =
            scene.parameters.map { "\($0)=\($1)" }
            + scene.keyframes.tracks.flatMap { name, track in
                track.keys.map {
                    "\(name) \($0.time) \($0.value) \($0.easing.rawValue) \($0.isLogarithmic ?? track.parameter.isLogarithmic) \($0.isSpline)"
                }
            }
        // Which file is which input matters, and where the files lie does not.
        let inputs = scene.graph.inputs.map { "\($0.name)=\(Path.name(of: $0.source.description))" }
        let (quality, output) = (recorder.quality, recorder.output)
        let job =
            "\(scene.imported.dialect) \(timeline.size) \(timeline.fps) \(quality.supersample) \(quality.moments) \(quality.shutter)"
        let options = scene.request.options
        let choices: [String] =
            options.defines.map { "-D \($0)=\($1)" }.sorted()
            + [options.model.map(Path.name), options.isMultisampled ? "msaa" : nil].compactMap(\.self)
        let parts: [String] =
            contents.sorted() + values.sorted() + inputs + choices + [
                job, "\(output.format.rawValue) \(output.quality) \(device.name)",
            ]
        fingerprint = parts.reduce(Fingerprint()) { $0.adding($1) }
    }

    func comment(for frame: Int) -> String {
        "Twinshade \(fingerprint.adding((timeline[frame].replay?.clock ?? timeline[frame].time).fixed(6)))"
    }

    /// Whether this frame is there already. A file from some other recording is an error.
    func has(_ frame: Int) throws -> Bool {
        let path = pattern.path(frame: frame)
        // We write files whole, but a power cut or a broken copy may leave one cut short.
        guard let size = Files.size(path), size > 0,
            try Files.read(path, limit: .max, from: max(0, size - ending.count)) == ending
        else { return false }
        guard try Files.read(path, limit: .max, stoppingAfter: 1024).contains(Array(comment(for: frame).utf8)) else {
            throw Diagnostic(
                .cannotResume,
                "the scene or the settings have changed since this frame was recorded; record without --resume, or elsewhere",
                at: SourcePlace(path))
        }
        return true
    }
}
