import Diagnostics
import Media
import Pixels
import Platform
import Recording
import SceneLoading
import SceneModel

/// Screenshots and recordings from the window. They take the offline path, so the panel is never in them.
struct Export {
    struct Progress: Sendable {
        var share = 0.0
        var message: String
    }

    static let formats: [(label: String, ending: String)] = [
        ("mp4 (H.264)", ".mp4"), ("WebM (VP9)", ".webm"), ("ProRes 4444", ".mov"), ("GIF", ".gif"),
        ("PNG frames", "/%05d.png"), ("EXR frames", "/%05d.exr"),
    ]
    static let sizes: [(label: String, size: PixelSize?)] = [
        ("As the window", nil), ("640 × 360", PixelSize(640, 360)), ("1280 × 720", PixelSize(1280, 720)),
        ("1920 × 1080", PixelSize(1920, 1080)),
        ("1080 × 1080", PixelSize(1080, 1080)), ("3840 × 2160", PixelSize(3840, 2160)),
    ]
    static let rates = [24.0, 25, 30, 50, 60]

    var format = 0
    var size = 0
    var rate = 4
    var quality = Quality()
    var folder = "."

    func screenshot(of scene: Scene, at shown: Timeline, on contexts: JobContexts) -> Job<Progress> {
        let output = Output(freePath(for: scene, ending: ".png"), format: .png)
        var still = Still(shown.resized(to: Self.sizes[size].size ?? shown.size), to: output)
        still.quality = quality
        nonisolated(unsafe) let settings = still
        return contexts.start(Progress(message: "Drawing \(output.path)")) { job in
            var still = settings
            still.progress = { _ in try job.update() }
            try still.write(scene)
            try job.update { $0 = Progress(share: 1, message: "Saved \(output.path)") }
        }
    }

    func recording(of scene: Scene, seconds: Double, like shown: Timeline, on contexts: JobContexts) -> Job<Progress> {
        let path = freePath(for: scene, ending: Self.formats[format].ending)
        return contexts.start(Progress(message: "Recording \(path)")) { job in
            let output = Output(path, format: try OutputFormat(of: path, fallback: .png))
            // A window is any size by accident, and an even one plays everywhere.
            let even = PixelSize(max(2, shown.size.width & ~1), max(2, shown.size.height & ~1))
            var timeline = shown.resized(to: Self.sizes[size].size ?? even)
            timeline.fps = min(Self.rates[rate], output.format == .gif ? FrameStream.fastestGIF : .infinity)
            var (scene, recorder) = (
                scene, Recorder(timeline, frames: max(1, Int((seconds * timeline.fps).rounded())), to: output)
            )
            scene.stretch(over: recorder.frames, of: timeline)
            recorder.quality = quality
            recorder.progress = { done, total in
                if job.wasCancelled { throw Diagnostic.cancelled }
                job.report { $0.share = Double(done) / Double(total + 1) }
            }
            let summary = try recorder.record(scene)
            job.report {
                $0 = Progress(
                    share: 1,
                    message:
                        "\(summary.partialPath == nil ? "Saved" : "Stopped, and saved") \(summary.written) frames as \(path)"
                )
            }
        }
    }

    /// Nothing is ever overwritten.
    func freePath(for scene: Scene, ending: String) -> String {
        let name = Path.stem(
            of: Scene.builtInNames.contains(scene.request.name)
                ? scene.request.name : Files.resolved(scene.request.name) ?? "scene")
        let isFolder = ending.hasPrefix("/")
        let stem = (1...).lazy.map { Path.normalized(Path.join(folder, "\(name)-\($0)")) }.first {
            !Files.exists($0 + (isFolder ? "" : ending))
        }!
        return (isFolder ? stem.replacing("%", with: "%%") : stem) + ending
    }
}
