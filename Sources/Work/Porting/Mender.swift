import Causes
import Compare
import Diagnostics
import Pixels
import Platform
import SceneLoading
import SceneModel

/// Mends one scene, a cause at a time, until no mend that is left holds.
package struct Mender {
    /// A finding that has been mended.
    package struct Change: Sendable {
        package let finding: Finding
        /// In the saved text.
        package let place: SourcePlace
        package let changedPixels: Int
        /// Whether noise now has other values.
        package let reseeds: Bool
    }

    /// The scene with one more mend.
    struct Attempt {
        let mend: Mend
        let edits: Edits
        let draft: Draft
        let scene: Scene
    }

    /// More would be a diff that nobody reads.
    static let mostChanges = 200

    package var criteria = Criteria()
    /// Folders in which files may be edited, besides the scene's own.
    package var folders: [String] = []
    /// Called between draws. It may throw to give the work up.
    package var willDraw: @Sendable () throws -> Void = {}
    package private(set) var draft: Draft
    package private(set) var scene: Scene
    package private(set) var changes: [Change] = []
    /// Files that a mend would have edited, had they been in those folders.
    package private(set) var refusedFiles: Set<String> = []
    /// The causes for which no mend has held since the last round.
    var failed: [Cause.Key] = []

    /// `scene` is one that `draft` has loaded.
    package init(_ scene: Scene, draft: Draft = Draft()) {
        self.scene = scene
        self.draft = draft
    }

    /// Mends what is undefined, and with `rounding` what is sensitive, at one moment or over a stretch of time.
    /// Returns the findings that are left.
    package mutating func mend(from timeline: Timeline, over seconds: Double?, rounding: Bool) throws -> [Finding] {
        guard !scene.needsReference else {
            throw Diagnostic(
                .cpuUnsupported, "the CPU engine cannot run compute passes, so it cannot prove an edit",
                at: SourcePlace(scene.imported.file))
        }
        var left: [Finding]
        var count: Int
        var isSettled: Bool
        repeat {
            left = []
            count = changes.count
            let moments =
                try seconds.map { try scene.moments(from: timeline, over: $0, criteria: criteria) } ?? [timeline]
            for moment in moments { left += try mendUndefined(at: moment) }
            let defined = changes.count
            for moment in moments where rounding { left += try mendRounding(at: moment) }
            // Other noise, or an edit for another moment, may lead to new hazards.
            isSettled = changes.count == (moments.count == 1 ? defined : count)
        } while !isSettled
        return left.distinct
    }

    /// Calls `step` until it has nothing to try. A mend can make another possible, so failures get a second round.
    mutating func repeatInRounds(_ step: (inout Mender) throws -> Bool) throws {
        var count: Int
        repeat {
            count = changes.count
            failed = []
            var hasStaleFailures = false
            while changes.count < Self.mostChanges {
                let (before, failures) = (changes.count, failed.count)
                guard try step(&self) else { break }
                if changes.count > before, failures > 0 { hasStaleFailures = true }
            }
            if !hasStaleFailures { return }
        } while changes.count > count
    }

    var sources: [ShaderSource] { scene.graph.passes.flatMap { $0.program.shaders.map(\.source) } }

    /// Those of a finding's mends that compile, made one at a time as they are asked for.
    mutating func attempts(at finding: Finding) -> some Sequence<Attempt> {
        let context = MendContext(sources: sources, hasIntegers: scene.imported.hasIntegers)
        var mends: [(Mend, Edits)] = []
        for mend in finding.causes.prefix(3).flatMap({ $0.mends(in: context) }) {
            let outside = mend.edits.map { Draft.container(of: $0.span.file, in: scene).name }.filter { !mayEdit($0) }
            refusedFiles.formUnion(outside)
            let isNew = !mends.contains {
                $0.0.edits.map(\.text) == mend.edits.map(\.text)
                    && $0.0.edits.map(\.span.range) == mend.edits.map(\.span.range)
            }
            if outside.isEmpty, isNew, let edits = Edits(mend) { mends.append((mend, edits)) }
        }
        var waiting = mends[...]
        return AnyIterator { [draft, scene] in
            while let (mend, edits) = waiting.popFirst() {
                guard let next = try? draft.applying(edits, to: scene), var loaded = try? next.load(scene.request)
                else { continue }
                loaded.parameters.merge(scene.parameters) { $1 }
                loaded.keyframes = scene.keyframes
                return Attempt(mend: mend, edits: edits, draft: next, scene: loaded)
            }
            return nil
        }
    }

    mutating func accept(_ attempt: Attempt, for finding: Finding, changedPixels: Int) {
        let place = draft.originalPlace(of: finding.place)
        changes.append(
            Change(
                finding: finding, place: place, changedPixels: changedPixels, reseeds: attempt.mend.effect == .reseeds))
        for index in failed.indices {
            failed[index].offset = attempt.edits.rangeAfter(failed[index].offset, in: failed[index].file).lowerBound
        }
        draft = attempt.draft
        scene = attempt.scene
    }

    /// Nil if the mended scene cannot be drawn, as when a loop no longer ends.
    func trying<T>(_ draw: () throws -> T) throws -> T? {
        try willDraw()
        do { return try draw() } catch  where !error.isCancellation { return nil }
    }

    func changedPixels(from before: [Colour], to after: [Colour]) -> [Int] {
        before.indices.filter { distance(before[$0], after[$0]) > criteria.tolerance }
    }

    private func mayEdit(_ path: String) -> Bool {
        guard Files.exists(path) else { return false }
        if path == scene.request.name || scene.request.followsLinks { return true }
        return (folders + [Scene.folder(of: scene.request.name)]).contains { ReadScope(folder: $0).contains(path) }
    }
}

extension Finding {
    var key: Cause.Key? { causes.first?.key }
}
