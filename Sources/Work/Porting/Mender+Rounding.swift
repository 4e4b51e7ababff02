import CPUBackend
import Causes
import Compare
import Pixels
import SceneLoading

/// A new hash holds if the picture keeps its look. Any other mend must leave the steady pixels as they are, and lead to
/// fewer sensitive ones, at once or together with the mends after it.
extension Mender {
    private struct Outcome {
        var attempt: Attempt
        let frame: CheckedFrame
        let predicted: PixelVerdicts
        let changed: Int
        /// Finding the causes is the dearest step, so it waits until they are needed.
        var result: Comparison?

        var sensitivePixels: Int { predicted.counts[.sensitive] }
    }

    /// Returns the findings that are left. With `only`, no other is mended.
    @discardableResult
    package mutating func mendRounding(at timeline: Timeline, only: Finding? = nil) throws -> [Finding] {
        var state = try examine(scene, at: timeline).lint(criteria)
        var proven = (mender: self, state: state)
        let before = changes.count
        try repeatInRounds { mender in
            let open = state.sensitiveFindings.filter {
                $0.key.map(mender.failed.contains) == false && only?.hasSameCause(as: $0) != false
            }
            guard let finding = open.first, let key = finding.key, only == nil || mender.changes.count == before
            else { return false }
            if case let hashes = open.filter({ $0.causes[0].isHash }), !hashes.isEmpty {
                guard try mender.replace(hashes, in: state.screen.cpu, at: timeline) else { return true }
                state = try mender.examine(mender.scene, at: timeline).lint(mender.criteria)
                proven = (mender, state)
                return true
            }
            guard mender.changes.count < proven.mender.changes.count + Self.mostUnproven else { return false }
            guard let outcome = try mender.bestOutcome(for: finding, from: state, at: timeline) else {
                mender.failed.append(key)
                return true
            }
            mender.accept(outcome.attempt, for: finding, changedPixels: outcome.changed)
            state = try outcome.result ?? outcome.frame.explained(outcome.predicted, mender.criteria)
            if 10 * state.sensitivePixels <= 9 * proven.state.sensitivePixels {
                proven = (mender, state)
            }
            return true
        }
        (self, state) = proven
        return state.sensitiveFindings
    }

    private static let mostUnproven = 4

    private func examine(_ scene: Scene, at timeline: Timeline) throws -> CheckedFrame {
        try scene.examine(timeline) { [willDraw] _ in try willDraw() }
    }

    /// Replaces each hash in turn, which takes only a plain draw to prove. Returns whether any was.
    private mutating func replace(_ hashes: [Finding], in picture: Picture, at timeline: Timeline) throws -> Bool {
        let count = changes.count
        var picture = picture
        var waiting = hashes.compactMap { finding in finding.key.map { (finding: finding, key: $0) } }[...]
        while var (finding, key) = waiting.popFirst() {
            finding.causes = finding.causes.prefix(1).compactMap { $0.moved(to: key.offset, in: sources) }
            finding.place = finding.causes.first?.place ?? finding.place
            let look = Look(picture)
            var kept: Attempt?
            for attempt in attempts(at: finding) {
                let drawn = try trying { try SceneRunner(attempt.scene).render(timeline, on: CPUBackend()) }
                guard let drawn, look.resembles(Look(drawn)) else { continue }
                accept(
                    attempt, for: finding, changedPixels: changedPixels(from: picture.colours, to: drawn.colours).count)
                picture = drawn
                kept = attempt
                break
            }
            guard let edits = kept?.edits else {
                failed.append(key)
                continue
            }
            for index in waiting.indices {
                key = waiting[index].key
                waiting[index].key.offset = edits.rangeAfter(key.offset, in: key.file).lowerBound
            }
        }
        return changes.count > count
    }

    /// A later mend is less natural, so it must do clearly better.
    private mutating func bestOutcome(for finding: Finding, from state: Comparison, at timeline: Timeline) throws
        -> Outcome?
    {
        var best: Outcome?
        var neutral: [Outcome] = []
        for attempt in attempts(at: finding) {
            guard let outcome = try trying({ try outcome(of: attempt, from: state, at: timeline) }) ?? nil else {
                continue
            }
            if 10 * outcome.sensitivePixels <= 8 * (best?.sensitivePixels ?? state.sensitivePixels) {
                best = outcome
            } else if attempt.mend.effect == .local {
                neutral.append(outcome)
            }
            if best?.predicted.counts.exceeds(.sensitive) == false { break }
        }
        guard best == nil else { return best }
        // Another cause may hide what this mend gains.
        for var outcome in neutral.prefix(2) where state.sensitiveFindings.count > 1 {
            let result = try outcome.frame.explained(outcome.predicted, criteria)
            let edits = outcome.attempt.edits
            let isLeft = result.findings.compactMap(\.key).contains { key in
                edits.wrote(key) || finding.key.map { edits.isSame(key, as: $0) } == true
            }
            outcome.result = result
            if !isLeft { return outcome }
        }
        return nil
    }

    /// Nil if the mend spoils the picture, or makes it more sensitive. The cheaper tests come first.
    private func outcome(of attempt: Attempt, from state: Comparison, at timeline: Timeline) throws -> Outcome? {
        var attempt = attempt
        let picture = try SceneRunner(attempt.scene).render(timeline, on: CPUBackend())
        let changed = changedPixels(from: state.screen.cpu.colours, to: picture.colours)
        // Four trials miss a few of the pixels that lie on an edge.
        let steady = changed.count { state.screen.verdicts[$0] == .ok }
        guard Look(state.screen.cpu).resembles(Look(picture)) else { return nil }
        if 200 * steady > state.screen.counts.total, 2 * steady > state.sensitivePixels {
            guard Look(state.screen.cpu).isSameFromAfar(as: Look(picture)) else { return nil }
            attempt.mend.effect = .reseeds
        }
        let frame = try examine(attempt.scene, at: timeline)
        let predicted = try frame.predict(criteria)
        let most = attempt.mend.effect == .reseeds ? state.sensitivePixels / 2 : state.sensitivePixels * 21 / 20
        guard predicted.counts[.undefined] <= state.screen.counts[.undefined], predicted.counts[.sensitive] <= most
        else { return nil }
        return Outcome(attempt: attempt, frame: frame, predicted: predicted, changed: changed.count)
    }
}

extension Comparison {
    fileprivate var sensitivePixels: Int { screen.counts[.sensitive] }
    fileprivate var sensitiveFindings: [Finding] { rankedFindings.filter { $0.verdict == .sensitive } }
}
