import SceneModel
import ShaderVM

/// 2×2 pixels of one triangle. Those that it does not cover are shaded too, for the sake of derivatives.
struct Quad {
    let x: Int, y: Int
    let triangle: Int
    let coverage: UInt8
}

/// A number for each pixel of a quad.
typealias QuadValues = SIMD4<Double>

/// The screen-space weights of a triangle's three vertices at the pixels of a quad, each divided by its vertex's w.
struct QuadWeights {
    private var first = QuadValues.zero, second = QuadValues.zero, third = QuadValues.zero

    init() {}

    @inline(__always) init(of triangle: UnsafePointer<Triangle>, x: Int, y: Int) {
        let across: QuadValues = Double(x) + QuadValues(0.5, 1.5, 0.5, 1.5)
        let up: QuadValues = Double(y) + QuadValues(0.5, 0.5, 1.5, 1.5)
        let (perX, perY, atOrigin) = (triangle.pointee.perX, triangle.pointee.perY, triangle.pointee.atOrigin)
        first = perX.x * across + perY.x * up + atOrigin.x
        second = perX.y * across + perY.y * up + atOrigin.y
        third = perX.z * across + perY.z * up + atOrigin.z
    }

    /// It is 1/w. Divided by it, they are the perspective-correct weights.
    @inline(__always) var sum: QuadValues { first + second + third }

    @inline(__always) func weighing(_ corners: SIMD3<Double>) -> QuadValues {
        first * corners.x + second * corners.y + third * corners.z
    }

    /// `w` is that of each vertex.
    @inline(__always) func interpolating(
        _ corners: SIMD3<Double>, _ interpolation: Executable.Port.Interpolation, w: @autoclosure () -> SIMD3<Double>
    ) -> QuadValues {
        var shares: QuadWeights = self
        if case .linear = interpolation {
            let w: SIMD3<Double> = w()
            (shares.first, shares.second, shares.third) = (first * w.x, second * w.y, third * w.z)
        }
        return shares.weighing(corners) / shares.sum
    }
}

extension QuadValues {
    @inline(__always) var singles: SIMD4<Float> { SIMD4<Float>(Float(x), Float(y), Float(z), Float(w)) }
}

/// From a depth in clip space to one in the window.
struct DepthMapping {
    private let start: Double
    /// From the near end to the far one.
    let length: Double
    private let clamps: Bool

    init(_ state: DrawState) {
        start = Double(state.depthRange.x)
        length = Double(state.depthRange.y) - start
        clamps = state.clampsDepth
    }

    @inline(__always) func depths(at weights: QuadWeights, of triangle: UnsafePointer<Triangle>) -> QuadValues {
        var shares: QuadValues = 0.5 * weights.weighing(triangle.pointee.z) + 0.5
        if clamps { shares.clamp(lowerBound: .zero, upperBound: .one) }
        return start + length * shares + triangle.pointee.depthOffset
    }
}
