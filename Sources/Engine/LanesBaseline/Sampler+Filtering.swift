import LaneCode
import Pixels

/// A sum of texels.
struct Answer {
    var colour = Colour.zero
    var taint = SIMD4<UInt32>.zero

    @inline(__always) mutating func add(_ index: Int, of level: Texture.Level, weight: Float) {
        // A texel that stands alone keeps its bits: arithmetic would flush a subnormal.
        let texel = level.texels[index]
        colour = weight == 1 && colour == .zero ? texel : colour + weight * texel
        // A weight that 8 bits round to nothing is only the coordinate's own rounding.
        if let taints = level.taints, weight > 0x1p-9 { taint |= taints[index] }
    }
}

/// Filtering within one level.
extension Sampler {
    /// Finds the texels around each point, in the level that its lane has.
    @inline(never) func place(isLinear: Bool) {
        let rows = rows
        let texture = texture
        var spread: Int32 = 0
        eachLane { spread |= rows.level[$0] ^ rows.level[0] }
        if spread != 0 {
            eachLane { lane in
                let size = texture.levels[Int(rows.level[lane])].size
                rows.count(0)[lane] = size.x
                rows.count(1)[lane] = size.y
                rows.count(2)[lane] = size.z
            }
        } else {
            let size = texture.levels[Int(rows.level[0])].size
            eachLane { rows.count(0)[$0] = size.x }
            eachLane { rows.count(1)[$0] = size.y }
            eachLane { rows.count(2)[$0] = size.z }
        }
        place(axis: 0, isLinear: isLinear)
        place(axis: 1, isLinear: isLinear)
        guard !texture.isVolume else { return place(axis: 2, isLinear: isLinear) }
        eachLane { rows.wrapped(2, side: 0)[$0] = rows.texel(2)[$0] }
        eachLane { rows.fraction(2)[$0] = 0 }
    }

    @inline(__always) private func place(axis: Int, isLinear: Bool) {
        let rows = rows
        let (position, texel, count) = (rows.fraction(axis), rows.texel(axis), rows.count(axis))
        let centre: Float = isLinear ? 0.5 : 0
        let offset = lookup.pointee.offset[axis]
        if let unit = texture.unit {
            placeOnGrid(position, axis: axis, isLinear: isLinear, as: unit)
        } else if texture.isRectangle {
            eachLane { position[$0] = rows.point(axis)[$0].limited - centre }
        } else {
            eachLane { position[$0] = (rows.point(axis)[$0] * Float(count[$0])).limited - centre }
        }
        if rounding.perturbs { perturb(position, axis: axis, isLinear: isLinear) }
        eachLane { texel[$0] = Int32(position[$0].roundedDown) &+ offset }
        if isLinear { eachLane { position[$0] -= position[$0].roundedDown } } else { eachLane { position[$0] = 0 } }

        let (first, second) = (rows.wrapped(axis, side: 0), rows.wrapped(axis, side: 1))
        if clamps(axis) {
            eachLane { first[$0] = min(max(texel[$0], 0), count[$0] &- 1) }
            eachLane { second[$0] = min(max(texel[$0] &+ 1, 0), count[$0] &- 1) }
            return
        }
        let doubling: Int32 = mirrors(axis) ? 1 : 0
        @inline(__always) func period(_ lane: Int) -> Int32 { count[lane] &<< doubling }
        let side = texture.levels[0].size[axis]
        if side & (side &- 1) == 0 {
            eachLane { first[$0] = texel[$0] & (period($0) &- 1) }
        } else {
            // A float64 quotient of 32-bit integers rounds down to the right answer.
            eachLane {
                first[$0] = texel[$0] &- period($0) &* Int32((Double(texel[$0]) / Double(period($0))).rounded(.down))
            }
        }
        eachLane { second[$0] = choose(first[$0] &+ 1 == period($0), 0, first[$0] &+ 1) }
        guard mirrors(axis) else { return }
        eachLane { first[$0] = min(first[$0], period($0) &- 1 &- first[$0]) }
        eachLane { second[$0] = min(second[$0], period($0) &- 1 &- second[$0]) }
    }

