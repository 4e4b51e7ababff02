import Diagnostics
import SceneModel
import ShaderCompiler
import ShaderIR

struct Pointer {
    enum Space {
        /// `offset` is a variable's number, an index into the table, or bytes into a buffer.
        case variable, table
        case buffer(Int32)
        case sampler
        /// `Naming.unsetMarker`.
        case unset
        case unsupported
    }

    var space: Space
    var type: Module.ID
    var offset = 0
    /// Added to `offset` at run time.
    var index = noValue
    /// As the author would write it. Empty for the compiler's temporaries.
    var name = ""
    /// In a buffer: bytes between a matrix's columns.
    var matrixStride = 0
    /// If this is a component, the whole vector, which is what a trace shows.
    var vector: (offset: Int, type: Module.ID, name: String)?
}

extension Translator {
    /// For each scalar of a type, whether it is a real.
    func kinds(of type: ID) -> [Bool] {
        if let kinds = scalarKinds[type] { return kinds }
        var kinds: [Bool] = []
        switch module.types[type] {
        case .numeric(let value, _):
            kinds = Array(repeating: value.scalar.isReal, count: value.components)
        case .array(let element, let length):
            let inner = self.kinds(of: element)
            // Just past the limit is enough for the refusal.
            kinds = Array(
                repeatElement(inner, count: min(length ?? 0, Limits.engineScalars / max(1, inner.count) + 1)).joined())
        case .structure(let members): kinds = members.flatMap(self.kinds)
        default: break
        }
        scalarKinds[type] = kinds
        return kinds
    }

    /// The type of a composite's part, and how many scalars come before it.
    func part(_ index: Int, of type: ID) -> (type: ID, offset: Int) {
        switch module.types[type] {
        case .numeric(_, let element?), .array(let element, _): (element, index * kinds(of: element).count)
        case .structure(let members): (members[index], members[..<index].reduce(0) { $0 + kinds(of: $1).count })
        default: (type, 0)
        }
    }

    func numeric(_ type: ID) -> ValueType? {
        if case .numeric(let value, _) = module.types[type] { value } else { nil }
    }

    func type(of id: ID) -> ID { module.constants[id]?[0] ?? values[id]?.type ?? 0 }

    func value(_ id: ID) throws -> [Value] {
        if let value = values[id] { return value.scalars }
        guard let constant = module.constants[id] else {
            throw refusal("a sampler held in a struct or chosen at run time")
        }
        if constant.op == SpvOpUndef { return kinds(of: constant[0]).map { _ in builder.unset } }
        return zip(tableEntries(of: id), kinds(of: constant[0])).map(builder.constant)
    }

    func define(_ x: Module.Instruction, _ scalars: [Value]) {
        if numeric(x[0])?.scalar == .double { usesDoubles = true }
        values[x[1]] = (scalars, x[0])
    }

    /// Returns the variables that the host reads afterwards.
    func declareGlobals() throws -> [(Metadata.Port, Int32)] {
        var outputs: [(Metadata.Port, Int32)] = []
        let colourName = shader.source.stage == .fragment ? shader.interface.colourOutput?.name : nil
        for global in module.globals {
            let name = module.linkName(of: global)
            var pointer = Pointer(space: .table, type: global.type, offset: builder.metadata.table.count, name: name)
            switch global.storage {
            case SpvStorageClassUniformConstant:
                for (name, leaf) in module.leaves(of: global.type, named: name) {
                    guard case .value(let type) = leaf else { continue }
                    uniforms.append((name, type, builder.metadata.table.count))
                    builder.metadata.table += repeatElement(0, count: type.components)
                }
            case SpvStorageClassUniform, SpvStorageClassStorageBuffer:
                pointer = Pointer(space: .buffer(Int32(builder.metadata.buffers.count)), type: global.type)
                builder.metadata.buffers.append(module.names[global.type] ?? "")
            case SpvStorageClassInput:
                let inputs = ports(of: global).map(builder.input)
                pointer = try variable(global.id, type: global.type, values: inputs)
            case SpvStorageClassOutput:
                pointer = try variable(global.id, type: global.type, hazard: .unsetOutput)
                for (index, var port) in ports(of: global).enumerated() {
                    if port.name == colourName { port.name = Metadata.Port.colour }
                    outputs.append((port, Int32(pointer.offset + index)))
                }
            case SpvStorageClassPrivate where name == Naming.unsetMarker: pointer.space = .unset
            case SpvStorageClassPrivate:
                pointer = try variable(global.id, type: global.type, values: global.initializer.map(value))
            default: pointer.space = .unsupported
            }
            pointers[global.id] = pointer
        }
        return outputs
    }

