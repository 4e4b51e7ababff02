/// The folders beside this file, embedded by tools/targets/EmbedShaders. This target knows only names and bytes.
package enum BuiltInScenes {
    package static let names = Set(embeddedFiles.map { String($0.path.prefix { $0 != "/" }) }).sorted()

    /// `path` is like `julia/scene.json`.
    package static func file(_ path: String) -> [UInt8]? { embeddedFile(path) }
}
