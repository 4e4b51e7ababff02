import SceneModel

extension ShaderSource {
    /// With every unset variable at zero, as in a browser: in Metal, reading one would be undefined.
    ///
    /// Each `for` condition that changes something moves into its loop's body. SPIRV-Cross 1.3.239 gives up on
    /// `for (; i++ < 9.; c.rgb *= k)`, which is a common way to save characters.
    func preparedForMetal() throws -> ShaderSource {
        try rewritten { try $0.zeroUnsetVariables(.plain) }.rewritten { rewrite in
            for loop in rewrite.tree.nodes(.forLoop) where loop.loopStep != nil {
                guard let condition = loop.condition, condition.kind.isExpression, let body = loop.body,
                    condition.descendants.contains(where: {
                        $0.isWrite || rewrite.model.symbol(of: $0)?.kind == .function
                    })
                else { continue }
                rewrite.edits.remove(condition)
                rewrite.edits.wrap(body, "{ if (!(\(condition.code))) break;", "}")
            }
        }
    }

    /// With one vec4 as its only output. Metal would store a missing alpha as 0, where GL drivers store 1.
    func withOneOutput(_ interface: ShaderInterface) -> ShaderSource {
        guard stage == .fragment, interface.outputs.map(\.type) != [.vector(4)] else { return self }
        return rewritten { $0.gatherOutputs(of: interface) }
    }
}

extension Rewrite {
    static let result = Naming.hostPrefix + "result"

    /// Makes `result`, a vec4 with the shader's colour, its only output.
    mutating func gatherOutputs(of interface: ShaderInterface) {
        let parts = interface.colourOutput.map { output in
            [output.name + (output.type.arrayLength == nil ? "" : "[0]")]
                + ["0.0", "0.0", "0.0", "1.0"].dropFirst(output.type.rows)
        }
        makePrivate("out")
        declareAtEnd("out vec4 \(Self.result);")
        wrapMain(after: "\(Self.result) = vec4(\(parts?.joined(separator: ", ") ?? "0.0"));")
    }
}
