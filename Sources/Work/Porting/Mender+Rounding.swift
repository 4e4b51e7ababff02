import Causes
import Compare
import Pixels
import SceneLoading

/// A new hash holds if the picture keeps its look. Any other mend must leave the steady pixels as they are, and lead to
/// fewer sensitive ones, at once or together with the mends after it.
extension Mender {
    private struct Outcome {
        let attempt: Attempt
        let result: Comparison
        let changed: Int
    }

    /// Returns the findings that are left. With `only`, no other is mended.
    @discardableResult
    package mutating func mendRounding(at timeline: Timeline, only: Finding? = nil) throws -> [Finding] {
        var state = try lint(scene, at: timeline)
        var proven = (mender: self, state: state)
        let before = changes.count
        try repeatInRounds { mender in
            let open = state.sensitiveFindings.filter {
                $0.key.map(mender.failed.contains) == false && only?.hasSameCause(as: $0) != false
            }
            let finding = open.first { $0.causes[0].isHash } ?? open.first
            guard let finding, let key = finding.key, only == nil || mender.changes.count == before,
                mender.changes.count < proven.mender.changes.count + Self.mostUnproven
            else { return false }
            guard let outcome = try mender.bestOutcome(for: finding, from: state, at: timeline) else {
                mender.failed.append(key)
                return true
            }
            mender.accept(outcome.attempt, for: finding, changedPixels: outcome.changed)
            state = outcome.result
            if outcome.attempt.mend.effect == .reseeds || 10 * state.sensitivePixels <= 9 * proven.state.sensitivePixels
            {
                proven = (mender, state)
            }
            return true
        }
        (self, state) = proven
        return state.sensitiveFindings
    }

    private static let mostUnproven = 8

    private func lint(_ scene: Scene, at timeline: Timeline) throws -> Comparison {
        try scene.examine(timeline) { [willDraw] _ in try willDraw() }.lint(criteria)
    }

    private mutating func bestOutcome(for finding: Finding, from state: Comparison, at timeline: Timeline) throws
        -> Outcome?
    {
        var best: Outcome?
        for attempt in attempts(at: finding) {
            guard let result = try trying({ try lint(attempt.scene, at: timeline) }) else { continue }
            let changed = changedPixels(from: state.screen.cpu.colours, to: result.screen.cpu.colours)
            let keys = result.findings.compactMap(\.key)
            let isGone = !keys.contains { key in
                attempt.edits.wrote(key) || finding.key.map { attempt.edits.isSame(key, as: $0) } == true
            }
            guard holds(attempt, from: state, to: result, changed: changed, isGone: isGone) else { continue }
            if best.map({ 10 * result.sensitivePixels < 8 * $0.result.sensitivePixels }) ?? true {
                best = Outcome(attempt: attempt, result: result, changed: changed.count)
            }
            if isGone { break }
        }
        return best
    }

    private func holds(_ attempt: Attempt, from state: Comparison, to result: Comparison, changed: [Int], isGone: Bool)
        -> Bool
    {
        if attempt.mend.effect == .reseeds { return Look(state.screen.cpu).resembles(Look(result.screen.cpu)) }
        // Four trials miss a few of the pixels that lie on an edge.
        let steady = changed.count { state.screen.verdicts[$0] == .ok }
        guard 200 * steady <= state.screen.counts.total || 2 * steady <= state.sensitivePixels,
            result.screen.counts[.undefined] <= state.screen.counts[.undefined]
        else { return false }
        return isGone
            ? 20 * result.sensitivePixels <= 21 * state.sensitivePixels
            : 10 * result.sensitivePixels <= 8 * state.sensitivePixels
    }
}

extension Comparison {
    fileprivate var sensitivePixels: Int { screen.counts[.sensitive] }
    fileprivate var sensitiveFindings: [Finding] { rankedFindings.filter { $0.verdict == .sensitive } }
}

/// What stays much the same when noise is seeded anew: brightness, contrast, and how much neighbours differ.
private struct Look {
    private let measures: [Float]

    init(_ picture: Picture) {
        let greys = picture.colours.map { ($0.x + $0.y + $0.z) / 3 }
        let count = Float(greys.count)
        let mean = greys.reduce(0, +) / count
        let contrast = greys.reduce(0) { $0 + abs($1 - mean) } / count
        let grain = zip(greys, greys.dropFirst()).reduce(0) { $0 + abs($1.0 - $1.1) } / count
        measures = [mean + 0.05, contrast + 0.01, grain + 0.002]
    }

    func resembles(_ other: Look) -> Bool {
        zip(measures, other.measures).allSatisfy { max($0, $1) <= 2 * min($0, $1) }
    }
}
