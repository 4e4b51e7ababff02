import Dialects
import Platform
import SceneLoading
import SceneModel

/// The files that a session reads: those on disk, except where an editor holds text that it has not saved.
package struct FileStore: Sendable {
    /// By canonical path.
    private var unsaved: [String: String] = [:]

    package init() {}

    /// Nil goes back to the file on disk.
    package mutating func setUnsavedText(_ text: String?, at path: String) { unsaved[Files.canonical(path)] = text }

    /// For one load.
    package func sourceFiles(for request: SceneRequest) -> SourceFiles {
        let files = SceneNames.newFiles(overlay: overlay(for: request))
        request.restrict(files)
        return files
    }

    /// Unsaved text is no way round the request's read scope.
    func overlay(for request: SceneRequest) -> @Sendable (String) -> [UInt8]? {
        { path in
            guard !unsaved.isEmpty, request.readScope?.contains(path) != false else { return nil }
            return unsaved[Files.canonical(path)].map { Array($0.utf8) }
        }
    }

    /// With the same parameters.
    func scene(like scene: Scene, on target: Target) throws -> Scene {
        guard target != scene.target else { return scene }
        var request = scene.request
        request.options.target = target
        var loaded = try Scene(request, files: sourceFiles(for: request), isLenient: true)
        loaded.parameters.merge(scene.parameters) { $1 }
        return loaded
    }
}
