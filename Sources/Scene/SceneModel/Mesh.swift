/// The triangles that a draw feeds to its vertex shader. Every back end takes its vertices from here.
package enum Mesh: Hashable, Sendable {
    /// One triangle that covers clip space, so that no edge crosses the picture.
    case fullScreen
    /// Clip space in cells. Vertices run along each row from the bottom left; a cell is cut from its bottom left
    /// to its top right.
    case grid(columns: Int, rows: Int)
    /// From −1 to 1, four vertices a face, in the order +x, −x, +y, −y, +z, −z. Front faces look outward.
    case cube

    package struct Vertex: Sendable {
        package var position: SIMD4<Float>
        package var texcoord: SIMD4<Float>
        package var normal: SIMD4<Float>

        fileprivate init(_ position: SIMD3<Float>, uv: SIMD2<Float>, normal: SIMD3<Float> = [0, 0, 1]) {
            self.position = SIMD4(position, 1)
            texcoord = SIMD4(uv.x, uv.y, 0, 1)
            self.normal = SIMD4(normal, 0)
        }

        /// In the order of `Mesh.attributes`.
        package subscript(attribute: Int) -> SIMD4<Float> {
            attribute == 0 ? position : attribute == 1 ? texcoord : normal
        }
    }

    /// The names by which a vertex shader asks for the members of `Vertex`.
    package static let attributes = ["a_position", "a_texcoord", "a_normal"]

    package var vertices: [Vertex] {
        func flat(_ u: Float, _ v: Float) -> Vertex { Vertex([2 * u - 1, 2 * v - 1, 0], uv: [u, v]) }
        switch self {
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

    package var triangleCount: Int {
        switch self {
        case .fullScreen: 1
        case .grid(let columns, let rows): 2 * columns * rows
        case .cube: 12
        }
    }

    package var indices: [UInt32] {
        func cell(_ corner: Int, stride: Int) -> [UInt32] {
            [0, 1, stride + 1, 0, stride + 1, stride].map { UInt32(corner + $0) }
        }
        switch self {
        case .fullScreen: return [0, 1, 2]
        case .grid(let columns, let rows):
            return (0..<columns * rows).flatMap { cell($0 + $0 / columns, stride: columns + 1) }
        case .cube: return (0..<6).flatMap { cell(4 * $0, stride: 2) }
        }
    }
}
