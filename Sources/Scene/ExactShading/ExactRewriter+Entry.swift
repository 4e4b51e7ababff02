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
            if source.stage == .vertex { try rewrite.zeroOutputs() }
            guard let varyings, !varyings.values.isEmpty else { return }
            rewrite.declare("uniform vec2 \(targetSize);")
            rewrite.computeVaryings(varyings, at: "gl_FragCoord.xy / \(targetSize)")
        }
    }

    /// Starts each output of a fragment shader at zero, and leaves the driver nothing to round when it stores one.
    mutating func defineOutputs(of interface: ShaderInterface, targets: Int) {
        // A driver may store anything in the channels that an output lacks, so a whole one takes its place.
        let widens =
            interface.outputs.contains { $0.type.scalar == .float && $0.type.rows < 4 }
            && !model.tree.nodes(.qualifier).contains { $0.tokens.contains { $0.text == "component" } }
        if widens { rewrite.makePrivate("out") }
        var before = "\(rewrite.add(library["parity"])) = vec2(ivec2(gl_FragCoord.xy) & 1);"
        var after = ""
        for output in interface.outputs {
            guard let first = interface.location(ofOutput: output.name) else { continue }
            let type = ValueType(output.type.scalar, rows: output.type.rows)
            let storedType: ValueType = widens && type.scalar == .float ? .vector(4) : type
            for index in 0..<(output.type.arrayLength ?? 1) where first + index < targets {
                let name = output.name + (output.type.arrayLength == nil ? "" : "[\(index)]")
                let destination = widens ? Naming.exactPrefix + "output\(first + index)" : name
                if widens { rewrite.declare("layout(location = \(first + index)) out \(storedType) \(destination);") }
                before += "\(name) = \(type)(0);"
                var value = name
                if type.scalar == .float {
                    let stored = rewrite.add(library["stored", .vector(4), ValueType(.int)])
                    let padding = [", 0", ", 0", ", 1"].suffix(4 - type.rows).joined()
                    value = "\(stored)(vec4(\(name)\(padding)), \(Self.targetBits(first + index)))"
                }
                after += "\(destination) = \(storedType)(\(value));"
            }
        }
        for location in 0..<targets { rewrite.declare("uniform int \(Self.targetBits(location));") }
        rewrite.wrapMain(before: before, after: after)
    }
}
