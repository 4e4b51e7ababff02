// Loads a scene with its inputs, and plays it on a device. This target knows nothing of verdicts or output files.
import Diagnostics
import Dialects
import JSON
import Pixels
import Platform
import SceneModel
import Shaders

/// A scene as the user names it, with what the user changed about it.
package struct SceneRequest: Sendable {
    /// A built-in name, a shader file or a scene folder.
    package var name: String
    package var options = ImportOptions()
    /// Its values come before those of `options`.
    package var preset: String?
    package var keys: [Keyframes.Entry] = []
    /// Its keys come before `keys`.
    package var keyframeFile: String?
    /// Nil if the scene may read any file.
    package var readScope: ReadScope?
    /// Whether goldens, reports and presets may be written through a link that leads out of their folder.
    package var followsLinks = false

    package init(_ name: String) { self.name = name }
}

/// A loaded scene, ready for any back end. Its files and inputs are only read once it has loaded, so threads may share it.
package struct Scene: @unchecked Sendable {
    /// Starts the paths of embedded files.
    static let builtInFolder = "built-in:"

    /// Of the files that a search of a folder takes for shaders. One that is named outright may have any.
    package static let shaderExtensions = ["frag", "glsl", "fs", "fsh"]
    package static var builtInNames: [String] { BuiltInScenes.names }

    /// Read without compiling the scene.
    package static func summary(ofBuiltIn name: String) -> String {
        let text = String(decoding: BuiltInScenes.file(Path.join(name, SceneFile.name)) ?? [], as: UTF8.self)
        return (try? JSON(parsing: text, at: SourcePlace(name)))?["summary"]?.string ?? ""
    }

    package let request: SceneRequest
    package let imported: ImportedScene
    package let files: SourceFiles
    package var graph: CheckedGraph
    package var parameters: [String: [Double]]
    package var keyframes = Keyframes()
    package private(set) var warnings: [Diagnostic]
    private var sources: [String: InputSource] = [:]

    /// A record of the files that a load reads. It outlives a failed load, which a watcher needs.
    package static func newFiles() -> SourceFiles {
        SourceFiles {
            $0.hasPrefix(builtInFolder) ? BuiltInScenes.file(String($0.dropFirst(builtInFolder.count))) : nil
        }
    }

    /// With `isLenient`, a setting or input that no longer fits is a warning: an edit may have removed its uniform.
    package init(_ request: SceneRequest, files: SourceFiles = newFiles(), isLenient: Bool = false, depth: Int = 0)
        throws
    {
        self.request = request
        self.files = files
        files.scope = files.scope ?? request.readScope
        if !Self.isBuiltIn(request.name) { try files.scope?.check(request.name) }
        imported = try ImportedScene(path: Self.path(for: request.name), files: files, options: request.options)
        graph = imported.graph
        warnings = imported.warnings
        parameters = graph.defaults
        func forgive(_ error: any Error) throws {
            guard isLenient else { throw error }
            warnings.append(Diagnostic(Diagnostic(error).code, Diagnostic(error).message, severity: .warning))
        }
        let presets = try request.preset.map { try Presets(beside: imported.file, for: request).values(of: $0) } ?? []
        for (name, value) in presets + request.options.settings {
            do { try set(name, to: value) } catch { try forgive(error) }
        }
        let stored = try request.keyframeFile.map { path in
            try Keyframes.entries(
                in: String(savedText: files.bytes(path, limit: Limits.sourceBytes), from: path), file: path)
        }
        for entry in (stored ?? []) + request.keys {
            do { try placing(at: entry.place) { try add(entry) } } catch { try forgive(error) }
        }
        warnings += keyframes.warnings
        for (name, path) in request.options.inputs where imported.textInputs[name] == nil {
            do { try replaceInput(name, with: path) } catch { try forgive(error) }
        }
        for input in graph.inputs { sources[input.name] = try InputSource(input, files: files, depth: depth) }
        let standIns = graph.inputs.filter { if case .standIn(let kind) = $0.source { kind != .black } else { false } }
            .map(\.name)
        if let first = standIns.first {
            let message =
                "using generated stand-ins for \(standIns.joined(separator: ", ")); give the real ones as --input \(first)=FILE"
            warnings.append(Diagnostic(.standIn, message, at: SourcePlace(imported.file), severity: .warning))
        }
    }

    package init(_ name: String) throws { try self.init(SceneRequest(name)) }

    /// Every file that it has read.
    package var inputPaths: [String] { files.paths.sorted() }

    package var soundPath: String? { graph.inputs.lazy.compactMap(\.soundPath).first }

    /// Makes a scene that has a length of its own, such as a transition, end on the last of these frames.
    package mutating func stretch(over frames: Int, of timeline: Timeline) {
        guard let name = graph.durationParameter, frames > 1, parameters[name] == graph.defaults[name],
            !request.options.settings.contains(where: { $0.name == name })
        else { return }
        parameters[name] = graph.graph.parameter(name)!.clamped([timeline[frames - 1].time])
    }

    /// A player with this scene's parameters and inputs. The caller closes it.
    package func player(on backend: any Backend) throws -> Player {
        let feeds = try feeds(on: backend)
        do {
            let player = try Player(graph, on: backend, feeds: feeds)
            (player.parameters, player.keyframes) = (parameters, keyframes)
            return player
        } catch {
            for feed in feeds.values { feed.close() }
            throw error
        }
    }

    func feeds(on backend: (any Backend)?) throws -> [String: any InputFeed] {
        var feeds: [String: any InputFeed] = [:]
        do { for (name, source) in sources { feeds[name] = try source.makeFeed(backend) } } catch {
            for feed in feeds.values { feed.close() }
            throw error
        }
        return feeds
    }

    /// The folder that a scene of this name calls its own. It is the name itself for a built-in scene, which has none.
    package static func folder(of name: String) -> String {
        Files.isFolder(name) || isBuiltIn(name) ? name : Path.folder(of: name)
    }

    private static func isBuiltIn(_ name: String) -> Bool {
        builtInNames.contains(name) || name.hasPrefix(builtInFolder)
    }

    /// A built-in name always means the built-in scene; `./julia` means the folder.
    static func path(for name: String) throws -> String {
        if isBuiltIn(name) {
            return builtInFolder + name.trimmingPrefix(builtInFolder)
        }
        if Files.exists(name) { return name }
        let folder = Path.folder(of: name)
        if folder.isEmpty, Path.fileExtension(of: name).isEmpty {
            throw Diagnostic.unknown(.unknownScene, name, among: builtInNames)
        }
        let close = Path.name(of: name).closest(among: Files.names(in: folder))
        let hint = close.map { "; did you mean '\(Path.join(folder, $0))'?" } ?? ""
        throw Diagnostic(.missingFile, "no such file or folder" + hint, at: SourcePlace(name))
    }

    private mutating func set(_ name: String, to text: String) throws {
        if let parameter = graph.graph.parameter(name) {
            parameters[name] = clamp(try parameter.parse(text), to: parameter)
        } else if name.hasSuffix("]"), let open = name.lastIndex(of: "["),
            let index = Int(name[open...].dropFirst().dropLast()),
            var element = graph.graph.parameter(String(name[..<open])),
            let length = exchange(&element.type.arrayLength, with: nil)
        {
            guard (0..<length).contains(index) else {
                throw Diagnostic(.badValue, "'\(element.name)' has elements 0 to \(length - 1), not \(index)")
            }
            let value = clamp(try element.parse(text), to: element)
            parameters[element.name]!.replaceSubrange(index * value.count..<(index + 1) * value.count, with: value)
        } else {
            try takeFromHost(name)
            try set(name, to: text)
        }
    }

    private mutating func add(_ entry: Keyframes.Entry) throws {
        if graph.graph.parameter(entry.name) == nil { try takeFromHost(entry.name) }
        let parameter = graph.graph.parameter(entry.name)!
        guard !parameter.restarts else {
            throw Diagnostic(
                .badValue, "'\(entry.name)' starts the simulation again when it changes, so it cannot have keyframes")
        }
        var key = try entry.key(for: parameter)
        key.value = clamp(key.value, to: parameter)
        keyframes.add(key, to: parameter)
    }

    /// Turns a uniform that the host supplies, such as `u_mouse`, into a parameter.
    private mutating func takeFromHost(_ name: String) throws {
        var changed = graph.graph
        let uniforms = changed.passes.flatMap(\.program.uniforms).filter { !Naming.isHostName($0.name) }
        guard let uniform = uniforms.first(where: { $0.name == name }) else {
            if changed.input(name) != nil {
                throw Diagnostic(.unknownUniform, "'\(name)' is a picture; give it with --input \(name)=FILE")
            }
            throw Diagnostic.unknown(
                .unknownUniform, name, among: changed.parameters.map(\.name) + uniforms.map(\.name))
        }
        changed.parameters.append(Parameter(name, type: uniform.type))
        parameters[name] = changed.defaults[name]
        for index in changed.passes.indices { changed.passes[index].uniforms[name] = .parameter(name) }
        graph = try CheckedGraph(changed)
    }

    private mutating func clamp(_ value: [Double], to parameter: Parameter) -> [Double] {
        let clamped = parameter.clamped(value)
        if let range = parameter.range, clamped != value {
            let message =
                "\(parameter.name) runs from \(range.lowerBound.compact) "
                + (parameter.hasUpperEnd ? "to \(range.upperBound.compact)" : "up")
            warnings.append(
                Diagnostic(.clamped, "\(message); using \(parameter.text(of: clamped))", severity: .warning))
        }
        return clamped
    }

    private mutating func replaceInput(_ name: String, with path: String) throws {
        var changed = graph.graph
        guard let index = changed.inputs.firstIndex(where: { $0.name == name }) else {
            throw Diagnostic.unknown(.unknownInput, name, among: changed.inputs.map(\.name) + imported.textInputs.keys)
        }
        changed.inputs[index].source = Input.Source(written: path)
        graph = try CheckedGraph(changed)
    }
}
