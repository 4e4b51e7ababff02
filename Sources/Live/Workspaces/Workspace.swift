// The files that an editor has open, and the scenes that they are parts of. This target knows no protocol.
import Diagnostics
import Platform
import SceneLoading
import SceneModel
import Sessions

/// A client changes documents, calls `update` when it is woken, and reads the scenes, all on one thread.
/// Paths are canonical.
package final class Workspace {
    private final class Document {
        var text: [UInt8] = []
        var scene: String?
        /// Counts the times that its scene has been called into question.
        var search = 0
        let finder = LatestJob<Int, String?>()
    }

    /// Each holds a thread, a watch on its files, and its inputs.
    private static let mostSessions = 4

    package var folders: [String] = []
    package var settings: EditorSettings {
        didSet { for scene in scenes.values { scene.invalidate(settings: settings) } }
    }

    let jobs: JobRunner
    let wake: @Sendable () -> Void
    private(set) var store = FileStore()
    private var documents: [String: Document] = [:]
    private var scenes: [String: OpenScene] = [:]
    /// Counts changes to the documents.
    private var revision = 0
    private let renamer = LatestJob<SIMD2<Double>, [Renaming.Edit]?>()

    package init(settings: EditorSettings, wake: @escaping @Sendable () -> Void) {
        self.settings = settings
        self.wake = wake
        jobs = JobRunner(backends: HeadlessBackends(.cpu), wake: wake)
    }

    var texts: [String: String] { documents.mapValues { String(decoding: $0.text, as: UTF8.self) } }

    package func text(at path: String) -> [UInt8]? { documents[path]?.text }

    /// Nil until it has been found.
    package func scene(of path: String) -> OpenScene? { documents[path]?.scene.flatMap { scenes[$0] } }

    package var allScenes: [OpenScene] { scenes.values.sorted { $0.name < $1.name } }

    /// When `update` should be called, even if nothing wakes the client.
    package var deadline: Double? { scenes.values.compactMap(\.deadline).min() }

    /// Nil closes it.
    package func setText(_ text: [UInt8]?, at path: String) {
        revision += 1
        let isNew = documents[path] == nil
        documents[path] = text == nil ? nil : documents[path] ?? Document()
        documents[path]?.text = text ?? []
        store.setUnsavedText(text.map { String(decoding: $0, as: UTF8.self) }, at: path)
        for scene in scenes.values where scene.name == documents[path]?.scene || scene.check?.reads(path) != false {
            scene.invalidate()
        }
        if isNew { searchAgain() }
    }

    /// A file that was saved, opened or made may be the first to use another.
    package func searchAgain() { for document in documents.values { document.search += 1 } }

    /// Nil while they are being worked out. It throws if the rename is refused.
    package func edits(for wish: Renaming.Wish) throws -> [Renaming.Edit]? {
        let state = renamer.state(for: SIMD2(wish.asked, Double(revision))) { _ in
            jobs.startOnCPU { [settings, store, folders, open = documents.keys.sorted()] watcher in
                var renaming = Renaming(wish: wish, settings: settings, store: store, open: open, folders: folders) {
                    try watcher(nil)
                }
                return try renaming.edits()
            }
        }
        if let error = state?.error { throw error }
        return state?.value
    }

    /// Takes a window's word for which scene these files are parts of, and for the frame to look at.
    package func adopt(scene name: String, paths: [String], settings: EditorSettings) {
        let parts = documents.filter { paths.contains($0.key) }
        guard !parts.isEmpty else { return }
        for document in parts.values { document.scene = name }
        scenes[name] = scenes[name] ?? OpenScene(name, settings: settings)
        scenes[name]?.invalidate(settings: settings)
    }

    package func update() {
        jobs.collect()
        for (path, document) in documents { findScene(of: document, at: path) }
        let used = Set(documents.values.compactMap(\.scene))
        for name in scenes.keys where !used.contains(name) { scenes.removeValue(forKey: name)?.endSession() }
        for name in used where scenes[name] == nil {
            scenes[name] = OpenScene(name, settings: settings)
            scenes[name]?.invalidate()
        }
        for scene in scenes.values { scene.update(in: self) }
        let running = scenes.values.filter(\.hasSession).sorted { $0.lastUse > $1.lastUse }
        for scene in running.dropFirst(Self.mostSessions) where scene.hasFindings { scene.endSession() }
    }

    private func findScene(of document: Document, at path: String) {
        let scene = document.scene.flatMap { scenes[$0] }
        // One that a scene reads stays with that scene, until it no longer does.
        if let scene, scene.name != path {
            guard scene.isChecked, scene.check?.files[path] == nil else { return }
            document.scene = nil
            document.search += 1
        }
        let state = document.finder.state(for: document.search) { _ in
            let finder = SceneFinder(settings: settings, store: store, open: documents.keys.sorted(), folders: folders)
            return jobs.startOnCPU { _ in finder.scene(of: path) }
        }
        if let found = state?.value { document.scene = found }
    }

    /// By file, from every scene. Nil while any is being checked. One with no place in a text goes at the top of its scene's file.
    package var diagnostics: [String: [(diagnostic: Diagnostic, span: Span, check: SourceCheck)]]? {
        guard scenes.values.allSatisfy(\.isChecked), documents.values.allSatisfy({ $0.scene != nil }) else {
            return nil
        }
        var all: [String: [(diagnostic: Diagnostic, span: Span, check: SourceCheck)]] = [:]
        var seen: Set<Diagnostic> = []
        for (name, scene) in scenes.sorted(by: { $0.key < $1.key }) {
            guard let check = scene.check else { continue }
            for var diagnostic in scene.diagnostics where seen.insert(diagnostic).inserted {
                let span = diagnostic.place.flatMap(check.span)
                if span == nil, let place = diagnostic.place { diagnostic.message = "\(place): \(diagnostic.message)" }
                let shown = span ?? check.span(of: SourcePlace(name)) ?? Span(SourceFile("", name: name), 0..<0)
                all[Files.canonical(shown.file.name), default: []].append((diagnostic, shown, check))
            }
        }
        return all
    }
}
