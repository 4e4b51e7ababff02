import Diagnostics
import Platform
import SceneModel

/// A scene that follows its files. A save that does not load leaves the last good version playing.
package final class LiveScene {
    /// Nil until the scene has loaded once.
    package private(set) var player: Player?
    /// Why the files on disk are not what is playing.
    package private(set) var error: Diagnostic?
    package private(set) var warnings: [Diagnostic] = []

    private let request: SceneRequest
    private let backend: any Backend
    private let watcher: FileWatcher
    /// The values that the playing version began with. Whatever differs from them, the user has tuned.
    private var untuned: [String: [Double]] = [:]
    /// Outlives a save in which a parameter is briefly missing.
    private var tuned: [String: [Double]] = [:]

    /// `wake` is called on another thread when a file changes; `reloadIfChanged` should follow.
    package init(
        _ request: SceneRequest, on backend: any Backend, first frame: FrameInput, wake: @escaping @Sendable () -> Void
    ) throws {
        self.request = request
        self.backend = backend
        watcher = try FileWatcher(wake: wake)
        reload(at: frame)
    }

    package func close() { exchange(&player, with: nil)?.close() }

    /// Returns whether it tried. After a success, `frame` has been drawn by the new version.
    package func reloadIfChanged(at frame: FrameInput) -> Bool {
        guard watcher.takeChange() else { return false }
        reload(at: frame)
        return true
    }

    /// Returns to the values that the files and the command line give.
    package func resetParameters() {
        player?.parameters = untuned
        tuned = [:]
    }

    private func reload(at frame: FrameInput) {
        let files = Scene.newFiles()
        // The scene itself may be what is missing.
        _ = files.exists(request.name)
        defer { watcher.watch(files.dependencies.filter { !Files.isFolder($0.key) }) }
        for (name, value) in player?.parameters ?? [:] where value != untuned[name] || tuned[name] != nil {
            tuned[name] = value
        }
        var next: Player?
        do {
            let scene = try Scene(request, files: files, isLenient: player != nil)
            let fresh = try scene.player(on: backend)
            next = fresh
            for parameter in scene.graph.parameters {
                guard let value = tuned[parameter.name], parameter.accepts(value) else { continue }
                fresh.parameters[parameter.name] = parameter.clamped(value)
            }
            if let player { try fresh.inheritState(from: player) }
            // Some mistakes, such as an absurd size in scene.json, show only when a frame is drawn.
            try fresh.advance(frame)
            next = exchange(&player, with: fresh)
            (untuned, warnings, error) = (scene.parameters, scene.warnings, nil)
        } catch {
            self.error = Diagnostic(error)
        }
        next?.close()
    }
}
