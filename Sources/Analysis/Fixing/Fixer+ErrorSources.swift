import Causes
import Compare
import SceneLoading

/// Where an amplifier has no fix, the errors that feed it may have one. All the calls of a kind are fixed at once, since
/// any one of them can be enough to change a pixel. Those that make no difference are then put back.
extension Fixer {
    /// Each takes three draws.
    private static let mostTrimmings = 8

    /// Returns whether a fix held.
    mutating func fixErrorSources(in state: inout Comparison, at timeline: Timeline, only: Finding?) throws -> Bool {
        guard let finding = state.sensitiveFindings.first(where: { only?.hasSameCause(as: $0) != false }) else {
            return false
        }
        // Feedback loses precision by its fix, so it gets one only when it is the finding.
        let candidates = errorSources.filter { $0.kind != .feedback || finding.causes.isEmpty }
        guard !candidates.isEmpty else { return false }
        let before = try sensitivity(of: scene, from: state.screen.cpu, in: state, at: timeline).pixels
        for sources in candidates {
            guard let whole = try preview(fixing: sources.places, of: sources, from: state, at: timeline),
                whole.sensitivity.pixels <= FixPolicy.clearGain.of(before)
            else { continue }
            let loss = FixPolicy.trimmingLoss
            let most = whole.sensitivity.pixels + min(loss.ofBest.of(whole.sensitivity.pixels), loss.ofStart.of(before))
            let least = try trimmed(whole, of: sources, toMoveAtMost: most, from: state, at: timeline)
            guard let best = try trying({ try outcome(of: least, from: state, at: timeline) }),
                best.sensitivePixels <= FixPolicy.progress.of(state.sensitivePixels)
            else { continue }
            accept(best.attempt, for: [finding], changedPixels: best.changed)
            state = try best.frame.explained(best.predicted, criteria)
            return true
        }
        return false
    }

    private var errorSources: [ErrorSources] {
        let feedback = Feedback.all(in: scene.graph.graph)
        return ErrorSources.Kind.allCases.flatMap { kind in
            scene.graph.passes.flatMap { pass -> [ErrorSources] in
                guard let source = pass.program[.fragment]?.source else { return [] }
                let used = pass.program.samplers.filter(\.isUsed).map(\.name)
                return ErrorSources.all(
                    kind, in: source, filters: pass.reads.filter { used.contains($0.key) }.mapValues(\.sampling.filter),
                    feedback: Set(feedback.filter { $0.pass == pass.name }.map(\.sampler)), context: context)
            }
        }
    }

    private mutating func preview(
        fixing places: [Int], of sources: ErrorSources, from state: Comparison, at timeline: Timeline
    ) throws -> Preview? {
        guard let fix = sources.fix(at: places), let attempt = attempt(fix) else { return nil }
        return try trying { try preview(of: attempt, from: state, at: timeline) }
    }

    /// Leaves out halves of the places, then quarters and so on.
    private mutating func trimmed(
        _ whole: Preview, of sources: ErrorSources, toMoveAtMost most: Int, from state: Comparison,
        at timeline: Timeline
    ) throws -> Preview {
        var best = whole
        var kept = sources.places
        var groups = [kept]
        var tries = 0
        while !groups.isEmpty, tries < Self.mostTrimmings {
            let group = groups.removeFirst()
            let rest = kept.filter { !group.contains($0) }
            if !rest.isEmpty { tries += 1 }
            if let next = try preview(fixing: rest, of: sources, from: state, at: timeline),
                next.sensitivity.pixels <= most
            {
                best = next
                kept = rest
            } else if group.count > 1 {
                groups += [Array(group[..<(group.count / 2)]), Array(group[(group.count / 2)...])]
            }
        }
        return best
    }
}
