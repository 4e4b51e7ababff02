import CWorker
import Diagnostics
import SceneModel

extension Module {
    /// A part of a variable that GL names on its own: a number, vector, matrix, array of those, or sampler.
    package enum Leaf {
        case value(ValueType)
        case sampler(ShaderInterface.Sampler)
        case image(ShaderInterface.StorageImage)
        case unsupported(String)
    }

    /// In the order of the variable's scalars.
    package func leaves(of type: ID, named name: String) -> [(name: String, leaf: Leaf)] {
        switch types[type] {
        case .numeric(let value, _): return [(name, .value(value))]
        case .sampler(let sampler): return [(name, .sampler(sampler))]
        case .image(let image): return [(name, .image(image))]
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

    /// The name by which stages agree on a variable: a block goes by its type's name. A uniform block with no name of
    /// its own has none, so that its members stand alone.
    package func linkName(of variable: Variable) -> String {
        let element: ID = innermost(of: variable.type)
        if isUniformBlock(variable), names[variable.id] == "" { return "" }
        return names[decoration(SpvDecorationBlock, of: element) == nil ? variable.id : element] ?? ""
    }

    package func isUniformBlock(_ variable: Variable) -> Bool {
        variable.storage == SpvStorageClassUniform
            && decoration(SpvDecorationBufferBlock, of: innermost(of: variable.type)) == nil
    }

    /// A type without any arrays around it.
    package func innermost(of type: ID) -> ID {
        if case .array(let element, _) = types[type] { innermost(of: element) } else { type }
    }

    package func isBuiltIn(_ variable: Variable) -> Bool { linkName(of: variable).hasPrefix("gl_") }

    package func interface() throws -> ShaderInterface {
        let used = usedPointers()
        let written = writtenVariables()
        var interface = ShaderInterface()
        interface.inlinedInstructions = inlinedInstructions()
        interface.longestWrittenArray = longestWrittenArray()
        if builtInOutputs["gl_ViewportIndex"] != nil {
            throw Diagnostic(.unsupported, "several viewports are not supported")
        }
        interface.primitives = primitiveLayout
        interface.choosesLayer = builtInOutputs.keys.contains("gl_Layer")
        interface.clipDistances = builtInOutputs["gl_ClipDistance"]?.arrayLength ?? 0
        for variable in globals where variable.storage == SpvStorageClassWorkgroup && used.contains(variable.id) {
            interface.sharedBytes += packedBytes(of: variable.type)
        }
        for variable in globals
        where !isBuiltIn(variable) && ![SpvStorageClassPrivate, SpvStorageClassWorkgroup].contains(variable.storage) {
            let isUsed = used.contains(variable.id)
            let inMemory = [SpvStorageClassUniform, SpvStorageClassStorageBuffer, SpvStorageClassAtomicCounter]
            if inMemory.contains(variable.storage), !isUniformBlock(variable) {
                guard isUsed else { continue }
                let found = describedBlocks(of: variable, isWritten: written.contains(variable.id))
                interface.blocks += found.filter { block in !interface.blocks.contains { $0.name == block.name } }
                continue
            }
            guard sizes[variable.type] ?? 0 <= Limits.uniformScalars,
                variable.initializer.flatMap({ sizes[$0] }) ?? 0 <= Limits.uniformScalars
            else {
                throw Diagnostic(
                    .tooLarge, "'\(linkName(of: variable))' holds more than \(Limits.uniformScalars) numbers")
            }
            var initial = variable.initializer.flatMap(scalars)?[...]
            for (name, leaf) in leaves(of: perVertex(variable).type, named: linkName(of: variable)) {
                switch leaf {
                case .sampler(var sampler):
                    (sampler.name, sampler.isUsed) = (name, isUsed)
                    interface.samplers.append(sampler)
                case .image(var image):
                    image.name = name
                    image.isWritten =
                        written.contains(variable.id) && decoration(SpvDecorationNonWritable, of: variable.id) == nil
                    if isUsed { interface.images.append(image) }
                case .unsupported(let what):
                    if isUsed { throw Diagnostic(.unsupported, "'\(name)': \(what) are not supported") }
                case .value(let type):
                    let value = initial.map { Array($0.prefix(type.components)) }
                    initial = initial?.dropFirst(type.components)
                    var entry = ShaderInterface.Variable(name: name, type: type, isUsed: isUsed, initialValue: value)
                    entry.location = decoration(SpvDecorationLocation, of: variable.id).map(Int.init)
                    entry.component = Int(decoration(SpvDecorationComponent, of: variable.id) ?? 0)
                    entry.isSecondColour = decoration(SpvDecorationIndex, of: variable.id) == 1
                    if isUniformBlock(variable) {
                        entry.block =
                            names[variable.id] == "" ? names[variable.type] : String(name.prefix { $0 != "." })
                        interface.uniforms.append(entry)
                    }
                    if variable.storage == SpvStorageClassInput { interface.inputs.append(entry) }
                    if variable.storage == SpvStorageClassOutput { interface.outputs.append(entry) }
                    if variable.storage == SpvStorageClassUniformConstant { interface.uniforms.append(entry) }
                }
            }
        }
        return interface
    }

    private func describedBlocks(of variable: Variable, isWritten: Bool) -> [ShaderInterface.Block] {
        if variable.storage == SpvStorageClassAtomicCounter {
            let counters = counters(beside: variable)
            let shape = MemoryShape.parts(counters.map { ("." + authorsName(of: $0.id), $1, self.shape(of: $0.type)) })
            let binding = Int(decoration(SpvDecorationBinding, of: variable.id) ?? 0)
            return [
                .init(name: linkName(of: counters[0].variable), shape: shape, isWritten: true, counterBinding: binding)
            ]
        }
        return blocks(of: variable).map { .init(name: $0, shape: shape(of: $1), isWritten: isWritten) }
    }

    /// One that is passed to a function counts as written.
    private func writtenVariables() -> Set<ID> {
        var parents: [ID: ID] = [:]
        var written: [ID] = []
        for x in instructions {
            switch x.op {
            case SpvOpAccessChain, SpvOpImageTexelPointer: parents[x[1]] = x[2]
            case SpvOpLoad: if case .image = types[x[0]] { parents[x[1]] = x[2] }
            case SpvOpStore, SpvOpImageWrite, SpvOpAtomicStore: written.append(x[0])
            case SpvOpFunctionCall: written += x.words(from: 3)
            case SpvOpExtInst where x[3] == GLSLstd450Modf.rawValue: written.append(x[5])
            case let op where op.isAtomic && op != SpvOpAtomicLoad: written.append(x[2])
            default: break
            }
        }
        return Set(written.flatMap { sequence(first: $0) { parents[$0] }.prefix(64) })
    }

    private func usedPointers() -> Set<ID> {
        var used: Set<ID> = []
        for instruction in instructions {
            switch instruction.op {
            case SpvOpLoad, SpvOpAccessChain, SpvOpArrayLength, SpvOpImageTexelPointer: used.insert(instruction[2])
            case SpvOpStore, SpvOpAtomicStore: used.insert(instruction[0])
            case let op where op.isAtomic: used.insert(instruction[2])
            case SpvOpFunctionCall: used.formUnion(instruction.words(from: 3))
            case SpvOpExtInst: used.formUnion(instruction.words(from: 4))
            default: break
            }
        }
        return used
    }
}

extension SpvOp {
    package var isAtomic: Bool { (SpvOpAtomicLoad.rawValue...SpvOpAtomicXor.rawValue).contains(rawValue) }
}
