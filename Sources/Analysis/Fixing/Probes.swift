import Compare
import Pixels
import Profiling
import SceneLoading
import SceneModel

/// Chooses the frames on which fixes are found and checked. They depend on the scene and the time, and not on the size
/// that was asked for, so neither does the diff.
struct Probes {
    static let usualSize = PixelSize(160, 90)
    private static let largeSize = PixelSize(1280, 720), largestSize = PixelSize(3840, 2160)
    /// One pixel's centre is the picture's, where a direction or an angle is often undefined.
    private static let oddSize = PixelSize(63, 63)
    private static let otherSize = PixelSize(100, 58), smallestSize = PixelSize(32, 18)
    /// In seconds after the start. None is a whole number of usual periods. A costly scene gets only the first three.
    private static let laterTimes: [Double] = [
        1.7, 7.3, 61.9, 0.37, 2.93, 4.55, 3.21, 12.67, 9.5, 23.11, 5.83, 181.3, 0.94, 37.45,
    ]
    private static let fewestLaterTimes = 3, mostLaterPixels = 6144
    /// Each rounds a position in its own way. A power of two would not round it at all.
    private static let laterSizes = [
        otherSize, usualSize, PixelSize(250, 141), PixelSize(120, 70), PixelSize(640, 360),
    ]
    private static let longRun: Double = 600, driftTime: Double = 10
    /// A scene with state must be played, so its later frames are nearer.
    private static let laterFrames = 6, longRunFrames = 600
    /// The operations that one frame may take, as `profile` counts them.
    private static let budget: Double = 6e7, budgetsWhenThorough: Double = 30
    /// Enough to meet what is undefined in one pixel of 10,000, which decides `lint`'s verdict.
    private static let mostPixels = 65536
    /// Fewer than the first say little, so they may take several budgets. Fewer than the second say nothing.
    private static let fewPixels = 1024, fewestPixels = 256, budgetsForFew: Double = 3

    /// Of one pixel of one frame.
    private(set) var cost: Double
    private let hasState: Bool
    /// Whether a frame is one draw, of which a few pixels cost a few pixels' work.
    private let canSample: Bool

    init(_ scene: Scene, from timeline: Timeline) throws {
        hasState = scene.graph.hasState
        canSample = !hasState && scene.graph.passes.count == 1 && !scene.graph.passes[0].program.writesMemory
        var early: Timeline = timeline.resized(to: Self.smallestSize)
        if hasState { early.start = min(early.start, 2 / early.fps) }
        cost = max(1, try Profiler(scene).profile(early).costPerPixel)
    }

    /// As much of a frame as the budget allows: some of its quads, or else all of it at a smaller size. A brief one gets less.
    func probe(_ timeline: Timeline, at size: PixelSize? = nil, after seconds: Double = 0, isBrief: Bool = false)
        -> Timeline
    {
        guard timeline.history == nil else { return timeline }
        var probe: Timeline = timeline.resized(to: size ?? timeline.size)
        probe.start += seconds
        let most: Int = isBrief ? Self.mostLaterPixels : Self.mostPixels
        let pixels: Double = min(Double(most), (isBrief ? Self.budget / 2 : Self.budget) / cost / frames(of: probe))
        let affordable: Int = max(Int(pixels), min(Self.fewPixels, Int(Self.budgetsForFew * pixels)), Self.fewestPixels)
        guard affordable < probe.size.count else { return probe }
        guard canSample, min(probe.size.width, probe.size.height) > 1 else {
            return probe.resized(toAtMost: affordable)
        }
        let (width, across) = (probe.size.width, probe.size.width / 2)
        let quads: [Int] = Array(0..<across * (probe.size.height / 2)).evenSample(of: affordable / 4)
        let corners: [Int] = quads.map { 2 * ($0 / across * width + $0 % across) }
        probe.pixels = corners.flatMap { [$0, $0 + 1, $0 + width, $0 + width + 1] }.sorted()
        return probe
    }

    private func frames(of probe: Timeline) -> Double {
        hasState && probe.history == nil ? Double(probe.earlierFrames + 1) : 1
    }

    /// In operations.
    func work(toDraw probe: Timeline) -> Double {
        cost * frames(of: probe) * Double(probe.pixels?.count ?? probe.size.count)
    }

    /// For one close look at a costly scene, since a rare finding slips through a sample. Nil if it would see no more.
    func thorough(_ timeline: Timeline) -> Timeline? {
        var rich: Probes = self
        rich.cost /= Self.budgetsWhenThorough
        let closer: Timeline = rich.probe(timeline)
        return work(toDraw: closer) > work(toDraw: probe(timeline)) ? closer : nil
    }

    /// Where findings are looked for, besides the moments themselves.
    func otherSizes(of first: Timeline) -> [Timeline] {
        (canSample ? [Self.largeSize, Self.oddSize] : hasState ? [] : [Self.oddSize]).map { probe(first, at: $0) }
    }

    /// Half precision runs out as positions grow, so it needs a screen's size, whatever that costs.
    func large(_ timeline: Timeline) -> Timeline {
        canSample || hasState ? probe(timeline, at: Self.largeSize) : timeline.resized(to: Self.largeSize)
    }

    /// Where only the picture is checked.
    func later(than first: Timeline) -> [Timeline] {
        guard hasState else {
            let count: Int = max(
                Self.fewestLaterTimes, Int(min(99, 2 * Self.budget / cost / Double(Self.otherSize.count))))
            return Self.laterTimes.prefix(count).enumerated().map { index, seconds in
                var probe: Timeline = probe(
                    first, at: Self.laterSizes[index % Self.laterSizes.count], after: seconds, isBrief: true)
                if index % 2 == 1 { probe.pointer = Self.dragging(in: probe.size) }
                return probe
            }
        }
        var start: Timeline = first.resized(to: Self.otherSize)
        start.start = Double(Self.laterFrames) / first.fps
        return [probe(start, isBrief: true)]
            + (first.history == nil ? [probe(first, at: Self.oddSize, after: start.start, isBrief: true)] : [])
    }

    private static func dragging(in size: PixelSize) -> Pointer {
        var pointer = Pointer()
        pointer.position = SIMD2(0.6 * Double(size.width), 0.3 * Double(size.height)).rounded(.down)
        (pointer.drag, pointer.press, pointer.isHeld) = (pointer.position, pointer.position / 2, true)
        return pointer
    }

    /// The same pixels a while later, to see how fast they change. Nil for a scene with state.
    func drifted(_ probe: Timeline) -> Timeline? {
        var later: Timeline = probe
        later.start += Self.driftTime
        return hasState ? nil : later
    }

    /// Where grain and fades are hardest to keep.
    func extremes(of first: Timeline) -> [Timeline] {
        guard hasState else {
            return [probe(first, at: Self.largestSize), probe(first, at: Self.largeSize, after: Self.longRun)]
        }
        var late: Timeline = first.resized(to: Self.smallestSize)
        late.start =
            min(Double(Self.longRunFrames), Self.budget / cost / Double(late.size.count)).rounded(.down) / first.fps
        return [late]
    }

    /// For another scene, which only has to look as it did.
    static func glance(at scene: Scene, like timeline: Timeline) throws -> Timeline {
        let probes = try Probes(scene, from: timeline)
        return probes.later(than: timeline.resized(to: otherSize))[0]
    }
}