    private func ports(of global: Module.Variable) -> [Metadata.Port] {
        let name = module.linkName(of: global)
        let isFlat = module.decoration(SpvDecorationFlat, of: global.id) != nil
        let isLinear = module.decoration(SpvDecorationNoPerspective, of: global.id) != nil
        return module.leaves(of: global.type, named: name == "gl_PerVertex" ? "" : name).flatMap {
            name, leaf -> [Metadata.Port] in
            guard case .value(let type) = leaf else { return [] }
            let interpolation: Metadata.Port.Interpolation =
                isFlat || !type.scalar.isReal ? .flat : isLinear ? .linear : .smooth
            return (0..<type.components).map {
                Metadata.Port(name: name, component: $0, isReal: type.scalar.isReal, interpolation: interpolation)
            }
        }
    }

    func variable(_ id: ID, type: ID, hazard: Hazard = .unsetVariable, values: [Value]? = nil) throws -> Pointer {
        let name = module.authorsName(of: id)
        guard kinds(of: type).count <= Limits.engineScalars else {
            throw refusal("a variable of more than \(Limits.engineScalars) numbers")
        }
        let description = !name.isEmpty ? "'\(name)'" : hazard == .unsetOutput ? "position" : Builder.temporary
        let first = builder.declare(
            kinds(of: type), unsetCheck: builder.check(hazard, name: description), values: values)
        return Pointer(space: .variable, type: type, offset: Int(first), name: name)
    }

    func accessChain(_ x: Module.Instruction) throws -> Pointer {
        guard var pointer = pointers[x[2]] else { throw refusal("this kind of pointer") }
        for id in x.words(from: 3) {
            let parent = pointer
            var index = try value(id)[0]
            var length: Int?
            switch module.types[parent.type] {
            case .array(_, let count): length = count
            case .numeric(let type, _): length = type.columns > 1 ? type.columns : type.rows
            default: break
            }
            let fixed = builder.constantValue(index).map(Int.init).flatMap { $0 < length ?? .max ? $0 : nil }
            var (type, offset) = part(fixed ?? 1, of: parent.type)
            if case .buffer = parent.space { offset = byteOffset(of: fixed ?? 1, in: &pointer) }
            if fixed == nil {
                index = checked(index, length: length, stride: offset, in: parent)
                if offset != 1 { index = builder.emit(.wordMultiply, index, builder.word(offset)) }
                pointer.index = parent.index == noValue ? index : builder.emit(.wordAdd, parent.index, index)
            } else {
                pointer.offset += offset
            }
            pointer.type = type
            if numeric(parent.type)?.columns == 1, pointer.index == noValue {
                pointer.vector = (parent.offset, parent.type, parent.name)
            }
            if case .structure = module.types[parent.type] {
                let member = Naming.authorsName(module.name(ofMember: fixed ?? 0, in: parent.type))
                pointer.name = member.hasPrefix("gl_") ? member : parent.name.isEmpty ? "" : "\(parent.name).\(member)"
            } else if !parent.name.isEmpty {
                pointer.name += "[\(fixed.map(String.init) ?? "…")]"
            }
        }
        return pointer
    }

    /// An index that is safe to use, and undefined if the author's was out of range.
    func checked(_ index: Value, length: Int?, stride: Int = 1, in parent: Pointer? = nil) -> Value {
        let count = length.map(builder.word) ?? runtimeLength(of: parent!, stride: stride)
        let index = builder.guarded(
            index, .indexRange, other: count, where: builder.not(builder.emit(.uintLess, index, count)))
        return builder.emit(.uintMinimum, index, builder.emit(.wordSubtract, count, builder.word(1)))
    }

    func runtimeLength(of array: Pointer, stride: Int) -> Value {
        guard case .buffer(let buffer) = array.space else { return builder.word(1) }
        let bytes = builder.emit(
            .wordSubtract, builder.emit(.bufferSize, payload: .buffer(buffer)), builder.word(array.offset))
        return builder.emit(.uintDivide, bytes, builder.word(stride))
    }

    func byteOffset(of index: Int, in pointer: inout Pointer) -> Int {
        switch module.types[pointer.type] {
        case .structure:
            pointer.matrixStride = Int(
                module.decoration(SpvDecorationMatrixStride, of: pointer.type, member: index) ?? 0)
            if module.decoration(SpvDecorationRowMajor, of: pointer.type, member: index) != nil {
                pointer.space = .unsupported
            }
            return Int(module.decoration(SpvDecorationOffset, of: pointer.type, member: index) ?? 0)
        case .numeric(let type, _):
            return index * (type.columns > 1 ? pointer.matrixStride : type.scalar == .double ? 8 : 4)
        default: return index * Int(module.decoration(SpvDecorationArrayStride, of: pointer.type) ?? 0)
        }
    }

