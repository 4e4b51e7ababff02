import SceneModel

/// Defines what goes into a shader and what comes out of it: unset values, varyings, and the colour's rounding.
struct ExactEntry {
    /// Uniforms: the bits of each channel of the target, or 32 to leave the colour as it is; and the target's size.
    static let targetBits = Naming.exactPrefix + "targetBits"
    static let targetSize = Naming.exactPrefix + "targetSize"

    let shader: Shader
    /// Set if the varyings follow from a pixel's position, so that the rasteriser need not interpolate them.
    let passThrough: (values: [String: String], declarations: String)?

    func source() throws -> ShaderSource {
        let returning = withEveryReturn(shader.source)
        let (zeroed, startOfMain) = try withZeroes(returning)
        var rewriter = zeroed.renamingMain(to: Naming.exactMain)
        var head = zeroed.model.globalNames.contains(Naming.unsetMarker) ? "" : "int \(Naming.unsetMarker) = 0;"
        var before = startOfMain.map(\.text).joined(separator: " ")
        var after = ""
        if shader.source.stage == .fragment { before += "\(SamplerStates.parity) = vec2(ivec2(gl_FragCoord.xy) & 1);" }
        if let passThrough { head += computeVaryings(passThrough, in: zeroed, with: &rewriter) }
        if shader.source.stage == .fragment, let output = shader.interface.colourOutput,
            output.type == .vector(output.type.rows)
        {
            let padding = String(repeating: ", 0", count: 4 - output.type.rows)
            head += "uniform int \(Self.targetBits);"
            before += "\(output.name) = \(output.type)(0);"
            after =
                "\(output.name) = \(output.type)(\(Naming.exactPrefix)stored(vec4(\(output.name)\(padding)), \(Self.targetBits)));"
        }
        return zeroed.rewritten(
            by: rewriter, head: head, tail: "void main() { \(before) \(Naming.exactMain)(); \(after) }")
    }

    private func withEveryReturn(_ source: ShaderSource) -> ShaderSource {
        var rewriter = Rewriter(source.tree)
        for function in source.tree.nodes(.function) {
            guard let body = function.body, body[body.childCount - 1]?.text != "return",
                let type = source.model.symbol(of: function)?.type, type != .void
            else { continue }
            let ending =
                type.value.map { "return \($0)(0);" }
                ?? "\(type) ts_result; \(zeroes("ts_result", type, in: source.model)) return ts_result;"
            rewriter.replace(token: body.tokenRange.upperBound - 1, with: ending + "}")
        }
        return rewriter.isEmpty ? source : source.rewritten(by: rewriter)
    }

    private func zeroes(_ name: String, _ type: GLSLType, in model: SemanticModel) -> String {
        guard case .structure(let id, _) = type else { return type.value.map { "\(name) = \($0)(0);" } ?? "" }
        let members = model.symbols[id].parts.map { model.symbols[$0] }
        return members.map { zeroes("\(name).\($0.name)", $0.type, in: model) }.joined()
    }

    /// An importer may have done this already.
    private func withZeroes(_ source: ShaderSource) throws -> (ShaderSource, startOfMain: [Token]) {
        guard !source.model.globalNames.contains(Naming.unsetMarker) else { return (source, []) }
        let (code, startOfMain) = try ZeroInitializer.apply(to: source.model)
        return (source.replacingCode(with: code), startOfMain)
    }

    /// Makes each varying a plain global, and returns the declarations that those need.
    private func computeVaryings(
        _ varyings: (values: [String: String], declarations: String), in source: ShaderSource,
        with rewriter: inout Rewriter
    ) -> String {
        guard !varyings.values.isEmpty else { return "" }
        for variable in source.model.globals(qualifiedBy: "in") {
            for qualifier in variable.node.parent?.qualifiers ?? [] { rewriter.remove(qualifier) }
            guard var value = varyings.values[variable.name] else { continue }
            for attribute in Mesh.basicAttributes { value = value.replacing(attribute, with: "ts_pixel_" + attribute) }
            rewriter.insert("= " + value, after: variable.node)
        }
        return """
            \(varyings.declarations) uniform vec2 \(Self.targetSize);
            vec4 ts_pixel_a_texcoord = vec4(gl_FragCoord.xy / \(Self.targetSize), 0, 1);
            vec4 ts_pixel_a_position = vec4(2.0 * ts_pixel_a_texcoord.xy - 1.0, 0, 1), ts_pixel_a_normal = vec4(0, 0, 1, 0);
            """
    }
}
