import CPUBackend
import Compare
import Diagnostics
import Pixels
import Profiling
import SceneLoading
import SceneModel

/// Comparing, inspecting, profiling and tracing the frame on show, all through the offline path.
package enum Analysis {
    /// What makes one frame another.
    package struct Moment: Equatable, Sendable {
        let opening: Int
        let loads: Int
        let revision: Int
        let time: Double
        package let size: PixelSize
        let pointer: Pointer
        let history: History?

        var timeline: Timeline {
            var timeline = Timeline(size: size, start: time, pointer: pointer)
            timeline.history = history
            return timeline
        }
    }

    package struct Compared: Sendable {
        /// The CPU's picture so far, transparent where it has yet to be drawn, and how many pieces it has had.
        package var partial: [UInt8]
        package var pieces = 0
        package var comparison: Comparison?
        package var difference: Picture?
        package var map: Picture?
    }

    static func compare(_ scene: Scene, at moment: Moment, on jobs: JobRunner) -> BackgroundJob<Compared> {
        jobs.start(Compared(partial: Array(repeating: 0, count: 4 * moment.size.count))) { job, device in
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
            let comparison = try withGPU(device) { gpu in
                // This GPU is not the target's, so the CPU predicts.
                if scene.target != .desktop { return try Linter(scene).lint(moment.timeline, watcher: watcher) }
                gpu.willExecute = { try job.update() }
                return try EngineComparer(scene).compare(moment.timeline, on: gpu, watcher: watcher)
            }
            let cpu = comparison.screen.cpu.opaque
            let difference = comparison.screen.difference
            let map = comparison.screen.map.opaque
            try job.update {
                $0 = Compared(
                    partial: cpu.bytes, pieces: $0.pieces + 1, comparison: comparison, difference: difference, map: map)
            }
        }
    }

    static func lint(
        _ scene: Scene, for targets: [Target], from files: FileStore, at moment: Moment, on jobs: JobRunner
    ) -> BackgroundJob<[Finding]> {
        jobs.startOnCPU([]) { job in
            var criteria = Criteria()
            criteria.stopsWhenDecided = true
            let results = try (targets.isEmpty ? [scene.target] : targets).map { target in
                (
                    target,
                    try Linter(files.scene(like: scene, on: target)).lint(moment.timeline, criteria: criteria) { _ in
                        try job.update()
                    }
                )
            }
            let merged = results.count == 1 ? results[0].1 : Comparison(merging: results)
            try job.update { $0 = merged.rankedFindings }
        }
    }

    package struct Floats: Sendable {
        package var gpu: Picture?
        package var cpu: Picture?
    }

    static func inspect(_ scene: Scene, for asked: Analyser.FloatsQuestion, on jobs: JobRunner) -> BackgroundJob<Floats>
    {
        jobs.start(Floats()) { job, device in
            var scene = try asked.watch.map { try Inspector(scene).drawing($0) } ?? scene
            scene.parameters[Watch.range] = asked.watch == nil ? nil : asked.range
            if case .gl = device {
                let gpu = try withGPU(device) { gpu in
                    gpu.willExecute = { try job.update() }
                    return try Inspector(scene).floats(of: asked.image, at: asked.moment.timeline, on: gpu)
                }
                try job.update { $0.gpu = gpu }
            }
            let engine = CPUBackend()
            engine.watcher = { _ in try job.update() }
            let cpu = try Inspector(scene).floats(of: asked.image, at: asked.moment.timeline, on: engine)
            try job.update { $0.cpu = cpu }
        }
    }

    package struct Profiled: Sendable {
        package let profile: Profile
        /// Made here, so that the client's thread need not go over every pixel.
        package let heatMap: Picture
        package let greatest: Float
    }

    static func profile(_ scene: Scene, at moment: Moment, on jobs: JobRunner) -> BackgroundJob<Profiled?> {
        jobs.startOnCPU { watcher -> Profiled in
            let profile = try Profiler(scene).profile(moment.timeline, watcher: watcher)
            return Profiled(profile: profile, heatMap: profile.heat.picture, greatest: profile.heat.greatest)
        }
    }

    static func trace(_ scene: Scene, pixel: SIMD2<Int>, pass: String?, at moment: Moment, on jobs: JobRunner)
        -> BackgroundJob<[TraceRow]>
    {
        jobs.startOnCPU([]) { job in
            let result = try Tracer(scene).trace(moment.timeline, .pixel(x: pixel.x, y: pixel.y), pass: pass) { _ in
                try job.update()
            }
            let rows = result.rows(result.trace.entries, digits: 5).filter { $0.place.line > 0 }
            try job.update { $0 = rows }
        }
    }
}
