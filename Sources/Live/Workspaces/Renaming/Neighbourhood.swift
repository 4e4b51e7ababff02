import Diagnostics
import Dialects
import Glibc
import Platform
import SceneLoading
import SceneModel
import Sessions

/// Every shader and JSON file that may use a file, open or not, with its text. Paths are canonical.
struct Neighbourhood {
    private static let extensions: Set<String> = Set(SceneFinder.extensions).union([
        "json", "glslh", "glslinc", "glslf", "glslv", "shader",
    ])
    /// A larger JSON file is some other program's data.
    private static let mostDataBytes = 4 << 20

    private var saved: [String: String] = [:]

    /// It takes in the workspace's `folders`, the file's checkout, and the folders next to the file. `data` is the text of
    /// JSON files that an editor has open.
    init(
        of path: String, store: FileStore, open: [String], folders: [String], data: [String: [UInt8]],
        pause: () throws -> Void
    ) throws {
        let above: [String] = Array(sequence(first: Path.folder(of: path), next: Path.folder).prefix(3))
        let roots: [String] = folders + [Project.checkout(holding: above[0])].compactMap(\.self)
        var waiting: ArraySlice<(folder: String, depth: Int)> = roots.map { ($0, .max) }[...]
        if !roots.contains(where: { Path.isInside(path, folder: $0) }) {
            waiting += zip(above, [2, 1, 0]).map { ($0, $1) }
        }
        var found: [String] = open
        var visited: Set<String> = []
        var count = 0
        while let (folder, depth) = waiting.popFirst() {
            guard visited.insert(folder).inserted else { continue }
            try pause()
            for name in Files.names(in: folder) where !name.hasPrefix(".") && name != "node_modules" {
                count += 1
                let file: String = Path.join(folder, name)
                if Files.isFolder(file) {
                    if depth > 0, !Files.isLink(file) { waiting.append((file, depth - 1)) }
                } else if Self.extensions.contains(Path.fileExtension(of: name)) {
                    found.append(Files.canonical(file))
                }
            }
            guard count <= Limits.searchedFiles else {
                throw Diagnostic(
                    .tooLarge, "a rename looks through at most \(Limits.searchedFiles) files; open a smaller folder")
            }
        }
        for file in found.uniqued {
            try pause()
            let limit: Int = Path.fileExtension(of: file) == "json" ? Self.mostDataBytes : Limits.sourceBytes
            let bytes: [UInt8]? =
                try? data[file] ?? store.sourceFiles(for: SceneRequest(file)).bytes(file, limit: limit)
            saved[file] = try? bytes.map { try TextEncoding.decode($0, from: file).text }
        }
    }

    /// Those that have these letters anywhere, in order.
    func paths(with text: String) -> [String] { saved.filter { strstr($0.value, text) != nil }.keys.sorted() }

    func file(at path: String) -> SourceFile? { saved[path].map { SourceFile($0, name: path) } }

    /// The file, and those that may read it, directly or through others: by its name, as its partner, or as a tab.
    func users(of path: String) -> [String] {
        var users: [String] = [path]
        var next = 0
        while next < users.count {
            let used: String = users[next]
            let beside: [String] = saved.keys.filter { other in
                Path.folder(of: other) == Path.folder(of: used)
                    && (Path.stem(of: other) == Path.stem(of: used) || Path.stem(of: other).lowercased() == "image"
                        || Path.stem(of: used).lowercased() == "common")
            }
            users = (users + (paths(with: Path.name(of: used)) + beside.sorted()).filter(Self.isCode)).uniqued
            next += 1
        }
        return users
    }

    /// A shader or a scene, rather than values for one.
    static func isCode(_ path: String) -> Bool {
        Path.fileExtension(of: path) != "json" || Path.name(of: path) == SceneFile.name
    }
}
