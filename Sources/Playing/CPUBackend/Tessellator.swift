import SceneModel

/// The points and primitives of one patch.
struct Tessellation {
    /// u and v.
    fileprivate(set) var points: [SIMD2<Float>] = []
    fileprivate(set) var primitives: Primitives
    private var numbers: [SIMD3<Int>: Int] = [:]

    fileprivate init(corners: Int) { primitives = Primitives(corners: corners) }

    /// The number of a point, which is added if it is new. `name` tells apart those that lie in one place.
    fileprivate mutating func point(_ name: SIMD3<Int>, at u: Subdivision.Fixed, _ v: Subdivision.Fixed) -> Int {
        if let known = numbers[name] { return known }
        numbers[name] = points.count
        points.append(SIMD2(Float(u), Float(v)) / Float(Subdivision.one))
        return points.count - 1
    }
}

/// Cuts patches up, as OpenGL 4.5 says in section 11.2.2. Where that leaves a choice, it joins the rings as desktop
/// drivers do.
struct Tessellator {
    /// The points along each side of a ring, both corners included.
    private typealias Ring = [[Int]]

    private let layout: ShaderInterface.PrimitiveLayout
    private var made: Tessellation
    /// Neighbouring patches often have the same levels.
    private var latestLevels: [Float] = []

    init(_ layout: ShaderInterface.PrimitiveLayout) {
        self.layout = layout
        made = Tessellation(corners: layout.tessellatedCorners)
    }

    /// Among the four outer levels and the two inner.
    var usedLevels: [Int] {
        layout.domain == .isolines ? [0, 1] : layout.domain == .triangles ? [0, 1, 2, 4] : Array(0..<6)
    }

    mutating func tessellate(_ levels: [Float]) -> Tessellation {
        guard levels != latestLevels else { return made }
        latestLevels = levels
        made = Tessellation(corners: layout.tessellatedCorners)
        guard usedLevels.allSatisfy({ $0 >= 4 || levels[$0] > 0 }) else { return made }
        let outer: [Subdivision] = usedLevels.filter { $0 < 4 }.map { Subdivision(level: levels[$0], layout.spacing) }
        let isWhole: Bool = usedLevels.allSatisfy { Subdivision(level: levels[$0], layout.spacing).segments == 1 }
        let inner: [Subdivision] = levels.suffix(2).map { Subdivision(level: $0, layout.spacing, isInner: !isWhole) }
        switch layout.domain {
        case .isolines: addLines(across: Subdivision(level: levels[0], .equal), along: outer[1])
        case .triangles: addTriangle(outer: outer, inner: inner[0])
        case .quads: addQuad(outer: outer, across: inner[0], up: inner[1])
        }
        if layout.makesPoints { for point in made.points.indices { made.primitives.append([point]) } }
        return made
    }

    private mutating func addLines(across: Subdivision, along: Subdivision) {
        for line in 0..<across.segments {
            let points: [Int] = (0...along.segments).map { made.point([line, $0, 0], at: along[$0], across[line]) }
            for (from, to) in zip(points, points.dropFirst()) where !layout.makesPoints {
                made.primitives.append([from, to])
            }
        }
    }

    /// The sides run from v = 1 to w = 1, on to u = 1, and back.
    private mutating func addTriangle(outer: [Subdivision], inner: Subdivision) {
        let one: Int = Subdivision.one
        let rings: [Ring] = (0...inner.segments / 2).map { ring in
            // A ring's corners lie two thirds as far in as its first points do along the edge.
            let inset: Int = (inner[ring] * (2 * one + 2) / 3 + one / 2) / one
            return (0..<3).map { side in
                let edge: Subdivision = ring == 0 ? outer[side] : inner
                let steps: Int = edge.segments - 2 * ring
                return (0...steps).map { step in
                    guard steps > 0 else { return made.point([ring, 0, 0], at: one / 3, one / 3) }
                    let (side, step) = step == steps ? ((side + 1) % 3, 0) : (side, step)
                    let edge: Subdivision = ring == 0 ? outer[side] : inner
                    let along: Int = edge[side == 1 ? ring + step : edge.segments - ring - step] - (inset + 1) / 2
                    let (u, v) = side == 0 ? (inset, along) : side == 1 ? (along, inset) : (along, one - along - inset)
                    return made.point([ring, side, step], at: u, v)
                }
            }
        }
        join(rings)
        if inner.isOdd, let middle = rings.last { add(middle[0][0], middle[1][0], middle[2][0]) }
    }

