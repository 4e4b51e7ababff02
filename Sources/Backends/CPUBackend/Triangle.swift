import LaneCode
import Pixels
import SceneModel

/// A triangle, or a piece of one that was clipped, ready to be rasterised.
struct Triangle {
    /// Positions are snapped to 1/256 of a pixel, as on desktop GPUs.
    private static let subpixels = 256

    /// The unclipped triangle's. The last provides flat varyings.
    let vertices: SIMD3<Int>
    let number: Int
    let isFrontFacing: Bool
    private(set) var columns = 0..<0
    private(set) var rows = 0..<0
    /// A pixel is inside where a·x + b·y + c is not negative for each of the three edges.
    private var a = SIMD3<Int>.zero, b = SIMD3<Int>.zero, c = SIMD3<Int>.zero
    /// The vertices' screen-space weights, each divided by its w, are linear in the pixel's position.
    private let perX: SIMD3<Double>, perY: SIMD3<Double>, atOrigin: SIMD3<Double>
    let z: SIMD3<Double>, w: SIMD3<Double>

    @inline(__always) func covers(_ x: Int, _ y: Int) -> Bool {
        let distances = a &* x &+ b &* y &+ c
        return distances.x | distances.y | distances.z >= 0
    }

    /// It is convex, so the corners tell.
    func covers(columns: Range<Int>, rows: Range<Int>) -> Bool {
        let (left, right, bottom, top) = (
            columns.lowerBound, columns.upperBound - 1, rows.lowerBound, rows.upperBound - 1
        )
        return covers(left, bottom) && covers(right, bottom) && covers(left, top) && covers(right, top)
    }

    /// Their sum is 1/w; divided by it, they are the perspective-correct weights.
    @inline(__always) func weights(_ x: Int, _ y: Int) -> SIMD3<Double> {
        perX * (Double(x) + 0.5) + perY * (Double(y) + 0.5) + atOrigin
    }

    /// Clips, culls and snaps one triangle. In a trial, snapping and the fill rule go other ways that GL allows.
    static func append(
        _ vertices: SIMD3<Int>, number: Int, of shaded: ShadedVertices, size: PixelSize, cull: DrawState.Cull,
        rounding: RoundingModel, to list: inout [Triangle]
    ) {
        let scale = SIMD2(Double(size.width), Double(size.height)) / 2
        let steps = Double(1 << rounding.driver.subpixelBits)
        // x and y in pixels, still multiplied by w.
        let corners = (0..<3).map { index -> SIMD4<Double> in
            var p = shaded.position(vertices[index])
            p.lowHalf = (p.lowHalf + p.w) * scale
            for axis in 0..<2 where rounding.perturbs || steps < Double(subpixels) {
                let grid = p[axis] / p.w * steps
                guard abs(grid - grid.rounded()) > 0.02, abs(grid) < 1e12 else { continue }
                let hash =
                    (UInt64(truncatingIfNeeded: Int(grid)) &* 0x9E37_79B9 &+ UInt64(rounding.seed))
                    &* 0xBF58_476D_1CE4_E5B9
                let shift = Double(((hash ^ hash >> 29) &* 0x94D0_49BB_1331_11EB) >> 40) * 0x1p-23 - 1
                p[axis] = (grid + (rounding.perturbs ? shift : 0)).rounded() / steps * p.w
            }
            return p
        }
        guard corners.allSatisfy({ $0.sum().isFinite }) else { return }
        func across(_ component: Int) -> SIMD3<Double> {
            SIMD3(corners[0][component], corners[1][component], corners[2][component])
        }
        func cross(_ p: SIMD3<Double>, _ q: SIMD3<Double>) -> SIMD3<Double> {
            p[SIMD3(1, 2, 0)] * q[SIMD3(2, 0, 1)] - p[SIMD3(2, 0, 1)] * q[SIMD3(1, 2, 0)]
        }
        let (x, y, w) = (across(0), across(1), across(3))
        let determinant = (x * cross(y, w)).sum()
        guard determinant != 0, cull != (determinant > 0 ? .front : .back) else { return }
        let whole = Triangle(
            vertices: vertices, number: number, isFrontFacing: determinant > 0, perX: cross(y, w) / determinant,
            perY: cross(w, x) / determinant, atOrigin: cross(x, y) / determinant, z: across(2), w: w)
        let points = clip(corners).map { p in
            SIMD2<Int>((p.lowHalf / p.w * Double(subpixels)).rounded(.toNearestOrEven))
        }
        for index in points.indices.dropFirst(2) {
            if let piece = whole.piece(
                [points[0], points[index - 1], points[index]], size: size, flipsRule: rounding.flipsFillRule)
            {
                list.append(piece)
            }
        }
    }

    /// To the near and far planes, and to a guard band within which the edge functions cannot overflow.
    private static func clip(_ corners: [SIMD4<Double>]) -> [SIMD4<Double>] {
        let band = 0x1p20
        let planes: [SIMD4<Double>] = [
            [0, 0, 1, 1], [0, 0, -1, 1], [1, 0, 0, band], [-1, 0, 0, band], [0, 1, 0, band], [0, -1, 0, band],
        ]
        var polygon = corners
        for plane in planes where polygon.contains(where: { ($0 * plane).sum() < 0 }) {
            polygon = polygon.indices.flatMap { index -> [SIMD4<Double>] in
                let (from, to) = (polygon[index], polygon[(index + 1) % polygon.count])
                let (here, there) = ((from * plane).sum(), (to * plane).sum())
                if (here < 0) == (there < 0) { return here < 0 ? [] : [from] }
                // Always from the inside out, so that two triangles cut a shared edge at the same point.
                return here < 0
                    ? [to + (from - to) * there / (there - here)] : [from, from + (to - from) * here / (here - there)]
            }
        }
        return polygon.filter { $0.w > 0 && max(abs($0.x), abs($0.y)) <= 2 * band * $0.w }
    }

    private func piece(_ points: [SIMD2<Int>], size: PixelSize, flipsRule: Bool) -> Triangle? {
        let (first, second) = (points[1] &- points[0], points[2] &- points[0])
        let turn = (first.x * second.y - first.y * second.x).signum()
        let low = pointwiseMax(points.reduce(points[0], pointwiseMin) &>> 8, .zero)
        let high = pointwiseMin(points.reduce(points[0], pointwiseMax) &>> 8 &+ 1, SIMD2(size.width, size.height))
        guard turn != 0, low.x < high.x, low.y < high.y else { return nil }
        var piece = self
        piece.columns = low.x..<high.x
        piece.rows = low.y..<high.y
        for edge in 0..<3 {
            let (from, to) = (points[edge], points[(edge + 1) % 3])
            let normal = SIMD2(from.y - to.y, to.x - from.x) &* turn
            // The fill rule: of two triangles that share an edge, exactly one owns the pixel centres on it.
            let ownsEdge = (normal.x > 0 || (normal.x == 0 && normal.y > 0)) != flipsRule
            piece.a[edge] = normal.x * Self.subpixels
            piece.b[edge] = normal.y * Self.subpixels
            piece.c[edge] = (normal &* (Self.subpixels / 2 &- from)).wrappedSum() - (ownsEdge ? 0 : 1)
        }
        return piece
    }
}
