import Pixels

extension Picture {
    /// A cube's nine coefficients of irradiance, as red, green and blue.
    ///
    /// Shaders are tuned to glslViewer's `u_SH`, so this has its scale and its weights: a texel counts as the cube of its
    /// distance, where its solid angle is the reciprocal of that, and the top face is mirrored.
    var sphericalHarmonics: [Double] {
        let side = size.width
        let places = Array(stride(from: 0, to: side, by: side >= 128 ? 16 : max(1, side / 16)))
        var sums = [SIMD3<Double>](repeating: .zero, count: 9)
        for face in 0..<6 {
            let texels = layer(face)
            for (x, y) in places.flatMap({ y in places.map { ($0, y) } }) {
                let (s, t) =
                    side == 1 ? (0, 0) : (2 * Float(x) / Float(side - 1) - 1, 2 * Float(y) / Float(side - 1) - 1)
                let toward = SIMD3<Double>(CubeFace.direction(face == 2 ? -s : s, t, on: face))
                let distance = (toward * toward).sum().squareRoot()
                let n = toward / distance
                let colour = SIMD4<Double>(texels[x: x, fromTop: side - 1 - y])
                // Each band is scaled by how much of it a matt surface reflects.
                let linear: [Double] = [-n.y, n.z, -n.x].map { 0.488603 * $0 * 2 / 3 }
                let quadratic: [Double] = [
                    1.092548 * n.x * n.y, -1.092548 * n.y * n.z, 0.315392 * (3 * n.z * n.z - 1), -1.092548 * n.x * n.z,
                    0.546274 * (n.x * n.x - n.y * n.y),
                ]
                for (index, weight) in ([0.282095] + linear + quadratic.map { $0 / 4 }).enumerated() {
                    sums[index] += weight * distance * distance * distance * SIMD3(colour.x, colour.y, colour.z)
                }
            }
        }
        let scale = 32 / Double(6 * places.count * places.count)
        return sums.flatMap { [$0.x, $0.y, $0.z] }.map { $0.isFinite ? Double(Float($0 * scale)) : 0 }
    }
}
