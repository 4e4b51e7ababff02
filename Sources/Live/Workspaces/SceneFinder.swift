import Diagnostics
import Dialects
import Platform
import SceneLoading
import SceneModel
import Sessions

/// Finds the scene that a file is a part of: one that includes it, or names it as a pass.
package struct SceneFinder: Sendable {
    private static let mostFiles = 5000
    private static let mostAttempts = 8
    /// Each user that is followed means a search through every neighbour.
    private static let mostUsers = 50
    static let extensions = StageName.extensions + ["h", "inc", "glsli"]

    private let settings: EditorSettings
    private let store: FileStore
    private let open: [String]
    private let folders: [String]

    /// The `open` files are tried first. An include is also looked for from anywhere under the `folders`.
    package init(settings: EditorSettings, store: FileStore = FileStore(), open: [String] = [], folders: [String] = [])
    {
        self.settings = settings
        self.store = store
        self.open = open
        self.folders = folders
    }

    /// The file itself, if nothing else reads it. Paths are canonical.
    package func scene(of path: String) -> String {
        guard Path.fileExtension(of: path) != "json" else { return path }
        let files = store.sourceFiles(for: SceneRequest(path))
        func text(_ path: String) -> String {
            String(decoding: (try? files.bytes(path, limit: 1 << 20)) ?? [], as: UTF8.self)
        }
        let near = neighbours(of: path, isInclude: !Self.mayBeScene(path, text(path))).map {
            (path: $0, text: text($0))
        }
        var users = [path]
        // Users of users, from the nearest out.
        var next = 0
        while next < min(users.count, Self.mostUsers) {
            let used = users[next]
            let name = Path.name(of: used)
            let isCommon = Path.stem(of: used).lowercased() == "common"
            users += near.filter { other in
                !users.contains(other.path)
                    && (other.text.utf8.contains(name.utf8)
                        || (isCommon && Path.folder(of: other.path) == Path.folder(of: used)))
            }.map(\.path)
            next += 1
        }
        func rank(_ user: String) -> Int {
            Path.name(of: user) == SceneFile.name
                ? 0 : open.contains(user) ? 1 : Path.stem(of: user).lowercased() == "image" ? 2 : 3
        }
        let scenes = users.dropFirst().filter { Self.mayBeScene($0, text($0)) }.sorted { rank($0) < rank($1) }
        return scenes.prefix(Self.mostAttempts).first { reads(path, from: $0) } ?? path
    }

    static func mayBeScene(_ path: String, _ text: String) -> Bool {
        Path.name(of: path) == SceneFile.name
            || SourceFile(text, name: path).tokens.contains { ["main", "mainImage", "transition"].contains($0.text) }
    }

    private func reads(_ path: String, from scene: String) -> Bool {
        let request = settings.request(for: scene)
        let files = store.sourceFiles(for: request)
        let isScene = !request.sourceDiagnostics(files: files).contains { $0.code == .noEntryPoint }
        return isScene && files.paths.map(Files.canonical).contains(path)
    }

    private func neighbours(of path: String, isInclude: Bool) -> [String] {
        let above = Array(sequence(first: Path.folder(of: path)) { $0 == "/" ? nil : Path.folder(of: $0) }.prefix(3))
        var found = open + above.map { Path.join($0, SceneFile.name) }.filter(Files.exists)
        let roots = isInclude ? folders.filter { Path.isInside(path, folder: $0) } : []
        var waiting = (above.prefix(isInclude ? 2 : 1).map { ($0, false) } + roots.map { ($0, true) })[...]
        var count = 0
        while count < Self.mostFiles, let (folder, descends) = waiting.popFirst() {
            for name in Files.names(in: folder).prefix(Self.mostFiles)
            where !name.hasPrefix(".") && name != "node_modules" {
                let file = Path.join(folder, name)
                count += 1
                if name == SceneFile.name || Self.extensions.contains(Path.fileExtension(of: name)) {
                    found.append(file)
                } else if descends, Files.isFolder(file), !Files.isLink(file) {
                    waiting.append((file, true))
                }
            }
        }
        return found.uniqued
    }
}
