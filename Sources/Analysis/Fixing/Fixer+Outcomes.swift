import CPUBackend
import Compare
import LaneCode
import Pixels
import SceneLoading

/// What a fix of sensitive code does, found in two steps. The first is about a third of the work, and most fixes end there.
extension Fixer {
    struct Preview {
        let attempt: Attempt
        let changed: Int
        let sensitivity: Sensitivity
    }

    /// What moves in two trials, which err in opposite ways.
    struct Sensitivity {
        /// Of those that were sensitive before the fix.
        let pixels: Int
        /// Of all, and by enough to be plain to see.
        let plainly: Int
    }

    struct Outcome {
        let attempt: Attempt
        let frame: CheckedFrame
        let predicted: PixelVerdicts
        let changed: Int
        /// Finding the causes is the dearest step, so it waits until they are needed.
        var result: Comparison?

        var sensitivePixels: Int { predicted.counts[.sensitive] }
    }

    func checkedFrame(of scene: Scene, at timeline: Timeline) throws -> CheckedFrame {
        try CheckedFrame(of: scene, at: timeline) { [willDraw] _ in try willDraw() }
    }

    func sensitivity(of scene: Scene, from picture: Picture, in state: Comparison, at timeline: Timeline) throws
        -> Sensitivity
    {
        let programs = CPUPrograms()
        let colours = picture.colours
        var moves = [Float](repeating: 0, count: colours.count)
        for trial in RoundingModel.likelyTrials.prefix(2) {
            try willDraw()
            let drawn = try SceneRunner(scene).render(timeline, on: CPUBackend(trial: trial, sharing: programs)).colours
            for pixel in moves.indices { moves[pixel] = max(moves[pixel], distance(colours[pixel], drawn[pixel])) }
        }
        return Sensitivity(
            pixels: moves.indices.count { moves[$0] > criteria.tolerance && state.screen.verdicts[$0] == .sensitive },
            plainly: moves.count { 255 * $0 > FixPolicy.plainDifference })
    }

    /// Nil if the fix spoils the picture.
    func preview(of attempt: Attempt, from state: Comparison, at timeline: Timeline) throws -> Preview? {
        var attempt = attempt
        let picture = try attempt.scene.drawnByEngine(at: timeline)
        let changed = changedPixels(from: state.screen.cpu.colours, to: picture.colours)
        let steady = changed.count { state.screen.verdicts[$0] == .ok }
        let before = PictureStatistics(state.screen.cpu)
        let after = PictureStatistics(picture)
        guard before.resembles(after) else { return nil }
        if steady > FixPolicy.edgePixels.of(state.screen.counts.total),
            steady > FixPolicy.halving.of(state.sensitivePixels)
        {
            guard before.differsOnlyInDetail(from: after) else { return nil }
            attempt.fix.effect = .reseeds
        }
        return Preview(
            attempt: attempt, changed: changed.count,
            sensitivity: try sensitivity(of: attempt.scene, from: picture, in: state, at: timeline))
    }

    /// Nil if the fix makes more of the picture undefined or sensitive.
    func outcome(of preview: Preview, from state: Comparison, at timeline: Timeline) throws -> Outcome? {
        let frame = try checkedFrame(of: preview.attempt.scene, at: timeline)
        let predicted = try frame.predict(criteria)
        let most = (preview.attempt.fix.effect == .reseeds ? FixPolicy.halving : FixPolicy.noise).of(
            state.sensitivePixels)
        guard predicted.counts[.undefined] <= state.screen.counts[.undefined], predicted.counts[.sensitive] <= most
        else { return nil }
        return Outcome(attempt: preview.attempt, frame: frame, predicted: predicted, changed: preview.changed)
    }
}
