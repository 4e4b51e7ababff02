import CPUBackend
import Causes
import Compare
import Diagnostics
import Dialects
import SceneLoading
import SceneModel

/// A fix of something undefined holds if its finding goes, and it brings no other. A safe one leaves the kept picture as it
/// is. An unsafe one changes only undefined pixels, and the fewer the better.
extension Fixer {
    struct UndefinedResults {
        let isUndefined: [Bool]
        /// The gravest first.
        let findings: [Finding]
    }

    private typealias Option = (finding: Finding, fix: Fix)

    /// Each fix that is tried costs a compile and a draw, so only a finding's widest causes give theirs.
    private static let mostCauses = 3

    /// With `only`, no other is fixed. With `firstProbe`, what earlier probes have left is not tried again.
    mutating func fixUndefined(only: Finding? = nil, from firstProbe: Int = 0) throws {
        for isUnsafe in allowsUnsafe ? [false, true] : [false] {
            // How far each reached when it failed. Another fix may change that, and then it is tried again.
            var failed: [Identity: (probe: Int, pixels: Int)] = [:]
            var probe: Int = firstProbe
            while probe < searched.count, draft.version < Self.mostPatches, only == nil || changes.isEmpty {
                let open: [Finding] = try authorsFindings(atProbe: probe).filter { finding in
                    only?.hasSameCause(as: finding) != false
                        && (firstProbe == 0 || reasons[identity(of: finding)] == nil || isUnsafe)
                        && failed[identity(of: finding)].map { $0.probe == probe && $0.pixels != finding.pixels }
                            != false
                }
                guard !open.isEmpty else {
                    probe += 1
                    continue
                }
                // A derivative's fix takes derivatives of conditions, so those must be defined first.
                let early: [Finding] = open.filter { $0.code != .derivativeInDivergentFlow }
                let next: [Finding] = early.isEmpty ? open : early
                let identities: [Identity] = next.map(identity)
                let tried: [Int] =
                    if let race = next.firstIndex(where: { $0.code == .dataRace }) {
                        try fixRace(next[race], atProbe: probe) ? [] : [race]
                    } else if isUnsafe {
                        try fixUnsafely(next[0], atProbe: probe) ? [] : [0]
                    } else {
                        try fixSafely(next, atProbe: probe)
                    }
                for index in tried { failed[identities[index]] = (probe, next[index].pixels) }
            }
        }
    }

    /// Without those that go once the uniforms which nothing has set have values. No edit is due for our own zeros.
    private mutating func authorsFindings(atProbe index: Int) throws -> [Finding] {
        let all: [Finding] = try undefinedResults(atProbe: index).findings
        let unset: [Parameter] = scene.graph.parameters.filter {
            $0.isUnset && scene.parameters[$0.name] == $0.defaultValue
        }
        guard !all.isEmpty, !unset.isEmpty else { return all }
        var guessed: Scene = scene
        for parameter in unset {
            let value: [Double] = guessedValue(of: parameter.name, type: parameter.type, after: [])
            guessed.parameters[parameter.name] = (0..<parameter.type.components).map { value[$0 % value.count] }
        }
        guard let others = try? undefinedResults(of: guessed, at: searched[index]).findings else { return all }
        let (own, ours) = (
            all.filter { others.contains(where: $0.hasSameCause) },
            all.filter { !others.contains(where: $0.hasSameCause) }
        )
        for finding in ours {
            reasons[identity(of: finding)] =
                "it goes once \(unset.map(\.name).joined(separator: ", ")) \(unset.count > 1 ? "have values" : "has a value"); use --set"
        }
        return own
    }

    mutating func undefinedResults(atProbe index: Int) throws -> UndefinedResults {
        let results: UndefinedResults = try frames[index] ?? undefinedResults(of: scene, at: searched[index])
        frames[index] = results
        return results
    }

    func undefinedResults(of scene: Scene, at probe: Timeline) throws -> UndefinedResults {
        let frame: CheckedFrame = try checkedFrame(of: scene, at: probe)
        let findings: [Finding] = try frame.undefinedFindings(criteria).filter {
            $0.verdict == .undefined && !$0.isAllowed
        }
        return UndefinedResults(isUndefined: try frame.undefinedPixels(criteria), findings: findings.ranked)
    }

    func checkedFrame(of scene: Scene, at probe: Timeline) throws -> CheckedFrame {
        try CheckedFrame(of: scene, at: probe, programs: checkedPrograms.programs(for: scene)) { [willDraw] _ in
            try willDraw()
        }
    }

    func fixes(for finding: Finding) -> [Fix] {
        let byCause: [[Fix]] = finding.causes.prefix(Self.mostCauses).map { $0.fixes(in: context) }
        // Once one value has overflowed others follow, and each may need its own edit.
        let together: [Fix] = byCause.count > 1 ? [Fix(joining: byCause.compactMap(\.first))] : []
        var seen: Set<[TextEdit]> = []
        return (byCause.joined() + together).filter { seen.insert($0.edits).inserted }
    }

