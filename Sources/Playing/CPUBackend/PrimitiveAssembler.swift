import LaneCode
import Pixels
import SceneModel

/// Clips, culls and snaps a draw's primitives into triangles. In a trial it goes other ways that GL allows.
struct PrimitiveAssembler {
    /// x and y are in pixels, still multiplied by w.
    private typealias Corner = SIMD4<Double>

    /// The near and far planes, and a guard band within which the edge functions cannot overflow.
    private static let planes: [Corner] = [
        [0, 0, 1, 1], [0, 0, -1, 1], [1, 0, 0, band], [-1, 0, 0, band], [0, 1, 0, band], [0, -1, 0, band],
    ]
    private static let band = 0x1p20

    let vertices: ShadedVertices
    let size: PixelSize
    let rounding: RoundingModel
    let usesSamples: Bool

    func triangles(of draw: Command.Draw) -> [Triangle] {
        let (indices, primitive) = (draw.mesh.indices, draw.mesh.primitive)
        var list: [Triangle] = []
        for instance in 0..<draw.instances {
            for number in 0..<draw.mesh.primitiveCount {
                func vertex(_ corner: Int) -> Int {
                    Int(indices[primitive.corners * number + corner]) + instance * vertices.perInstance
                }
                switch primitive {
                case .points: addPoint(vertex(0), number: number, to: &list)
                case .lines: addLine(from: vertex(0), to: vertex(1), number: number, to: &list)
                case .triangles:
                    addTriangle(
                        SIMD3(vertex(0), vertex(1), vertex(2)), number: number, cull: draw.state.cull, to: &list)
                }
            }
        }
        return list
    }

    /// To a pixel, on the driver's grid.
    private var steps: Double { Double(1 << rounding.driver.subpixelBits) }

    private func corner(_ vertex: Int, isSnapped: Bool = true) -> Corner {

        var p = vertices.position(vertex)
        p.lowHalf = (p.lowHalf + p.w) * (SIMD2(Double(size.width), Double(size.height)) / 2)
        for axis in 0..<2 where rounding.perturbs || (isSnapped && steps < Double(Triangle.subpixels)) {
            let grid = p[axis] / p.w * steps
            guard abs(grid - grid.rounded()) > 0.02, abs(grid) < 1e12 else { continue }
            let hash =
                (UInt64(truncatingIfNeeded: Int(grid)) &* 0x9E37_79B9 &+ UInt64(rounding.seed)) &* 0xBF58_476D_1CE4_E5B9
            let shift = Double(((hash ^ hash >> 29) &* 0x94D0_49BB_1331_11EB) >> 40) * 0x1p-23 - 1
            p[axis] = (grid + (rounding.perturbs ? shift : 0)).rounded() / steps * p.w
        }
        return p
    }

    /// `outline` is convex, and in pixels.
    private func add(_ whole: Triangle, within outline: [SIMD2<Double>], to list: inout [Triangle]) {
        func snapped(_ index: Int) -> SIMD2<Int> {
            let point = (outline[index] * Double(Triangle.subpixels)).rounded(.toNearestOrEven)
            return SIMD2(Int(point.x), Int(point.y))
        }
        for index in outline.indices.dropFirst(2) {
            let piece = whole.piece(
                snapped(0), snapped(index - 1), snapped(index), size: size, flipsRule: rounding.flipsFillRule)
            if let piece { list.append(piece) }
        }
    }

    private func addTriangle(_ numbers: SIMD3<Int>, number: Int, cull: DrawState.Cull, to list: inout [Triangle]) {
        let corners = [corner(numbers.x), corner(numbers.y), corner(numbers.z)]
        guard corners.allSatisfy({ $0.sum().isFinite }) else { return }
        func across(_ component: Int) -> SIMD3<Double> {
            SIMD3(corners[0][component], corners[1][component], corners[2][component])
        }
        func cross(_ p: SIMD3<Double>, _ q: SIMD3<Double>) -> SIMD3<Double> {
            SIMD3(p.y * q.z - p.z * q.y, p.z * q.x - p.x * q.z, p.x * q.y - p.y * q.x)
        }
        let (x, y, w) = (across(0), across(1), across(3))
        let determinant = (x * cross(y, w)).sum()
        guard determinant != 0, cull != (determinant > 0 ? .front : .back) else { return }
        let whole = Triangle(
            vertices: numbers, number: number, isFrontFacing: determinant > 0, perX: cross(y, w) / determinant,
            perY: cross(w, x) / determinant, atOrigin: cross(x, y) / determinant, z: across(2), w: w)
        add(whole, within: Self.clip(corners).map { $0.lowHalf / $0.w }, to: &list)
    }

