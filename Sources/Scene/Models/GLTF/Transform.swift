import SceneModel

/// An affine map, in doubles.
struct Transform: Equatable {
    typealias Vector = SIMD3<Double>

    /// What becomes of each axis.
    var x: Vector = [1, 0, 0]
    var y: Vector = [0, 1, 0]
    var z: Vector = [0, 0, 1]
    var translation: Vector = .zero

    static let zero: Transform = Transform(x: .zero, y: .zero, z: .zero)

    /// Whether it turns a mesh inside out.
    var mirrors: Bool { (cross(x, y) * z).sum() < 0 }

    @inline(__always) private func turning(_ v: Vector) -> Vector {
        let inPlane: Vector = x * v.x + y * v.y
        return inPlane + z * v.z
    }

    static func * (outer: Transform, inner: Transform) -> Transform {
        Transform(
            x: outer.turning(inner.x), y: outer.turning(inner.y), z: outer.turning(inner.z),
            translation: outer.turning(inner.translation) + outer.translation)
    }

    @inline(__always) mutating func add(_ other: Transform, weight: Double) {
        x += weight * other.x
        y += weight * other.y
        z += weight * other.z
        translation += weight * other.translation
    }

    @inline(__always) func applied(to old: Mesh.Vertex) -> Mesh.Vertex {
        @inline(__always) func wide(_ v: SIMD4<Float>) -> Vector { Vector(Double(v.x), Double(v.y), Double(v.z)) }
        @inline(__always) func narrow(_ v: Vector) -> SIMD3<Float> { SIMD3(Float(v.x), Float(v.y), Float(v.z)) }
        let side: Float = mirrors ? -1 : 1
        // The cofactors are the inverse's transpose, times the determinant.
        let cofactors = Transform(x: cross(y, z), y: cross(z, x), z: cross(x, y))
        var vertex: Mesh.Vertex = old
        vertex.position = SIMD4(narrow(turning(wide(old.position)) + translation), 1)
        if let normal = narrow(cofactors.turning(wide(old.normal))).unit { vertex.normal = SIMD4(side * normal, 0) }
        if let tangent = narrow(turning(wide(old.tangent))).unit {
            vertex.tangent = SIMD4(tangent, side * old.tangent.w)
        }
        return vertex
    }
}

extension Transform {
    /// From the sixteen numbers of a matrix, by column.
    init(matrix numbers: [Double]) {
        self.init(
            x: Vector(numbers[0..<3]), y: Vector(numbers[4..<7]), z: Vector(numbers[8..<11]),
            translation: Vector(numbers[12..<15]))
    }

    /// It scales, then turns by a quaternion, and then moves.
    init(translation: Vector, rotation: SIMD4<Double>, scale: Vector) {
        let axis = Vector(rotation.x, rotation.y, rotation.z)
        let squaredLength: Double = (rotation * rotation).sum()
        func turned(_ v: Vector) -> Vector {
            let swing: Vector = cross(axis, v) + rotation.w * v
            return squaredLength > 0 ? v + (2 / squaredLength) * cross(axis, swing) : v
        }
        self.init(
            x: turned([scale.x, 0, 0]), y: turned([0, scale.y, 0]), z: turned([0, 0, scale.z]),
            translation: translation)
    }
}