    /// Returns the indices of those that have failed.
    private mutating func fixSafely(_ findings: [Finding], atProbe index: Int) throws -> [Int] {
        let before: UndefinedResults = try undefinedResults(atProbe: index)
        let all: [[Fix]] = findings.map(fixes)
        let options = disjoint(findings.indices.map { (subject: $0, fixes: all[$0].filter(\.kind.isSafe)) })
        var best: (attempt: Attempt, after: UndefinedResults)?
        let search = try Search(options.map { subject, fixes in fixes.map { Option(findings[subject], $0) } }) {
            picks in
            try Self.objection {
                let attempt: Attempt = try attempt(Fix(joining: picks.map(\.fix)))
                try require(no: check.objection(to: attempt.scene, edited: attempt.kind, at: [searched[index]]))
                let after: UndefinedResults = try results(
                    of: attempt, ending: picks.map(\.finding), of: before, at: searched[index])
                try requireKeptPicture(after: attempt)
                if picks.contains(where: \.finding.isAboutMipLevel) { try requireFewMovedPixels(after: attempt) }
                best = (attempt, after)
            }
        }
        var failed: [Int] = []
        for (position, option) in options.enumerated() where search.picks[position] == nil {
            let hasUnsafe = all[option.subject].contains { !$0.kind.isSafe && obstacle(to: $0) == nil }
            let fallback: [String] = hasUnsafe ? ["no edit is sure to keep the picture; --unsafe allows others"] : []
            let visible: [String] = search.objections[position].filter { $0.hasPrefix(PictureCheck.changesPicture) }
            leave(findings[option.subject], because: visible + fallback + search.objections[position])
            failed.append(option.subject)
        }
        if let (attempt, after) = best {
            try accept(attempt, for: search.picked.map(\.finding), at: searched[index])
            frames[index] = after
        }
        return failed
    }

    /// Each driver filters mipmaps in its own way, so a level that the engine gets right may spoil another's pixel.
    /// So an edit must move few pixels, or leave few that differ.
    private mutating func requireFewMovedPixels(after attempt: Attempt) throws {
        guard !mayMoveNoise else { return }
        let (moved, apart, total) = try check.movedPixels(after: attempt.scene, at: searched[0])
        let objection = PictureCheck.changesPicture + "other drivers, in \(moved) of \(total) pixels"
        try require(no: min(moved, apart) > FixPolicy.agreement.of(total) ? objection : nil)
    }

    /// Returns whether a fix held.
    private mutating func fixUnsafely(_ finding: Finding, atProbe index: Int) throws -> Bool {
        let (before, probe) = (try undefinedResults(atProbe: index), searched[index])
        var ranked: [(attempt: Attempt, changed: Int)] = []
        var objections: [String?] = []
        for fix in fixes(for: finding) {
            let objection: String? = try Self.objection {
                var attempt: Attempt = try attempt(fix)
                attempt.kind = max(attempt.kind, .changesValues)
                let changed: [Int] = try check.changedPixels(in: attempt.scene, at: probe)
                let isUndefined: [Bool] = try check.undefinedPixels(at: probe)
                let spoils = changed.count { !isUndefined[$0] } > FixPolicy.edgePixels.of(isUndefined.count)
                try require(no: spoils ? "an edit would change pixels that are defined" : nil)
                // A later fix is less natural, so it must do clearly better.
                let place: Int? = ranked.firstIndex { changed.count < FixPolicy.halving.of($0.changed + 1) }
                ranked.insert((attempt, changed.count), at: place ?? ranked.count)
            }
            objections.append(objection)
        }
        let search = try Search([ranked.map(\.attempt)]) { picks in
            try Self.objection {
                _ = try results(of: picks[0], ending: [finding], of: before, at: probe)
                try require(no: objection(fromVariantsOf: picks[0], at: probe))
            }
        }
        guard let attempt = search.picked.first else {
            leave(finding, because: search.objections[0] + objections.compactMap(\.self))
            return false
        }
        try accept(attempt, for: [finding], at: probe)
        return true
    }

    /// Throws an `Objection` unless those findings are gone, and the edits have brought none. One that they had hidden may show.
    func results(of attempt: Attempt, ending fixed: [Finding], of before: UndefinedResults, at probe: Timeline) throws
        -> UndefinedResults
    {
        let after: UndefinedResults = try undefinedResults(of: attempt.scene, at: probe)
        for finding in after.findings {
            guard let key = finding.key else { continue }
            func isHere(_ old: Finding) -> Bool { old.key.map { attempt.patch.isAtSamePlace(key, as: $0) } == true }
            func isSame(_ old: Finding) -> Bool {
                old.code == finding.code || old.key?.group == key.group ? isHere(old) : false
            }
            if let old = fixed.first(where: isSame) {
                // One cause may need several unsafe edits, each of which must take a good part of it.
                let isProgress =
                    !attempt.kind.isSafe && !finding.isFault && finding.pixels <= FixPolicy.halving.of(old.pixels)
                try require(no: isProgress ? nil : "the edit does not end it")
            } else if !before.findings.contains(where: isSame) {
                let isWritten = attempt.patch.origin(of: key.offset, in: key.file).isNew || finding.causes[0].isInHelper
                try require(
                    no: isWritten || fixed.contains(where: isHere) ? "the edit brings a finding of its own" : nil)
            }
        }
        // Other noise takes an old finding to other pixels.
        guard attempt.kind != .pinning, attempt.kind != .reseeds else { return after }
        let spread: Int = after.isUndefined.indices.count { after.isUndefined[$0] && !before.isUndefined[$0] }
        let hasMoreFaults = after.findings.count(where: \.isFault) > before.findings.count(where: \.isFault)
        let spreads = spread > FixPolicy.edgePixels.of(after.isUndefined.count) || hasMoreFaults
        try require(no: spreads ? "the edit makes other pixels undefined" : nil)
        return after
    }
}

/// What has been compiled for the scene that was checked last. Its findings point into that scene's text, so no other can use it.
final class LatestPrograms {
    private var latest: (files: SourceFiles, programs: CPUPrograms)?

    func programs(for scene: Scene) -> CPUPrograms {
        if let latest, latest.files === scene.files { return latest.programs }
        let programs = CPUPrograms()
        latest = (scene.files, programs)
        return programs
    }
}

extension Finding {
    fileprivate var isAboutMipLevel: Bool {
        code == .derivativeInDivergentFlow && causes.contains { $0.node?.text.hasPrefix("texture") == true }
    }
}
