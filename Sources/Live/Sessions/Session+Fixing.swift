import Compare
import Diagnostics
import Fixing
import Pixels
import Platform
import SceneLoading

/// A fix of one finding that has been proved, and not yet written.
package struct ProposedFix: Sendable {
    /// Both are the engine's.
    package let before: Picture
    package let after: Picture
    package let change: Fixer.Change
    package let diff: String
    package let draft: Draft
}

/// The finding that the user has asked to have fixed, and the fixes that can be taken back.
struct FixRequests {
    struct Question: Equatable {
        let moment: Analysis.Moment
        /// Tells one request from the next.
        let number: Int
    }

    var request: (question: Question, finding: Finding)?
    var requestCount = 0
    /// Oldest first.
    var written: [Draft] = []
    let job = LatestJob<Question, ProposedFix?>()
}

extension Session {
    package enum FixAction: Sendable {
        /// For a finding of the comparison on show. The proposal lapses when the frame or the files change.
        case propose(Finding)
        case discard
        /// Writes the proposal into the author's files.
        case apply
        /// Takes back the last that was written, unless its files have changed since.
        case undo
    }

    func perform(_ action: FixAction) throws {
        switch action {
        case .propose(let finding):
            fixRequests.requestCount += 1
            fixRequests.request = snapshot.analyses.moment.map {
                (FixRequests.Question(moment: $0, number: fixRequests.requestCount), finding)
            }
        case .discard: fixRequests.request = nil
        case .apply:
            guard let draft = snapshot.analyses.fix?.value?.draft else { return }
            fixRequests.request = nil
            try draft.write()
            fixRequests.written.append(draft)
            events.append(.done("Fixed \(draft.paths.map(Path.name).joined(separator: ", "))"))
        case .undo:
            guard let draft = fixRequests.written.last else { return }
            try draft.undo()
            fixRequests.written.removeLast()
            events.append(.done("Took back the fix of \(draft.paths.map(Path.name).joined(separator: ", "))"))
        }
        snapshot.canUndoFix = !fixRequests.written.isEmpty
        refreshAnalyses()
    }

    func fix(at moment: Analysis.Moment?) -> BackgroundJob<ProposedFix?>.State? {
        if fixRequests.request?.question.moment != moment { fixRequests.request = nil }
        return fixRequests.job.state(for: fixRequests.request?.question) { question in
            let (shown, files, finding) = (snapshot.scene!, files, fixRequests.request!.finding)
            return jobs.startOnCPU { watcher -> ProposedFix in
                let scene = try files.scene(like: shown, on: finding.targets.first ?? shown.target)
                return try Self.proposal(for: finding, in: scene, from: files, at: question.moment.timeline) {
                    try watcher(nil)
                }
            }
        }
    }

    private static func proposal(
        for finding: Finding, in scene: Scene, from files: FileStore, at timeline: Timeline,
        willDraw: @escaping @Sendable () throws -> Void
    ) throws -> ProposedFix {
        var fixer = Fixer(scene, draft: Draft(over: files.overlay(for: scene.request)))
        fixer.willDraw = willDraw
        if finding.isAboutGrammar {
            try fixer.fixViolations(at: timeline)
        } else if finding.isAboutPrecision {
            try fixer.fixPrecision(at: timeline)
        } else if finding.code == .dataRace {
            try fixer.fixRaces(at: timeline, only: finding)
        } else if finding.verdict == .sensitive {
            try fixer.fixRounding(at: timeline, only: finding)
        } else {
            try fixer.fixUndefined(at: timeline, only: finding)
        }
        guard let change = fixer.changes.first else {
            let refused = fixer.refusedFiles.min().map { "\($0) is built in, or lies outside the scene's folder" }
            throw Diagnostic(
                .cannotFix, refused ?? "no edit was found that mends this and leaves the other pixels as they are")
        }
        func picture(of scene: Scene) throws -> Picture {
            try SceneRunner(scene).render(timeline, on: .cpu).picture.opaque
        }
        return ProposedFix(
            before: try picture(of: scene), after: try picture(of: fixer.shownScene()), change: change,
            diff: fixer.draft.diffs.map(\.text).joined(), draft: fixer.draft)
    }
}