    func load(_ pointer: Pointer) throws -> [Value] {
        let kinds = kinds(of: pointer.type)
        switch pointer.space {
        case .unset: return [builder.unset]
        case .variable:
            return kinds.indices.map { Int32(pointer.offset + $0) }.map {
                pointer.index == noValue ? builder.load($0) : builder.indexed(.gather, $0, pointer.index)
            }
        case .table:
            return kinds.enumerated().map {
                builder.emit(
                    pointer.index == noValue ? .broadcast : .lookUp, pointer.index,
                    payload: .tableEntry(Int32(pointer.offset + $0)),
                    isReal: $1)
            }
        case .buffer(let buffer): return try read(pointer, from: buffer)
        default: throw refusal("'\(pointer.name)': shared memory, atomic counters and row-major buffers")
        }
    }

    private func read(_ pointer: Pointer, from buffer: Int32) throws -> [Value] {
        let parts: Int
        switch module.types[pointer.type] {
        case .numeric(let type, nil):
            func word(_ offset: Int) -> Value {
                let start = builder.word(pointer.offset + offset)
                return builder.emit(
                    .readBuffer, pointer.index == noValue ? start : builder.emit(.wordAdd, pointer.index, start),
                    payload: .buffer(buffer))
            }
            switch type.scalar {
            case .float: return [builder.emit(.fromBits, word(0))]
            case .double: return [builder.emit(.fromDoubleBits, word(0), word(4))]
            default: return [word(0)]
            }
        case .numeric(let type, _): parts = type.columns > 1 ? type.columns : type.rows
        case .array(_, let length): parts = length ?? 0
        case .structure(let members): parts = members.count
        default: parts = 0
        }
        return try (0..<parts).flatMap { index in
            var inner = pointer
            inner.offset += byteOffset(of: index, in: &inner)
            inner.type = part(index, of: pointer.type).type
            return try load(inner)
        }
    }

    func store(_ source: ID, through target: ID) throws {
        guard let pointer = pointers[target] else { throw refusal("this kind of pointer") }
        if case .unset = pointer.space { return }
        if module.names[target] == "indexable", module.constants[source]?.op == SpvOpConstantComposite {
            // glslang copies a constant array before each indexing. Read the one in the table instead.
            if constantTables[source] == nil {
                constantTables[source] = builder.metadata.table.count
                builder.metadata.table += tableEntries(of: source)
            }
            pointers[target] = Pointer(space: .table, type: pointer.type, offset: constantTables[source]!)
            return
        }
        guard case .variable = pointer.space else { throw refusal("a write to a storage buffer") }
        let scalars = try value(source)
        for (index, scalar) in scalars.enumerated() {
            let variable = Int32(pointer.offset + index)
            if pointer.index == noValue {
                builder.store(scalar, in: variable)
            } else {
                builder.indexed(.scatter, variable, pointer.index, scalar)
            }
        }
        guard scopes != nil, scalars.first != builder.unset else { return }
        if let (offset, type, name) = pointer.vector {
            show(try load(Pointer(space: .variable, type: type, offset: offset)), as: name, type: type, isPartial: true)
        } else {
            show(scalars, as: pointer.name, type: pointer.type)
        }
    }

    func show(_ scalars: [Value], as name: String, type: ID, isPartial: Bool = false) {
        guard !name.isEmpty else { return }
        let mostLeaves = 16
        let mostComponents = 16
        var rest = scalars[...]
        for case (let name, .value(let type)) in module.leaves(of: type, named: name).prefix(mostLeaves) {
            note(name, type: type, Array(rest.prefix(min(type.components, mostComponents))), isPartial: isPartial)
            rest = rest.dropFirst(type.components)
        }
    }

    private func tableEntries(of constant: ID) -> [Double] {
        let type = type(of: constant)
        var numbers = (module.scalars(ofConstant: constant) ?? kinds(of: type).map { _ in 0 })[...]
        return module.leaves(of: type, named: "").flatMap { _, leaf -> [Double] in
            guard case .value(let type) = leaf else { return [] }
            defer { numbers = numbers.dropFirst(type.components) }
            return numbers.prefix(type.components).map(type.scalar.tableEntry)
        }
    }
}

extension ValueType.Scalar {
    /// How the table holds a value of this type.
    func tableEntry(_ value: Double) -> Double {
        isReal ? value : self == .bool ? (value != 0 ? Double(UInt32.max) : 0) : Double(word(value))
    }
}
