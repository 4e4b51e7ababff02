// The public API. All else in the package is `package` or narrower, and free to change. docs/library.md describes it.

import Compare
import Diagnostics
import Media
import Pixels
import Recording
import SceneLoading
import SceneModel

/// A loaded scene: a built-in one, a shader file in any dialect, or a scene folder.
///
/// Every call is synchronous, needs no display, and may be made from any thread, several at once.
public struct ShaderScene: Sendable {
    /// Who draws.
    public enum Processor: Sendable {
        /// Twinshade's engine. It needs no GL driver, and gives the same picture on every machine.
        case cpu
        /// The first GPU, or Mesa's llvmpipe where there is none.
        case gpu
    }

    /// A vendor whose GPUs the engine can stand in for.
    public struct GPU: Hashable, Sendable {
        public static let nvidia = GPU(arithmetic: .nvidia)

        fileprivate let arithmetic: Arithmetic
    }

    /// A frame's size in pixels, and its moment in seconds of scene time.
    public struct Frame: Sendable {
        public var width: Int
        public var height: Int
        public var time: Double

        public init(width: Int = 1280, height: Int = 720, time: Double = 0) {
            (self.width, self.height, self.time) = (width, height, time)
        }

        fileprivate func timeline(fps: Double = 60) throws -> Timeline {
            guard abs(time) <= 1e9, (0.001...100_000).contains(fps) else {
                throw Diagnostic(
                    .badValue, "a time must be within 1e9 seconds, and a frame rate from 0.001 to 100000")
            }
            return Timeline(size: try PixelSize(width, height).checked(as: "the frame"), start: time, fps: fps)
        }
    }

    private let scene: Scene

    /// - Parameters:
    ///   - name: A built-in name or a path.
    ///   - values: Parameters and uniforms, written as for `--set`.
    ///   - inputs: Files for samplers and recipes, written as for `--input`.
    ///   - gpu: As for `--as`. The engine then draws the scene, whichever processor is named.
    public init(_ name: String, values: [String: String] = [:], inputs: [String: String] = [:], as gpu: GPU?)
        throws(TwinshadeError)
    {
        var request = SceneRequest(name)
        request.gpuArithmetic = gpu?.arithmetic
        (request.options.settings, request.options.inputs) = (
            values.sorted(by: <).map { ($0, $1) }, inputs.sorted(by: <).map { ($0, $1) }
        )
        scene = try publicly { try Scene(request) }
    }

    /// With the engine's own arithmetic.
    public init(_ name: String, values: [String: String] = [:], inputs: [String: String] = [:]) throws(TwinshadeError) {
        try self.init(name, values: values, inputs: inputs, as: nil)
    }

    /// What loading had to say, such as that a value was clamped.
    public var warnings: [String] { scene.warnings.map(\.description) }

    public func render(_ frame: Frame = Frame(), on processor: Processor = .cpu) throws(TwinshadeError) -> Bitmap {
        try publicly { Bitmap(try SceneRunner(scene).render(frame.timeline(), on: device(processor)).picture) }
    }

    /// Holds the GPU's frame to the CPU's.
    public func compare(_ frame: Frame = Frame()) throws(TwinshadeError) -> Assessment {
        try publicly { Assessment(try EngineComparer(scene).compare(frame.timeline())) }
    }

    /// Predicts, on the CPU alone, what may look different on another GPU.
    public func lint(_ frame: Frame = Frame()) throws(TwinshadeError) -> Assessment {
        try publicly { Assessment(try Linter(scene).lint(frame.timeline())) }
    }

    /// Writes a video, or numbered frames for a path such as `out/%05d.png`. The extension chooses the format.
    public func record(
        to path: String, frames: Int, fps: Double = 60, from first: Frame = Frame(), on processor: Processor = .gpu
    ) throws(TwinshadeError) {
        try publicly {
            guard (1...Limits.frames).contains(frames) else {
                throw Diagnostic(.badValue, "a recording has from 1 to \(Limits.frames) frames")
            }
            var scene = scene
            let timeline = try first.timeline(fps: fps)
            let output = Output(path, format: try OutputFormat(of: path, fallback: .raw))
            var recorder = Recorder(timeline, frames: frames, to: output)
            recorder.fit(&scene)
            try recorder.record(scene, on: device(processor))
        }
    }

    private func device(_ processor: Processor) -> Device {
        processor == .gpu && scene.graph.arithmetic == nil ? .gpu : .cpu
    }
}
