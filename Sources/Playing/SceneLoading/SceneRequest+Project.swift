import Diagnostics
import Models
import Platform
import SceneModel

/// Which files are a scene's own.
extension SceneRequest {
    /// The files and folders that the user has typed, besides the scene.
    package var namedPaths: [String] {
        let files = [keyframeFile, replay, options.mediaFolder, options.vertexShader, modelFile].compactMap(\.self)
        let inputs = options.inputs.map { _, written -> String in
            if case .scene(let other) = Input.Source(written: written) { return SceneNames.folder(of: other) }
            let isPattern = written.contains("{}") || (written.contains("%") && !Files.exists(written))
            return isPattern ? Path.folder(of: written) : written
        }
        return allowedPaths + options.includeFolders + files + inputs
    }

    package var project: Project {
        if let suiteProject { return suiteProject }
        var project = Project(around: SceneNames.isBuiltIn(name) ? nil : SceneNames.folder(of: name))
        for path in namedPaths { project.allow(path) }
        // A model or another scene that the user names brings its own textures and inputs.
        for other in namedScenes + [modelFile].compactMap(\.self) where !SceneNames.isBuiltIn(other) {
            project.allow(Project.root(of: SceneNames.folder(of: other)))
        }
        return project
    }

    /// Holds every read through `files` to this request's rules. A scene that is an input of another keeps those of the
    /// outermost.
    package func restrict(_ files: SourceFiles) {
        guard files.project == nil else { return }
        files.project = project
        files.scope = readScope
        files.areShared = isShared
    }

    /// For a file that is found by its name and not through a scene, such as presets or a golden, and so may be a link
    /// that a stranger has made.
    package func checkCompanion(_ path: String) throws {
        try readScope?.check(path)
        guard !followsLinks, Files.exists(path), !project.contains(path) else { return }
        throw Diagnostic(
            .outsideFolder, "it leads outside the project; if that is on purpose, add --follow-links",
            at: SourcePlace(path))
    }

    private var modelFile: String? { options.model.flatMap { Model.isFile($0) ? $0 : nil } }

    private var namedScenes: [String] {
        options.inputs.compactMap { if case .scene(let name) = Input.Source(written: $0.path) { name } else { nil } }
    }
}
