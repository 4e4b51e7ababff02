import Diagnostics
import SceneModel
import ShaderCompiler
import ShaderIR

/// Blocks, counters and shared variables: loads and stores of single words, atomic functions and barriers.
extension Translator {
    private static let atomics: [UInt32: AtomicOperation] = Dictionary(
        uniqueKeysWithValues: [
            (SpvOpAtomicIAdd, AtomicOperation.add), (SpvOpAtomicISub, .add), (SpvOpAtomicIIncrement, .add),
            (SpvOpAtomicIDecrement, .add), (SpvOpAtomicSMin, .intMinimum), (SpvOpAtomicSMax, .intMaximum),
            (SpvOpAtomicUMin, .uintMinimum), (SpvOpAtomicUMax, .uintMaximum), (SpvOpAtomicAnd, .and),
            (SpvOpAtomicOr, .or),
            (SpvOpAtomicXor, .xor), (SpvOpAtomicExchange, .exchange), (SpvOpAtomicStore, .exchange),
            (SpvOpAtomicCompareExchange, .compareAndSwap), (SpvOpAtomicLoad, .load),
        ].map { ($0.rawValue, $1) })

    func declareMemory(_ global: Module.Variable) throws -> AccessChain {
        var pointer = AccessChain(space: .memory, type: global.type, name: module.authorsName(of: global.id))
        func declare(_ memory: Metadata.Memory, shownAs name: String, _ shape: MemoryShape?) {
            guard !builder.metadata.buffers.contains(where: { $0.name == memory.name }) else { return }
            shapes[builder.metadata.buffers.count] = shape.map { (name, $0) }
            builder.metadata.buffers.append(memory)
        }
        switch global.storage {
        case SpvStorageClassWorkgroup:
            let words = module.packedBytes(of: global.type) / 4
            guard 4 * builder.metadata.buffers.compactMap(\.sharedWords).reduce(words, +) <= Limits.engineSharedBytes
            else {
                throw refusal("more than \(Limits.engineSharedBytes) bytes of shared variables")
            }
            pointer.choices = [Choice(name: "#shared\(global.id)")]
            declare(
                .init(pointer.choices[0].name, sharedWords: words), shownAs: pointer.name, module.shape(of: global.type)
            )
        case SpvStorageClassAtomicCounter:
            let counters = module.counters(beside: global)
            let name = module.linkName(of: counters[0].variable)
            pointer.choices = [Choice(name: name)]
            pointer.offset = counters.first { $0.variable.id == global.id }?.offset ?? 0
            declare(.init(name), shownAs: "", shader.interface.blocks.first { $0.name == name }?.shape)
        default:
            let blocks = module.blocks(of: global)
            for (name, type) in blocks {
                declare(.init(name), shownAs: blocks.count > 1 ? name : pointer.name, module.shape(of: type))
            }
            pointer.choices = [Choice(name: module.names[blocks.first?.type ?? 0] ?? "")]
            if blocks.first?.type != global.type { pointer.space = .blocks }
        }
        return pointer
    }

    func memory(named name: String) throws -> Int32 {
        guard let index = builder.metadata.buffers.firstIndex(where: { $0.name == name }) else {
            throw refusal("'\(name)'")
        }
        return Int32(index)
    }

    func runtimeLength(of array: AccessChain, stride: Int) throws -> Value {
        guard array.space == .memory else { return builder.word(1) }
        let size = try choosing(among: array.choices, giving: [false]) {
            [builder.emit(.bufferSize, payload: .buffer(try memory(named: $0)))]
        }
        let start = builder.emit(.uintMinimum, size[0], builder.word(array.offset))
        return builder.emit(.uintDivide, builder.emit(.wordSubtract, size[0], start), builder.word(stride))
    }

    func arrayLength(_ x: Module.Instruction) throws -> Value {
        guard var array = pointers[x[2]] else { throw refusal("this kind of pointer") }
        array.offset += module.byteOffset(of: Int(x[3]), in: array.type, matrix: &array.matrix)
        array.type = part(Int(x[3]), of: array.type).type
        return try runtimeLength(of: array, stride: module.byteOffset(of: 1, in: array.type, matrix: &array.matrix))
    }

    /// Each scalar of what a pointer points to, with its bytes from there.
    private func scalars(of type: ID, matrix: Module.MatrixLayout) -> [(offset: Int, scalar: ValueType.Scalar)] {
        let parts: Int
        switch module.types[type] {
        case .numeric(let value, nil): return [(0, value.scalar)]
        case .numeric(let value, _): parts = value.columns > 1 ? value.columns : value.rows
        case .array(_, let length): parts = length ?? 0
        case .structure(let members): parts = members.count
        default: parts = 0
        }
        return (0..<parts).flatMap { index in
            var matrix = matrix
            let start = module.byteOffset(of: index, in: type, matrix: &matrix)
            return scalars(of: part(index, of: type).type, matrix: matrix).map { (start + $0, $1) }
        }
    }

