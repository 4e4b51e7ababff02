/// Bytes that never change, and are made when a back end asks. They may be many, so two are equal only if they are one.
package final class FixedBytes: Hashable, Sendable {
    package let count: Int
    package let make: @Sendable () -> [UInt8]

    package init(count: Int, make: @escaping @Sendable () -> [UInt8]) {
        self.count = count
        self.make = make
    }

    package convenience init<T: BitwiseCopyable & Sendable>(_ values: [T]) {
        self.init(count: values.count * MemoryLayout<T>.stride) { values.withUnsafeBytes(Array.init) }
    }

    package static func == (a: FixedBytes, b: FixedBytes) -> Bool { a === b }
    package func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }
}

/// Where the values of one attribute lie, or a draw's indices.
package struct VertexStream: Hashable, Sendable {
    package enum Source: Hashable, Sendable {
        case fixed(FixedBytes)
        /// One of the graph's, by name.
        case buffer(String)
    }

    package enum Number: String, CaseIterable, Sendable {
        case float, half, double, byte, ubyte, short, ushort, int, uint
        /// Four components in one word, with x in its lowest bits.
        case packed = "int-2-10-10-10"
        case unsignedPacked = "uint-2-10-10-10"

        package var isPacked: Bool { self == .packed || self == .unsignedPacked }
        package var isInteger: Bool { ![.float, .half, .double].contains(self) && !isPacked }

        package var bytes: Int {
            switch self {
            case .byte, .ubyte, .packed, .unsignedPacked: 1
            case .half, .short, .ushort: 2
            case .float, .int, .uint: 4
            case .double: 8
            }
        }
    }

    package var source: Source
    package var number: Number
    /// The components of a vector, or of each column of a matrix. Columns follow each other.
    package var size: Int
    /// Whether integers are scaled to 0…1, or to −1…1 if they have a sign.
    package var isNormalized = false
    package var offset = 0
    /// In bytes. With 0, every vertex has the same value.
    package var stride: Int
    /// With 0 it advances for each vertex, and otherwise after this many instances.
    package var divisor = 0

    package init(_ source: Source, of number: Number = .float, size: Int, stride: Int? = nil) {
        self.source = source
        self.number = number
        self.size = size
        self.stride = stride ?? size * number.bytes
    }

    /// From values for one vertex after another, each of this type.
    package init(values: [Double], for type: ValueType, size: Int) {
        let number: Number = type.scalar == .double ? .double : type.scalar.isReal ? .float : .int
        let bytes = number == .double ? FixedBytes(values) : FixedBytes(values.map(type.scalar.word))
        self.init(.fixed(bytes), of: number, size: size, stride: size * number.bytes * type.locations)
    }

    package var columnBytes: Int { size * number.bytes }

    /// How many values with this many columns lie within a source of `bytes`.
    package func count(within bytes: Int, columns: Int = 1) -> Int {
        let room: Int = bytes - offset - columns * columnBytes
        return room < 0 ? 0 : stride == 0 ? .max : room / stride + 1
    }
}

extension VertexRange {
    /// The index that ends a strip, which is the greatest of its type. Nil if none does.
    package var restartIndex: Int? { indices.flatMap { restarts ? 1 << (8 * $0.number.bytes) - 1 : nil } }
}

extension ValueType {
    /// How many vectors an attribute of this type is made of.
    package var locations: Int { columns * (arrayLength ?? 1) }
}

/// What feeds one input of a vertex shader.
package enum Attribute: Hashable, Sendable {
    /// One of the mesh's own streams, by its name in `Mesh.allAttributes`.
    case mesh(String)
    case stream(VertexStream)

    /// The same for every vertex.
    package static func constant(_ values: [Double], for type: ValueType) -> Attribute {
        var stream = VertexStream(values: values, for: type, size: values.count / type.locations)
        stream.stride = 0
        return .stream(stream)
    }
}

/// How vertices are joined into primitives.
package enum Topology: Hashable, Sendable {
    case points, lines, lineStrip, lineLoop, triangles, triangleStrip, triangleFan
    case linesAdjacency, lineStripAdjacency, trianglesAdjacency, triangleStripAdjacency
    case patches(corners: Int)

    package static let named: KeyValuePairs<String, Topology> = [
        "points": .points, "lines": .lines, "line-strip": .lineStrip, "line-loop": .lineLoop, "triangles": .triangles,
        "triangle-strip": .triangleStrip, "triangle-fan": .triangleFan, "lines-adjacency": .linesAdjacency,
        "line-strip-adjacency": .lineStripAdjacency, "triangles-adjacency": .trianglesAdjacency,
        "triangle-strip-adjacency": .triangleStripAdjacency,
    ]

    package init(_ primitive: Mesh.Primitive) {
        self = primitive == .points ? .points : primitive == .lines ? .lines : .triangles
    }

    package var name: String { Self.named.first { $0.value == self }?.key ?? "patches" }
    package var isPatches: Bool { if case .patches = self { true } else { false } }

    /// The vertices of one primitive, with any that are only adjacent.
    package var corners: Int {
        switch self {
        case .points: 1
        case .lines, .lineStrip, .lineLoop: 2
        case .triangles, .triangleStrip, .triangleFan: 3
        case .linesAdjacency, .lineStripAdjacency: 4
        case .trianglesAdjacency, .triangleStripAdjacency: 6
        case .patches(let corners): corners
        }
    }

    package func primitiveCount(of vertices: Int) -> Int {
        switch self {
        case .lineStrip, .triangleStrip, .triangleFan, .lineStripAdjacency: max(0, vertices - corners + 1)
        case .lineLoop: vertices < corners ? 0 : vertices
        case .triangleStripAdjacency: max(0, vertices / 2 - 2)
        default: vertices / corners
        }
    }
}

/// The vertices that one instance of a draw takes.
package struct VertexRange: Hashable, Sendable {
    package var topology: Topology
    /// Of the indices if there are any, and otherwise of the vertices.
    package var first = 0
    package var count: Int
    package var indices: VertexStream?
    /// Whether the greatest index of its type ends a strip.
    package var restarts = false
    package var baseVertex = 0
    package var baseInstance = 0

    package init(_ topology: Topology, count: Int, indices: VertexStream? = nil) {
        self.topology = topology
        self.count = count
        self.indices = indices
    }
}
