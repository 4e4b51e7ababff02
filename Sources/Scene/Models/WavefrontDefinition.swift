import Diagnostics
import Platform

/// What assimp does not pass on from a material in a .mtl file.
struct WavefrontDefinition {
    /// The .mtl file, from whose folder it names its textures.
    let path: String
    private var lines: [String] = []

    /// By name.
    static func all(in text: String, from path: String) -> [String: WavefrontDefinition] {
        var definitions: [String: WavefrontDefinition] = [:]
        var name: String = ""
        for line in text.lines {
            if line.hasPrefix("newmtl") { name = line.dropFirst("newmtl".count).trimmed }
            definitions[name, default: WavefrontDefinition(path: path)].lines.append(line.trimmed)
        }
        return definitions
    }

    /// The options `-s` and `-o` of a texture, for coordinates whose v has been turned to count from the top.
    func mapping(ofTexture name: String) -> TexcoordMapping {
        let line: String = lines.first { $0.hasSuffix(" " + name) && !$0.hasPrefix("#") } ?? ""
        let words: [Substring] = line.split(whereSeparator: \.isWhitespace)
        func pair(after option: Substring, default fallback: Float) -> SIMD2<Float> {
            let following: [Float?] = words.drop { $0 != option }.dropFirst().map { Float($0) }
            let numbers: [Float] = following.prefix { $0?.isFinite == true }.compactMap(\.self)
            return SIMD2((numbers + [fallback, fallback]).prefix(2))
        }
        let scale: SIMD2<Float> = pair(after: "-s", default: 1)
        let offset: SIMD2<Float> = pair(after: "-o", default: 0)
        return TexcoordMapping(u: [scale.x, 0], v: [0, scale.y], offset: [offset.x, 1 - scale.y - offset.y])
    }
}
