import CPUBackend
import Diagnostics
import Pixels
import SceneLoading
import SceneModel
import ShaderVM

/// Looks for hazards over a stretch of time.
extension Scene {
    /// Every frame is checked for undefined results, at a size of no more than this many pixels.
    private static let scannedPixels = 160 * 90
    private static let mostMoments = 24
    /// Trials of other rounding are dearer, so they run at the start and at so many even steps after it.
    private static let trialSteps = 4

    /// The moments that are worth a close look: those at which something undefined first reaches the frame, and a few more.
    package func moments(from timeline: Timeline, over seconds: Double, criteria: Criteria) throws -> [Timeline] {
        let last = Int((seconds * timeline.fps + 1e-6).rounded(.down))
        guard last <= Limits.frames else {
            throw Diagnostic(.tooLarge, "that is more than \(Limits.frames) frames; lower --duration or --fps")
        }
        var frames = Set((0...Self.trialSteps).map { $0 * last / Self.trialSteps })
        if last > 0 {
            frames.formUnion(try framesWithNews(in: timeline, through: last, criteria: criteria))
        }
        return frames.sorted().map { frame in
            var moment = timeline
            moment.start = timeline[frame].time
            return moment
        }
    }

    /// The gravest of the moments' results, with the findings of them all, each as it was when it first appeared.
    package func lint(_ timeline: Timeline, over seconds: Double, criteria: Criteria) throws -> (
        result: Comparison, at: Timeline
    ) {
        var worst: (result: Comparison, at: Timeline)?
        var findings: [Finding] = []
        var allowed: [Finding] = []
        for moment in try moments(from: timeline, over: seconds, criteria: criteria) {
            let result = try lint(moment, criteria: criteria)
            for var finding in result.findings where !findings.contains(where: finding.hasSameCause) {
                finding.firstTime = moment.start
                findings.append(finding)
            }
            allowed += result.allowed.filter { !allowed.contains(where: $0.hasSameCause) }
            if worst.map({ result.verdict > $0.result.verdict }) ?? true { worst = (result, moment) }
        }
        var (result, moment) = worst!
        for index in findings.indices where findings[index].firstTime != moment.start { findings[index].reached = [] }
        result.findings = findings
        result.allowed = allowed
        result.notes.append(
            "searched from \(timeline.start.compact) to \((timeline.start + seconds).compact) s; the pixels are those at \(moment.start.significant(6)) s"
        )
        return (result, moment)
    }

    private func framesWithNews(in timeline: Timeline, through last: Int, criteria: Criteria) throws -> [Int] {
        let small = timeline.resized(toAtMost: Self.scannedPixels)
        let log = HazardLog()
        let cpu = CPUBackend(log: log)
        return try SceneRunner(asWritten).play(small, on: cpu) { player in
            var frames: [Int] = []
            var known = 0
            for frame in 0...(player.changesOverTime ? last : 0) where frames.count < Self.mostMoments {
                try player.advance(small[frame])
                let count =
                    log.countReaching(cpu.taints(of: player.screen).reduce(0, |) & criteria.undefinedBits)
                    + log.faults.count
                if count > known { frames.append(frame) }
                known = count
            }
            return frames
        }
    }
}
