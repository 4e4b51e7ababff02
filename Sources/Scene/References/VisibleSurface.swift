/// Finds the nearest of many triangles at any point of a picture. Those that reach behind the eye are left out.
struct VisibleSurface {
    /// x and y are in pixels, z grows with distance, and w is what they have been divided by.
    typealias Corner = SIMD4<Double>

    private static let cell = 8.0

    private let corners: [Corner]
    private let triangles: [SIMD3<Int>]
    private var cells: [SIMD2<Int>: [Int]] = [:]

    init(corners: [Corner], triangles: [SIMD3<Int>], frame: SIMD2<Double>, dropsBackFaces: Bool) {
        // As a rasteriser does.
        self.corners = corners.map {
            Corner(lowHalf: ($0.lowHalf * 256).rounded(.toNearestOrEven) / 256, highHalf: $0.highHalf)
        }
        self.triangles = triangles
        for (number, triangle) in triangles.enumerated() {
            let points = (0..<3).map { self.corners[triangle[$0]] }
            guard points.allSatisfy({ $0.w > 0 && $0.sum().isFinite }), !dropsBackFaces || isFrontFacing(number) else {
                continue
            }
            func cell(_ pick: (SIMD2<Double>, SIMD2<Double>) -> SIMD2<Double>, margin: Double) -> SIMD2<Int> {
                let extreme = points.map(\.lowHalf).reduce(points[0].lowHalf, pick) + margin
                return SIMD2<Int>(extreme.clamped(lowerBound: .zero, upperBound: frame) / Self.cell)
            }
            let (low, high) = (cell(pointwiseMin, margin: -0.1), cell(pointwiseMax, margin: 0.1))
            for y in low.y...high.y { for x in low.x...high.x { cells[SIMD2(x, y), default: []].append(number) } }
        }
    }

    func nearest(at point: SIMD2<Double>) -> (triangle: Int, depth: Double)? {
        var best: (triangle: Int, depth: Double)?
        for number in cells[SIMD2<Int>(point / Self.cell)] ?? [] {
            let areas = areas(of: number, at: point)
            guard areas.sum() != 0, (areas / areas.sum()).min() >= 0 else { continue }
            let depth = (areas * component(2, of: number)).sum() / areas.sum()
            if depth < best?.depth ?? .infinity { best = (number, depth) }
        }
        return best
    }

    func isFrontFacing(_ triangle: Int) -> Bool { areas(of: triangle, at: .zero).sum() > 0 }

    /// A value of the vertices, in perspective. The point may lie outside the triangle.
    func interpolate(_ values: [SIMD3<Double>], over triangle: Int, at point: SIMD2<Double>) -> SIMD3<Double> {
        let weights = areas(of: triangle, at: point) / component(3, of: triangle)
        return (0..<3).reduce(.zero) { $0 + weights[$1] * values[triangles[triangle][$1]] } / weights.sum()
    }

    private func component(_ index: Int, of triangle: Int) -> SIMD3<Double> {
        let numbers = triangles[triangle]
        return SIMD3(corners[numbers.x][index], corners[numbers.y][index], corners[numbers.z][index])
    }

    /// Twice the area that the point makes with the edge across from each corner.
    private func areas(of triangle: Int, at point: SIMD2<Double>) -> SIMD3<Double> {
        (component(0, of: triangle) - point.x).cross(component(1, of: triangle) - point.y)
    }
}

extension SIMD3<Double> {
    func dot(_ other: Self) -> Double { (self * other).sum() }
    func cross(_ o: Self) -> Self { Self(y * o.z - z * o.y, z * o.x - x * o.z, x * o.y - y * o.x) }
    var length: Double { dot(self).squareRoot() }
    var unit: Self { length > 0 ? self / length : self }
}
