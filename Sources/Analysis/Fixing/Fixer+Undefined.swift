import Compare
import Pixels
import SceneLoading

/// A fix of something undefined holds if its finding goes, it brings no other, and no defined pixel changes.
/// Of those that hold, the one that changes the fewest undefined pixels is taken.
extension Fixer {
    private struct State {
        let colours: [Colour]
        let isUndefined: [Bool]
        let findings: [Finding]
    }

    /// Returns the findings that are left. With `only`, no other is fixed.
    @discardableResult
    package mutating func fixUndefined(at timeline: Timeline, only: Finding? = nil) throws -> [Finding] {
        var state = try examine(scene, at: timeline)
        let most = only == nil ? Self.mostChanges : min(Self.mostChanges, changes.count + 1)
        var hasStaleFailures: Bool
        // A fix can make another possible, so failures get another round.
        repeat {
            failed = []
            hasStaleFailures = false
            while changes.count < most {
                let open = state.findings.filter { isOpen($0, only: only) && !$0.isStrayWrite }
                // A derivative's fix takes derivatives of conditions, so those must be defined first.
                let finding = open.first { $0.code != .derivativeInDivergentFlow } ?? open.first
                guard let finding, let key = finding.key else { break }
                if let next = try fix(finding, in: state, at: timeline) {
                    state = next
                    if !failed.isEmpty { hasStaleFailures = true }
                } else {
                    failed.append(key)
                }
            }
        } while hasStaleFailures
        return state.findings
    }

    private func examine(_ scene: Scene, at timeline: Timeline) throws -> State {
        let frame = try checkedFrame(of: scene, at: timeline)
        let findings = try frame.undefinedFindings(criteria).filter { $0.verdict == .undefined && !$0.isAllowed }
        return State(
            colours: frame.picture.colours, isUndefined: try frame.undefinedPixels(criteria), findings: findings.ranked)
    }

    private mutating func fix(_ finding: Finding, in state: State, at timeline: Timeline) throws -> State? {
        var ranked: [(attempt: Attempt, changed: Int)] = []
        for attempt in attempts(at: finding) {
            guard let picture = try trying({ try attempt.scene.drawnByEngine(at: timeline) }) else { continue }
            let changed = changedPixels(from: state.colours, to: picture.colours)
            guard changed.allSatisfy({ state.isUndefined[$0] }) else { continue }
            if changed.isEmpty || attempt.fix.effect == .asDrivers {
                if let next = try proved(attempt, for: finding, changed: changed.count, from: state, at: timeline) {
                    return next
                }
            } else {
                // A later fix is less natural, so it must do clearly better.
                let place = ranked.firstIndex { changed.count < FixPolicy.halving.of($0.changed + 1) } ?? ranked.count
                ranked.insert((attempt, changed.count), at: place)
            }
        }
        for (attempt, changed) in ranked {
            if let next = try proved(attempt, for: finding, changed: changed, from: state, at: timeline) { return next }
        }
        return nil
    }

    private mutating func proved(
        _ attempt: Attempt, for finding: Finding, changed: Int, from state: State, at timeline: Timeline
    ) throws -> State? {
        guard let key = finding.key, let next = try trying({ try examine(attempt.scene, at: timeline) }) else {
            return nil
        }
        let edits = attempt.edits
        let spreads = next.isUndefined.indices.contains { next.isUndefined[$0] && !state.isUndefined[$0] }
        for other in next.findings {
            guard let otherKey = other.key else { continue }
            // One cause may need several edits, each of which must take a good part of it.
            if edits.isSame(otherKey, as: key), other.isFault || other.pixels > FixPolicy.halving.of(finding.pixels) {
                return nil
            }
            let isOld = state.findings.contains { $0.key.map { edits.isSame(otherKey, as: $0) } == true }
            if !isOld, edits.wrote(otherKey) || edits.isAtSamePlace(otherKey, as: key) { return nil }
        }
        guard !spreads, next.findings.count(where: \.isFault) <= state.findings.count(where: \.isFault) else {
            return nil
        }
        accept(attempt, for: [finding], changedPixels: changed)
        return next
    }
}

extension Finding {
    /// A write out of range. Clamping its index would spoil another element.
    fileprivate var isStrayWrite: Bool {
        guard isFault, code == .indexOutOfRange, let cause = causes.first, let node = cause.node else { return false }
        return node.lineage.flatMap(cause.occurrence.source.model.changedOperands).contains {
            $0.subtree.contains(node.id)
        }
    }
}
