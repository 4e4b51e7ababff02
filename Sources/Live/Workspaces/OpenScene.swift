import Compare
import Diagnostics
import Platform
import SceneLoading
import SceneModel
import Sessions

/// A scene of which an editor has a file open. Each edit is checked at once, and run when the typing has paused.
package final class OpenScene {
    /// Something that is being worked out, or has been. It is nil if it cannot be.
    package enum Answer<Value> {
        case pending
        case ready(Value?)
    }

    private static let pause = 0.3

    let name: String
    package private(set) var settings: EditorSettings
    /// The latest that has ended, which may be of earlier text.
    package private(set) var check: SourceCheck?
    private(set) var lastUse = Machine.now

    private var revision = 0
    private var checkedRevision: Int?
    private var runRevision: Int?
    private var lastEdit = 0.0
    private let checker = LatestJob<Int, SourceCheck?>()
    private var session: Session?
    private var unsavedPaths: [String] = []
    private var kinds: Set<Session.AnalysisKind> = []
    /// They outlive the session.
    private var linted: (findings: [Finding], failure: Diagnostic?)?
    private var fixes: [Diagnostic: ProposedFix?] = [:]
    private var fixing: Diagnostic?

    init(_ name: String, settings: EditorSettings) {
        self.name = name
        self.settings = settings
    }

    package var isChecked: Bool { checkedRevision == revision }
    var hasSession: Bool { session != nil }
    private var canRun: Bool { settings.analyses && check?.canRun == true }

    /// When it next has something to do that nothing will wake it for.
    var deadline: Double? {
        isChecked && canRun && runRevision != revision && !kinds.isEmpty ? lastEdit + Self.pause : nil
    }

    /// All that is under way is about other text now.
    func invalidate(settings: EditorSettings? = nil) {
        self.settings = settings ?? self.settings
        revision += 1
        lastEdit = Machine.now
        lastUse = lastEdit
        kinds = [.findings]
        linted = nil
        fixes = [:]
        fixing = nil
        session?.send(.analyse([]))
        session?.send(.fix(.discard))
    }

    func endSession() {
        exchange(&session, with: nil)?.close(waitingUpTo: 0)
        runRevision = nil
        kinds = []
        fixing = nil
    }

    func update(in workspace: Workspace) {
        if isChecked, check?.isOutdated == true { invalidate() }
        let state = checker.state(for: revision) { [name, settings, store = workspace.store] _ in
            workspace.jobs.startOnCPU { watcher in
                try SourceCheck(of: name, settings: settings, store: store) { try watcher(nil) }
            }
        }
        if let state, state.isDone {
            check = state.value
            checkedRevision = revision
        }
        if let deadline, Machine.now >= deadline { run(in: workspace) }
        session?.update()
        guard runRevision == revision, let session else { return }
        if let error = session.snapshot.status.error { linted = ([], error) }
        if linted == nil, let state = results?.findings, state.isDone {
            linted = (state.value, state.error)
            kinds.insert(.values)
        }
        if let finding = fixing, let state = results?.fix, state.isDone {
            fixes[finding] = .some(state.value)
            fixing = nil
        }
        session.send(.analyse(session.snapshot.status.time == settings.time ? kinds : []))
    }

    private func run(in workspace: Workspace) {
        var options = Session.Options(start: Timeline(size: settings.size)[0])
        options.draws = false
        options.targets = settings.targets
        if session?.targets != settings.targets {
            exchange(&session, with: nil)?.close(waitingUpTo: 0)
            session = try? Session(options, backends: HeadlessBackends(.cpu), wake: workspace.wake)
        }
        let texts = workspace.texts
        for path in (exchange(&unsavedPaths, with: Array(texts.keys)) + texts.keys).uniqued {
            session?.send(.setUnsavedText(texts[path], path: path))
        }
        let actions: [Session.Action] = [
            .setViewport(settings.size, isVisible: true), .open(settings.request(for: name)), .setPaused(true),
            .seek(seconds: settings.time),
            .trace(pixel: settings.pixel),
        ]
        for action in actions { session?.send(action) }
        runRevision = revision
    }

    private var results: AnalysisResults? {
        guard runRevision == revision, let snapshot = session?.snapshot, snapshot.status.time == settings.time,
            snapshot.analyses.moment != nil
        else { return nil }
        return snapshot.analyses
    }

    // MARK: Results

    package var findings: [Finding] { (check?.violations ?? []) + (linted?.findings ?? []) }

    /// Errors, then findings. What could not be run says so.
    var diagnostics: [Diagnostic] {
        let failure = linted?.failure.map {
            Diagnostic(
                $0.code, "the scene could not be run, so it has no findings: " + $0.message, at: $0.place,
                severity: .warning)
        }
        return (check?.diagnostics ?? []) + (linted?.findings.map(\.diagnostic) ?? []) + [failure].compactMap(\.self)
    }

    package var values: Answer<FrameValues> { answer(.values, from: results?.values) }
    package var profile: Answer<Analysis.Profiled> { answer(.profile, from: results?.profile) }

    private func answer<Value>(_ kind: Session.AnalysisKind, from state: BackgroundJob<Value?>.State?) -> Answer<Value>
    {
        guard ask(for: kind) else { return .ready(nil) }
        return isChecked && state?.isDone == true ? .ready(state?.value) : .pending
    }

    /// Asking starts the work, once the text has been checked. Returns false if the scene cannot be run.
    private func ask(for kind: Session.AnalysisKind) -> Bool {
        guard isChecked else { return true }
        guard canRun, runRevision != revision || session?.snapshot.status.error == nil else { return false }
        lastUse = Machine.now
        kinds.insert(kind)
        return true
    }

    package var hasFindings: Bool { !ask(for: .findings) || linted != nil }

    /// An edit that has been proved to fix it.
    package func fix(for finding: Finding) -> Answer<ProposedFix> {
        if let known = fixes[finding.diagnostic] { return .ready(known) }
        guard ask(for: .findings) else { return .ready(nil) }
        guard fixing == nil, results != nil else { return .pending }
        fixing = finding.diagnostic
        session?.send(.fix(.propose(finding)))
        return .pending
    }
}
