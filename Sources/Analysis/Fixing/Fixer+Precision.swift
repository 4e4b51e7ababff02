import Causes
import Compare
import Pixels
import SceneLoading
import SceneModel
import TargetShading

/// For a phone: raises declarations to `highp`. All are raised at first, and then as many as can be are lowered again.
extension Fixer {
    /// Returns the findings that are left.
    @discardableResult
    mutating func fixPrecision(at probe: Timeline) throws -> [Finding] {
        let timeline: Timeline = probes.large(probe)
        let full: Picture = try SceneRunner(scene).render(timeline, on: .cpu).picture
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
        let all: [SyntaxNode] = sources.compactMap(\.written).flatMap { Precisions($0).lowDeclarations }.filter {
            seen.insert(Precisions.Key($0)).inserted && Fix(raising: $0).map { obstacle(to: $0) == nil } == true
        }
        let best = try judged(raising: all).counts
        guard try best.verdict == .ok || best.changed <= FixPolicy.halving.of(judged(raising: []).counts.changed) else {
            for finding in found { leave(finding, because: ["raising what may be edited to highp does not end it"]) }
            return found
        }
        let search = try Search(all.indices.map { [$0] }) { lowered in
            let counts = try judged(raising: all.indices.filter { !lowered.contains($0) }.map { all[$0] }).counts
            // A part of what lint lets pass, so that the next frame is likely to pass too.
            let isAsGood =
                counts.verdict <= best.verdict && counts.changed <= best.changed + FixPolicy.edgePixels.of(counts.total)
            return isAsGood ? nil : "it needs highp"
        }
        let raised: [Fix] = all.indices.filter { search.picks[$0] == nil }.compactMap { Fix(raising: all[$0]) }
        let objection: String? = try Self.objection {
            try accept(attempt(Fix(joining: raised)), for: found, at: timeline)
        }
        for finding in objection == nil ? [] : found { leave(finding, because: [objection ?? ""]) }
        return try objection == nil ? findings() : found
    }
}

extension PixelCounts {
    fileprivate var changed: Int { total - self[.ok] }
}