    @inline(__always) private func perturb(_ position: Rows.Row<Float>, axis: Int, isLinear: Bool) {
        let slack = rows.noise
        makeNoise(UInt32(axis))
        if rounding.usesFloatWeights, !texture.hasBytes {
            // Software filters floats with float weights, where the position's last bit can let in a huge neighbour.
            return eachLane { position[$0] += (slack[$0] * 1.5).rounded() * (position[$0].magnitude + 0.5).ulp }
        }
        eachLane { position[$0] *= 256 }
        if rounding.isLikely { eachLane { slack[$0] = choose(position[$0] == position[$0].roundedDown, 0, slack[$0]) } }
        if isLinear {
            eachLane { lane in
                let texels = position[lane].rounded() / 256
                slack[lane] = choose(texels == texels.roundedDown, 0, slack[lane])
            }
        }
        eachLane { position[$0] = (position[$0] + 0.75 * slack[$0]).rounded() / 256 }
    }

    /// Adds each lane's level to its answer, with its weight.
    @inline(never) func addLevel(to lanes: UInt8) {
        let rows = rows
        let texture = texture
        place(isLinear: texture.interpolates)
        let corners = !texture.interpolates ? 1 : texture.isVolume ? 8 : 4
        weigh(corner: 0)
        if corners > 1 {
            weigh(corner: 1)
            weigh(corner: 2)
            weigh(corner: 3)
        }
        if corners > 4 { for corner in 4..<8 { weigh(corner: corner) } }

        let hasSeams = texture.isCube && !texture.isNearest
        if let unit = texture.unit {
            weighInFixedPoint(corners: corners)
            if texture.floatBits != 0 { return addFloats(to: lanes, corners: corners, hasSeams: hasSeams, as: unit) }
        }
        let isPlain = corners == 4 && !hasSeams && texture.levels[0].taints == nil
        // A GPU multiplies by a weight of zero too, which spreads a neighbour's NaN.
        let leastShare: Float = rounding.perturbs && !texture.hasBytes ? -1 : 0
        eachLane(of: lanes) { lane in
            let level = texture.levels[Int(rows.level[lane])]
            let weight = rows.weight[lane]
            // Only a share of 0 or 1 needs care, and only with texels that may be NaN or subnormal.
            if isPlain, texture.hasBytes || isBetweenTexels(lane) {
                @inline(__always) func term(_ corner: Int) -> Colour {
                    (weight * rows.share(corner)[lane]) * level.texels[Int(rows.index(corner)[lane])]
                }
                rows.colours[lane] = rows.colours[lane] + term(0) + term(1) + term(2) + term(3)
                return
            }
            var answer = Answer(colour: rows.colours[lane], taint: rows.taints[lane])
            let isAtSeam = hasSeams && isAtEdge(lane, of: level, corners: corners)
            for corner in 0..<corners where rows.share(corner)[lane] > leastShare {
                let weight = weight * rows.share(corner)[lane]
                if isAtSeam {
                    answer = adding(corner: corner, lane: lane, weight: weight, to: answer)
                } else {
                    answer.add(Int(rows.index(corner)[lane]), of: level, weight: weight)
                }
            }
            rows.colours[lane] = answer.colour
            rows.taints[lane] = answer.taint
        }
        if rounding.perturbs, texture.hasBytes { addByteErrors(to: lanes, hasSeams: hasSeams) }
    }

    @inline(__always) func isAtEdge(_ lane: Int, of level: Texture.Level, corners: Int) -> Bool {
        corners == 1 || rows.index(3)[lane] != rows.index(0)[lane] &+ level.size.x &+ 1
    }

    @inline(__always) private func isBetweenTexels(_ lane: Int) -> Bool {
        min(rows.share(0)[lane], rows.share(3)[lane]) > 0x1p-20
    }

    @inline(__always) private func weigh(corner: Int) {
        let rows = rows
        @inline(__always) func place(_ axis: Int, _ lane: Int) -> Int32 {
            rows.wrapped(axis, side: corner >> axis & 1)[lane]
        }
        @inline(__always) func share(_ axis: Int, _ lane: Int) -> Float {
            corner >> axis & 1 == 1 ? rows.fraction(axis)[lane] : 1 - rows.fraction(axis)[lane]
        }
        eachLane {
            rows.index(corner)[$0] =
                (place(2, $0) &* rows.count(1)[$0] &+ place(1, $0)) &* rows.count(0)[$0] &+ place(0, $0)
        }
        eachLane { rows.share(corner)[$0] = share(0, $0) * share(1, $0) * share(2, $0) }
    }

