import CPUBackend
import Causes
import Compare
import Diagnostics
import GLSLVersions
import Pixels
import Platform
import SceneLoading
import SceneModel

/// Fixes one scene, a cause at a time, until no fix that is left holds.
package struct Fixer {
    /// A finding that has been fixed.
    package struct Change: Sendable {
        package let finding: Finding
        /// In the saved text.
        package let place: SourcePlace
        package let changedPixels: Int
        /// Whether noise now has other values.
        package let reseeds: Bool
    }

    /// The scene with one more fix.
    struct Attempt {
        var fix: Fix
        let edits: Patch
        let draft: Draft
        let scene: Scene
    }

    /// More would be a diff that nobody reads.
    static let mostChanges = 200
    /// Each fix that is tried costs a compile and a draw, so only a finding's widest causes give theirs.
    private static let mostCauses = 3

    package var criteria = Criteria()
    /// Folders in which files may be edited, besides the scene's own.
    package var folders: [String] = []
    /// Called between draws. It may throw to give the work up.
    package var willDraw: @Sendable () throws -> Void = {}
    package private(set) var draft: Draft
    package private(set) var scene: Scene
    package private(set) var changes: [Change] = []
    /// What the latest search for findings has looked at.
    package private(set) var examined: Examined?
    /// Files that a fix would have edited, had they been in those folders.
    package private(set) var refusedFiles: Set<String> = []
    /// The causes for which no fix has held since the last round.
    var failed: [Cause.Key] = []

    /// `scene` is one that `draft` has loaded.
    package init(_ scene: Scene, draft: Draft = Draft()) {
        self.scene = scene.asWritten
        self.draft = draft
    }

    /// Fixes the scene for each target in turn. Returns the findings that are left.
    package mutating func fix(for targets: [Target], from timeline: Timeline, over stretch: Stretch, rounding: Bool)
        throws -> [Finding]
    {
        var left: [Finding] = []
        var count: Int
        repeat {
            count = changes.count
            left = []
            for target in targets {
                if target != scene.target { scene = try load(draft, for: target) }
                try fixViolations(at: timeline)
                left += try fix(from: timeline, over: stretch, rounding: rounding)
                left += scene.imported.violations.filter(\.isRefused).map(Finding.init)
            }
        } while targets.count > 1 && changes.count > count && changes.count < Self.mostChanges
        var seen: Set<Diagnostic> = []
        return left.distinct.filter { seen.insert($0.diagnostic).inserted }
    }

    /// Fixes what is undefined, and with `rounding` what is sensitive, at one moment or over a stretch of time.
    /// Returns the findings that are left.
    package mutating func fix(from timeline: Timeline, over stretch: Stretch, rounding: Bool) throws -> [Finding] {
        var left: [Finding]
        var count: Int
        var isSettled: Bool
        var sensitive: (changes: Int, left: [Finding])?
        repeat {
            left = []
            count = changes.count
            examined = try Linter(scene).search(stretch, from: timeline, criteria: criteria)
            let moments = examined?.moments ?? []
            for moment in moments { try fixRaces(at: moment) }
            for moment in moments { left += try fixUndefined(at: moment) }
            let defined = changes.count
            if rounding, moments.count > 1 || sensitive?.changes != defined {
                let found = try moments.flatMap { try fixRounding(at: $0) }
                sensitive = (changes.count, found)
            }
            left += sensitive?.left ?? []
            let rounded = changes.count
            for moment in moments where scene.target == .phone { left += try fixPrecision(at: moment) }
            // Other noise, or an edit for another moment, may lead to new hazards.
            isSettled =
                moments.count == 1
                ? rounded == defined && (changes.count == rounded || left.isEmpty) : changes.count == count
        } while !isSettled
        return left.distinct
    }

    /// The fixed scene as its target draws it.
    package func shownScene() throws -> Scene {
        var shown = scene
        shown.graph = try draft.load(scene.request).graph
        return shown
    }

    var sources: [ShaderSource] { scene.graph.passes.flatMap { $0.program.shaders.map(\.source) } }
    var context: FixContext { FixContext(sources: sources, hasIntegers: scene.imported.hasIntegers) }

    /// Those of a finding's fixes that compile, made one at a time as they are asked for.
    mutating func attempts(at finding: Finding, asLastResort: Bool = false) -> some Sequence<Attempt> {
        var fixes: [Fix] = []
        for fix in finding.causes.prefix(Self.mostCauses).flatMap({ $0.fixes(in: context) })
        where fix.isLastResort == asLastResort && isAllowed(fix) {
            let isKnown = fixes.contains {
                $0.edits.map(\.text) == fix.edits.map(\.text)
                    && $0.edits.map(\.span.range) == fix.edits.map(\.span.range)
            }
            if !isKnown { fixes.append(fix) }
        }
        return fixes.lazy.compactMap { [self] fix -> Attempt? in compiled(fix) }
    }

    /// Nil if it may not be made, or does not compile.
    mutating func attempt(_ fix: Fix) -> Attempt? { isAllowed(fix) ? compiled(fix) : nil }

    private func compiled(_ fix: Fix) -> Attempt? {
        guard let edits = Patch(fix), let next = try? draft.applying(edits, to: scene),
            let loaded = try? load(next, for: scene.target)
        else { return nil }
        // No fix may cost the file its own host or its target.
        let violations = [loaded, scene].map { $0.imported.violations.count }
        guard violations[0] <= violations[1] || fix.effect == .spelling else { return nil }
        return Attempt(fix: fix, edits: edits, draft: next, scene: loaded)
    }

    private func load(_ draft: Draft, for target: Target) throws -> Scene {
        var request = scene.request
        request.options.target = target
        var loaded = try draft.load(request).asWritten
        loaded.parameters.merge(scene.parameters) { $1 }
        loaded.keyframes = scene.keyframes
        return loaded
    }

    private mutating func isAllowed(_ fix: Fix) -> Bool {
        let outside = fix.edits.filter { !mayEdit($0) }.map { Draft.container(of: $0.span.file, in: scene).name }
        refusedFiles.formUnion(outside)
        return outside.isEmpty
    }

    mutating func accept(_ attempt: Attempt, for findings: [Finding], changedPixels: Int) {
        changes += findings.map {
            Change(
                finding: $0, place: draft.originalPlace(of: $0.place), changedPixels: changedPixels,
                reseeds: attempt.fix.effect == .reseeds)
        }
        for index in failed.indices {
            failed[index].offset = attempt.edits.rangeAfter(failed[index].offset, in: failed[index].file).lowerBound
        }
        draft = attempt.draft
        scene = attempt.scene
    }

    /// Whether a finding has a cause that has not failed, and is the `only` one if that is given.
    func isOpen(_ finding: Finding, only: Finding?) -> Bool {
        finding.key.map(failed.contains) == false && only?.hasSameCause(as: finding) != false
    }

    /// Nil if the fixed scene cannot be drawn, as when a loop no longer ends.
    func trying<T>(_ draw: () throws -> T?) throws -> T? {
        try willDraw()
        do { return try draw() } catch  where !error.isCancellation { return nil }
    }

    func changedPixels(from before: [Colour], to after: [Colour]) -> [Int] {
        before.indices.filter { distance(before[$0], after[$0]) > criteria.tolerance }
    }

    func mayEdit(_ edit: TextEdit) -> Bool {
        let path = Draft.container(of: edit.span.file, in: scene).name
        guard !path.hasPrefix(SceneNames.builtInFolder) else { return false }
        if path == scene.request.name || scene.request.followsLinks { return true }
        return (folders + [SceneNames.folder(of: scene.request.name)]).contains { ReadScope(folder: $0).contains(path) }
    }
}

extension Scene {
    func drawnByEngine(at timeline: Timeline) throws -> Picture {
        try SceneRunner(self).render(timeline, on: CPUBackend())
    }
}
