import Diagnostics
import SceneModel
import ShaderVM

/// Reads a draw's indices and attributes. Each instance shades every vertex from the least that it takes to the greatest.
struct VertexFetcher {
    let draw: Command.Draw
    let range: VertexRange
    /// For each vertex of the range in turn, its place among those that are shaded; −1 ends a strip.
    private(set) var order: [Int32] = []
    private(set) var perInstance: Int
    private var least: Int
    private let buffers: [String: [UInt8]]

    init(_ draw: Command.Draw, buffers: [String: [UInt8]]) throws {
        self.draw = draw
        self.buffers = buffers
        range = draw.range
        (least, perInstance) = (range.first, range.count)
        guard let stream = range.indices else {
            try Stage.admit(range.count)
            order = Array(0..<Int32(range.count))
            return
        }
        let end: Int = range.restartIndex ?? -1
        let range: VertexRange = range
        let indices: [UInt32] = bytes(of: stream).withUnsafeBytes { raw in
            func load<T: FixedWidthInteger & BitwiseCopyable>(_ type: T.Type) -> [UInt32] {
                let (first, stride) = (stream.offset + range.first * stream.stride, stream.stride)
                return (0..<range.count).map {
                    UInt32(raw.loadUnaligned(fromByteOffset: first &+ $0 &* stride, as: type))
                }
            }
            return stream.number.bytes == 4
                ? load(UInt32.self) : stream.number.bytes == 2 ? load(UInt16.self) : load(UInt8.self)
        }
        var (low, high) = (Int.max, -1)
        for index in indices.lazy.map(Int.init) where index != end { (low, high) = (min(low, index), max(high, index)) }
        (least, perInstance) = high < 0 ? (0, 0) : (low + range.baseVertex, high - low + 1)
        try Stage.admit(perInstance)
        order = indices.map { [low] in Int($0) == end ? -1 : Int32(truncatingIfNeeded: Int($0) &- low) }
    }

    private func bytes(of stream: VertexStream) -> [UInt8] {
        switch stream.source {
        case .fixed(let bytes): bytes.make()
        case .buffer(let name): buffers[name] ?? []
        }
    }

    /// An invocation's number counts through all instances.
    func inputs(of vertex: Executable, in program: Program) throws -> Stage.Inputs {
        var sources: [String: (stream: VertexStream, bytes: [UInt8], type: ValueType)] = [:]
        for input in program.shaders[0].interface.inputs
        where vertex.inputs.contains(where: { $0.port.name == input.name }) {
            guard let stream = draw.stream(for: input.name) else { continue }
            let bytes: [UInt8] = bytes(of: stream)
            let held: Int = stream.count(within: bytes.count, columns: input.type.locations)
            guard stream.divisor > 0 || perInstance == 0 || (least >= 0 && least + perInstance <= held) else {
                throw Diagnostic.shortStream(Naming.authorsName(input.name), holds: held, needs: least + perInstance)
            }
            sources[input.name] = (stream, bytes, input.type)
        }
        let (least, perInstance, baseInstance) = (least, perInstance, range.baseInstance)
        return { machine, invocations in
            @inline(__always) func fill(
                _ input: (port: Executable.Port, slot: Int32), _ value: (_ vertex: Int, _ instance: Int) -> Double
            ) {
                var (instance, vertex) = invocations.lowerBound.quotientAndRemainder(dividingBy: perInstance)
                machine.fill(input, lanes: invocations.count) { _ in
                    defer {
                        vertex += 1
                        if vertex == perInstance { (instance, vertex) = (instance + 1, 0) }
                    }
                    return value(least + vertex, instance)
                }
            }
            for input in vertex.inputs {
                guard let (stream, bytes, type) = sources[input.port.name] else {
                    let name: String = input.port.name
                    fill(input) { Double(name == "gl_VertexID" ? $0 : name == "gl_InstanceID" ? $1 : 0) }
                    continue
                }
                let (column, row) = input.port.component.quotientAndRemainder(dividingBy: type.rows)
                let start: Int = stream.offset + column * stream.columnBytes
                bytes.withUnsafeBytes { raw in
                    fill(input) { vertex, instance in
                        let index: Int = stream.divisor == 0 ? vertex : baseInstance + instance / stream.divisor
                        return row < stream.size
                            ? stream.value(row, at: start + index * stream.stride, in: raw) : row == 3 ? 1 : 0
                    }
                }
            }
        }
    }
}

extension VertexStream {
    /// One component of the vector that starts at a byte (OpenGL 4.5, sections 2.3.5 and 10.3).
    @inline(__always) fileprivate func value(_ component: Int, at start: Int, in raw: UnsafeRawBufferPointer) -> Double
    {
        func load<T: BitwiseCopyable>(_ type: T.Type) -> T {
            raw.loadUnaligned(fromByteOffset: start + component * MemoryLayout<T>.size, as: type)
        }
        func scaled(_ value: Double, by greatest: Double) -> Double { isNormalized ? max(value / greatest, -1) : value }
        func integer<T: FixedWidthInteger & BitwiseCopyable>(_ type: T.Type) -> Double {
            scaled(Double(load(type)), by: Double(T.max))
        }
        switch number {
        case .float: return Double(load(Float.self))
        case .half: return Double(load(Float16.self))
        case .double: return load(Double.self)
        case .byte: return integer(Int8.self)
        case .ubyte: return integer(UInt8.self)
        case .short: return integer(Int16.self)
        case .ushort: return integer(UInt16.self)
        case .int: return integer(Int32.self)
        case .uint: return integer(UInt32.self)
        case .packed, .unsignedPacked:
            let bits: Int = component == 3 ? 2 : 10
            let top: UInt32 = raw.loadUnaligned(fromByteOffset: start, as: UInt32.self) << (32 - bits - 10 * component)
            guard number == .packed else { return scaled(Double(top >> (32 - bits)), by: Double(1 << bits - 1)) }
            return scaled(Double(Int32(bitPattern: top) >> (32 - bits)), by: Double(1 << (bits - 1) - 1))
        }
    }
}
