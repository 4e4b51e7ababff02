import Diagnostics
import Dialects
import Platform

extension Scene {
    /// The scenes in a folder and below it, by their paths within it. A scene folder is one scene, whatever else is in it.
    /// Links to folders are not followed.
    package static func names(in folder: String, under inner: String = "", skipping skipped: Set<String> = [])
        -> [String]
    {
        func path(_ name: String) -> String { Path.join(folder, name.isEmpty ? "." : name) }
        if Files.exists(Path.join(path(inner), SceneFile.name)) { return [inner] }
        return Files.names(in: path(inner)).filter { !$0.hasPrefix(".") && $0 != "node_modules" }.flatMap {
            entry -> [String] in
            let name = Path.join(inner, entry)
            if skipped.contains(name) { return [] }
            if Files.isFolder(path(name)) {
                return Files.isLink(path(name)) ? [] : names(in: folder, under: name, skipping: skipped)
            }
            let isExport =
                Path.fileExtension(of: name) == "json"
                && (try? Files.text(path(name)))?.contains("\"renderpass\"") == true
            return isExport || shaderExtensions.contains(Path.fileExtension(of: name)) ? [name] : []
        }
    }
}

/// The scenes that a command's operands name, where a folder that is no scene stands for those in it.
package struct SceneList {
    /// Each with whether it was found in a folder, rather than named.
    package let entries: [(name: String, wasFound: Bool)]

    package init(_ operands: [String]) throws {
        entries = try operands.flatMap { operand -> [(String, Bool)] in
            guard !Scene.isBuiltIn(operand), Files.isFolder(operand), !Files.exists(Path.join(operand, SceneFile.name))
            else {
                return [(operand, false)]
            }
            let found = Scene.names(in: operand)
            if found.isEmpty {
                throw Diagnostic(.noScenes, "there is no scene in this folder", at: SourcePlace(operand))
            }
            return found.map { (Path.join(operand, $0), true) }
        }
    }

    /// Whether a file that was found, and failed so, is only a part of other scenes.
    package func isInclude(_ name: String, failingWith error: Diagnostic, request: (String) throws -> SceneRequest)
        -> Bool
    {
        guard entries.contains(where: { $0.name == name && $0.wasFound }), error.code != .outsideFolder else {
            return false
        }
        if error.code == .noEntryPoint { return true }
        return entries.contains { other in
            other.name != name
                && (try? Scene(request(other.name)))?.inputPaths.map(Files.canonical).contains(Files.canonical(name))
                    == true
        }
    }
}
