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

    /// For one load. Unsaved text is no way round the request's read scope.
    func sourceFiles(for request: SceneRequest) -> SourceFiles {
        Scene.newFiles { path in
            guard !unsaved.isEmpty, request.readScope?.contains(path) != false else { return nil }
            return unsaved[Files.canonical(path)].map { Array($0.utf8) }
        }
    }
}