    /// The sides run from the corner where only v is 1, through the origin, and round.
    private mutating func addQuad(outer: [Subdivision], across: Subdivision, up: Subdivision) {
        let (one, depth) = (Subdivision.one, min(across.segments, up.segments) / 2)
        let border: Ring = (0..<4).map { side in
            (0...outer[side].segments).map { step in
                let (side, step) = step == outer[side].segments ? ((side + 1) % 4, 0) : (side, step)
                let along: Int = outer[side][step]
                let (u, v) = [(0, one - along), (along, 0), (one, along), (one - along, one)][side]
                return made.point([0, side, step], at: u, v)
            }
        }
        let inside: [Ring] = (0..<depth).map { index in
            let (columns, rows) = (index + 1...across.segments - index - 1, index + 1...up.segments - index - 1)
            let sides: [[(Int, Int)]] = [
                rows.reversed().map { (columns.lowerBound, $0) }, columns.map { ($0, rows.lowerBound) },
                rows.map { (columns.upperBound, $0) }, columns.reversed().map { ($0, rows.upperBound) },
            ]
            return sides.map { $0.map { made.point([1, $0, $1], at: across[$0], up[$1]) } }
        }
        join([border] + inside)
        let middle: Ring = inside.last ?? border
        guard middle[0].count > 1, middle[1].count > 1 else { return }
        // A strip of quads is left.
        let isWide: Bool = across.segments > up.segments
        let (near, far) = isWide ? (middle[1], middle[3]) : (middle[0], middle[2])
        let turned: Int? = !isWide && up.isOdd ? near.count / 2 - 1 : nil
        addStrip(outside: near, inside: far.reversed()) { $0 == turned }
    }

    private mutating func join(_ rings: [Ring]) {
        for (index, (outer, inner)) in zip(rings, rings.dropFirst()).enumerated() {
            for (outside, inside) in zip(outer, inner) {
                guard index > 0 else {
                    addTransition(outside: outside, inside: inside)
                    continue
                }
                add(outside[0], outside[1], inside[0])
                addStrip(outside: outside.dropFirst().dropLast(), inside: inside) { $0 < inside.count / 2 }
                add(outside[inside.count], outside[inside.count + 1], inside[inside.count - 1])
            }
        }
    }

    /// Between two rows of as many points. A quad's diagonal starts on the outside if `startsOutside`.
    private mutating func addStrip(outside: [Int], inside: [Int], startsOutside: (Int) -> Bool) {
        for quad in 0..<inside.count - 1 {
            let (a, b, c, d) = (outside[quad], outside[quad + 1], inside[quad + 1], inside[quad])
            if startsOutside(quad) {
                add(a, c, d)
                add(a, b, c)
            } else {
                add(d, a, b)
                add(d, b, c)
            }
        }
    }

    /// Between an outer edge and the first ring. Each half takes its segments in the order in which they came to be, as
    /// the marks of a ruler do, so that a triangle stays where it is while the levels change.
    private mutating func addTransition(outside: [Int], inside: [Int]) {
        var (out, within) = (0, 0)
        func stepOutside() {
            add(outside[out], outside[out + 1], inside[within])
            out += 1
        }
        func stepInside() {
            add(inside[within], outside[out], inside[within + 1])
            within += 1
        }
        let most = Int(Subdivision.greatestLevel) / 2
        let births: [Int] = (1..<most).map { (most + $0) >> ($0.trailingZeroBitCount + 1) }
        let (outerHalf, innerHalf) = ((outside.count - 1) / 2, (inside.count + 1) / 2)
        if outerHalf > 0 { stepOutside() }
        for birth in births {
            if birth < innerHalf { stepInside() }
            if birth < outerHalf { stepOutside() }
        }
        if inside.count % 2 == 0 { stepInside() }
        if outside.count % 2 == 0 { stepOutside() }
        for birth in births.reversed() {
            if birth < outerHalf { stepOutside() }
            if birth < innerHalf { stepInside() }
        }
        if outerHalf > 0 { stepOutside() }
    }

    /// The corners run anticlockwise, with u to the right and v up.
    private mutating func add(_ a: Int, _ b: Int, _ c: Int) {
        if !layout.makesPoints { made.primitives.append(layout.isClockwise ? [a, c, b] : [a, b, c]) }
    }
}