    /// Channels round on their own. Some drivers also lean one way, which no sum over many lookups evens out.
    @inline(never) private func addByteErrors(to lanes: UInt8, hasSeams: Bool) {
        let rows = rows
        let lean = 0.5 * rounding.filterLean
        let size: Float = rounding.isLikely ? 1 : 1.5
        @inline(__always) func makeErrors(_ channel: Int) {
            makeNoise(texture.identity &+ 3 &+ UInt32(channel))
            eachLane {
                rows.channel(channel)[$0] = rows.weight[$0] * size / 255 * (rows.noise[$0] * (1 - abs(lean)) + lean)
            }
        }
        makeErrors(0)
        makeErrors(1)
        makeErrors(2)
        makeErrors(3)
        eachLane(of: lanes) { lane in
            let distance = rows.fraction(0)[lane] + rows.fraction(1)[lane] + rows.fraction(2)[lane]
            guard distance > 0 || rows.weight[lane] < 1 else { return }
            let nearest =
                hasSeams
                ? adding(corner: 0, lane: lane, weight: 1, to: Answer()).colour
                : texture.levels[Int(rows.level[lane])].texels[Int(rows.index(0)[lane])]
            // Between equal texels no arithmetic errs.
            let spread = rows.colours[lane] - nearest
            let errors = Colour(
                rows.channel(0)[lane], rows.channel(1)[lane], rows.channel(2)[lane], rows.channel(3)[lane])
            rows.colours[lane] += errors.replacing(with: 0, where: (spread .< 1e-6) .& (spread .> -1e-6))
        }
    }

    @inline(never) func adding(corner: Int, lane: Int, weight: Float, to start: Answer) -> Answer {
        var answer = start
        addWrapped(
            rows.texel(0)[lane] &+ Int32(corner & 1), rows.texel(1)[lane] &+ Int32(corner >> 1), rows.texel(2)[lane],
            of: texture.levels[Int(rows.level[lane])], weight: weight, to: &answer)
        return answer
    }

    /// One texel of a flat image or a cube, which may lie beyond the level's edge.
    func addWrapped(
        _ x: Int32, _ y: Int32, _ face: Int32, of level: Texture.Level, weight: Float, to answer: inout Answer
    ) {
        var (x, y, face) = (x, y, face)
        let size = level.size
        if texture.isCube, !texture.isNearest || texture.extras != nil, min(x, y) < 0 || max(x, y) >= size.x {
            let (column, row) = (wrap(x, size.x, axis: 0), wrap(y, size.y, axis: 1))
            guard x == column || y == row else {
                // Past a corner there is no texel, and OpenGL recommends the mean of the three that meet there.
                for (x, y) in [(column, row), (x, row), (column, y)] {
                    addWrapped(x, y, face, of: level, weight: weight / 3, to: &answer)
                }
                return
            }
            // Past a face's edge lies the first texel of its neighbour.
            let side = Float(size.x)
            let (point, neighbour) = CubeFace.project(
                CubeFace.direction((2 * Float(x) + 1) / side - 1, (2 * Float(y) + 1) / side - 1, on: Int(face % 6)))
            (x, y, face) = (Int32(point.x * side), Int32(point.y * side), face - face % 6 + Int32(neighbour))
        }
        answer.add(level.index(wrap(x, size.x, axis: 0), wrap(y, size.y, axis: 1), face), of: level, weight: weight)
    }

    @inline(__always) func clamps(_ axis: Int) -> Bool { texture.clampedAxes &>> axis & 1 != 0 }
    @inline(__always) private func mirrors(_ axis: Int) -> Bool { texture.mirroredAxes &>> axis & 1 != 0 }

    func wrap(_ index: Int32, _ count: Int32, axis: Int) -> Int32 {
        if clamps(axis) { return min(max(index, 0), count - 1) }
        let period = mirrors(axis) ? 2 * count : count
        let inside = (index % period + period) % period
        return inside < count ? inside : period - 1 - inside
    }
}
