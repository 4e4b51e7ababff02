import Causes
import Compare
import Diagnostics
import SceneLoading

/// Sensitive code is first written out as the kept GPU computes it. Unsafe edits follow only if drivers still differ.
extension Fixer {
    /// Each round may uncover amplifiers that the last one's had hidden.
    private static let mostRounds = 2

    /// Returns the findings that are left.
    @discardableResult
    mutating func fixRounding(at moments: [Timeline]) throws -> [Finding] {
        var left: [Finding] = []
        for probe in moments.count > 1 ? [moments[0], moments[moments.count - 1]] : moments {
            // An amplifier that has been tried at one moment would fail again at the next.
            let found: [Finding] = try sensitiveFindings(at: probe)
            guard found.contains(where: { reasons[identity(of: $0)] == nil }) else {
                left += found
                continue
            }
            work = WorkLimit(for: scene, drawnAt: probes)
            let start = self
            var rest: [Finding] = try steady(found, at: probe)
            if allowsUnsafe, !rest.isEmpty, found.contains(where: { $0.causes.first?.isHash == true }) {
                var other = start
                if try other.replaceHashes(among: found, at: probe) {
                    let others: [Finding] = try other.steady(other.sensitiveFindings(at: probe), at: probe)
                    let scores: [Int] = try [self, other].map { try check.unsteadiness(of: $0.scene, at: probe).score }
                    if scores[1] <= FixPolicy.clearGain.of(scores[0]) { (self, rest) = (other, others) }
                }
            }
            left = draft.version > start.draft.version ? rest : left + rest
        }
        return left
    }

    func sensitiveFindings(at probe: Timeline) throws -> [Finding] {
        try checkedFrame(of: scene, at: probe).lint(criteria).rankedFindings.filter { $0.verdict == .sensitive }
    }

    /// Returns the findings that are left.
    private mutating func steady(_ found: [Finding], at probe: Timeline) throws -> [Finding] {
        var findings: [Finding] = found
        var objection: String?
        func round(_ work: (inout Fixer, [Finding]) throws -> Void) throws -> Bool {
            guard !findings.isEmpty else { return false }
            let version: Int = draft.version
            objection = try Self.objection { try work(&self, findings) } ?? objection
            guard draft.version > version else { return false }
            findings = try sensitiveFindings(at: probe)
            return true
        }
        var tried: Set<SourcePlace> = []
        for _ in 0..<Self.mostRounds where !work.isSpent {
            let places = Set(findings.map { draft.originalPlace(of: SourcePlace($0.place.file, line: $0.place.line)) })
            guard !places.isSubset(of: tried), try round({ try $0.pin($1, at: probe, keepingPicture: true) }) else {
                break
            }
            tried = places
        }
        if allowsUnsafe {
            work = WorkLimit(for: scene, drawnAt: probes)
            _ = try round { try $0.pin($1, at: probe, keepingPicture: false) }
            work = WorkLimit(for: scene, drawnAt: probes)
            while !work.isSpent, try round({ try $0.moveValues(among: $1, at: probe) }) {}
        }
        let reason: String = objection ?? "what feeds it still differs between drivers"
        var hints: [String] = [reason]
        if kept.isScreenshot { hints.append("a screenshot matches only at the same --time, --set and --input") }
        if !context.hasIntegers { hints.append("more can be written out after --target webgl2 --es300") }
        if !allowsUnsafe { hints.append("--unsafe tries edits that change the picture") }
        for finding in findings { leave(finding, because: [hints.joined(separator: "; ")]) }
        return findings
    }

    /// All at once, since any one that is left hides what the others gain. Returns whether any was.
    private mutating func replaceHashes(among findings: [Finding], at probe: Timeline) throws -> Bool {
        let options = disjoint(
            findings.filter { $0.causes.first?.isHash == true }.map { (subject: $0, fixes: fixes(for: $0)) })
        var best: Attempt?
        let search = try Search(options.map(\.fixes)) { picks in
            try Self.objection { best = try keepingLook(attempt(Fix(joining: picks)), at: probe) }
        }
        guard let best else { return false }
        try accept(best, for: zip(options, search.picks).filter { $1 != nil }.map(\.0.subject), at: probe)
        return true
    }

    /// Makes one edit that moves a value off a jump, or rounds it.
    private mutating func moveValues(among findings: [Finding], at probe: Timeline) throws {
        let before: Int = try check.unsteadiness(of: scene, at: probe).score
        let options: [(finding: Finding, fix: Fix)] = findings.flatMap { finding in
            fixes(for: finding).map { (finding, $0) }
        }
        var best: Attempt?
        let search = try Search([options]) { picks in
            try Self.objection {
                try require(no: work.isSpent ? "the shader is too long or too slow to try more" : nil)
                let attempt: Attempt = try attempt(picks[0].fix)
                let after: Int = try unsteadiness(of: attempt.scene, at: probe).score
                try require(no: after <= FixPolicy.progress.of(before) ? nil : "no edit brings the drivers closer")
                best = try keepingLook(attempt, at: probe)
            }
        }
        if let best { try accept(best, for: search.picked.map(\.finding), at: probe) }
    }

    /// Throws an `Objection` unless an unsafe attempt keeps grain, range and fades, and brings nothing undefined.
    mutating func keepingLook(_ attempt: Attempt, at probe: Timeline) throws -> Attempt {
        try require(no: check.objection(toLookOf: attempt.scene, edited: attempt.kind, at: [probe] + extremes))
        try require(
            no: probes.drifted(probe).flatMap { try check.objection(toDriftOf: attempt.scene, from: probe, to: $0) })
        _ = try results(of: attempt, ending: [], of: undefinedResults(atProbe: 0), at: searched[0])
        try require(no: objection(fromVariantsOf: attempt, at: probe))
        return attempt
    }
}
