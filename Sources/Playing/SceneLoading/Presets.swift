import Diagnostics
import Dialects
import JSON
import Platform

/// Named sets of parameter values, in a file beside a scene.
package struct Presets: Sendable {
    package typealias Values = [(name: String, text: String)]
    package static let version = 1

    /// A built-in scene may come with this one, which shows it at its best.
    package static let showcase = "showcase"

    package let path: String
    package let folder: OutputFolder
    private var schema: JSON?
    package private(set) var entries: [(name: String, values: Values)] = []

    /// Those that come with a built-in scene. The user's go over them.
    private var builtIn: [(name: String, values: Values)] = []

    /// `file` is the scene's shader or scene.json. A built-in scene has no folder, so its presets lie in the user's configuration.
    package init(beside file: String, for request: SceneRequest? = nil) throws {
        let isBuiltIn = file.hasPrefix(SceneNames.builtInFolder)
        if let name = SceneNames.builtInName(ofFile: file) {
            let home = Machine.variable("XDG_CONFIG_HOME") ?? Path.join(Machine.variable("HOME") ?? "", ".config")
            path = Path.join(home, "twinshade/\(name).presets.json")
            let own = Path.join(Path.folder(of: file), "presets.json")
            if let text = try? SceneNames.newFiles().source(own).text {
                builtIn = try Self.entries(in: JSON(parsing: text, at: SourcePlace(own)))
            }
        } else {
            path =
                Path.name(of: file) == SceneFile.name
                ? Path.join(Path.folder(of: file), "presets.json") : file + ".presets.json"
        }
        folder = OutputFolder(Path.folder(of: path), followsLinks: isBuiltIn || request?.followsLinks == true)
        if !isBuiltIn { try request?.checkCompanion(path) }
        try reload()
    }

    package func values(of name: String) throws -> Values {
        guard let entry = (entries + builtIn).first(where: { $0.name == name }) else {
            throw Diagnostic.unknown(.unknownPreset, name, among: (entries + builtIn).map(\.name))
        }
        return entry.values
    }

    /// Nil removes it. The file is read again first, so that what others have saved since is kept, and a damaged one is left alone.
    package mutating func save(_ values: Values?, as name: String) throws {
        try reload()
        let index = entries.firstIndex { $0.name == name } ?? entries.count
        entries.removeAll { $0.name == name }
        if let values { entries.insert((name, values), at: index) }
        let presets = JSON(.object(entries.map { ($0.name, JSON(.object($0.values.map { ($0.name, $0.text.json) }))) }))
        try folder.write(
            Array(((["$schema": schema, "version": Self.version, "presets": presets] as JSON).text() + "\n").utf8),
            to: path)
    }

    private mutating func reload() throws {
        let root: JSON? = try Files.exists(path) ? JSON(parsing: Files.text(path), at: SourcePlace(path)) : nil
        entries = try root.map(Self.entries(in:)) ?? []
        schema = root?["$schema"]
    }

    private static func entries(in root: JSON) throws -> [(name: String, values: Values)] {
        try root.requireVersion(Self.version)
        try root.allow(keys: ["version", "presets"])
        return try root.required("presets").asMembers().map {
            ($0, try $1.asMembers().map { ($0, $1.written) })
        }
    }
}
