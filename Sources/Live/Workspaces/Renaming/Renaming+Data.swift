import Diagnostics
import Dialects
import GLSLNavigation
import Platform
import SceneLoading
import SceneModel
import Sessions

/// The part of a rename that lies outside GLSL.
extension Renaming {
    private static let testsName = "twinshade-tests.json"
    private static let companions: [String] = ["presets.json", "midi.json"]

    /// Of those scenes with the word that load.
    func graphs(from store: FileStore) throws -> [String: Graph] {
        var graphs: [String: Graph] = [:]
        for scene in reaches.keys {
            try pause()
            let request: SceneRequest = settings.request(for: scene)
            graphs[scene] = try? ImportedScene(
                path: scene, files: store.sourceFiles(for: request), options: request.options
            )
            .graph.graph
        }
        return graphs
    }

    mutating func renameInData(of near: Neighbourhood, graphs: [String: Graph]) throws {
        for path in near.paths(with: old) where Path.fileExtension(of: path) == "json" {
            let owner: String? = reaches.keys.first { $0 == path || Self.companions(of: $0).contains(path) }
            let isSuite: Bool = Path.name(of: path) == Self.testsName
            let data: DataFile
            do { data = try DataFile(near.file(at: path)!) } catch {
                guard owner != nil || isSuite else { continue }
                throw refusal("\(Diagnostic(error).description)")
            }
            let isScenes: Bool = data.declares(old) || graphs[path]?.names.contains(old) != false
            let takesKeys: Bool = try owner == nil && areKeysOfRenamedScene(data, in: near)
            func spans(of name: String) -> [Span] {
                if let reach = reaches[path] { return data.spansInScene(of: name, reach: reach, isScenes: isScenes) }
                if takesKeys || owner.flatMap({ reaches[$0] }) == .interface { return data.spansInValues(of: name) }
                guard isSuite else { return [] }
                return [CodeIndex.Reach.interface, .macro].flatMap { reach in
                    data.spansInTests(of: name, reach: reach) {
                        reaches[$0] == reach || reaches[Path.join($0, SceneFile.name)] == reach
                    }
                }
            }
            let found: [Span] = spans(of: old)
            guard found.isEmpty || spans(of: wish.name).isEmpty else {
                throw refusal("'\(wish.name)' already means something in \(path)")
            }
            add(found)
        }
    }

    private static func companions(of scene: String) -> [String] {
        companions.map {
            Path.name(of: scene) == SceneFile.name ? Path.join(Path.folder(of: scene), $0) : scene + "." + $0
        }
    }

    /// A file of keyframes does not name its scene. It is taken for that of the shader that it is nearest to, by its
    /// folder and then by its name, of those that have all its parameters.
    private func areKeysOfRenamedScene(_ data: DataFile, in near: Neighbourhood) throws -> Bool {
        guard !data.spansInValues(of: old).isEmpty, let tracks = data.root["keyframes"]?.members?.map(\.key) else {
            return false
        }
        let path: String = data.file.name
        func nearness(of scene: String) -> Int {
            let folder: String = Path.folder(of: scene)
            let shared: Int = zip(Path.components(of: folder), Path.components(of: Path.folder(of: path))).prefix {
                $0 == $1
            }.count
            let name: String = Path.name(of: scene) == SceneFile.name ? Path.name(of: folder) : Path.stem(of: scene)
            let isNamed: Bool = [".", "-", "_"].contains { Path.name(of: path).hasPrefix(name + $0) }
            return 2 * shared + (isNamed ? 1 : 0)
        }
        let ours: [String] = reaches.keys.filter { scene in
            reaches[scene] == .interface
                && tracks.allSatisfy { name in checks[scene]!.files.values.contains { $0.tokens.mentions(name) } }
        }
        let others: [String] = near.paths(with: old).filter { other in
            Neighbourhood.isCode(other) && spans[other] == nil && reaches[other] == nil
                && near.file(at: other).map { file in tracks.allSatisfy { file.text.contains($0) } } == true
        }
        guard let best = ours.map(nearness).max() else { return false }
        guard let rival = others.max(by: { nearness(of: $0) < nearness(of: $1) }) else { return true }
        guard nearness(of: rival) != best else {
            throw refusal(
                "the keyframes in \(path) may be for \(rival) instead; start their file's name with their shader's")
        }
        return best > nearness(of: rival)
    }

    /// Loads each scene as it would be. A host may give a name a meaning that no file shows.
    func verify(against before: [String: Graph]) throws {
        var edited: FileStore = store
        for (path, found) in spans {
            var bytes: [UInt8] = found.first!.value.file.bytes
            for (_, span) in found.sorted(by: { $0.key > $1.key }) {
                bytes.replaceSubrange(span.range, with: wish.name.utf8)
            }
            edited.setUnsavedText(String(decoding: bytes, as: UTF8.self), at: path)
        }
        let after: [String: Graph] = try graphs(from: edited)
        for (scene, graph) in before.sorted(by: { $0.key < $1.key }) {
            guard let new = after[scene] else {
                let request: SceneRequest = settings.request(for: scene)
                let errors: [Diagnostic] = request.sourceDiagnostics(files: edited.sourceFiles(for: request))
                throw refusal("\(scene) would no longer load" + (errors.first.map { ": " + $0.message } ?? ""))
            }
            let isRenamed: Bool = reaches[scene] == .interface
            let expected: [String] = graph.outline { isRenamed && $0 == old ? wish.name : $0 }
            guard expected == new.outline(naming: \.self) else {
                throw refusal("\(scene) would have other parameters, inputs or passes as a result")
            }
        }
    }
}

extension Graph {
    fileprivate var names: [String] {
        parameters.map(\.name) + derivedValues.map(\.name) + inputs.map(\.name) + images.map(\.name)
            + buffers.map(\.name)
    }

    /// What a scene offers and is fed by, in an order that does not depend on names.
    fileprivate func outline(naming rename: (String) -> String) -> [String] {
        let values: [String] = parameters.map { "\(rename($0.name)) \($0.typeName) \($0.defaultValue)" }
        let files: [String] = inputs.compactMap { input in
            if case .file(let path) = input.source { "\(rename(input.name)) \(path)" } else { nil }
        }
        return (names.map(rename) + values + files).sorted() + ["\(passes.count)"]
    }
}
