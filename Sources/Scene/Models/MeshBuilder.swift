import Platform
import SceneModel

/// A mesh's attributes as assimp holds them. Colours have four floats and the rest three; an absent one is empty.
struct VertexArrays {
    let positions, normals, tangents, bitangents, colours, texcoords: UnsafeBufferPointer<Float>
    let flipsV: Bool

    var count: Int { positions.count / 3 }

    var attributes: Model.Attributes {
        let present: [(Model.Attributes, Bool)] = [
            (.normal, normals.contains { $0 != 0 }), (.texcoord, !texcoords.isEmpty), (.colour, !colours.isEmpty),
            (.tangent, !tangents.isEmpty && !bitangents.isEmpty && !normals.isEmpty),
        ]
        return Model.Attributes(present.filter(\.1).map(\.0))
    }

    @inline(__always) subscript(index: Int) -> Mesh.Vertex {
        func vector(_ array: UnsafeBufferPointer<Float>) -> SIMD3<Float> {
            array.isEmpty ? .zero : SIMD3(array[3 * index], array[3 * index + 1], array[3 * index + 2])
        }
        let uv = vector(texcoords)
        var vertex = Mesh.Vertex(vector(positions), uv: [uv.x, flipsV ? 1 - uv.y : uv.y], normal: vector(normals))
        if !colours.isEmpty { vertex.colour = SIMD4(colours[4 * index..<4 * index + 4]) }
        if !tangents.isEmpty {
            let turn = (cross(vector(normals), vector(tangents)) * vector(bitangents)).sum()
            vertex.tangent = SIMD4(vector(tangents), turn < 0 ? -1 : 1)
        }
        return vertex
    }
}

/// Shares equal vertices, and computes normals and tangents. assimp's own steps for these take several times as long
/// as its parsing.
struct MeshBuilder {
    private let primitive: Mesh.Primitive
    private var vertices: [Mesh.Vertex] = []
    private var indices: [UInt32]
    private(set) var attributes: Model.Attributes

    var mesh: IndexedMesh { IndexedMesh(primitive, vertices: vertices, indices: indices) }

    init(_ primitive: Mesh.Primitive, vertices: [Mesh.Vertex], indices: [UInt32], attributes: Model.Attributes) {
        (self.primitive, self.vertices, self.indices, self.attributes) = (primitive, vertices, indices, attributes)
    }

    /// Vertices keep the file's order, which `gl_VertexID` shows.
    init(_ primitive: Mesh.Primitive, corners: [UInt32], of source: VertexArrays, sharesVertices: Bool) throws {
        try Memory.require(2 * MemoryLayout<Mesh.Vertex>.stride * min(source.count, corners.count), for: "a model")
        self.init(primitive, vertices: [], indices: corners, attributes: source.attributes)
        var numbers = [UInt32](repeating: .max, count: source.count)
        for corner in corners { numbers[Int(corner)] = 0 }
        vertices.reserveCapacity(min(source.count, corners.count))
        // A table of vertex numbers, at most half full, in which a collision takes the next place.
        let places = sharesVertices ? 2 << (Int.bitWidth - source.count.leadingZeroBitCount) : 1
        var table = [UInt32](repeating: .max, count: places)
        for index in numbers.indices where numbers[index] == 0 {
            let vertex = source[index]
            var place = vertex.spread & (table.count - 1)
            while sharesVertices, table[place] != .max, vertices[Int(table[place])] != vertex {
                place = (place + 1) & (table.count - 1)
            }
            if table[place] == .max || !sharesVertices {
                table[place] = UInt32(vertices.count)
                vertices.append(vertex)
            }
            numbers[index] = table[place]
        }
        indices = corners.map { numbers[Int($0)] }
    }

    mutating func completeAttributes() {
        if primitive == .triangles, !attributes.contains(.normal) { computeNormals() }
        for index in vertices.indices {
            vertices[index].normal = SIMD4(vertices[index].normal.xyz.unit ?? [0, 0, 1], 0)
        }
        if primitive == .triangles, !attributes.contains(.tangent) { computeTangents() }
    }

    @inline(__always) private func forEachTriangle(_ body: (Int, Int, Int) -> Void) {
        for first in stride(from: 0, to: indices.count, by: 3) {
            body(Int(indices[first]), Int(indices[first + 1]), Int(indices[first + 2]))
        }
    }

    /// Each face counts alike, whatever its area, as in glslViewer.
    private mutating func computeNormals() {
        var sums = [SIMD3<Float>](repeating: .zero, count: vertices.count)
        forEachTriangle { a, b, c in
            let corner = vertices[a].position.xyz
            let normal = cross(vertices[b].position.xyz - corner, vertices[c].position.xyz - corner).unit ?? .zero
            sums[a] += normal
            sums[b] += normal
            sums[c] += normal
        }
        for index in vertices.indices { vertices[index].normal = SIMD4(sums[index], 0) }
        attributes.insert(.normal)
    }

    /// The tangent follows u, and w says on which side v grows. Where u tells nothing, any direction in the surface does.
    private mutating func computeTangents() {
        var sums = [(u: SIMD3<Float>, v: SIMD3<Float>)](repeating: (.zero, .zero), count: vertices.count)
        if attributes.contains(.texcoord) {
            attributes.insert(.tangent)
            forEachTriangle { a, b, c in
                let (p, q) = (
                    (vertices[b].position - vertices[a].position).xyz, (vertices[c].position - vertices[a].position).xyz
                )
                let (s, t) = (vertices[b].texcoord - vertices[a].texcoord, vertices[c].texcoord - vertices[a].texcoord)
                let side: Float = s.x * t.y - t.x * s.y < 0 ? -1 : 1
                let alongU = (side * (t.y * p - s.y * q)).unit ?? .zero
                let alongV = (side * (s.x * q - t.x * p)).unit ?? .zero
                for corner in [a, b, c] { sums[corner] = (sums[corner].u + alongU, sums[corner].v + alongV) }
            }
        }
        for index in vertices.indices {
            let (normal, (u, v)) = (vertices[index].normal.xyz, sums[index])
            let tangent = (u - normal * (normal * u).sum()).unit ?? cross([0, 1, 0], normal).unit ?? [1, 0, 0]
            vertices[index].tangent = SIMD4(tangent, (cross(normal, tangent) * v).sum() < 0 ? -1 : 1)
        }
    }
}

extension Mesh.Vertex {
    @inline(__always) fileprivate var spread: Int {
        var hash: UInt64 = 0
        for attribute in 0..<3 {
            // Adding zero makes the two zeros alike.
            let halves = unsafeBitCast(self[attribute] + 0, to: SIMD2<UInt64>.self)
            hash = (hash ^ halves.x) &* 0x9E37_79B9_7F4A_7C15
            hash = (hash ^ hash >> 32 ^ halves.y) &* 0xBF58_476D_1CE4_E5B9
            hash ^= hash >> 32
        }
        return Int(truncatingIfNeeded: hash)
    }
}

extension SIMD3<Float> {
    /// Nil if it has no direction.
    @inline(__always) var unit: Self? {
        let wide = SIMD3<Double>(Double(x), Double(y), Double(z))
        let length = (wide * wide).sum().squareRoot()
        return length > 0 && length.isFinite
            ? Self(Float(wide.x / length), Float(wide.y / length), Float(wide.z / length)) : nil
    }
}

@inline(__always) func cross(_ a: SIMD3<Float>, _ b: SIMD3<Float>) -> SIMD3<Float> {
    SIMD3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
}
