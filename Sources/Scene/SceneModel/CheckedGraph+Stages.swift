import Diagnostics

/// Holds each stage of a draw to what comes before it.
extension CheckedGraph {
    func checkAttributes(of drawing: Drawing, for vertex: Shader) throws {
        for name in drawing.buffers where graph.buffer(name) == nil {
            throw Diagnostic.unknown(.unknownBuffer, name, among: graph.buffers.map(\.name))
        }
        let place: SourcePlace = vertex.source.place
        for input in vertex.interface.inputs where input.isUsed {
            let name: String = Naming.authorsName(input.name)
            switch drawing.attributes[input.name] ?? .mesh(input.name) {
            case .mesh(let own):
                if case .listed = drawing.geometry {
                    throw Diagnostic(.unbound, "nothing feeds the attribute '\(name)'; add it to \"attributes\"")
                }
                guard Mesh.allAttributes.contains(own) else {
                    throw Diagnostic.unknown(
                        .unknownAttribute, Naming.authorsName(own), among: Mesh.attributes, at: place)
                }
                guard input.type == .vector(input.type.rows) else {
                    throw Diagnostic(.typeMismatch, "attribute '\(name)' must be a vector of floats", at: place)
                }
            case .stream(let stream):
                let fits: Bool =
                    input.type.scalar == .float
                    || (input.type.scalar == .double
                        ? stream.number == .double : stream.number.isInteger && !stream.isNormalized)
                guard !fits else { continue }
                let numbers: String = (stream.isNormalized ? "normalized " : "") + stream.number.rawValue
                throw Diagnostic(
                    .typeMismatch, "attribute '\(name)' is a \(input.type), and cannot be read from \(numbers)s")
            }
        }
    }

    func checkStages(of program: Program, drawing topology: Topology) throws {
        let evaluation: Shader? = program[.tessEvaluation]
        if evaluation == nil, program[.tessControl] != nil || topology.isPatches {
            throw Diagnostic(.missingKey, "patches need a tessellation evaluation shader")
        }
        if evaluation != nil, !topology.isPatches {
            throw Diagnostic(.typeMismatch, "tessellation takes patches, and this mesh has \(topology.name)")
        }
        let corners: Int = evaluation?.interface.primitives.tessellatedCorners ?? topology.corners
        if let geometry = program[.geometry], case let taken = geometry.interface.primitives.inputCorners,
            taken != corners
        {
            throw Diagnostic(
                .typeMismatch, "this shader takes primitives of \(taken) vertices, and is given ones of \(corners)",
                at: geometry.source.place)
        }
        for (earlier, later) in zip(program.shaders, program.shaders.dropFirst()) {
            for input in later.interface.inputs where input.isUsed { try check(input, of: later, fedBy: earlier) }
        }
    }

    private func check(_ input: ShaderInterface.Variable, of shader: Shader, fedBy earlier: Shader) throws {
        let place: SourcePlace = shader.source.place
        let name: String = Naming.authorsName(input.name)
        guard let output = earlier.interface.output(feeding: input) else {
            throw Diagnostic.unknown(.unknownVarying, name, among: earlier.interface.outputs.map(\.name), at: place)
        }
        guard output.type != input.type else { return }
        throw Diagnostic(
            .typeMismatch,
            "'\(name)' is a \(input.type) here and a \(output.type) in the \(earlier.source.stage.title) shader",
            at: place)
    }
}
