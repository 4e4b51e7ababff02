import Diagnostics
import SceneModel
import ShaderCompiler
import ShaderIR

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

    /// The numbers, vectors, matrices and arrays of those in a type, each by its whole path.
    func leaves(of type: ID, named name: String) -> [(path: String, type: ValueType)] {
        module.leaves(of: type, named: name).compactMap { path, leaf in
            if case .value(let type) = leaf { (path, type) } else { nil }
        }
    }

    func type(of id: ID) -> ID { module.constants[id]?[0] ?? values[id]?.type ?? 0 }

    func value(_ id: ID) throws -> [Value] {
        if let value = values[id] { return value.scalars }
        guard let constant = module.constants[id] else {
            throw refusal("a copy of a struct that holds a sampler")
        }
        if constant.op == SpvOpUndef { return kinds(of: constant[0]).map { _ in builder.unset } }
        let scalars: [Value] = zip(tableEntries(of: id), kinds(of: constant[0])).map(builder.constant)
        // A constant vector is no special number to a compiler unless all its components are.
        return numeric(constant[0]) != nil && Set(scalars).count > 1 ? scalars.map(builder.hidden) : scalars
    }

    /// For the result of arithmetic.
    func rounded(_ scalars: [Value], of x: Module.Instruction) -> [Value] {
        mixesPrecisions && numeric(x[0])?.scalar == .float ? scalars.map { builder.emit(.roundToSingle, $0) } : scalars
    }

    func define(_ x: Module.Instruction, _ scalars: [Value]) {
        if numeric(x[0])?.scalar == .double { usesDoubles = true }
        values[x[1]] = (scalars, x[0])
    }

    func variable(_ id: ID, type: ID, hazard: Hazard = .unsetVariable, values: [Value]? = nil) throws -> AccessChain {
        let name = module.authorsName(of: id)
        guard kinds(of: type).count <= Limits.engineScalars else {
            throw refusal("a variable of more than \(Limits.engineScalars) numbers")
        }
        // The one output that has no name is the block of a vertex shader's built-in variables.
        let subject: Hazard.Subject =
            !name.isEmpty ? .variable(name) : hazard == .unsetOutput ? .variable("gl_Position") : .unnamed
        let first = builder.declare(
            kinds(of: type), unsetCheck: builder.check(hazard, of: subject), values: values)
        return AccessChain(space: .variable, type: type, offset: Int(first), name: name)
    }

    func accessChain(_ x: Module.Instruction) throws -> AccessChain {
        guard let base = pointers[x[2]] else { throw refusal("this kind of pointer") }
        return try x.words(from: 3).reduce(base) { try step(from: $0, to: value($1)[0]) }
    }

    private func step(from parent: AccessChain, to index: Value) throws -> AccessChain {
        var pointer = parent
        var length: Int?
        var isStructure = false
        switch module.types[parent.type] {
        case .array(_, let count): length = count
        case .numeric(let type, _): length = type.columns > 1 ? type.columns : type.rows
        default: isStructure = true
        }
        // The length of a buffer's last array is known only at run time.
        let fixed = builder.constantValue(index).map(Int.init).flatMap { isStructure || $0 < length ?? 0 ? $0 : nil }
        var (type, offset) = part(fixed ?? 1, of: parent.type)
        pointer.type = type
        if parent.space == .memory {
            offset = module.byteOffset(of: fixed ?? 1, in: parent.type, matrix: &pointer.matrix)
        }
        let isArray = !isStructure && numeric(parent.type) == nil
        var safe = index
        if fixed == nil {
            let count = try length.map(builder.word) ?? runtimeLength(of: parent, stride: offset)
            safe = checked(index, count: count)
            if parent.space == .variable, isArray, model?.guardsArrays == true {
                safe = builder.sharingTaint(
                    builder.select(builder.emit(.uintLess, index, count), index, builder.word(0)), of: safe)
            }
            if parent.space == .memory || parent.space == .blocks { pointer.indices.append(index) }
            if parent.space == .memory || (isArray && model?.guardsArrays == true) {
                let isOutside = builder.not(builder.emit(.uintLess, index, count))
                pointer.isOutside =
                    parent.isOutside == noValue ? isOutside : builder.emit(.or, parent.isOutside, isOutside)
            }
        }
        if parent.space == .blocks {
            pointer.space = .memory
        } else if fixed == nil {
            let scaled = offset == 1 ? safe : builder.emit(.wordMultiply, safe, builder.word(offset))
            pointer.index = parent.index == noValue ? scaled : builder.emit(.wordAdd, parent.index, scaled)
        } else {
            pointer.offset += offset
        }
        if parent.space == .variable, numeric(parent.type)?.columns == 1, pointer.index == noValue {
            pointer.vector = (parent.offset, parent.type, parent.name)
        }
        let member = isStructure ? module.name(ofMember: fixed ?? 0, in: parent.type) : nil
        if parent.space != .memory, !parent.choices.isEmpty {
            pointer.choices = choices(within: parent.choices, member: member, index: safe, length: length ?? 0)
        }
        if let member = member.map(Naming.authorsName) {
            let standsAlone = member.hasPrefix("gl_") || (parent.space == .memory && parent.name.isEmpty)
            pointer.name = standsAlone ? member : parent.name.isEmpty ? "" : "\(parent.name).\(member)"
        } else if !parent.name.isEmpty {
            pointer.name += "[\(fixed.map(String.init) ?? "…")]"
        }
        return pointer
    }

    /// An index that is safe to use, and undefined if the author's was out of range.
    func checked(_ index: Value, count: Value) -> Value {
        let index = builder.guarded(
            index, .indexOutOfRange, other: count, where: builder.not(builder.emit(.uintLess, index, count)))
        return builder.emit(.uintMinimum, index, builder.emit(.wordSubtract, count, builder.word(1)))
    }

    func load(_ pointer: AccessChain) throws -> [Value] {
        let kinds = kinds(of: pointer.type)
        switch pointer.space {
        case .unset: return [builder.unset]
        case .variable:
            return kinds.indices.map { Int32(pointer.offset + $0) }.map {
                pointer.index == noValue ? builder.load($0) : builder.indexed(.gather, $0, pointer.index)
            }
        case .table:
            return kinds.enumerated().map { position, isReal in
                let entry = builder.emit(
                    pointer.index == noValue ? .broadcast : .lookUp, pointer.index,
                    payload: .tableEntry(Int32(pointer.offset + position)), isReal: isReal)
                guard pointer.isOutside != noValue else { return entry }
                return builder.sharingTaint(
                    builder.select(pointer.isOutside, builder.constant(0, isReal: isReal), entry), of: entry)
            }
        case .memory: return try loadMemory(pointer)
        case .blocks, .unsupported: throw refusal("the variable '\(pointer.name)'")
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
            pointers[target] = AccessChain(space: .table, type: pointer.type, offset: constantTables[source]!)
            return
        }
        let scalars = try value(source)
        if pointer.space == .memory {
            try storeMemory(scalars, through: pointer)
            try noteAccess(scalars, through: pointer, isWrite: true)
            if scopes != nil { show(scalars, as: pointer.name, type: pointer.type, at: pointer.indices) }
            return
        }
        guard pointer.space == .variable else { throw refusal("a write to '\(pointer.name)'") }
        if pointer.index == noValue {
            builder.store(scalars, from: Int32(pointer.offset))
        } else {
            for (index, scalar) in scalars.enumerated() {
                let variable = Int32(pointer.offset + index)
                let kept: Value? =
                    pointer.isOutside == noValue ? nil : builder.indexed(.gather, variable, pointer.index)
                builder.indexed(
                    .scatter, variable, pointer.index,
                    kept.map { builder.select(pointer.isOutside, $0, scalar) } ?? scalar)
            }
        }
        try noteAccess(scalars, through: pointer, isWrite: true)
        guard scopes != nil, scalars.first != builder.unset else { return }
        if let (offset, type, name) = pointer.vector {
            show(
                try load(AccessChain(space: .variable, type: type, offset: offset)), as: name, type: type,
                isPartial: true)
        } else {
            show(scalars, as: pointer.name, type: pointer.type)
        }
    }

    func show(_ scalars: [Value], as name: String, type: ID, at indices: [Value] = [], isPartial: Bool = false) {
        guard !name.isEmpty else { return }
        let mostLeaves = 16
        let mostComponents = 16
        var rest = scalars[...]
        for case (let name, .value(let type)) in module.leaves(of: type, named: name).prefix(mostLeaves) {
            note(
                name, type: type, Array(rest.prefix(min(type.components, mostComponents))), at: indices,
                isPartial: isPartial)
            rest = rest.dropFirst(type.components)
        }
    }

    private func tableEntries(of constant: ID) -> [Double] {
        let type = type(of: constant)
        var numbers = (module.scalars(ofConstant: constant) ?? kinds(of: type).map { _ in 0 })[...]
        return leaves(of: type, named: "").flatMap { _, type -> [Double] in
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
