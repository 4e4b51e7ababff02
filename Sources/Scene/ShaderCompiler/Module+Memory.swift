import CWorker
import SceneModel

/// How blocks, counters and shared variables lie in memory. What has no layout of its own is packed.
extension Module {
    /// What a struct says of the matrices in one of its members.
    package struct MatrixLayout {
        var stride: Int?
        var isRowMajor = false
        /// Within a column of a row-major matrix.
        var componentStride: Int?

        package init() {}
    }

    /// Bytes from the start of a composite to one of its parts. `matrix` becomes that of the part.
    package func byteOffset(of index: Int, in type: ID, matrix: inout MatrixLayout) -> Int {
        switch types[type] {
        case .structure(let members):
            matrix = MatrixLayout()
            matrix.stride = decoration(SpvDecorationMatrixStride, of: type, member: index).map(Int.init)
            matrix.isRowMajor = decoration(SpvDecorationRowMajor, of: type, member: index) != nil
            return decoration(SpvDecorationOffset, of: type, member: index).map(Int.init)
                ?? members[..<index].reduce(0) { $0 + packedBytes(of: $1) }
        case .numeric(let value, _) where value.columns == 1:
            return index * (matrix.componentStride ?? value.scalar.bytes)
        case .numeric(let value, _) where matrix.isRowMajor:
            matrix.componentStride = matrix.stride
            return index * value.scalar.bytes
        case .numeric(let value, _): return index * (matrix.stride ?? value.rows * value.scalar.bytes)
        case .array(let element, _):
            return index * (decoration(SpvDecorationArrayStride, of: type).map(Int.init) ?? packedBytes(of: element))
        default: return 0
        }
    }

    /// It stops growing far above any limit.
    package func packedBytes(of type: ID) -> Int {
        switch types[type] {
        case .numeric(let value, _): value.components * value.scalar.bytes
        case .array(let element, let length): min(packedBytes(of: element) * (length ?? 1), 1 << 30)
        case .structure(let members): min(members.reduce(0) { $0 + packedBytes(of: $1) }, 1 << 30)
        default: 0
        }
    }

    package func shape(of type: ID, matrix: MatrixLayout = MatrixLayout()) -> MemoryShape {
        func part(_ index: Int, _ name: String, _ inner: ID) -> (name: String, offset: Int, shape: MemoryShape) {
            var matrix = matrix
            let offset = byteOffset(of: index, in: type, matrix: &matrix)
            return (name, offset, shape(of: inner, matrix: matrix))
        }
        switch types[type] {
        case .numeric(let value, nil): return .scalar(value.scalar)
        case .numeric(let value, let element?) where value.columns == 1:
            return .parts((0..<value.rows).map { part($0, [".x", ".y", ".z", ".w"][$0], element) })
        case .numeric(let value, let column?):
            let numbers = (0..<value.columns).flatMap { index -> [(name: String, offset: Int, shape: MemoryShape)] in
                guard case (let name, let start, .parts(let rows)) = part(index, "[\(index)]", column) else {
                    return []
                }
                return rows.map { (name + $0.name, start + $0.offset, $0.shape) }
            }
            return .parts(numbers.sorted { $0.offset < $1.offset })
        case .array(let element, let length):
            let second = part(1, "", element)
            return .array(of: second.shape, stride: second.offset, count: length)
        case .structure(let members):
            let parts = members.indices.map {
                part($0, "." + Naming.authorsName(name(ofMember: $0, in: type)), members[$0])
            }
            return .parts(parts.sorted { $0.offset < $1.offset })
        default: return .parts([])
        }
    }

    /// The counters that share a binding with this one, in rising order of offsets.
    package func counters(beside counter: Variable) -> [(variable: Variable, offset: Int)] {
        let binding = decoration(SpvDecorationBinding, of: counter.id)
        return globals.filter {
            $0.storage == SpvStorageClassAtomicCounter && decoration(SpvDecorationBinding, of: $0.id) == binding
        }
        .map { ($0, Int(decoration(SpvDecorationOffset, of: $0.id) ?? 0)) }.sorted { $0.1 < $1.1 }
    }

    /// The storage blocks that a variable stands for: one for each element of an array of them.
    package func blocks(of variable: Variable) -> [(name: String, type: ID)] {
        guard case .array(let block, let length) = types[variable.type] else {
            return [(names[variable.type] ?? "", variable.type)]
        }
        return (0..<min(length ?? 0, 64)).map { ("\(names[block] ?? "")[\($0)]", block) }
    }
}
