/// The folders beside this file, embedded by tools/EmbedShaders. This target knows only names and bytes.
package enum BuiltInScenes {
    package static let names = Set(embeddedFiles.map { String($0.path.prefix { $0 != "/" }) }).sorted()

    /// `path` is like `julia/scene.json`.
    package static func file(_ path: String) -> [UInt8]? {
        func value(_ digit: UInt8) -> UInt8 { digit > 57 ? digit - 87 : digit - 48 }
        return embeddedFiles.first { $0.path == path }?.hex.withUTF8Buffer { hex in
            (0..<hex.count / 2).map { value(hex[2 * $0]) << 4 | value(hex[2 * $0 + 1]) }
        }
    }
}
