import Causes
import Compare
import SceneLoading

/// Writes amplifiers out, and then what feeds them, until other drivers draw what the kept GPU does.
///
/// The kept GPU says which style is right for each part: it is one that leaves its picture alone. Then as much as possible
/// is taken back.
extension Fixer {
    private typealias Plan = [(part: Pinning.Part, style: PinningStyle)]
    private typealias Result = (plan: Plan, attempt: Attempt, unsteadiness: PictureCheck.Unsteadiness)

    private enum Trim {
        case saving(PinningStyle.Saving)
        /// Of the plan's part with this index.
        case removal(Int)
    }

    /// Throws an `Objection` if nothing is gained. Unless it is `keepingPicture`, any order will do that all drivers follow.
    mutating func pin(_ findings: [Finding], at probe: Timeline, keepingPicture: Bool) throws {
        let pinning = Pinning(around: findings.flatMap(\.causes), in: scene.graph.passes, context: context)
        try require(no: pinning.rings.isEmpty ? "nothing that feeds it can be written out" : nil)
        let before: Int = try check.unsteadiness(of: scene, at: probe).score
        let styles: [PinningStyle] = try keepingPicture ? styles(for: pinning, at: probe) : [.anySteady]
        var plan: Plan = []
        var best: Result?
        var objections: [String] = []
        for ring in pinning.rings where !work.isSpent && best?.unsteadiness.isSteady != true {
            var latest: Attempt?
            let lists: [Plan] = ring.map { part in styles.prefix(part.hasStyles ? styles.count : 1).map { (part, $0) } }
            let search = try Search(lists) { picks in
                try Self.objection {
                    latest = try self.attempt(plan + picks, of: pinning, keepingPicture: keepingPicture)
                }
            }
            objections += search.objections.joined()
            guard let latest else { continue }
            plan += search.picked
            let after = try unsteadiness(of: latest.scene, at: probe)
            if after.score <= FixPolicy.progress.of(best?.unsteadiness.score ?? before) || after.isSteady {
                best = (plan, latest, after)
            }
        }
        guard let best, best.unsteadiness.score <= FixPolicy.clearGain.of(before) else {
            let obstacle: String? = objections.first { !$0.hasPrefix(PictureCheck.changesPicture) }
            throw Objection(obstacle ?? "no way of writing it out gives other drivers the picture of \(kept.name)")
        }
        var attempt: Attempt = try trimmed(best, of: pinning, at: probe, keepingPicture: keepingPicture)
        if keepingPicture {
            _ = try results(of: attempt, ending: [], of: undefinedResults(atProbe: 0), at: searched[0])
            try require(no: objection(fromVariantsOf: attempt, at: probe))
        } else {
            attempt.kind = .reseeds
            attempt = try keepingLook(attempt, at: probe)
        }
        try accept(attempt, for: findings, at: probe)
    }

    private mutating func attempt(_ plan: Plan, of pinning: Pinning, keepingPicture: Bool) throws -> Attempt {
        try require(no: work.isSpent ? "the shader is too long or too slow to try more" : nil)
        let attempt: Attempt = try attempt(pinning.fix(plan))
        let length = "written out, it would take too long to compile"
        try require(no: WorkLimit.isTooLong(attempt.scene) && !plan.allSatisfy(\.part.isHash) ? length : nil)
        guard keepingPicture else { return attempt }
        let objection: String? = try check.objection(to: attempt.scene, edited: .pinning, at: searched + later)
        work.charge(compiling: attempt.scene, drawing: objection == nil ? searched + later : [searched[0]])
        try require(no: objection)
        return attempt
    }

    mutating func unsteadiness(of scene: Scene, at probe: Timeline) throws -> PictureCheck.Unsteadiness {
        work.charge(compiling: scene, drawing: Array(repeating: probe, count: PictureCheck.drawsForUnsteadiness))
        return try check.unsteadiness(of: scene, at: probe)
    }

    /// A screenshot cannot be drawn again with one part changed, so all get the style that comes closest to it.
    private mutating func styles(for pinning: Pinning, at probe: Timeline) throws -> [PinningStyle] {
        if case .model = kept { return PinningStyle.all }
        let all: [PinningStyle] = PinningStyle.all + PinningStyle.ofSoftware
        guard kept.isScreenshot else { return all }
        var scores: [Int] = all.map { _ in .max }
        for (index, style) in all.enumerated() {
            _ = try Self.objection {
                let attempt: Attempt = try attempt(pinning.fix(pinning.rings.prefix(2).joined().map { ($0, style) }))
                scores[index] = try check.unsteadiness(of: attempt.scene, at: probe).score
            }
        }
        return zip(all, scores).min { $0.1 < $1.1 }.map { [$0.0] } ?? all
    }

    private mutating func trimmed(_ best: Result, of pinning: Pinning, at probe: Timeline, keepingPicture: Bool)
        throws -> Attempt
    {
        let removals: [Trim] = best.plan.indices.filter { !best.plan[$0].part.isHash }.map(Trim.removal)
        let trims: [Trim] = PinningStyle.Saving.allCases.map(Trim.saving) + (best.plan.count > 1 ? removals : [])
        var least: Attempt = best.attempt
        let most: Int = FixPolicy.trimmingLoss.of(best.unsteadiness.score)
        _ = try Search(trims.map { [$0] }) { picks in
            var (plan, savings) = (best.plan.map(Optional.some), [PinningStyle.Saving]())
            for trim in picks {
                switch trim {
                case .saving(let saving): savings.append(saving)
                case .removal(let index): plan[index] = nil
                }
            }
            return try Self.objection {
                let cheaper: Plan = plan.compactMap(\.self).map { ($0.part, $0.style.saving(savings)) }
                let attempt: Attempt = try attempt(cheaper, of: pinning, keepingPicture: keepingPicture)
                let after = try unsteadiness(of: attempt.scene, at: probe)
                try require(
                    no: after.score <= most && (after.isSteady || !best.unsteadiness.isSteady) ? nil : "it is needed")
                least = attempt
            }
        }
        return least
    }
}
