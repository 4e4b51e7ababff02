import Compare
import Diagnostics
import Pixels
import Platform
import Fixing
import SceneLoading

/// A mend of one finding that has been proved, and not yet written.
package struct ProposedFix: Sendable {
    /// Both are the engine's.
    package let before: Picture
    package let after: Picture
    package let change: Mender.Change
    package let diff: String
    package let draft: Draft
}

/// The finding that the user has asked to have mended, and the fixes that can be taken back.
struct Fixer {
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
            fixer.requestCount += 1
            fixer.request = snapshot.analyses.moment.map {
                (Fixer.Question(moment: $0, number: fixer.requestCount), finding)
            }
        case .discard: fixer.request = nil
        case .apply:
            guard let draft = snapshot.analyses.fix?.value?.draft else { return }
            fixer.request = nil
            try draft.write()
            fixer.written.append(draft)
            events.append(.done("Fixed \(draft.paths.map(Path.name).joined(separator: ", "))"))
        case .undo:
            guard let draft = fixer.written.last else { return }
            try draft.undo()
            fixer.written.removeLast()
            events.append(.done("Took back the fix of \(draft.paths.map(Path.name).joined(separator: ", "))"))
        }
        snapshot.canUndoFix = !fixer.written.isEmpty
        refreshAnalyses()
    }

    func fix(at moment: Analysis.Moment?) -> Job<ProposedFix?>.State? {
        if fixer.request?.question.moment != moment { fixer.request = nil }
        let finding = fixer.request?.finding
        return fixer.job.state(for: fixer.request?.question) { question in
            let (shown, files) = (snapshot.scene!, files)
            return jobs.startOnCPU(nil) { job in
                let scene = try files.scene(like: shown, on: finding?.targets.first ?? shown.target)
                let proposal = try Self.proposal(for: finding, in: scene, from: files, at: question.moment.timeline) {
                    try job.update()
                }
                try job.update { $0 = proposal }
            }
        }
    }

    private static func proposal(
        for finding: Finding?, in scene: Scene, from files: FileStore, at timeline: Timeline,
        willDraw: @escaping @Sendable () throws -> Void
    ) throws -> ProposedFix {
        var mender = Mender(scene, draft: Draft(over: files.overlay(for: scene.request)))
        mender.willDraw = willDraw
        if finding?.isAboutGrammar == true {
            try mender.mendViolations(at: timeline)
        } else if finding?.isAboutPrecision == true {
            try mender.mendPrecision(at: timeline)
        } else if finding?.code == .dataRace {
            try mender.mendRaces(at: timeline, only: finding)
        } else if finding?.verdict == .sensitive {
            try mender.mendRounding(at: timeline, only: finding)
        } else {
            try mender.mendUndefined(at: timeline, only: finding)
        }
        guard let change = mender.changes.first else {
            let refused = mender.refusedFiles.min().map { "\($0) is built in, or lies outside the scene's folder" }
            throw Diagnostic(
                .cannotFix, refused ?? "no edit was found that mends this and leaves the other pixels as they are")
        }
        func picture(of scene: Scene) throws -> Picture {
            try SceneRunner(scene).render(timeline, on: .cpu).picture.opaque
        }
        return ProposedFix(
            before: try picture(of: scene), after: try picture(of: mender.shownScene()), change: change,
            diff: mender.draft.diffs.map(\.text).joined(), draft: mender.draft)
    }
}
