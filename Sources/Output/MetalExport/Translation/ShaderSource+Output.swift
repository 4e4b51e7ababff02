import SceneModel

extension ShaderSource {
    /// With one vec4 as its only output. Metal would store a missing alpha as 0, where GL drivers store 1.
    func withOneOutput(_ interface: ShaderInterface) -> ShaderSource {
        guard stage == .fragment, interface.outputs.map(\.type) != [.vector(4)] else { return self }
        var rewriter = renamingMain(to: "ts_authorsMain")
        for variable in model.globals(qualifiedBy: "out") {
            for qualifier in variable.node.parent?.qualifiers ?? [] { rewriter.remove(qualifier) }
        }
        let main = "out vec4 ts_result; void main() { ts_authorsMain(); ts_result = \(interface.paddedColour); }"
        return rewritten(by: rewriter, tail: main)
    }
}

extension ShaderInterface {
    /// GLSL for a fragment shader's colour as a vec4.
    var paddedColour: String {
        guard let output = colourOutput else { return "vec4(0.0)" }
        let padding = ["0.0", "0.0", "0.0", "1.0"].dropFirst(output.type.rows)
        let value = output.name + (output.type.arrayLength == nil ? "" : "[0]")
        return "vec4(\(([value] + padding).joined(separator: ", ")))"
    }
}
