import Diagnostics
import SceneModel

/// Feeds attributes and uniforms by what their names stand for.
extension Importer {
    func role(ofVertexData name: String) -> Role? {
        names[Naming.authorsName(name)] ?? HostNames.role(ofVertexData: name)
    }

    /// Feeds the attributes that neither the pass nor a mesh has a stream for. Returns whether the table knew any.
    @discardableResult
    func bindAttributes(of pass: inout Pass) -> Bool {
        guard var drawing = pass.drawing, let vertex = pass.program[.vertex] else { return false }
        if case .listed = drawing.geometry { return false }
        let inputs: [ShaderInterface.Variable] = vertex.interface.inputs.filter(\.isUsed)
        let open = inputs.filter { drawing.attributes[$0.name] == nil && !Mesh.allAttributes.contains($0.name) }
        let hasPosition: Bool = inputs.contains {
            role(ofVertexData: $0.name) == .position || drawing.attributes[$0.name] != nil
        }
        for input in open {
            let fallback: Role? = !hasPosition && input.location == 0 ? .position : nil
            if input.type == .vector(input.type.rows), let stream = (role(ofVertexData: input.name) ?? fallback)?.stream
            {
                drawing.attributes[input.name] = .mesh(stream)
            } else if dialect != "scene" {
                drawing.attributes[input.name] = .constant(input.type.identity, for: input.type)
                let name: String = Naming.authorsName(input.name)
                warn(
                    .staysZero,
                    "no mesh has the attribute '\(name)', so it is constant; a scene's \"names\" or \"attributes\" can feed it",
                    at: vertex.source.model.globals(qualifiedBy: "in").first { $0.name == input.name }?.node.place)
            }
        }
        pass.work = .draw(drawing)
        return open.contains { drawing.attributes[$0.name] != nil }
    }

    /// Binds the uniforms that the scene's `names` list, and with `guesses` those that the table knows and that their
    /// author has not described.
    func bindRoles(of pass: inout Pass, guesses: Bool) {
        let uniforms: [ShaderInterface.Variable] = pass.program.uniforms
        let known: [Role] = uniforms.compactMap { HostNames.role(ofUniform: $0.name) }
        for uniform in uniforms
        where pass.uniforms[uniform.name] == nil && graph.parameter(Naming.authorsName(uniform.name)) == nil {
            let name: String = Naming.authorsName(uniform.name)
            var guess: Role? =
                guesses && !isDescribed(uniform) && (uniform.block != nil || !name.contains("."))
                ? HostNames.role(ofUniform: name) : nil
            // With no matrix that goes straight to the camera's space, lighting is done in the world's.
            if guess == .normalMatrix, known.contains(.model), !known.contains(.modelView) {
                guess = .worldNormalMatrix
            }
            guard let role = names[name] ?? guess.flatMap({ $0.fits(uniform.type) || $0 == .identity ? $0 : nil })
            else { continue }
            pass.uniforms[uniform.name] = source(of: role, type: uniform.type)
            guard pass.uniforms[uniform.name] == nil, role != .camera, role != .light else { continue }
            let value: [Double] = role == .white ? uniform.type.identity.map { _ in 1 } : uniform.type.identity
            graph.parameters.append(Parameter(name, type: uniform.type, default: value))
        }
    }

    /// Whether its author has given it a default or a range, and so means it to be tuned.
    func isDescribed(_ uniform: ShaderInterface.Variable) -> Bool {
        let name: String = Naming.authorsName(uniform.name)
        let described: Parameter = parameter(name, for: uniform, warns: false)
        return uniform.initialValue != nil || described.range != nil || !described.choices.isEmpty
            || declarations[name]?.trailingComment.flatMap { UniformComment($0.text[...]).defaultText } != nil
    }

    /// Nil for one that is to be a parameter.
    private func source(of role: Role, type: ValueType) -> UniformSource? {
        switch role {
        case .time: .host(.time)
        case .delta: .host(.delta)
        case .frame: .host(.frame)
        case .resolution: .resolution
        case .texel: .computed([1 / .host(.targetWidth), 1 / .host(.targetHeight)])
        case .mouse: .pointerFromZeroToOne
        case .viewport: .computed([0, 0, .host(.targetWidth), .host(.targetHeight)])
        default: view?.components(of: role, type: type).map(UniformSource.computed)
        }
    }
}

extension ValueType {
    /// The identity of a matrix, and zeros otherwise.
    var identity: [Double] { (0..<components).map { columns > 1 && $0 % (rows * columns) % (rows + 1) == 0 ? 1 : 0 } }
}
