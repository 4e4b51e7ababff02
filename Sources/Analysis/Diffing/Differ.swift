// How two versions of a scene differ, in picture and in cost. docs/profiling.md gives the method.
import CPUBackend
import Compare
import Diagnostics
import GLBackend
import Perception
import Pixels
import Platform
import SceneLoading
import SceneModel
import Synchronization

/// Draws two versions of a scene at the same moments, and judges each pair of pictures.
package struct Differ {
    package static let usualMoments = 8
    /// As for `lint`: long enough for `sin(time)` and `cos(time)` to take both signs.
    private static let usualSeconds: Double = 5
    /// A scene with state is played up to each moment, and again for each trial, so its usual stretch is shorter.
    private static let usualFramesWithState: Double = 120
    /// Its multiples fall into step with no period.
    private static let goldenRatio: Double = 0.618_033_988_749_895

    private let versions: Pair<Scene>
    package var stretch = Stretch.firstSeconds
    /// How many frames of the stretch to compare.
    package var moments = usualMoments
    /// If not, every visible difference is a change, and the engine is not asked about it.
    package var excusesRounding = true
    package var pixelsPerDegree = FLIP.usualPixelsPerDegree
    /// Is called with the moments that are done, also many times within one and from any thread. If it throws, the work ends.
    package var progress: @Sendable (_ done: Int, _ total: Int) throws -> Void = { _, _ in }
    /// Is given each moment's pictures before their difference is examined, which may take much longer.
    package var didDraw: (Pair<Picture>) throws -> Void = { _ in }
    /// Is told if the engine has to draw in a driver's place.
    package var warn: (Diagnostic) -> Void = { _ in }

    package init(before: Scene, after: Scene) { versions = Pair(before: before, after: after) }

    package func diff(from timeline: Timeline, on device: Device) throws -> SceneDiff {
        try device.orEngine(warn: warn) { device in
            try device.withWatchedBackend { backend in
                let result = try diff(from: timeline, on: backend, of: device)
                try backend.confirmResults()
                return result
            }
        }
    }

    private func diff(from timeline: Timeline, on backend: any Backend, of device: Device) throws -> SceneDiff {
        let counts = Mutex((done: 0, total: moments))
        let carryOn: @Sendable () throws -> Void = { [progress] in
            try counts.withLock { try progress($0.done, $0.total) }
        }
        (backend as? GLBackend)?.willExecute = carryOn
        (backend as? CPUBackend)?.watcher = { _ in try carryOn() }
        let shown = versions.map { Playback($0, from: timeline, on: backend, willDraw: carryOn) }
        defer { for playback in shown.both { playback.close() } }
        let isStill: Bool = try !shown.both.contains { try $0.changesOverTime() }
        let frames: [Int] = isStill ? [0] : try frames(of: timeline)
        counts.withLock { $0.total = frames.count }
        let examiner = RoundingExaminer(versions, from: timeline, pixelsPerDegree: pixelsPerDegree, willDraw: carryOn)
        defer { examiner.close() }
        var result = SceneDiff(device: device, renderer: backend.renderer, size: timeline.size, isStill: isStill)
        var earlier: Pair<Picture>?
        for frame in frames {
            let pictures: Pair<Picture> = try shown.map { try $0.picture(at: frame) }
            try didDraw(pictures)
            var moment = MomentDiff(pictures, at: timeline[frame].time, pixelsPerDegree: pixelsPerDegree)
            // Once the verdict is settled, the engine serves only to keep noise from passing for the worst moment.
            let isSettled: Bool = result.verdict == .changed
            if isSettled, result.hasNoise, !moment.mayBeWorse(than: result.worst) {
                moment.leaveUnexamined()
            } else if moment.verdict == .changed, excusesRounding, !isSettled || result.hasNoise {
                do {
                    moment.excuse(by: try examiner.examine(pictures, at: frame), pixelsPerDegree: pixelsPerDegree)
                } catch let error as Diagnostic where !error.isCancellation {
                    result.note("the engine cannot say whether rounding is to blame: \(error.message)")
                }
            }
            if moment.verdict == .reseeded, let earlier, Flicker(from: earlier, to: pictures).hasChanged {
                moment.blameMotion()
            }
            earlier = pictures
            result.add(moment)
            counts.withLock {
                $0.done += 1
                Progress.reach(Double($0.done) / Double($0.total))
            }
            try carryOn()
        }
        return result
    }

    /// The first frame, the last, and one at an uneven place in each equal part between them.
    private func frames(of timeline: Timeline) throws -> [Int] {
        let last: Double = (seconds(at: timeline.fps) * timeline.fps + 1e-6).rounded(.down)
        guard last <= Double(Limits.frames) else {
            throw Diagnostic(.tooLarge, "that is more than \(Limits.frames) frames; lower --duration or --fps")
        }
        guard moments > 1 else { return [0] }
        guard moments <= Int(last) else { return Array(0...Int(last)) }
        let part: Double = (last - 1) / Double(max(1, moments - 2))
        let between: [Int] = (0..<moments - 2).map { index in
            let place: Double = (Double(index + 1) * Self.goldenRatio).truncatingRemainder(dividingBy: 1)
            return 1 + Int(Double(index) * part) + Int(place * part.rounded(.down))
        }
        return [0] + between + [Int(last)]
    }

    private func seconds(at fps: Double) -> Double {
        switch stretch {
        case .moment: return 0
        case .seconds(let seconds): return seconds
        case .firstSeconds:
            let hasState: Bool = versions.both.contains { $0.graph.hasState }
            let usual: Double = min(Self.usualSeconds, hasState ? Self.usualFramesWithState / fps : .infinity)
            return versions.both.compactMap(\.length).reduce(usual, max)
        }
    }
}
