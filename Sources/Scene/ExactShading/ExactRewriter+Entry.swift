import SceneModel

/// What goes into a shader and what comes out of it: unset values, varyings, and the rounding of its colours.
extension ExactRewriter {
    /// A uniform: the target's size.
    static let targetSize = Naming.exactPrefix + "targetSize"

    /// A uniform: the bits of each channel of a target, or 32 to leave the colour as it is.
    static func targetBits(_ location: Int) -> String { Naming.exactPrefix + "targetBits\(location)" }

    /// This comes first, so that the arithmetic of the varyings is made exact with the rest.
    static func withDefinedInputs(_ source: ShaderSource, computing varyings: PassThrough?) throws -> ShaderSource {
        try source.rewritten { rewrite in
            try rewrite.zeroUnsetVariables(.plain)
            try rewrite.addMissingReturns()
            guard let varyings, !varyings.values.isEmpty else { return }
            rewrite.declare("uniform vec2 \(targetSize);")
            rewrite.computeVaryings(varyings, at: "gl_FragCoord.xy / \(targetSize)")
        }
    }

    /// Starts each output of a fragment shader at zero, and leaves the driver nothing to round when it stores one.
    mutating func defineOutputs(of interface: ShaderInterface, targets: Int) {
        var before = "\(rewrite.add(library["parity"])) = vec2(ivec2(gl_FragCoord.xy) & 1);"
        var after = ""
        for output in interface.outputs {
            guard let first = interface.location(ofOutput: output.name) else { continue }
            let type = ValueType(output.type.scalar, rows: output.type.rows)
            for index in 0..<(output.type.arrayLength ?? 1) where first + index < targets {
                let name = output.name + (output.type.arrayLength == nil ? "" : "[\(index)]")
                before += "\(name) = \(type)(0);"
                guard type.scalar == .float else { continue }
                let bits = Self.targetBits(first + index)
                let stored = rewrite.add(library["stored", .vector(4), ValueType(.int)])
                let padding = String(repeating: ", 0", count: 4 - type.rows)
                rewrite.declare("uniform int \(bits);")
                after += "\(name) = \(type)(\(stored)(vec4(\(name)\(padding)), \(bits)));"
            }
        }
        rewrite.wrapMain(before: before, after: after)
    }
}
