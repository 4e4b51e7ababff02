import LaneCode
import Pixels
import Platform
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
    /// So many primitives are set up at a time, which keeps them in the cache.
    static let batch = 4096

    /// The pixels that may be drawn.
    let bounds: PixelBox
    private let draw: Command.Draw
    private let vertices: ShadedVertices
    private let layers: Int
    private let planes: [Corner]
    private let rounding: RoundingModel
    private let usesSamples: Bool
    private let halfSize: SIMD2<Double>, origin: SIMD2<Double>
    /// To a pixel, on the driver's grid.
    private let steps: Double
    private let perturbs: Bool, flipsFillRule: Bool
    private let isAnticlockwise: Bool, cullsFront: Bool, cullsBack: Bool, isSolid: Bool

    init(
        _ draw: Command.Draw, of vertices: ShadedVertices, on layout: ImageLayout, rounding: RoundingModel,
        usesSamples: Bool
    ) {
        self.draw = draw
        self.vertices = vertices
        self.rounding = rounding
        self.usesSamples = usesSamples
        layers = layout.layers
        let viewport: PixelBox = draw.viewport ?? PixelBox(layout.size)
        halfSize = SIMD2(Double(viewport.columns.count), Double(viewport.rows.count)) / 2
        origin = SIMD2(Double(viewport.columns.lowerBound), Double(viewport.rows.lowerBound))
        steps = Double(1 << rounding.driver.subpixelBits)
        (perturbs, flipsFillRule) = (rounding.perturbs, rounding.flipsFillRule)
        (isAnticlockwise, isSolid) = (draw.state.front == .anticlockwise, draw.state.fill == .solid)
        (cullsFront, cullsBack) = (draw.state.cull == .front, draw.state.cull == .back)
        bounds = PixelBox(layout.size).clamped(to: viewport).clamped(to: draw.scissor)
        planes = Array(Self.planes.dropFirst(draw.state.clampsDepth ? 2 : 0))
    }

    /// Of some of the primitives.
    func triangles(of primitives: Primitives, in range: Range<Int>) throws -> [Triangle] {
        let usual: Int = range.count * (primitives.corners < 3 ? 2 : 1)
        if range.count > Self.batch {
            try Memory.require(MemoryLayout<Triangle>.stride * usual, for: "a draw of \(range.count) primitives")
        }
        var list: [Triangle] = []
        list.reserveCapacity(usual)
        for index in range {
            let (number, first) = (Int(primitives.numbers[index]), list.count)
            func vertex(_ corner: Int) -> Int { primitives.vertex(corner, of: index) }
            switch primitives.corners {
            case 1: addPoint(vertex(0), number: number, to: &list)
            case 2: addLine(from: vertex(0), to: vertex(1), number: number, to: &list)
            default: addTriangle(SIMD3(vertex(0), vertex(1), vertex(2)), number: number, to: &list)
            }
            guard draw.isLayered else { continue }
            let layer: Int = min(vertices.layer(vertex(primitives.corners - 1)), layers - 1)
            for piece in first..<list.count { list[piece].layer = layer }
        }
        return list
    }

    @inline(__always) private func corner(_ vertex: Int, isSnapped: Bool = true) -> Corner {
        var p = vertices.position(vertex)
        p.lowHalf = (p.lowHalf + p.w) * halfSize + p.w * origin
        return perturbs || (isSnapped && steps < Double(Triangle.subpixels)) ? onDriversGrid(p) : p
    }

    private func onDriversGrid(_ corner: Corner) -> Corner {
        var p: Corner = corner
        for axis in 0..<2 {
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
        for index in outline.indices.dropFirst(2) {
            add(whole, between: outline[0], outline[index - 1], outline[index], to: &list)
        }
    }

    @inline(__always) private func add(
        _ whole: Triangle, between p: SIMD2<Double>, _ q: SIMD2<Double>, _ r: SIMD2<Double>, to list: inout [Triangle]
    ) {
        func snapped(_ point: SIMD2<Double>) -> SIMD2<Int> {
            // Adding this rounds to a whole number, with ties to even, and leaves that number in the low bits.
            let shift: Double = 0x1.8p52
            let fine: SIMD2<Double> = point * Double(Triangle.subpixels) + shift
            return unsafeBitCast(fine, to: SIMD2<Int>.self) &- Int(shift.bitPattern)
        }
        let (p, q, r) = (snapped(p), snapped(q), snapped(r))
        guard let box = Triangle.box(around: p, q, r, within: bounds, usesSamples: usesSamples) else { return }
        let piece: Triangle? = whole.piece(p, q, r, in: box, flipsRule: flipsFillRule)
        if let piece { list.append(piece) }
    }

    private func addTriangle(_ numbers: SIMD3<Int>, number: Int, to list: inout [Triangle]) {
        let (p, q, r) = (corner(numbers.x), corner(numbers.y), corner(numbers.z))
        guard p.sum().isFinite, q.sum().isFinite, r.sum().isFinite else { return }
        func cross(_ p: SIMD3<Double>, _ q: SIMD3<Double>) -> SIMD3<Double> {
            SIMD3(p.y * q.z - p.z * q.y, p.z * q.x - p.x * q.z, p.x * q.y - p.y * q.x)
        }
        let (x, y, w) = (SIMD3(p.x, q.x, r.x), SIMD3(p.y, q.y, r.y), SIMD3(p.w, q.w, r.w))
        let determinant = (x * cross(y, w)).sum()
        let isFrontFacing: Bool = (determinant > 0) == isAnticlockwise
        guard determinant != 0, !(isFrontFacing ? cullsFront : cullsBack) else { return }
        var whole = Triangle(
            vertices: numbers, number: number, isFrontFacing: isFrontFacing, perX: cross(y, w) / determinant,
            perY: cross(w, x) / determinant, atOrigin: cross(x, y) / determinant, z: SIMD3(p.z, q.z, r.z), w: w)
        if draw.state.polygonOffset != .zero { whole.depthOffset = depthOffset(of: whole) }
        guard isSolid else { return addOutline(of: whole, to: &list) }
        guard Self.needsNoClipping(p), Self.needsNoClipping(q), Self.needsNoClipping(r) else {
            return add(whole, within: clip([p, q, r]).map { $0.lowHalf / $0.w }, to: &list)
        }
        add(whole, between: p.lowHalf / p.w, q.lowHalf / q.w, r.lowHalf / r.w, to: &list)
    }

    private static func needsNoClipping(_ p: Corner) -> Bool {
        p.w > 0 && abs(p.z) <= p.w && max(abs(p.x), abs(p.y)) <= band * p.w
    }

    /// OpenGL 4.5, section 14.6.5, for depths that are floats.
    private func depthOffset(of triangle: Triangle) -> Double {
        let (range, offset) = (SIMD2<Double>(draw.state.depthRange), SIMD2<Double>(draw.state.polygonOffset))
        let steps: [SIMD2<Int>] = [[Triangle.subpixels, 0], [0, Triangle.subpixels]]
        let slope: Double = steps.map { abs(triangle.depthChange(over: $0) * (range.y - range.x)) }.max() ?? 0
        let depths: SIMD3<Double> = range.x + (range.y - range.x) * (0.5 * triangle.z / triangle.w + 0.5)
        return offset.x * slope + offset.y * Double(Float(min(max(depths.max(), 0), 1)).ulp)
    }

    private func addOutline(of whole: Triangle, to list: inout [Triangle]) {
        let first: Int = list.count
        for side in 0..<3 {
            if draw.state.fill == .points {
                addPoint(whole.vertices[side], number: whole.number, to: &list)
            } else {
                addLine(from: whole.vertices[side], to: whole.vertices[(side + 1) % 3], number: whole.number, to: &list)
            }
        }
        for piece in first..<list.count {
            (list[piece].isFrontFacing, list[piece].depthOffset) = (whole.isFrontFacing, whole.depthOffset)
        }
    }

    private func clip(_ corners: [Corner]) -> [Corner] {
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
        return polygon.filter(Self.isInBand)
    }

    private static func isInBand(_ p: Corner) -> Bool { p.w > 0 && max(abs(p.x), abs(p.y)) <= 2 * band * p.w }

    /// A square about its centre. It is dropped whole if that centre is out of sight.
    private func addPoint(_ vertex: Int, number: Int, to list: inout [Triangle]) {
        let (p, clip) = (corner(vertex, isSnapped: false), vertices.position(vertex))
        guard Self.isInBand(p), abs(clip.z) <= clip.w || draw.state.clampsDepth,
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
        for plane in planes {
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
