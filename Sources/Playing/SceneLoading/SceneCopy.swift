import Diagnostics
import Dialects
import JSON
import Platform

/// The files of an editable copy of a scene.
package struct SceneCopy {
    private static let starter = """
        // Save this file while `twinshade run` shows it, and the picture follows.
        uniform vec2 u_resolution;
        uniform float u_time;
        uniform float rings; // = 6 in 1..30

        void main() {
            vec2 p = (2.0 * gl_FragCoord.xy - u_resolution) / u_resolution.y;
            float wave = rings * length(p) - u_time;
            vec3 colour = 0.5 + 0.5 * cos(wave + p.xyx + vec3(0.0, 2.0, 4.0));
            gl_FragColor = vec4(colour, 1.0);
        }

        """

    /// By path within the new folder.
    package private(set) var files: [String: [UInt8]] = [:]
    /// One for each shader that came from outside the scene's project.
    package private(set) var warnings: [Diagnostic] = []

    /// A first shader to start from.
    package init() {
        files["main.frag"] = Array(Self.starter.utf8)
        addSceneFile(for: "main.frag")
    }

    /// Everything that the scene reads, laid out as it was, so that its relative paths still hold.
    package init(of scene: Scene) throws {
        // Its sound pass may have includes and inputs of its own. One that is broken is copied as far as it was read.
        _ = try? scene.soundScene(files: scene.files)
        let project = scene.request.project
        // The copy of a capture has its shaders as they now stand, and no ties to the program's files.
        let capture: CaptureRecord? = scene.imported.capture
        let read: Set<String> = scene.files.paths.subtracting(capture?.consulted ?? [])
        let onDisk = read.sorted().filter(Files.exists)
        try onDisk.forEach(project.checkShareable)
        warnings = onDisk.filter { !project.contains($0) }.map { path in
            Diagnostic(
                .outsideFolder, "copied \(Files.canonical(path)), which lies outside the scene's project",
                at: SourcePlace(path), severity: .warning)
        }
        if let unpacked = try ShadertoyJSON.unpack(scene.imported.file, files: scene.files) {
            files = unpacked.mapValues { Array($0.utf8) }
            for path in scene.files.paths where scene.files.sources[path] == nil {
                files["media/" + Path.name(of: path)] = try scene.files.bytes(path, limit: Limits.imageFileBytes)
            }
            addSceneFile(for: "shadertoy.json")
            return
        }
        func parts(_ path: String) -> [String] {
            let folder = Path.folder(of: path)
            return Path.components(of: Files.resolved(folder.isEmpty ? "." : folder) ?? folder) + [Path.name(of: path)]
        }
        let main = parts(scene.imported.file)
        // A built-in scene that is an input is named, not copied.
        let paths = read.filter {
            !$0.hasPrefix(SceneNames.builtInFolder) || scene.imported.file.hasPrefix(SceneNames.builtInFolder)
        }
        let shared = paths.map { zip(parts($0).dropLast(), main.dropLast()).prefix { $0 == $1 }.count }.min() ?? 0
        for path in paths {
            files[parts(path).dropFirst(shared).joined(separator: "/")] =
                try capture?.texts[path] ?? scene.files.bytes(path, limit: Limits.imageFileBytes)
        }
        var entry = main.dropFirst(shared).joined(separator: "/")
        if capture != nil, let text = scene.files.sources[scene.imported.file]?.text {
            var json = try JSON(parsing: text, at: SourcePlace(scene.imported.file))
            json["origins"] = nil
            files[entry] = Array((json.text() + "\n").utf8)
        }
        guard entry != SceneFile.name else { return }
        if files[SceneFile.name] != nil {
            // That one is only an input of the scene, and must not stand in its place.
            (files, entry) = (Dictionary(uniqueKeysWithValues: files.map { ("files/" + $0, $1) }), "files/" + entry)
        }
        addSceneFile(for: entry)
    }

    /// Refuses a folder with anything in it: nothing of the user's is overwritten.
    package func write(to folder: String) throws {
        guard !Files.exists(folder) || (Files.isFolder(folder) && Files.names(in: folder).isEmpty) else {
            throw Diagnostic(
                .exists, "this is already there and is not an empty folder; choose another name",
                at: SourcePlace(folder))
        }
        for (path, bytes) in files { try OutputFolder(folder).write(bytes, to: Path.join(folder, path)) }
    }

    private mutating func addSceneFile(for shader: String) {
        let json: JSON = ["version": SceneFile.version, "shader": shader]
        files[SceneFile.name] = Array((json.text() + "\n").utf8)
    }
}
