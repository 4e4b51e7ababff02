import CPUBackend
import Compare
import Diagnostics
import Pixels
import SceneLoading
import SceneModel

/// The CPU's side of the window: comparing, inspecting and tracing the frame on show, all through the offline path.
enum Analysis {
    /// What makes one frame another.
    struct Moment: Equatable {
        let opening: Int
        let loads: Int
        let revision: Int
        let time: Double
        let size: PixelSize
        let pointer: Pointer

        var timeline: Timeline { Timeline(size: size, start: time, pointer: pointer) }
    }

    struct Compared: Sendable {
        /// The CPU's picture so far, transparent where it has yet to be drawn, and how many pieces it has had.
        var partial: [UInt8]
        var pieces = 0
        var comparison: Comparison?
        var difference: Picture?
        var map: Picture?
    }

    static func compare(_ scene: Scene, at moment: Moment, on contexts: JobContexts) -> Job<Compared> {
        contexts.start(Compared(partial: Array(repeating: 0, count: 4 * moment.size.count))) { job in
            let watcher: DrawWatcher = { piece in
                try job.update { progress in
                    guard let piece else { return }
                    for (index, colour) in piece.colours.enumerated() {
                        let at =
                            4
                            * ((piece.rows.lowerBound + index / piece.columns.count) * moment.size.width
                                + piece.columns.lowerBound + index % piece.columns.count)
                        for channel in 0..<4 { progress.partial[at + channel] = channel == 3 ? 255 : colour[channel] }
                    }
                    progress.pieces += 1
                }
            }
            let comparison = try withGPU { gpu in
                gpu.willExecute = { try job.update() }
                return try scene.needsReference
                    ? ReferenceComparer(scene).compare(
                        moment.timeline, on: gpu, tolerance: PixelVerdicts.defaultTolerance)
                    : scene.compare(moment.timeline, on: gpu, watcher: watcher)
            }
            let (cpu, difference, map) = (
                comparison.screen.cpu.opaque, comparison.screen.difference, comparison.screen.map.opaque
            )
            try job.update {
                $0 = Compared(
                    partial: cpu.bytes, pieces: $0.pieces + 1, comparison: comparison, difference: difference, map: map)
            }
        }
    }

    struct Floats: Sendable {
        var gpu: Picture?
        var cpu: Picture?
    }

    static func inspect(
        _ scene: Scene, image: String, watch: (Watch, range: [Double])?, at moment: Moment, on contexts: JobContexts
    ) -> Job<Floats> {
        contexts.start(Floats()) { job in
            var scene = try watch.map { try scene.drawing($0.0) } ?? scene
            scene.parameters[Watch.range] = watch?.range
            let gpu = try withGPU { gpu in
                gpu.willExecute = { try job.update() }
                return try scene.floats(of: image, at: moment.timeline, on: gpu)
            }
            try job.update { $0.gpu = gpu }
            let engine = CPUBackend()
            engine.watcher = { _ in try job.update() }
            let cpu =
                try scene.needsReference && image == Graph.screen
                ? SceneRunner(scene).render(moment.timeline, on: .reference).picture
                : scene.floats(of: image, at: moment.timeline, on: engine)
            try job.update { $0.cpu = cpu }
        }
    }

    static func trace(_ scene: Scene, pixel: SIMD2<Int>, pass: String?, at moment: Moment) -> Job<[TraceRow]> {
        Job([]) { job in
            let result = try scene.trace(moment.timeline, x: pixel.x, y: pixel.y, pass: pass) { _ in try job.update() }
            let rows = result.rows(result.trace.entries, digits: 5).filter { $0.place.line > 0 }
            try job.update { $0 = rows }
        }
    }
}