    private func scalars(at pointer: AccessChain) throws -> [(offset: Int, scalar: ValueType.Scalar)] {
        guard kinds(of: pointer.type).count <= Limits.engineScalars else {
            throw refusal("a copy of more than \(Limits.engineScalars) numbers")
        }
        return scalars(of: pointer.type, matrix: pointer.matrix)
    }

    /// With `exactly`, one from an index out of range lies beyond any memory. Otherwise it is that of the last element.
    private func address(_ pointer: AccessChain, plus offset: Int, exactly: Bool) -> Value {
        let start = builder.word(pointer.offset + offset)
        let address = pointer.index == noValue ? start : builder.emit(.wordAdd, pointer.index, start)
        return exactly && pointer.isOutside != noValue ? builder.emit(.or, address, pointer.isOutside) : address
    }

    func loadMemory(_ pointer: AccessChain) throws -> [Value] {
        try choosing(among: pointer.choices, giving: kinds(of: pointer.type)) { name in
            let memory = try memory(named: name)
            let isConstant = shader.interface.blocks.contains { $0.name == name } && !writtenBlocks.contains(name)
            func load(_ offset: Int, isReal: Bool = false) -> Value {
                let address = address(pointer, plus: offset, exactly: !isConstant)
                guard isConstant else {
                    return builder.emit(.loadMemory, address, payload: .buffer(memory), isReal: isReal)
                }
                let word = builder.emit(.readBuffer, address, payload: .buffer(memory))
                return isReal ? builder.emit(.fromBits, word) : word
            }
            return try scalars(at: pointer).map { offset, scalar in
                scalar == .double
                    ? builder.emit(.fromDoubleBits, load(offset), load(offset + 4))
                    : load(offset, isReal: scalar.isReal)
            }
        }
    }

    func storeMemory(_ values: [Value], through pointer: AccessChain) throws {
        _ = try choosing(among: pointer.choices) { name in
            let memory = try memory(named: name)
            func store(_ value: Value, at offset: Int, isReal: Bool = false) {
                builder.emit(
                    .storeMemory, address(pointer, plus: offset, exactly: true), value, payload: .buffer(memory),
                    isReal: isReal)
            }
            for (value, (offset, scalar)) in zip(values, try scalars(at: pointer)) {
                if scalar == .double {
                    store(builder.emit(.doubleLowBits, value), at: offset)
                    store(builder.emit(.doubleHighBits, value), at: offset + 4)
                } else {
                    store(value, at: offset, isReal: scalar.isReal)
                }
            }
            return []
        }
    }

    func atomic(_ x: Module.Instruction) throws {
        let isStore = x.op == SpvOpAtomicStore
        guard let pointer = pointers[x[isStore ? 0 : 2]], pointer.space == .memory,
            let operation = Self.atomics[x.op.rawValue]
        else { throw refusal("this atomic function") }
        let isReal = kinds(of: pointer.type) == [true]
        var operand: Value
        switch x.op {
        case SpvOpAtomicIIncrement: operand = builder.word(1)
        case SpvOpAtomicIDecrement: operand = builder.word(-1)
        case SpvOpAtomicLoad: operand = builder.word(0)
        case SpvOpAtomicISub: operand = builder.emit(.wordSubtract, builder.word(0), try value(x[5])[0])
        default: operand = try value(x[isStore ? 3 : operation == .compareAndSwap ? 6 : 5])[0]
        }
        if isReal, operation != .load { operand = builder.emit(.toBits, operand) }
        let expected = operation == .compareAndSwap ? try value(x[7])[0] : noValue
        let old = try choosing(among: pointer.choices, giving: [false]) { name in
            let payload = Payload.atomic(operation, buffer: try memory(named: name))
            return [
                builder.emit(.atomic, address(pointer, plus: 0, exactly: true), operand, expected, payload: payload)
            ]
        }
        if !isStore { define(x, isReal ? [builder.emit(.fromBits, old[0])] : old) }
    }

    func fence(_ x: Module.Instruction) {
        let semantics = UInt32(module.scalars(ofConstant: x[1])?.first ?? 0)
        let others = [
            SpvMemorySemanticsUniformMemoryMask, SpvMemorySemanticsImageMemoryMask,
            SpvMemorySemanticsAtomicCounterMemoryMask,
        ]
        builder.emit(others.contains { $0.rawValue & semantics != 0 } ? .fence : .sharedFence)
    }
}
