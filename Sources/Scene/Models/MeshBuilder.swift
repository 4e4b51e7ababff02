import Diagnostics
import Glibc
import Platform
import SceneModel

/// Shares equal vertices, and computes normals and tangents. assimp's own steps for these take several times as long
/// as its parsing.
struct MeshBuilder {
    /// The cosine of 1°. Flat faces that differ by less share their vertices, which spares a fine mesh five in six.
    private static let coplanarCosine: Float = 0.99985

    private let primitive: Mesh.Primitive
    private var vertices: [Mesh.Vertex] = []
    private var indices: [UInt32]
    private var moreTexcoords: [[SIMD2<Float>]] = []
    private(set) var attributes: Model.Attributes

    var mesh: IndexedMesh { IndexedMesh(primitive, vertices: vertices, indices: indices, moreTexcoords: moreTexcoords) }

    init(_ primitive: Mesh.Primitive, vertices: [Mesh.Vertex], indices: [UInt32], attributes: Model.Attributes) {
        self.primitive = primitive
        self.vertices = vertices
        self.indices = indices
        self.attributes = attributes
    }

    /// Takes the vertices that `corners` name. They keep the file's order, which `gl_VertexID` shows.
    @inline(__always) init(
        _ primitive: Mesh.Primitive, corners: [UInt32], vertexCount: Int, attributes: Model.Attributes,
        moreTexcoords: [[SIMD2<Float>]] = [], sharesVertices: Bool, vertex source: (Int) -> Mesh.Vertex
    ) throws {
        guard corners.allSatisfy({ $0 < vertexCount }) else {
            throw Diagnostic.damagedModel("a face names a vertex that is not there")
        }
        try Memory.require(
            2 * MemoryLayout<Mesh.Vertex>.stride * min(vertexCount, corners.count), for: "a model",
            advice: Model.adviceWhenTooLarge)
        self.init(primitive, vertices: [], indices: corners, attributes: attributes)
        var numbers = [UInt32](repeating: .max, count: vertexCount)
        for corner in corners { numbers[Int(corner)] = 0 }
        self.moreTexcoords = moreTexcoords.map { _ in [] }
        vertices.reserveCapacity(min(vertexCount, corners.count))
        // A table of vertex numbers, at most half full, in which a collision takes the next place.
        let places: Int = sharesVertices ? 2 << (Int.bitWidth - vertexCount.leadingZeroBitCount) : 1
        var table = [UInt32](repeating: .max, count: places)
        for index in numbers.indices where numbers[index] == 0 {
            let vertex: Mesh.Vertex = source(index)
            var place: Int = vertex.spread & (table.count - 1)
            while sharesVertices, table[place] != .max {
                let known = Int(table[place])
                if vertices[known] == vertex,
                    moreTexcoords.indices.allSatisfy({ self.moreTexcoords[$0][known] == moreTexcoords[$0][index] })
                {
                    break
                }
                place = (place + 1) & (table.count - 1)
            }
            if table[place] == .max || !sharesVertices {
                table[place] = UInt32(vertices.count)
                vertices.append(vertex)
                for set in moreTexcoords.indices { self.moreTexcoords[set].append(moreTexcoords[set][index]) }
            }
            numbers[index] = table[place]
        }
        indices = corners.map { numbers[Int($0)] }
    }

    mutating func completeAttributes(for material: Material? = nil, countingVFromTop: Bool = false) {
        if primitive == .triangles, !attributes.contains(.normal) { computeSmoothNormals() }
        for index in vertices.indices {
            vertices[index].normal = SIMD4(vertices[index].normal.xyz.unit ?? [0, 0, 1], 0)
        }
        guard primitive == .triangles, !attributes.contains(.tangent) else { return }
        computeTangents(for: material?.maps[.normal], upward: countingVFromTop ? -1 : 1)
    }

    /// Gives each corner the normal of its face.
    mutating func computeFlatNormals() {
        let normals: [SIMD3<Float>] = mapTriangles(normalOfFace)
        let least: Float = Self.coplanarCosine
        splitVertices { (normals[$0] * normals[$1]).sum() > least }
        for corner in indices.indices.reversed() {
            vertices[Int(indices[corner])].normal = SIMD4(normals[corner / 3], 0)
        }
        attributes.insert(.normal)
    }

    /// Front faces stay front faces in a mirror.
    mutating func move(by transform: Transform) {
        guard transform != Transform() else { return }
        for index in vertices.indices { vertices[index] = transform.applied(to: vertices[index]) }
        guard transform.mirrors, primitive == .triangles else { return }
        for first in stride(from: 0, to: indices.count, by: 3) { indices.swapAt(first + 1, first + 2) }
    }

    @inline(__always) private func forEachTriangle(_ body: (Int, Int, Int) -> Void) {
        for first in stride(from: 0, to: indices.count, by: 3) {
            body(Int(indices[first]), Int(indices[first + 1]), Int(indices[first + 2]))
        }
    }

    @inline(__always) private func mapTriangles<Value>(_ value: (Int, Int, Int) -> Value) -> [Value] {
        var values: [Value] = []
        values.reserveCapacity(indices.count / 3)
        forEachTriangle { values.append(value($0, $1, $2)) }
        return values
    }

    @inline(__always) private func edge(from a: Int, to b: Int) -> SIMD3<Float> {
        (vertices[b].position - vertices[a].position).xyz
    }

    @inline(__always) private func normalOfFace(_ a: Int, _ b: Int, _ c: Int) -> SIMD3<Float> {
        cross(edge(from: a, to: b), edge(from: a, to: c)).unit ?? .zero
    }

