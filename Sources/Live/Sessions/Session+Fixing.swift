import Compare
import Diagnostics
import Fixing
import Pixels
import Platform
import SceneLoading

/// A fix of one finding that has been proved, and not yet written.
package struct ProposedFix: Sendable {
    /// Whose picture it keeps. `before` and `after` are drawn as there.
    package let kept: String
    package let before: Picture
    package let after: Picture
    package let change: Fixer.Change
    /// The share by which it adds to the work of a frame.
    package let addedCost: Double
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
            return jobs.start(nil) { job, device in
                let scene = try files.scene(like: shown, on: finding.targets.first ?? shown.target)
                let proposal: ProposedFix = try device.withBackend { backend in
                    var fixer = Fixer(scene, draft: Draft(over: files.overlay(for: scene.request)))
                    fixer.kept = KeptPicture(byDefaultOn: backend)
                    fixer.allowsUnsafe = true
                    fixer.willDraw = { try job.update() }
                    return try ProposedFix(for: finding, in: scene, at: question.moment.timeline, by: &fixer)
                }
                try job.update { $0 = proposal }
            }
        }
    }
}

extension ProposedFix {
    fileprivate init(for finding: Finding, in scene: Scene, at timeline: Timeline, by fixer: inout Fixer) throws {
        try fixer.fix(only: finding, at: timeline)
        guard let change = fixer.changes.max(by: { $0.kind < $1.kind }) else {
            throw Diagnostic(.cannotFix, fixer.reason(for: finding))
        }
        self.init(
            kept: fixer.kept.name, before: try fixer.kept.picture(of: scene, at: timeline).opaque,
            after: try fixer.kept.picture(of: fixer.shownScene(), at: timeline).opaque, change: change,
            addedCost: fixer.addedCost, diff: fixer.draft.diffs.map(\.text).joined(), draft: fixer.draft)
    }
}