    private static func clip(_ corners: [Corner]) -> [Corner] {
        var polygon = corners
        for plane in planes where polygon.contains(where: { ($0 * plane).sum() < 0 }) {
            polygon = polygon.indices.flatMap { index -> [Corner] in
                let (from, to) = (polygon[index], polygon[(index + 1) % polygon.count])
                let (here, there) = ((from * plane).sum(), (to * plane).sum())
                if (here < 0) == (there < 0) { return here < 0 ? [] : [from] }
                // Always from the inside out, so that two triangles cut a shared edge at the same point.
                return here < 0
                    ? [to + (from - to) * there / (there - here)] : [from, from + (to - from) * here / (here - there)]
            }
        }
        return polygon.filter(isInBand)
    }

    private static func isInBand(_ p: Corner) -> Bool { p.w > 0 && max(abs(p.x), abs(p.y)) <= 2 * band * p.w }

    /// A square about its centre. It is dropped whole if that centre is out of sight.
    private func addPoint(_ vertex: Int, number: Int, to list: inout [Triangle]) {
        let (p, clip) = (corner(vertex, isSnapped: false), vertices.position(vertex))
        guard Self.isInBand(p), abs(clip.z) <= clip.w,
            max(abs(clip.x), abs(clip.y)) <= clip.w || rounding.rasterisesOtherwise
        else { return }
        var whole = Triangle(
            vertices: SIMD3(repeating: vertex), number: number, isFrontFacing: true, perX: .zero, perY: .zero,
            atOrigin: SIMD3(0, 0, 1 / p.w), z: SIMD3(repeating: p.z), w: SIMD3(repeating: p.w))
        whole.centre = corner(vertex).lowHalf / p.w
        let outline: [SIMD2<Double>] = [[-1, -1], [1, -1], [1, 1], [-1, 1]]
        let corners = outline.map { p.lowHalf / p.w + $0 * vertices.pointSize(vertex) / 2 }
        add(whole, within: corners.map { ($0 * steps).rounded(.toNearestOrEven) / steps }, to: &list)
    }

    /// One pixel wide: across its length with samples, and otherwise along the nearer axis (OpenGL 4.5, section 14.5).
    private func addLine(from first: Int, to last: Int, number: Int, to list: inout [Triangle]) {
        let (p, q) = (corner(first), corner(last))
        // The shares of the way from p to q at which its visible part begins and ends.
        var (begin, end) = (0.0, 1.0)
        for plane in Self.planes {
            let (here, there) = ((p * plane).sum(), (q * plane).sum())
            if here < 0 { begin = max(begin, there < 0 ? 1 : here / (here - there)) }
            if there < 0 { end = min(end, here < 0 ? 0 : here / (here - there)) }
        }
        let (near, far) = (p + begin * (q - p), p + end * (q - p))
        guard begin < end, Self.isInBand(near), Self.isInBand(far) else { return }
        let (from, to) = (near.lowHalf / near.w, far.lowHalf / far.w)
        let length = ((to - from) * (to - from)).sum().squareRoot()
        guard length > 0 else { return }
        let direction = (to - from) / length
        let major = abs(direction.x) >= abs(direction.y) ? 0 : 1
        var (side, slope) = (SIMD2(-direction.y, direction.x) / 2, direction / length)
        if !usesSamples { side = major == 0 ? [0, 0.5] : [0.5, 0] }
        if !usesSamples, rounding.rasterisesOtherwise {
            slope = .zero
            slope[major] = 1 / (to - from)[major]
        }
        let atNear = SIMD3(1 - begin, 0, begin) / near.w
        let change = SIMD3(1 - end, 0, end) / far.w - atNear
        let whole = Triangle(
            vertices: SIMD3(first, first, last), number: number, isFrontFacing: true, perX: change * slope.x,
            perY: change * slope.y,
            atOrigin: atNear - change * (from * slope).sum(), z: SIMD3(p.z, p.z, q.z), w: SIMD3(p.w, p.w, q.w))
        // A pixel is drawn if the line leaves the diamond within it. So an end inside one counts as before that pixel.
        func moved(_ point: SIMD2<Double>) -> SIMD2<Double> {
            let offset = point - point.rounded(.down) - 0.5
            guard !usesSamples, !rounding.rasterisesOtherwise, abs(offset.x) + abs(offset.y) < 0.5 else { return point }
            return point - direction * (offset[major] / direction[major] + 0.5 / abs(direction[major]))
        }
        let (start, stop) = (moved(from), moved(to))
        if ((stop - start) * direction).sum() > 0 {
            add(whole, within: [start - side, stop - side, stop + side, start + side], to: &list)
        }
    }
}
