import CGlslang
import Diagnostics
import GLSLSemantics
import SceneModel

extension Module {
    /// A part of a variable that GL names on its own: a number, vector, matrix, array of those, or sampler.
    package enum Leaf {
        case value(ValueType)
        case sampler(ImageShape)
        case unsupported(String)
    }

    /// In the order of the variable's scalars.
    package func leaves(of type: ID, named name: String) -> [(name: String, leaf: Leaf)] {
        switch types[type] {
        case .numeric(let value, _): return [(name, .value(value))]
        case .sampler(let shape): return [(name, .sampler(shape))]
        case .array(let element, let length):
            if case .numeric(var value, _) = types[element] {
                value.arrayLength = length ?? 0
                return [(name, .value(value))]
            }
            return (0..<min(length ?? 0, 1 << 16)).flatMap { leaves(of: element, named: "\(name)[\($0)]") }
        case .structure(let members):
            return members.enumerated().flatMap { index, member in
                leaves(of: member, named: (name.isEmpty ? "" : name + ".") + self.name(ofMember: index, in: type))
            }
        case .unsupported(let what): return [(name, .unsupported(what))]
        default: return []
        }
    }

    /// The name by which the two stages agree on a varying: an interface block goes by its type's name.
    package func linkName(of variable: Variable) -> String {
        names[decoration(SpvDecorationBlock, of: variable.type) == nil ? variable.id : variable.type] ?? ""
    }

    package func isBuiltIn(_ variable: Variable) -> Bool { linkName(of: variable).hasPrefix("gl_") }

    package func interface() throws -> ShaderInterface {
        let used = usedPointers()
        var interface = ShaderInterface()
        interface.inlinedInstructions = inlinedInstructions()
        interface.longestWrittenArray = longestWrittenArray()
        for variable in globals where !isBuiltIn(variable) && variable.storage != SpvStorageClassPrivate {
            let isUsed = used.contains(variable.id)
            if variable.storage == SpvStorageClassUniform || variable.storage == SpvStorageClassStorageBuffer {
                guard isUsed else { continue }
                if variable.storage == SpvStorageClassUniform,
                    decoration(SpvDecorationBufferBlock, of: variable.type) == nil
                {
                    throw Diagnostic(.unsupported, "uniform blocks are not supported; declare the uniforms one by one")
                }
                interface.storageBlocks.append(names[variable.type] ?? "")
                continue
            }
            guard sizes[variable.type] ?? 0 <= Limits.uniformScalars,
                variable.initializer.flatMap({ sizes[$0] }) ?? 0 <= Limits.uniformScalars
            else {
                throw Diagnostic(
                    .tooLarge, "'\(linkName(of: variable))' holds more than \(Limits.uniformScalars) numbers")
            }
            var initial = variable.initializer.flatMap(scalars)?[...]
            for (name, leaf) in leaves(of: variable.type, named: linkName(of: variable)) {
                switch leaf {
                case .sampler(let shape): interface.samplers.append((name, shape, isUsed))
                case .unsupported(let what):
                    if isUsed { throw Diagnostic(.unsupported, "'\(name)': \(what) are not supported") }
                case .value(let type):
                    let value = initial.map { Array($0.prefix(type.components)) }
                    initial = initial?.dropFirst(type.components)
                    let entry = ShaderInterface.Variable(name: name, type: type, isUsed: isUsed, initialValue: value)
                    if variable.storage == SpvStorageClassInput { interface.inputs.append(entry) }
                    if variable.storage == SpvStorageClassOutput { interface.outputs.append(entry) }
                    if variable.storage == SpvStorageClassUniformConstant { interface.uniforms.append(entry) }
                }
            }
        }
        return interface
    }

    private func usedPointers() -> Set<ID> {
        var used: Set<ID> = []
        for instruction in functions.values.lazy.flatMap(\.blocks.values).joined() {
            switch instruction.op {
            case SpvOpLoad, SpvOpAccessChain, SpvOpArrayLength: used.insert(instruction[2])
            case SpvOpStore: used.insert(instruction[0])
            case SpvOpFunctionCall: used.formUnion(instruction.words(from: 3))
            case SpvOpExtInst: used.formUnion(instruction.words(from: 4))
            default: break
            }
        }
        return used
    }
}