    /// Copies vertices, until every triangle at each one is like the first there. Triangles go by their numbers.
    @inline(__always) private mutating func splitVertices(areAlike: (Int, Int) -> Bool) {
        // For each of the first vertices: its first triangle, and its latest copy with that copy's triangle.
        let unused: UInt32 = .max
        var users = [(first: UInt32, copy: UInt32, latest: UInt32)](
            repeating: (unused, unused, unused), count: vertices.count)
        var originals: [UInt32] = []
        for corner in indices.indices {
            let index = Int(indices[corner])
            let triangle: Int = corner / 3
            if users[index].first == unused { users[index].first = UInt32(triangle) }
            if users[index].first == triangle || areAlike(Int(users[index].first), triangle) { continue }
            if users[index].copy == unused || !areAlike(Int(users[index].latest), triangle) {
                users[index].copy = UInt32(vertices.count + originals.count)
                users[index].latest = UInt32(triangle)
                originals.append(UInt32(index))
            }
            indices[corner] = users[index].copy
        }
        vertices.reserveCapacity(vertices.count + originals.count)
        for original in originals { vertices.append(vertices[Int(original)]) }
        moreTexcoords = moreTexcoords.map { set in set + originals.map { set[Int($0)] } }
    }

    /// Each face counts alike, whatever its area, as in glslViewer.
    private mutating func computeSmoothNormals() {
        var sums = [SIMD3<Float>](repeating: .zero, count: vertices.count)
        forEachTriangle { a, b, c in
            let normal: SIMD3<Float> = normalOfFace(a, b, c)
            sums[a] += normal
            sums[b] += normal
            sums[c] += normal
        }
        for index in vertices.indices { vertices[index].normal = SIMD4(sums[index], 0) }
        attributes.insert(.normal)
    }

    /// The directions in which u and v grow over a triangle, in a set of coordinates, and whether those are mirrored.
    @inline(__always) private func axes(_ a: Int, _ b: Int, _ c: Int, set: Int)
        -> (u: SIMD3<Float>, v: SIMD3<Float>, isMirrored: Bool)
    {
        @inline(__always) func texcoord(_ index: Int) -> SIMD2<Float> {
            set == 0 ? vertices[index].texcoord.lowHalf : moreTexcoords[set - 1][index]
        }
        let p: SIMD3<Float> = edge(from: a, to: b)
        let q: SIMD3<Float> = edge(from: a, to: c)
        let s: SIMD2<Float> = texcoord(b) - texcoord(a)
        let t: SIMD2<Float> = texcoord(c) - texcoord(a)
        let side: Float = s.x * t.y - t.x * s.y < 0 ? -1 : 1
        let alongU: SIMD3<Float> = t.y * p - s.y * q
        let alongV: SIMD3<Float> = s.x * q - t.x * p
        return ((side * alongU).unit ?? .zero, (side * alongV).unit ?? .zero, side < 0)
    }

    /// The tangent follows u, and w says on which side the picture's top lies. `upward` is the sign of v's change that
    /// way. Where u tells nothing, any direction in the surface does.
    ///
    /// Normal maps are baked for MikkTSpace. So under one, as there, a face counts by its angle at the vertex, and faces
    /// with mirrored coordinates do not share vertices with the others.
    private mutating func computeTangents(for normalMap: Material.Texture?, upward: Float) {
        let set: Int = normalMap?.texcoords ?? 0
        let isBaked: Bool = normalMap != nil
        if isBaked {
            let isMirrored: [Bool] = mapTriangles { axes($0, $1, $2, set: set).isMirrored }
            splitVertices { isMirrored[$0] == isMirrored[$1] }
        }
        var sums = [(u: SIMD3<Float>, v: SIMD3<Float>)](repeating: (.zero, .zero), count: vertices.count)
        if attributes.contains(.texcoord) {
            attributes.insert(.tangent)
            forEachTriangle { a, b, c in
                let face = axes(a, b, c, set: set)
                @inline(__always) func add(at corner: Int, between next: Int, _ last: Int) {
                    let weight: Float = isBaked ? angle(edge(from: corner, to: next), edge(from: corner, to: last)) : 1
                    sums[corner].u += weight * face.u
                    sums[corner].v += weight * face.v
                }
                add(at: a, between: b, c)
                add(at: b, between: c, a)
                add(at: c, between: a, b)
            }
        }
        for index in vertices.indices {
            let normal: SIMD3<Float> = vertices[index].normal.xyz
            let u: SIMD3<Float> = sums[index].u
            let tangent: SIMD3<Float> =
                (u - normal * (normal * u).sum()).unit ?? cross([0, 1, 0], normal).unit ?? [1, 0, 0]
            let side: Float = upward * (cross(normal, tangent) * sums[index].v).sum()
            vertices[index].tangent = SIMD4(tangent, side < 0 ? -1 : 1)
        }
    }
}

@inline(__always) private func angle(_ a: SIMD3<Float>, _ b: SIMD3<Float>) -> Float {
    guard let a = a.unit, let b = b.unit else { return 0 }
    return acosf(min(max((a * b).sum(), -1), 1))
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

@inline(__always) func cross<Real: FloatingPoint>(_ a: SIMD3<Real>, _ b: SIMD3<Real>) -> SIMD3<Real> {
    let x: Real = a.y * b.z - a.z * b.y
    let y: Real = a.z * b.x - a.x * b.z
    let z: Real = a.x * b.y - a.y * b.x
    return SIMD3(x, y, z)
}
