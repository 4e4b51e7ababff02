import SceneModel

/// GLSL lets a function take any storage image, and glslang only one with no format. So the formats of the images that are
/// passed to functions are kept from it, and read from the source instead.
extension ShaderSource {
    /// By uniform: the format, and the index of its token.
    var formatsOfPassedImages: [String: (format: TexelFormat, token: Int)] {
        var formats: [String: (format: TexelFormat, token: Int)] = [:]
        for uniform in model.globals(qualifiedBy: "uniform") {
            for token in uniform.node.parent?.qualifiers.flatMap(\.tokenRange) ?? [] {
                if let format = TexelFormat(rawValue: tree.tokens[token].text), format != .depth {
                    formats[uniform.name] = (format, token)
                }
            }
        }
        guard !formats.isEmpty else { return [:] }
        let calls = tree.nodes(.call)
        let passed = Set(
            calls.filter { model.declaresCallable($0.text) }.flatMap(\.arguments).compactMap(\.rootName?.text))
        // An atomic function needs the format.
        let atomic = Set(
            calls.filter { model.builtIn(calledBy: $0)?.kind == .atomic }.compactMap(\.arguments.first?.rootName?.text))
        let hidden = Set(formats.filter { passed.contains($0.key) && !atomic.contains($0.key) }.values.map(\.token))
        return formats.filter { hidden.contains($1.token) }
    }
}
