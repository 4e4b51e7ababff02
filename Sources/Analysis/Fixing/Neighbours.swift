import Causes
import Diagnostics
import Dialects
import Platform
import SceneLoading
import SceneModel

/// The other scenes that read some of a scene's files: those that the user has named, and those in its project.
struct Neighbours {
    /// A project may be a whole game. The nearest folders are listed first.
    private static let mostEntries = 5000

    private(set) var outsiders = FixContext.Outsiders()
    /// Files that may be scenes.
    private(set) var paths: [String] = []

    init(of scene: Scene, named: [String], draft: Draft) {
        let own: [String: String] = Dictionary(scene.files.sources.keys.map { (Files.canonical($0), $0) }) { first, _ in
            first
        }
        let candidates: [String] = (named.flatMap(Self.files(of:)) + Self.shaders(around: scene.request.name)).filter {
            scene.request.readScope?.contains($0) != false
        }
        let files: SourceFiles = draft.newFiles()
        var seen = Set(own.keys)
        var waiting: [(file: SourceFile, reads: Set<String>)] = candidates.compactMap { path in
            guard seen.insert(Files.canonical(path)).inserted, let file = try? files.source(path) else { return nil }
            return (file, Self.pathsQuoted(in: file, orUnder: scene.request.options.includeFolders))
        }
        var reached = Set(own.keys)
        while let index = waiting.firstIndex(where: { !$0.reads.isDisjoint(with: reached) }) {
            let (file, reads) = waiting.remove(at: index)
            reached.insert(Files.canonical(file.name))
            paths.append(file.name)
            outsiders.sharedFiles.formUnion(reads.compactMap { own[$0] })
            // What it includes may declare names too.
            let included: [SourceFile] = waiting.map(\.file).filter { reads.contains(Files.canonical($0.name)) }
            outsiders.words.formUnion(([file] + included).flatMap(\.tokens).map(\.text))
        }
        // What a shared file includes is shared with it.
        var shared: [String] = Array(outsiders.sharedFiles)
        while let name = shared.popLast(), let file = scene.files.sources[name] {
            let included: [String] = Self.pathsQuoted(in: file, orUnder: scene.request.options.includeFolders)
                .compactMap { own[$0] }
            shared += included.filter { outsiders.sharedFiles.insert($0).inserted }
        }
    }

    private static func files(of scene: String) -> [String] {
        Files.isFolder(scene) ? shaders(under: [scene]) : [scene]
    }

    private static func shaders(around scene: String) -> [String] {
        let folder: String = Files.canonical(Path.join(SceneNames.folder(of: scene), "."))
        return shaders(under: [folder, Project.root(of: folder)].uniqued)
    }

    private static func shaders(under roots: [String]) -> [String] {
        var found: [String] = []
        var entries = 0
        for root in roots {
            var folders: ArraySlice<String> = [root]
            while entries < mostEntries, let folder = folders.popFirst() {
                let names: [String] = Files.names(in: folder).filter { !$0.hasPrefix(".") && $0 != "node_modules" }
                entries += names.count
                for path in names.map({ Path.join(folder, $0) }) {
                    if Project.isShader(path) || Path.name(of: path) == SceneFile.name {
                        found.append(path)
                    } else if Files.isFolder(path), !Files.isLink(path) {
                        folders.append(path)
                    }
                }
            }
        }
        return found
    }

    /// Canonical. Each is what an `#include` or a scene file may mean by a name, in any branch.
    private static func pathsQuoted(in file: SourceFile, orUnder folders: [String]) -> Set<String> {
        let includes: [String] = file.tokens.lines.filter { $0.first?.text == "#" }.compactMap { line in
            line.firstIndex { $0.text == "include" }.map { line[($0 + 1)...].filter { $0.text != ";" }.spelled }
        }
        let isSceneFile = Path.name(of: file.name) == SceneFile.name
        let quoted: [String] = isSceneFile ? file.tokens.filter { $0.kind == .string }.map(\.text) : includes
        let names: [String] = quoted.map { String($0.dropFirst().dropLast()) }
        return Set(
            names.flatMap { name in
                ([Path.folder(of: file.name)] + folders).map { Files.canonical(Path.join($0, name)) }
            })
    }
}
