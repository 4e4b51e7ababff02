import SceneModel

/// A triangle, ready to be rasterised. It may be a piece of one that was clipped, or half of a point or a line.
struct Triangle {
    /// Positions are snapped to 1/256 of a pixel, as on desktop GPUs.
    static let subpixels = 256

    /// The whole primitive's. The last provides flat varyings.
    let vertices: SIMD3<Int>
    let number: Int
    var isFrontFacing: Bool
    /// The vertices' screen-space weights, each divided by its w, are linear in the pixel's position.
    let perX: SIMD3<Double>, perY: SIMD3<Double>, atOrigin: SIMD3<Double>
    let z: SIMD3<Double>, w: SIMD3<Double>
    /// Of a point, in pixels.
    var centre = SIMD2<Double>.zero
    /// Among those of a layered draw.
    var layer = 0
    /// From polygon offset.
    var depthOffset: Double = 0
    var columns = 0..<0
    var rows = 0..<0
    /// A pixel is inside where a·x + b·y + c is not negative for each of the three edges.
    var a = SIMD3<Int>.zero, b = SIMD3<Int>.zero, c = SIMD3<Int>.zero

    @inline(__always) func covers(_ x: Int, _ y: Int) -> Bool {
        let distances = a &* x &+ b &* y &+ c
        return distances.x | distances.y | distances.z >= 0
    }

    /// `offset` is in subpixels from the pixel's centre.
    @inline(__always) func covers(_ x: Int, _ y: Int, offset: SIMD2<Int>) -> Bool {
        let distances = a &* x &+ b &* y &+ c &+ (a &* offset.x &+ b &* offset.y) &>> 8
        return distances.x | distances.y | distances.z >= 0
    }

    /// A bit for each covered pixel of the quad that starts here, in the order of its lanes.
    @inline(__always) func coverage(ofQuad x: Int, _ y: Int, offset: SIMD2<Int> = .zero) -> UInt8 {
        var outside = SIMD4<Int>.zero
        for edge in 0..<3 {
            let (across, up) = (a[edge], b[edge])
            let first: Int = across &* x &+ up &* y &+ c[edge] &+ (across &* offset.x &+ up &* offset.y) &>> 8
            outside |= SIMD4(first, first &+ across, first &+ up, first &+ across &+ up)
        }
        return (outside.x < 0 ? 0 : 1) | (outside.y < 0 ? 0 : 2) | (outside.z < 0 ? 0 : 4) | (outside.w < 0 ? 0 : 8)
    }

    /// It is convex, so the corners tell.
    func covers(columns: Range<Int>, rows: Range<Int>) -> Bool {
        let (left, right, bottom, top) = (
            columns.lowerBound, columns.upperBound - 1, rows.lowerBound, rows.upperBound - 1
        )
        return covers(left, bottom) && covers(right, bottom) && covers(left, top) && covers(right, top)
    }

    /// Whether the box lies wholly outside one of the edges, at the centres of its pixels.
    @inline(__always) func misses(columns: Range<Int>, rows: Range<Int>) -> Bool {
        func isOutside(_ edge: Int) -> Bool {
            let x: Int = a[edge] > 0 ? columns.upperBound &- 1 : columns.lowerBound
            let y: Int = b[edge] > 0 ? rows.upperBound &- 1 : rows.lowerBound
            return a[edge] &* x &+ b[edge] &* y &+ c[edge] < 0
        }
        return isOutside(0) || isOutside(1) || isOutside(2)
    }

    /// How much greater the window's depth is at an offset in subpixels.
    func depthChange(over offset: SIMD2<Int>) -> Double {
        0.5 * ((perX * Double(offset.x) + perY * Double(offset.y)) * z).sum() / Double(Self.subpixels)
    }

    /// The pixels whose centres, or samples, may lie between three points in subpixels. Nil if there are none.
    @inline(__always) static func box(
        around p: SIMD2<Int>, _ q: SIMD2<Int>, _ r: SIMD2<Int>, within bounds: PixelBox, usesSamples: Bool
    ) -> PixelBox? {
        let inset: Int = usesSamples ? 0 : subpixels / 2 - 1
        let left: Int = max((min(p.x, q.x, r.x) &+ inset) >> 8, bounds.columns.lowerBound)
        let right: Int = min((max(p.x, q.x, r.x) &- inset) >> 8 &+ 1, bounds.columns.upperBound)
        let bottom: Int = max((min(p.y, q.y, r.y) &+ inset) >> 8, bounds.rows.lowerBound)
        let top: Int = min((max(p.y, q.y, r.y) &- inset) >> 8 &+ 1, bounds.rows.upperBound)
        return left < right && bottom < top ? PixelBox(columns: left..<right, rows: bottom..<top) : nil
    }

    /// The part of the primitive that lies between three points, in subpixels. Nil if that is empty.
    @inline(__always) func piece(_ p: SIMD2<Int>, _ q: SIMD2<Int>, _ r: SIMD2<Int>, in box: PixelBox, flipsRule: Bool)
        -> Triangle?
    {
        let (first, second) = (q &- p, r &- p)
        let turn = (first.x * second.y - first.y * second.x).signum()
        guard turn != 0 else { return nil }
        var piece = self
        piece.columns = box.columns
        piece.rows = box.rows
        @inline(__always) func edge(from: SIMD2<Int>, to: SIMD2<Int>) -> SIMD3<Int> {
            let normal = SIMD2(from.y - to.y, to.x - from.x) &* turn
            // The fill rule: of two triangles that share an edge, exactly one owns the pixel centres on it.
            let ownsEdge = (normal.x > 0 || (normal.x == 0 && normal.y > 0)) != flipsRule
            let start: Int = (normal &* (Self.subpixels / 2 &- from)).wrappedSum() &- (ownsEdge ? 0 : 1)
            return SIMD3(normal.x &* Self.subpixels, normal.y &* Self.subpixels, start)
        }
        let (one, two, three) = (edge(from: p, to: q), edge(from: q, to: r), edge(from: r, to: p))
        piece.a = SIMD3(one.x, two.x, three.x)
        piece.b = SIMD3(one.y, two.y, three.y)
        piece.c = SIMD3(one.z, two.z, three.z)
        return piece
    }
}
