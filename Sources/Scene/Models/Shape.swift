import Glibc
import SceneModel

/// The built-in models. Each but `points` lies around the origin, and reaches about 1 from it.
package enum Shape: String, CaseIterable, Sendable {
    /// Of rings from pole to pole.
    case sphere
    /// Of triangles that are nearly alike. It has no texture coordinates.
    case icosphere
    /// Upright, in 128×128 cells.
    case plane
    /// Level, and facing up.
    case ground
    case box, torus
    /// A tube along a (2, 3) torus knot.
    case knot
    /// 512×512 of them from (0, 0) to (1, 1), as glslViewer's `pcl_plane`.
    case points

    private typealias Vector = SIMD3<Float>

    var model: Model {
        var builder = builder
        builder.completeAttributes()
        return Model(
            name: rawValue, parts: [Model.Part(name: rawValue, mesh: builder.mesh, attributes: builder.attributes)])
    }

    private var builder: MeshBuilder {
        switch self {
        case .plane: return Self.surface(128, 128) { u, v in ([2 * u - 1, 2 * v - 1, 0], [0, 0, 1]) }
        case .ground: return Self.surface(128, 128) { u, v in ([2 * u - 1, 0, 1 - 2 * v], [0, 1, 0]) }
        case .sphere:
            return Self.surface(96, 48) { u, v in
                let point = Self.around(u) * sinf(.pi * v) - Vector(0, cosf(.pi * v), 0)
                return (point, point)
            }
        case .torus:
            return Self.surface(96, 48) { u, v in
                let normal = Self.around(u) * cosf(2 * .pi * v) + Vector(0, sinf(2 * .pi * v), 0)
                return (0.7 * Self.around(u) + 0.3 * normal, normal)
            }
        case .knot: return Self.surface(256, 24, Self.knotPoint)
        case .icosphere: return Self.subdividedIcosahedron(times: 4)
        case .box:
            return MeshBuilder(
                .triangles, vertices: Mesh.cube.vertices, indices: Mesh.cube.indices, attributes: [.normal, .texcoord])
        case .points:
            let vertices = (0..<512 * 512).map {
                Mesh.Vertex(Vector(Float($0 % 512), Float($0 / 512), 0) / 512, uv: .zero)
            }
            return MeshBuilder(.points, vertices: vertices, indices: Array(0..<512 * 512), attributes: [])
        }
    }

    /// On the level unit circle, with u = 0.5 toward +z.
    private static func around(_ u: Float) -> Vector { Vector(-sinf(2 * .pi * u), 0, -cosf(2 * .pi * u)) }

    private static func knotPoint(_ u: Float, _ v: Float) -> (Vector, Vector) {
        let (turn, wind) = (4 * Float.pi * u, 6 * Float.pi * u)
        let outward = Vector(sinf(turn), cosf(turn), 0)
        // The normal of the torus on which the knot lies, and the knot's own direction.
        let across = outward * cosf(wind) + Vector(0, 0, sinf(wind))
        let along =
            2 * (0.56 + 0.27 * cosf(wind)) * Vector(cosf(turn), -sinf(turn), 0) + 3 * 0.27
            * (Vector(0, 0, cosf(wind)) - outward * sinf(wind))
        let normal = across * cosf(2 * .pi * v) + cross(across, along.unit!) * sinf(2 * .pi * v)
        return (0.56 * outward + 0.27 * across + 0.17 * normal, normal)
    }

    /// `point` gives a position and a normal for u and v from 0 to 1. u grows to the right of v, seen from outside.
    private static func surface(_ columns: Int, _ rows: Int, _ point: (Float, Float) -> (Vector, Vector)) -> MeshBuilder
    {
        let grid = Mesh.grid(columns: columns, rows: rows)
        let vertices = grid.vertices.map { flat in
            let (position, normal) = point(flat.texcoord.x, flat.texcoord.y)
            return Mesh.Vertex(position, uv: flat.texcoord.lowHalf, normal: normal)
        }
        return MeshBuilder(.triangles, vertices: vertices, indices: grid.indices, attributes: [.normal, .texcoord])
    }

    private static func subdividedIcosahedron(times: Int) -> MeshBuilder {
        let ring = (0..<10).map { (around(Float($0) / 10) * 2 + Vector(0, $0 % 2 == 0 ? 1 : -1, 0)).unit! }
        var points = ring + [[0, 1, 0], [0, -1, 0]]
        var faces = (0..<10).flatMap { index -> [[Int]] in
            let (next, second) = ((index + 1) % 10, (index + 2) % 10)
            return index % 2 == 0
                ? [[index, next, second], [index, second, 10]] : [[index, second, next], [second, index, 11]]
        }
        var middles: [[Int]: Int] = [:]
        func middle(_ a: Int, _ b: Int) -> Int {
            if let known = middles[[b, a]] { return known }
            points.append((points[a] + points[b]).unit!)
            middles[[a, b]] = points.count - 1
            return points.count - 1
        }
        for _ in 0..<times {
            faces = faces.flatMap { face -> [[Int]] in
                let halves = (0..<3).map { middle(face[$0], face[($0 + 1) % 3]) }
                return (0..<3).map { [face[$0], halves[$0], halves[($0 + 2) % 3]] } + [halves]
            }
        }
        let vertices = points.map { Mesh.Vertex($0, uv: .zero, normal: $0) }
        return MeshBuilder(
            .triangles, vertices: vertices, indices: faces.joined().map(UInt32.init), attributes: .normal)
    }
}
