import Diagnostics
import Platform
import SceneModel

extension Scene {
    /// The same scene with a dropped file as an input: the first that has none, or else the first of the right kind.
    /// Nil if the file is a scene of its own.
    package func request(dropping path: String) throws -> SceneRequest? {
        let ending = Path.fileExtension(of: path)
        guard !Files.isFolder(path), !(Self.shaderExtensions + ["json"]).contains(ending) else {
            return nil
        }
        let pictures = graph.inputs.filter { $0.source != .keyboard && !Graph.isHidden($0.name) }
        let vacant = pictures.first { if case .standIn = $0.source { true } else { false } }
        guard
            let name = ["txt", "recipe"].contains(ending)
                ? imported.textInputs.keys.min() : (vacant ?? pictures.first)?.name
        else {
            throw Diagnostic(.unknownInput, "this scene has no input for \(Path.name(of: path))")
        }
        var changed = request
        changed.options.inputs = changed.options.inputs.filter { $0.name != name } + [(name, path)]
        return changed
    }
}
