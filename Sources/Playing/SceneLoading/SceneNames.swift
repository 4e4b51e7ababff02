import Diagnostics
import Dialects
import JSON
import Pixels
import Platform
import SceneModel
import Shaders

/// What the name of a scene means: a built-in scene, a file or a folder.
package enum SceneNames {
    /// Starts the paths of embedded files.
    package static let builtInFolder = "built-in:"

    /// The built-in scene that shows a model which comes with no shader.
    static let modelViewer = "studio"
    /// Of the files that a search of a folder takes for shaders. One that is named outright may have any.
    package static let shaderExtensions = ["frag", "glsl", "fs", "fsh"]
    package static var builtInNames: [String] { BuiltInScenes.names }

    /// The built-in scenes at their best, with the most striking first.
    package static var showcase: [SceneRequest] {
        let first = [
            modelViewer, "mandelbrot", "julia", "deep-zoom", "burning-ship", "mirror-cube", "swarm", "sierpinski",
            "julia-image", "tilt-shift", "genie",
        ]
        return (first + builtInNames).uniqued.map { name in
            var request = SceneRequest(name)
            if BuiltInScenes.file(Path.join(name, "presets.json")) != nil { request.preset = Presets.showcase }
            return request
        }
    }

    /// Read without compiling the scene.
    package static func summary(ofBuiltIn name: String) -> String {
        let text = String(decoding: BuiltInScenes.file(Path.join(name, SceneFile.name)) ?? [], as: UTF8.self)
        return (try? JSON(parsing: text, at: SourcePlace(name)))?["summary"]?.string ?? ""
    }

    /// The size of frame that a scene asks for, if it does. It is read without compiling the scene.
    package static func size(of name: String) -> PixelSize? {
        let path: String = Files.isFolder(name) ? Path.join(name, SceneFile.name) : name
        guard !isBuiltIn(name), Path.fileExtension(of: path) == "json" else { return nil }
        return try? JSON(parsing: Files.text(path), at: SourcePlace(path))["size"]?.asSize()
    }

    /// A record of the files that a load reads. It outlives a failed load, which a watcher needs.
    /// `overlay` is asked for each path before the disk is.
    package static func newFiles(overlay: @escaping (String) -> [UInt8]? = { _ in nil }) -> SourceFiles {
        SourceFiles {
            $0.hasPrefix(builtInFolder) ? BuiltInScenes.file(String($0.dropFirst(builtInFolder.count))) : overlay($0)
        }
    }

    /// The folder that a scene of this name calls its own. It is the name itself for a built-in scene, which has none.
    package static func folder(of name: String) -> String {
        Files.isFolder(name) || isBuiltIn(name) ? name : Path.folder(of: name)
    }

    /// The name of the built-in scene that a file belongs to, if it is one of theirs.
    package static func builtInName(ofFile path: String) -> String? {
        path.hasPrefix(builtInFolder) ? Path.folder(of: String(path.dropFirst(builtInFolder.count))) : nil
    }

    static func isBuiltIn(_ name: String) -> Bool {
        builtInNames.contains(name) || name.hasPrefix(builtInFolder)
    }

    /// A built-in name always means the built-in scene; `./julia` means the folder.
    static func path(for name: String, in files: SourceFiles) throws -> String {
        if isBuiltIn(name) {
            return builtInFolder + name.trimmingPrefix(builtInFolder)
        }
        if Files.exists(name) || files.exists(name) { return name }
        let folder = Path.folder(of: name)
        if folder.isEmpty, Path.fileExtension(of: name).isEmpty {
            throw Diagnostic.unknown(.unknownScene, name, among: builtInNames)
        }
        let close = Path.name(of: name).closest(among: Files.names(in: folder))
        let hint = close.map { "; did you mean '\(Path.join(folder, $0))'?" } ?? ""
        throw Diagnostic(.missingFile, "no such file or folder" + hint, at: SourcePlace(name))
    }
}
