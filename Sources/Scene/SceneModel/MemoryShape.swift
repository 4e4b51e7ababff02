/// Where each number of a storage block or a shared variable lies, in bytes.
package indirect enum MemoryShape: Sendable {
    case scalar(ValueType.Scalar)
    /// Without a count, it fills the rest of its buffer.
    case array(of: MemoryShape, stride: Int, count: Int?)
    /// A struct, a vector or a matrix, in rising order of offsets. Each name is what follows the whole's, such as `.x`.
    case parts([(name: String, offset: Int, shape: MemoryShape)])

    /// With one element in an array that has no count.
    package var leastBytes: Int {
        switch self {
        case .scalar(let scalar): scalar.bytes
        case .array(let element, let stride, let count): stride * ((count ?? 1) - 1) + element.leastBytes
        case .parts(let parts): parts.last.map { $0.offset + $0.shape.leastBytes } ?? 0
        }
    }

    /// The number that holds a byte, and where it starts. Nil for padding.
    package func scalar(at byte: Int) -> (scalar: ValueType.Scalar, start: Int)? { find(byte) { _ in } }

    /// As the author would write it after the variable's name, such as `[3].position.x`.
    package func path(to byte: Int) -> String {
        var path = ""
        _ = find(byte) { path += $0() }
        return path
    }

    private func find(_ byte: Int, step: (() -> String) -> Void) -> (scalar: ValueType.Scalar, start: Int)? {
        var shape = self
        var start = 0
        while true {
            switch shape {
            case .scalar(let scalar): return byte - start < scalar.bytes ? (scalar, start) : nil
            case .array(let element, let stride, let count):
                let index = (byte - start) / max(1, stride)
                guard index < count ?? .max else { return nil }
                step { "[\(index)]" }
                start += index * stride
                shape = element
            case .parts(let parts):
                guard let part = parts.last(where: { $0.offset <= byte - start }) else { return nil }
                step { part.name }
                start += part.offset
                shape = part.shape
            }
        }
    }
}
