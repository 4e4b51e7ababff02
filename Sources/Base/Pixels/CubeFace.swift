/// How a cube's faces lie, as in table 8.19 of OpenGL 4.5. Faces count +x, −x, +y, −y, +z, −z.
package enum CubeFace {
    /// The face that a direction meets, and where: x and y from 0 to 1.
    package static func project(_ direction: SIMD3<Float>) -> (point: SIMD3<Float>, face: Int) {
        let (x, y, z) = (abs(direction.x), abs(direction.y), abs(direction.z))
        let axis = z >= x && z >= y ? 2 : y >= x ? 1 : 0
        let face = 2 * axis + (direction[axis] < 0 ? 1 : 0)
        let turned = turn(direction, to: face)
        return (0.5 * turned / turned.z + 0.5, face)
    }

    /// (s, t, the distance along the face's axis).
    package static func turn(_ v: SIMD3<Float>, to face: Int) -> SIMD3<Float> {
        switch face {
        case 0: SIMD3(-v.z, -v.y, v.x)
        case 1: SIMD3(v.z, -v.y, -v.x)
        case 2: SIMD3(v.x, v.z, v.y)
        case 3: SIMD3(v.x, -v.z, -v.y)
        case 4: SIMD3(v.x, -v.y, v.z)
        default: SIMD3(-v.x, -v.y, -v.z)
        }
    }

    /// For s and t from −1 to 1. It undoes `turn`, whose matrix is orthogonal.
    package static func direction(_ s: Float, _ t: Float, on face: Int) -> SIMD3<Float> {
        func along(_ axis: SIMD3<Float>) -> Float { (turn(axis, to: face) * SIMD3(s, t, 1)).sum() }
        return SIMD3(along([1, 0, 0]), along([0, 1, 0]), along([0, 0, 1]))
    }
}
