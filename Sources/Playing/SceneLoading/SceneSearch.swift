import Diagnostics
import Dialects
import Platform
import SceneModel

extension SceneNames {
    /// The scenes in a folder and below it, by their paths within it. A scene folder is one scene, whatever else is in it.
    /// Links to folders are not followed.
    package static func names(
        in folder: String, under inner: String = "", skipping skipped: Set<String> = [], ofAnyStage: Bool = false
    )
        -> [String]
    {
        func path(_ name: String) -> String { Path.join(folder, name.isEmpty ? "." : name) }
        if Files.exists(Path.join(path(inner), SceneFile.name)) { return [inner] }
        return Files.names(in: path(inner)).filter { !$0.hasPrefix(".") && $0 != "node_modules" }.flatMap {
            entry -> [String] in
            let name = Path.join(inner, entry)
            if skipped.contains(name) { return [] }
            if Files.isFolder(path(name)) {
                return Files.isLink(path(name))
                    ? [] : names(in: folder, under: name, skipping: skipped, ofAnyStage: ofAnyStage)
            }
            let isExport =
                Path.fileExtension(of: name) == "json"
                && (try? Files.text(path(name)))?.contains("\"renderpass\"") == true
            let ending: String = Path.fileExtension(of: name)
            // C# has the same extension.
            let isStage: Bool =
                ofAnyStage && StageName.extensions.contains(ending)
                && (ending != "cs" || (try? Files.text(path(name)))?.contains("#version") == true)
            return isExport || isStage || shaderExtensions.contains(ending) ? [name] : []
        }
    }
}

/// The scenes that a command's operands name, where a folder that is no scene stands for those in it.
package struct SceneList {
    /// Each with whether it was found in a folder, rather than named.
    package let entries: [(name: String, wasFound: Bool)]

    /// With `ofAnyStage`, a folder also gives its shaders of the other stages.
    package init(_ operands: [String], ofAnyStage: Bool = false) throws {
        entries = try operands.flatMap { operand -> [(String, Bool)] in
            guard !SceneNames.isBuiltIn(operand), Files.isFolder(operand),
                !Files.exists(Path.join(operand, SceneFile.name))
            else {
                return [(operand, false)]
            }
            let found = SceneNames.names(in: operand, ofAnyStage: ofAnyStage)
            if found.isEmpty {
                throw Diagnostic(.noScenes, "there is no scene in this folder", at: SourcePlace(operand))
            }
            return found.map { (Path.join(operand, $0), true) }
        }
    }

    package func wasFound(_ name: String) -> Bool { entries.contains { $0.name == name && $0.wasFound } }
}

/// Tells the files that a search has found, and that are only parts of other scenes, from scenes that are broken.
package final class IncludeDetector {
    private let requests: [SceneRequest]

    /// Every file that one of the scenes reads, other than the one that it starts from.
    private lazy var includedFiles = Set(
        requests.flatMap { request -> [String] in
            let own = Files.canonical(request.name)
            let files: SourceFiles = SceneNames.newFiles()
            request.restrict(files)
            _ = try? ImportedScene(path: request.name, files: files, options: request.options)
            return files.sources.keys.map(Files.canonical).filter { $0 != own }
        })

    package init(among requests: [SceneRequest]) { self.requests = requests }

    /// An include may not even compile alone. One that nothing includes must be a `.glsl` file that only lacks `main`.
    package func isInclude(_ name: String, failingWith error: Diagnostic) -> Bool {
        guard error.code != .outsideFolder else { return false }
        let mayBeLibrary: Bool =
            Path.fileExtension(of: name) == "glsl"
            && (try? SourceFile(Files.text(name), name: name)).map(ShaderStage.init) == .fragment
        return (error.code == .noEntryPoint && mayBeLibrary) || includedFiles.contains(Files.canonical(name))
    }
}
