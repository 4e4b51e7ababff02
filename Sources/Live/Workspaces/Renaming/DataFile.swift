import Diagnostics
import GLSLNavigation
import JSON
import Platform
import SceneModel

/// One of Twinshade's JSON files, and the places in it that name a shader's uniforms, samplers and macros.
struct DataFile {
    /// In scene.json, these hold objects whose keys are names.
    private static let maps: [String] = ["parameters", "inputs", "images", "buffers", "values"]
    private static let mapsOfPass: [String] = ["uniforms", "reads", "buffers", "images"]
    /// The text under these is names and expressions. Under any other it is a path, a choice or prose.
    private static let expressionKeys: Set<String> = [
        "if", "pending", "size", "bytes", "count", "gravity", "input", "x", "y", "zoom", "iterations", "groups",
        "buffer",
        "offset", "repeat", "from", "target", "instances", "image", "value", "parameter", "position", "pitch", "yaw",
        "distance",
    ]

    let file: SourceFile
    let root: JSON
    /// Of any byte-order mark.
    private let skipped: Int

    init(_ file: SourceFile) throws {
        self.file = file
        skipped = file.bytes.starts(with: "\u{FEFF}".utf8) ? 3 : 0
        // These keep their length, so that offsets hold.
        let bytes: [UInt8] = file.bytes.contains(10) ? file.bytes : file.bytes.map { $0 == 13 ? 10 : $0 }
        root = try JSON(parsing: String(decoding: bytes.dropFirst(skipped), as: UTF8.self), at: SourcePlace(file.name))
    }

    private var passes: [JSON] { root["passes"]?.array ?? [] }

    /// Whether scene.json declares something of this name.
    func declares(_ name: String) -> Bool { Self.maps.contains { root[$0]?[name] != nil } }

    /// In scene.json. Unless the name `isScenes` too, only the shaders know it, and so only a pass's bindings have it.
    func spansInScene(of name: String, reach: CodeIndex.Reach, isScenes: Bool) -> [Span] {
        guard reach == .interface else {
            return reach == .macro ? ([root] + passes).flatMap { keys(of: $0["defines"], with: name) } : []
        }
        let bindings: [JSON] = passes.flatMap { pass in Self.mapsOfPass.compactMap { pass[$0] } }
        let ofPasses: [Span] = bindings.flatMap { keys(of: $0, with: name) }
        guard isScenes else { return ofPasses }
        func members(_ map: JSON?) -> [JSON] { map?.members?.map(\.value) ?? [] }
        let records: [JSON] =
            [root] + passes + ["refuse", "gestures"].flatMap { root[$0]?.array ?? [] }
            + ["images", "buffers"].flatMap { members(root[$0]) }
            + passes.flatMap { pass in members(pass["reads"]) + ["groups", "depth", "stencil"].compactMap { pass[$0] } }
        let expressions: [JSON] =
            records.flatMap { record in Self.expressionKeys.compactMap { record[$0] } } + members(root["values"])
            + bindings.flatMap(members) + passes.flatMap { members($0["mesh"]) }
        return ofPasses + Self.maps.flatMap { keys(of: root[$0], with: name) }
            + expressions.flatMap { $0.array ?? [$0] }.flatMap { words(name, in: $0.string, at: $0.spelling) }
    }

    /// In presets, a MIDI map or keyframes.
    func spansInValues(of name: String) -> [Span] {
        let maps: [JSON?] = (root["presets"]?.members?.map(\.value) ?? []) + [root["keyframes"]]
        let tied: [JSON] = root["controls"]?.array?.compactMap { $0["parameter"] } ?? []
        return maps.flatMap { keys(of: $0, with: name) } + tied.flatMap { words(name, in: $0.string, at: $0.spelling) }
    }

    /// In the cases of a suite whose scene, by its canonical path, is one that `isRenamed`.
    func spansInTests(of name: String, reach: CodeIndex.Reach, isRenamed: (String) -> Bool) -> [Span] {
        (root["cases"]?.array ?? []).flatMap { test -> [Span] in
            guard let scene = test["scene"]?.string,
                isRenamed(Files.canonical(Path.join(Path.folder(of: file.name), scene)))
            else { return [] }
            return (reach == .macro ? ["defines"] : ["set", "input"]).flatMap { keys(of: test[$0], with: name) }
        }
    }

    /// A key may go on after the name, as `layers[1]` does.
    private func keys(of map: JSON?, with name: String) -> [Span] {
        (map?.members ?? []).flatMap { words(name, in: $0.key, at: $0.value.keySpelling) }
    }

    /// A word after a dot is a part of something else.
    private func words(_ name: String, in text: String?, at spelling: Range<Int>?) -> [Span] {
        guard let text, let spelling else { return [] }
        let tokens: [Token] = SourceFile(text, name: "").tokens
        return tokens.indices.filter { tokens[$0].text == name && ($0 == 0 || tokens[$0 - 1].text != ".") }.map {
            index in
            let literal = JSONLiteral(spelling.lowerBound + skipped..<spelling.upperBound + skipped, in: file.bytes)
            return Span(file, literal.edit(tokens[index].span.range, to: "").0)
        }
    }
}
