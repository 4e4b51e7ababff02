import Compare
import SceneLoading

/// A new hash holds if the picture keeps its look. Any other fix must leave the steady pixels as they are, and lead to
/// fewer sensitive ones, at once or together with the fixes after it.
extension Fixer {
    /// Returns the findings that are left. With `only`, no other is fixed.
    @discardableResult
    package mutating func fixRounding(at timeline: Timeline, only: Finding? = nil) throws -> [Finding] {
        var state = try checkedFrame(of: scene, at: timeline).lint(criteria)
        let most = only == nil ? Self.mostChanges : changes.count + 1
        var goesOn = true
        while goesOn, changes.count < most {
            var count = changes.count
            try fixAmplifiers(in: &state, at: timeline, only: only, asLastResort: false)
            // A fix that failed before the last change may hold now.
            if changes.count > count, !failed.isEmpty || changes.count >= most { continue }
            if try fixErrorSources(in: &state, at: timeline, only: only) { continue }
            count = changes.count
            try fixAmplifiers(in: &state, at: timeline, only: only, asLastResort: true)
            goesOn = changes.count > count
        }
        return state.sensitiveFindings
    }

    /// Tries each cause once. Afterwards `failed` holds those that failed before the last change.
    private mutating func fixAmplifiers(
        in state: inout Comparison, at timeline: Timeline, only: Finding?, asLastResort: Bool
    ) throws {
        failed = []
        var proven = (fixer: self, state: state)
        let most = only == nil ? Self.mostChanges : changes.count + 1
        while changes.count < most {
            let open = state.sensitiveFindings.filter { isOpen($0, only: only) }
            guard let finding = open.first, let key = finding.key else { break }
            if case let hashes = open.filter({ $0.causes[0].isHash }), !hashes.isEmpty, !asLastResort {
                guard try replace(hashes, in: state.screen, at: timeline) else { continue }
                state = try checkedFrame(of: scene, at: timeline).lint(criteria)
                proven = (self, state)
                continue
            }
            guard changes.count < proven.fixer.changes.count + Self.mostUnproven else { break }
            guard let outcome = try bestOutcome(for: finding, from: state, at: timeline, asLastResort: asLastResort)
            else {
                failed.append(key)
                continue
            }
            accept(outcome.attempt, for: [finding], changedPixels: outcome.changed)
            state = try outcome.result ?? outcome.frame.explained(outcome.predicted, criteria)
            if state.sensitivePixels <= FixPolicy.progress.of(proven.state.sensitivePixels) { proven = (self, state) }
        }
        (self, state) = proven
    }

    /// So many fixes in a row may gain nothing, in case a later one shows what they gain together.
    private static let mostUnproven = 4

    /// Replaces each hash in turn, which takes only a plain draw to prove. Returns whether any was.
    private mutating func replace(_ hashes: [Finding], in screen: PixelVerdicts, at timeline: Timeline) throws -> Bool {
        let count = changes.count
        var picture = screen.cpu
        // A hash may have collapsed on the engine alone, so the look in the trials counts too.
        let inTrials = PictureStatistics(screen.gpu)
        var waiting = hashes.compactMap { finding in finding.key.map { (finding: finding, key: $0) } }[...]
        while var (finding, key) = waiting.popFirst() {
            finding.causes = finding.causes.prefix(1).compactMap { $0.moved(to: key.offset, in: sources) }
            finding.place = finding.causes.first?.place ?? finding.place
            let current = PictureStatistics(picture)
            var kept: Attempt?
            for attempt in attempts(at: finding) {
                let drawn = try trying { try attempt.scene.drawnByEngine(at: timeline) }
                guard let drawn, [current, inTrials].contains(where: PictureStatistics(drawn).resembles) else {
                    continue
                }
                accept(
                    attempt, for: [finding],
                    changedPixels: changedPixels(from: picture.colours, to: drawn.colours).count)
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

    /// A later fix is less natural, so it must do clearly better.
    private mutating func bestOutcome(
        for finding: Finding, from state: Comparison, at timeline: Timeline, asLastResort: Bool
    ) throws
        -> Outcome?
    {
        var best: Outcome?
        var neutral: [Preview] = []
        var known: Sensitivity?
        for attempt in attempts(at: finding, asLastResort: asLastResort) {
            guard let preview = try trying({ try preview(of: attempt, from: state, at: timeline) }) else { continue }
            let before = try known ?? sensitivity(of: scene, from: state.screen.cpu, in: state, at: timeline)
            known = before
            guard preview.sensitivity.plainly <= FixPolicy.plainGrowth.of(before.plainly) else { continue }
            let isPromising = preview.sensitivity.pixels <= FixPolicy.progress.of(before.pixels)
            let outcome: Outcome? =
                try isPromising ? trying { try self.outcome(of: preview, from: state, at: timeline) } : nil
            if let outcome,
                outcome.sensitivePixels <= FixPolicy.clearGain.of(best?.sensitivePixels ?? state.sensitivePixels)
            {
                best = outcome
            } else if preview.attempt.fix.effect == .local {
                neutral.append(preview)
            }
            if best?.predicted.counts.exceeds(.sensitive) == false { break }
        }
        guard best == nil else { return best }
        // Another cause may hide what this fix gains.
        for preview in neutral.prefix(2) where state.sensitiveFindings.count > 1 {
            guard var outcome = try trying({ try outcome(of: preview, from: state, at: timeline) }) else { continue }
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
}

extension Comparison {
    var sensitivePixels: Int { screen.counts[.sensitive] }
    var sensitiveFindings: [Finding] { rankedFindings.filter { $0.verdict == .sensitive } }
}
