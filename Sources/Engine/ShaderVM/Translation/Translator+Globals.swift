import Diagnostics
import SceneModel
import ShaderCompiler
import ShaderIR

/// Uniforms, inputs, outputs and the shader's own globals.
extension Translator {
    typealias Output = (port: Metadata.Port, variable: Int32)

    /// Returns the variables that the host reads afterwards.
    func declareGlobals() throws -> [Output] {
        var outputs: [Output] = []
        for global in module.globals {
            let name = module.linkName(of: global)
            var pointer = AccessChain(
                space: .table, type: global.type, offset: builder.metadata.table.count, name: name)
            switch module.isUniformBlock(global) ? SpvStorageClassUniformConstant : global.storage {
            case SpvStorageClassUniformConstant:
                for (name, leaf) in module.leaves(of: global.type, named: name) {
                    if case .image = leaf { declareImage(name) }
                    guard case .value(let type) = leaf else { continue }
                    uniforms.append((name, type, builder.metadata.table.count))
                    builder.metadata.table += repeatElement(0, count: type.components)
                }
                if holdsSampler(global.type) { pointer.choices = [Choice(name: name)] }
            case SpvStorageClassUniform, SpvStorageClassStorageBuffer, SpvStorageClassAtomicCounter,
                SpvStorageClassWorkgroup:
                pointer = try declareMemory(global)
            case SpvStorageClassInput:
                let inputs = ports(of: global).map(builder.input)
                pointer = try variable(global.id, type: global.type, values: inputs)
            case SpvStorageClassOutput:
                pointer = try variable(global.id, type: global.type, hazard: .unsetOutput)
                outputs += zip(ports(of: global).map(asColour), Int32(pointer.offset)...).map { ($0, $1) }
            case SpvStorageClassPrivate: pointer = try declarePrivate(global)
            default: pointer.space = .unsupported
            }
            follow(&pointer, of: global.id, as: global.storage == SpvStorageClassInput ? .input : .global)
            pointers[global.id] = pointer
        }
        return outputs
    }

    func declarePrivate(_ global: Module.Variable) throws -> AccessChain {
        guard module.names[global.id] != Naming.unsetMarker else {
            return AccessChain(space: .unset, type: global.type)
        }
        return try variable(global.id, type: global.type, values: global.initializer.map(value))
    }

    /// The port of a fragment shader's output goes by its target. Any other stays as it is.
    private func asColour(_ port: Metadata.Port) -> Metadata.Port {
        guard shader.source.stage == .fragment,
            let output = shader.interface.outputs.first(where: { $0.name == port.name })
        else { return port }
        var colour: Metadata.Port = port
        if output.isSecondColour { colour.name = Metadata.Port.secondColour }
        guard let location = shader.interface.location(ofOutput: port.name) else { return colour }
        colour.name = Metadata.Port.colour
        colour.component = 4 * (location + port.component / output.type.rows) + port.component % output.type.rows
        return colour
    }

    private func ports(of global: Module.Variable) -> [Metadata.Port] {
        let name: String = module.linkName(of: global)
        let (type, vertices) = module.perVertex(global)
        let block: ID = module.innermost(of: type)
        /// A member of a block has decorations of its own.
        func has(_ decoration: SpvDecoration, _ path: String) -> Bool {
            guard module.decoration(decoration, of: global.id) == nil else { return true }
            guard case .structure(let members) = module.types[block] else { return false }
            let own: String = Naming.variable(in: String(path.drop { $0 != "." }.dropFirst()))
            return members.indices.contains {
                module.name(ofMember: $0, in: block) == own
                    && module.decoration(decoration, of: block, member: $0) != nil
            }
        }
        let ofOne = leaves(of: type, named: name == "gl_PerVertex" ? "" : name).flatMap {
            path, type -> [Metadata.Port] in
            let interpolation: Metadata.Port.Interpolation =
                has(SpvDecorationFlat, path) || !type.scalar.isReal
                ? .flat : has(SpvDecorationNoPerspective, path) ? .linear : .smooth
            return (0..<type.components).map {
                Metadata.Port(name: path, component: $0, isReal: type.scalar.isReal, interpolation: interpolation)
            }
        }
        let isPerPatch: Bool = module.isPerPatch(global)
        return (0..<vertices).flatMap { vertex in
            ofOne.map { port in
                var port: Metadata.Port = port
                (port.vertex, port.isPerPatch) = (vertex, isPerPatch)
                return port
            }
        }
    }
}
