import Causes
import Compare
import SceneLoading
import SceneModel
import TargetShading

/// For a phone: raises declarations to `highp`. All are raised at first, and then as many as can be are lowered again.
extension Fixer {
    /// Returns the findings that are left.
    @discardableResult
    package mutating func fixPrecision(at timeline: Timeline) throws -> [Finding] {
        let full = try scene.drawnByEngine(at: timeline)
        func judged(raising declarations: [SyntaxNode]) throws -> PixelVerdicts {
            try willDraw()
            return try HalfPrecisionCheck(scene).verdicts(
                at: timeline, against: full, raising: Set(declarations.map(Precisions.Key.init)), criteria: criteria)
        }
        func findings() throws -> [Finding] {
            let half = try judged(raising: [])
            guard half.counts.verdict != .ok else { return [] }
            return try HalfPrecisionCheck(scene).findings(half, at: timeline, criteria: criteria).filter {
                !$0.isAllowed
            }
        }
        let found = try findings()
        guard !found.isEmpty else { return [] }
        var seen: Set<Precisions.Key> = []
        var raised = sources.compactMap(\.written).flatMap { Precisions($0).lowDeclarations }.filter {
            seen.insert(Precisions.Key($0)).inserted && Fix(raising: $0)?.edits.allSatisfy(mayEdit) == true
        }
        let best = try judged(raising: raised).counts
        guard try best.verdict == .ok || best.changed <= FixPolicy.halving.of(judged(raising: []).counts.changed) else {
            return found
        }
        var length = raised.count
        while length > 1 {
            length = (length + 1) / 2
            for start in stride(from: 0, to: raised.count, by: length).reversed() {
                let fewer = Array(raised[..<start] + raised.dropFirst(start + length))
                let counts = try judged(raising: fewer).counts
                // Half of what lint lets pass, so that the next frame is likely to pass too.
                let isAsGood =
                    counts.verdict <= best.verdict
                    && counts.changed <= best.changed + FixPolicy.edgePixels.of(counts.total)
                if isAsGood { raised = fewer }
            }
        }
        let changed = try judged(raising: []).counts.changed
        guard let attempt = Fix(joining: raised.map(Fix.init(raising:))).flatMap({ attempt($0) }) else {
            return found
        }
        accept(attempt, for: found, changedPixels: changed)
        return try findings()
    }
}

extension PixelCounts {
    fileprivate var changed: Int { total - self[.ok] }
}
