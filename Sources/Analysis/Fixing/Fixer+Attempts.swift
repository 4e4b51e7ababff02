import Causes
import Compare
import Diagnostics
import GLSLVersions
import Platform
import SceneLoading
import SceneModel

/// Makes fixes on a copy of the text, and takes those that hold.
extension Fixer {
    /// The scene with some more fixes.
    struct Attempt {
        var kind: Fix.Kind
        let patch: Patch
        let draft: Draft
        let scene: Scene
    }

    /// A finding by its place in the saved text, which edits do not move.
    enum Identity: Hashable {
        case cause(group: String, file: String, offset: Int)
        case line(Diagnostic.Code, SourcePlace)
    }

    /// Why an attempt fails.
    struct Objection: Error {
        let reason: String

        init(_ reason: String) { self.reason = reason }
    }

    /// Edits that lead to one another end here.
    static let mostPatches = 200
    static let noKnownEdit = "no edit is known for it"

    func identity(of finding: Finding) -> Identity {
        guard let key = finding.key else { return .line(finding.code, draft.originalPlace(of: finding.place)) }
        return .cause(group: key.group, file: key.file, offset: draft.originalOffset(of: key.offset, in: key.file))
    }

    /// Throws an `Objection` if it may not be made, or does not compile.
    func attempt(_ fix: Fix?) throws -> Attempt {
        guard let fix else { throw Objection(Self.noKnownEdit) }
        if let obstacle = obstacle(to: fix) { throw Objection(obstacle) }
        guard let patch = Patch(fix.allEdits(in: context)) else { throw Objection("its edit overlaps another") }
        guard let next = try? draft.applying(patch, to: scene), let loaded = try? load(next, for: scene.target) else {
            throw Objection("the edit does not compile here")
        }
        // No fix may cost the file its own host or its target.
        guard loaded.imported.violations.count <= scene.imported.violations.count || fix.kind == .spelling else {
            throw Objection("this version of GLSL does not allow the edit")
        }
        return Attempt(kind: fix.kind, patch: patch, draft: next, scene: loaded)
    }

    func obstacle(to fix: Fix) -> String? {
        let paths: [String] = fix.edits.map(\.span.file.name).uniqued.compactMap { name in
            fix.edits.first { $0.span.file.name == name }.map { Draft.container(of: $0.span.file, in: scene).name }
        }
        return fix.obstacle ?? paths.lazy.compactMap(obstacle(toEditing:)).first
    }

    private func obstacle(toEditing path: String) -> String? {
        if path.hasPrefix(SceneNames.builtInFolder) { return "the file is built in; copy the scene with `new --from`" }
        // A capture with no ties to a program's files has only its own to edit.
        if let capture = scene.imported.capture, !capture.consulted.isEmpty {
            if capture.origins.contains(path) { return nil }
            return "the program made this code, and it is in no file that `attach` watched"
        }
        if path == scene.request.name || scene.request.followsLinks { return nil }
        let isInside = (folders + [SceneNames.folder(of: scene.request.name)]).contains {
            ReadScope(folder: $0).contains(path)
        }
        return isInside ? nil : "\(path) lies outside the scene's folder; --follow-links allows that"
    }

    /// The values that the user has set carry over. Defaults are read anew, since an edit may spoil one.
    func load(_ draft: Draft, for target: Target) throws -> Scene {
        var request: SceneRequest = scene.request
        request.options.target = target
        var loaded: Scene = try draft.load(request).asWritten
        for (name, value) in scene.parameters where value != scene.graph.defaults[name] {
            loaded.parameters[name] = value
        }
        loaded.keyframes = scene.keyframes
        return loaded
    }

    /// Why `work` fails, or nil. An edited scene may not draw at all, as when a loop no longer ends.
    static func objection(to work: () throws -> Void) throws -> String? {
        do { try work() } catch let objection as Objection {
            return objection.reason
        } catch  where !error.isCancellation {
            return "after an edit, " + Diagnostic(error).message
        }
        return nil
    }

    func require(no objection: String?) throws {
        try willDraw()
        if let objection { throw Objection(objection) }
    }

    /// An attempt of a safe kind must keep the picture on every probe, and in every variant.
    mutating func requireKeptPicture(after attempt: Attempt) throws {
        try require(no: check.objection(to: attempt.scene, edited: attempt.kind, at: searched + later))
        if !kept.isScreenshot {
            let (lost, gained, total) = try check.agreement(after: attempt.scene, at: searched[0])
            let spoils = lost > FixPolicy.writtenOut.of(total) + (mayMoveNoise ? gained : 0)
            try require(
                no: spoils
                    ? PictureCheck.changesPicture + "other drivers, in \(lost) of \(total) pixels that they have right"
                    : nil)
        }
        try require(no: objection(fromVariantsOf: attempt, at: searched[0]))
    }

    /// Those whose first fixes can be made together. The rest must wait.
    func disjoint<Subject>(_ options: [(subject: Subject, fixes: [Fix])]) -> [(subject: Subject, fixes: [Fix])] {
        var taken: [TextEdit] = []
        return options.filter { _, fixes in
            let edits: [TextEdit] = fixes.first?.edits ?? []
            guard !edits.contains(where: { edit in taken.contains(where: edit.clashes) }) else { return false }
            taken += edits
            return true
        }
    }

    mutating func accept(_ attempt: Attempt, for findings: [Finding], at probe: Timeline) throws {
        let changed: Int = try check.changedPixels(in: attempt.scene, at: probe).count
        let new: [Change] = findings.map {
            Change(
                finding: inSavedText($0), kind: attempt.kind, changedPixels: changed,
                drawnPixels: probe.pixels?.count ?? probe.size.count)
        }
        changes += new
        draft = attempt.draft
        adopt(attempt.scene)
        if !attempt.kind.isSafe { rebase() }
    }

    /// Of several, the one that says most.
    mutating func leave(_ finding: Finding, because objections: [String]) {
        let visible: String? = objections.first { $0.hasPrefix(PictureCheck.changesPicture) }
        let reason: String? = visible.map { allowsUnsafe ? $0 : $0 + "; --unsafe allows that" } ?? objections.first
        reasons[identity(of: finding)] = reason ?? Self.noKnownEdit
    }
}
