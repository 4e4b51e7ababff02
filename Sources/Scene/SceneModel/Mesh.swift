import Synchronization

/// The vertices that a draw feeds to its vertex shader. A back end sees every kind as a range and streams.
package enum Mesh: Hashable, Sendable {
    /// One triangle that covers clip space, so that no edge crosses the picture.
    case fullScreen
    /// Clip space in cells. Vertices run along each row from the bottom left; a cell is cut from its bottom left
    /// to its top right.
    case grid(columns: Int, rows: Int)
    /// From −1 to 1, four vertices a face, in the order +x, −x, +y, −y, +z, −z. Front faces look outward.
    case cube

    case indexed(IndexedMesh)
    /// It has no streams of its own.
    case listed(VertexRange)

    package enum Primitive: String, Sendable {
        case points, lines, triangles

        package var corners: Int { self == .points ? 1 : self == .lines ? 2 : 3 }
    }

    package typealias Vertex = MeshVertex

    /// The names by which a vertex shader asks for the members of `Vertex`.
    package static let attributes = basicAttributes + ["a_color", "a_tangent"]
    /// Those that vary over a mesh which is not a model.
    package static let basicAttributes = ["a_position", "a_texcoord", "a_normal"]
    /// The names of `moreTexcoords`, which only Twinshade's own code reads. A glTF material has up to seven maps.
    package static let texcoordAttributes: [String] = (1...6).map { Naming.hostPrefix + "texcoord\($0)" }
    /// Each has its index here as its location.
    package static let allAttributes: [String] = attributes + texcoordAttributes

    /// A slider can ask for any number of grids.
    private static let mostGenerated = 8
    /// Most recently used last.
    private static let generated = Mutex<[(source: Mesh, made: IndexedMesh)]>([])

    /// Whether its primitives are many or few as the user's data has it.
    package var isModel: Bool {
        switch self {
        case .indexed, .listed: true
        default: false
        }
    }

    package var range: VertexRange { if case .listed(let range) = self { range } else { stored.range } }

    /// By a name in `allAttributes`.
    package func stream(named name: String) -> VertexStream? {
        if case .listed = self { nil } else { stored.streams[name] }
    }

    private var stored: IndexedMesh {
        if case .indexed(let mesh) = self { return mesh }
        return Self.generated.withLock { known in
            let found = known.firstIndex { $0.source == self }.map { known.remove(at: $0) }
            let entry = found ?? (self, IndexedMesh(.triangles, vertices: vertices, indices: indices))
            known = known.suffix(Self.mostGenerated - 1) + [entry]
            return entry.made
        }
    }

    package var vertices: [Vertex] {
        func flat(_ u: Float, _ v: Float) -> Vertex { Vertex([2 * u - 1, 2 * v - 1, 0], uv: [u, v]) }
        switch self {
        case .listed: return []
        case .indexed(let mesh): return mesh.vertices
        case .fullScreen: return [flat(0, 0), flat(2, 0), flat(0, 2)]
        case .grid(let columns, let rows):
            return (0...rows).flatMap { row in
                (0...columns).map { flat(Float($0) / Float(columns), Float(row) / Float(rows)) }
            }
        case .cube:
            return (0..<24).map { index in
                let axis = index / 8
                let uv = SIMD2(Float(index & 1), Float(index >> 1 & 1))
                var normal = SIMD3<Float>.zero
                normal[axis] = index / 4 % 2 == 0 ? 1 : -1
                var position = normal
                position[(axis + 1) % 3] = (2 * uv.x - 1) * normal[axis]
                position[(axis + 2) % 3] = 2 * uv.y - 1
                return Vertex(position, uv: uv, normal: normal)
            }
        }
    }

    package var primitiveCount: Int { range.topology.primitiveCount(of: range.count) }

    package var indices: [UInt32] {
        func cell(_ corner: Int, stride: Int) -> [UInt32] {
            [0, 1, stride + 1, 0, stride + 1, stride].map { UInt32(corner + $0) }
        }
        switch self {
        case .listed: return []
        case .indexed(let mesh): return mesh.indices
        case .fullScreen: return [0, 1, 2]
        case .grid(let columns, let rows):
            return (0..<columns * rows).flatMap { cell($0 + $0 / columns, stride: columns + 1) }
        case .cube: return (0..<6).flatMap { cell(4 * $0, stride: 2) }
        }
    }
}

/// Vertices and indices from a model. It may be large, so two are equal only if they are one.
package final class IndexedMesh: Hashable, Sendable {
    package let primitive: Mesh.Primitive
    package let vertices: [Mesh.Vertex]
    package let indices: [UInt32]
    /// Further sets of texture coordinates, each with a pair for every vertex.
    package let moreTexcoords: [[SIMD2<Float>]]
    let range: VertexRange
    /// Each attribute lies apart, so a shader fetches only those that it reads.
    let streams: [String: VertexStream]

    package init(
        _ primitive: Mesh.Primitive, vertices: [Mesh.Vertex], indices: [UInt32], moreTexcoords: [[SIMD2<Float>]] = []
    ) {
        self.moreTexcoords = moreTexcoords
        self.primitive = primitive
        self.vertices = vertices
        self.indices = indices
        range = VertexRange(
            Topology(primitive), count: indices.count,
            indices: VertexStream(.fixed(FixedBytes(indices)), of: .uint, size: 1))
        let planes = Mesh.attributes.indices.map { attribute in
            let bytes = FixedBytes(count: 16 * vertices.count) {
                vertices.map { $0[attribute] }.withUnsafeBytes(Array.init)
            }
            return VertexStream(.fixed(bytes), size: 4)
        }
        let more = moreTexcoords.map { VertexStream(.fixed(FixedBytes($0)), size: 2) }
        streams = Dictionary(uniqueKeysWithValues: zip(Mesh.allAttributes, planes + more))
    }

    package static func == (a: IndexedMesh, b: IndexedMesh) -> Bool { a === b }
    package func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }
}

@usableFromInline package struct MeshVertex: Sendable, Equatable {
    @usableFromInline package var position: SIMD4<Float>
    @usableFromInline package var texcoord: SIMD4<Float>
    @usableFromInline package var normal: SIMD4<Float>
    @usableFromInline package var colour: SIMD4<Float>
    /// w is 1 or −1: the bitangent is w·cross(normal, tangent).
    @usableFromInline package var tangent: SIMD4<Float>

    @inlinable package init(_ position: SIMD3<Float>, uv: SIMD2<Float>, normal: SIMD3<Float> = [0, 0, 1]) {
        self.position = SIMD4(position, 1)
        texcoord = SIMD4(uv.x, uv.y, 0, 1)
        self.normal = SIMD4(normal, 0)
        colour = SIMD4(1, 1, 1, 1)
        tangent = SIMD4(1, 0, 0, 1)
    }

    /// In the order of `Mesh.attributes`.
    @inlinable package subscript(attribute: Int) -> SIMD4<Float> {
        attribute == 0
            ? position : attribute == 1 ? texcoord : attribute == 2 ? normal : attribute == 3 ? colour : tangent
    }

    @inlinable package static func == (a: Self, b: Self) -> Bool {
        a.position == b.position && a.texcoord == b.texcoord && a.normal == b.normal && a.colour == b.colour
            && a.tangent == b.tangent
    }
}
