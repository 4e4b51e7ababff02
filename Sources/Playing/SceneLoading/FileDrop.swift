import Diagnostics
import Dialects
import Models
import Platform

/// What it means to drop a file on a scene.
package enum FileDrop {
    /// The same scene with a dropped file as an input: the first that has none, or else the first of the right kind.
    /// Nil if the file is a scene of its own.
    package static func request(dropping path: String, on scene: Scene) throws -> SceneRequest? {
        let ending = Path.fileExtension(of: path)
        guard !Files.isFolder(path), !(SceneNames.shaderExtensions + ["json"]).contains(ending) else {
            return nil
        }
        var changed = scene.request
        if Model.isFile(path) {
            changed.options.model = path
            return scene.imported.takesModel ? changed : nil
        }
        if ending == "vert", scene.imported.model != nil {
            changed.options.vertexShader = path
            return changed
        }
        let isEnvironment =
            scene.imported.model != nil && scene.imported.dialect != "scene" && ["hdr", "exr"].contains(ending)
        let pictures = scene.graph.inputs.filter { $0.source != .keyboard && !$0.isHidden }
        let vacant = pictures.first { if case .standIn = $0.source { true } else { false } }
        guard
            let name = ["txt", "recipe"].contains(ending)
                ? scene.imported.textInputs.keys.min()
                : isEnvironment ? ImportOptions.environmentInput : (vacant ?? pictures.first)?.name
        else {
            throw Diagnostic(.unknownInput, "this scene has no input for \(Path.name(of: path))")
        }
        changed.options.inputs = changed.options.inputs.filter { $0.name != name } + [(name, path)]
        return changed
    }
}
