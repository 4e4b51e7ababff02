import LaneCode
import Pixels
import ShaderIR

/// Filtering as a `TextureUnitModel` describes it.
extension Sampler {
    /// Weights, positions between texels and levels of detail are multiples of one over this.
    @inline(__always) private static var steps: Float { 256 }

    /// No offset brings a clamped coordinate back from beyond this.
    @inline(__always) private static var farthest: Float { 64 }

    @inline(__always) private static func nearestStep(_ x: Float) -> Float { (x * steps + 0.5).roundedDown / steps }

    /// The unit's logarithm is about a third of a step low.
    @inline(__always) static func onGrid(level: Float) -> Float { nearestStep(level - 0.35 / steps) }

    /// In texels, from the centre of the first if `isLinear`.
    @inline(__always) func placeOnGrid(
        _ position: Rows.Row<Float>, axis: Int, isLinear: Bool, as unit: TextureUnitModel
    ) {
        let rows = rows
        let (points, counts) = (rows.point(axis), rows.count(axis))
        if clamps(axis) {
            eachLane { position[$0] = choose(points[$0] < -Self.farthest, -Self.farthest, points[$0]) }
            eachLane { position[$0] = choose(position[$0] > Self.farthest, Self.farthest, position[$0]) }
        } else {
            // Two periods are also one of a mirrored image. Going toward zero keeps the rest exact.
            eachLane { position[$0] = points[$0] - 2 * (0.5 * points[$0]).rounded(.towardZero) }
        }
        let fine = unit.coordinateSteps
        eachLane { position[$0] = (choose(position[$0] == position[$0], position[$0], 0) * fine).roundedDown }
        let (scale, half): (Double, Float) = (Double(Self.steps / fine), isLinear ? 0.5 : 0)
        eachLane { lane in
            let steps = (Double(position[lane]) * Double(counts[lane]) * scale + Double(half)).rounded(.down)
            position[lane] = Float(steps) / Self.steps - half
        }
    }

    /// Splits the level's weight among its corners, along z, then x, then y, so that none of it is lost.
    @inline(never) func weighInFixedPoint(corners: Int) {
        let rows = rows
        @inline(__always) func split(from first: Int, _ weight: (Int) -> Float) {
            eachLane { lane in
                let (whole, y) = (weight(lane), rows.fraction(1)[lane])
                let right = Self.nearestStep(whole * rows.fraction(0)[lane])
                let (bottomLeft, topRight) = (Self.nearestStep((whole - right) * (1 - y)), Self.nearestStep(right * y))
                rows.share(first)[lane] = bottomLeft
                rows.share(first + 1)[lane] = right - topRight
                rows.share(first + 2)[lane] = whole - right - bottomLeft
                rows.share(first + 3)[lane] = topRight
            }
        }
        @inline(__always) func far(_ lane: Int) -> Float {
            Self.nearestStep(rows.weight[lane] * rows.fraction(2)[lane])
        }
        split(from: 0) { rows.weight[$0] - far($0) }
        if corners > 4 { split(from: 4, far) }
        eachLane { rows.weight[$0] = 1 }
    }

    @inline(__always) func startSums() {
        let rows = rows
        eachLane { rows.detail[$0] = (rows.detail[$0] * Self.steps).roundedDown / Self.steps }
        if texture.floatBits != 0 { eachChannel { rows.sums[$0] = 0 } }
    }

    /// Runs over the four channels of eight lanes.
    @inline(__always) private func eachChannel(_ body: (Int) -> Void) { for index in 0..<32 { body(index) } }

    /// Each four texels lose the bits that lie too far below the largest of them.
    @inline(never) func addFloats(to lanes: UInt8, corners: Int, hasSeams: Bool, as unit: TextureUnitModel) {
        let rows = rows
        let kept = Int32(texture.floatBits + unit.guardBits)
        @inline(__always) func exponent(_ corner: Int, _ index: Int) -> Int32 {
            Int32(truncatingIfNeeded: (rows.texels(corner)[index] &>> 23) & 255)
        }
        @inline(__always) func term(_ corner: Int, _ index: Int, top: Int32) -> Double {
            let lost = UInt32(truncatingIfNeeded: max(top &- exponent(corner, index) &+ 24 &- kept, 0))
            let aligned = rows.texels(corner)[index] & (UInt32.max &<< lost) & truth(lost < 24)
            return Double(Float(bitPattern: aligned)) * Double(rows.weights(corner)[index])
        }
        for first in stride(from: 0, to: corners, by: 4) {
            readTexels(for: lanes, from: first, corners: corners, hasSeams: hasSeams)
            eachChannel { index in
                let top = max(max(exponent(0, index), exponent(1, index)), max(exponent(2, index), exponent(3, index)))
                let near: Double = term(0, index, top: top) + term(1, index, top: top)
                rows.sums[index] += near + term(2, index, top: top) + term(3, index, top: top)
            }
            // A texel that stands alone keeps its bits, which a sum would flush if they were a subnormal's.
            eachLane(of: first == 0 ? lanes : 0) { lane in
                guard rows.share(0)[lane] == 1 else { return }
                rows.colours[lane] = UnsafeRawPointer(rows.texels(0) + 4 &* lane).load(as: Colour.self)
            }
        }
    }

    /// Four of the corners, with their weights. One of no weight is 0, even if it holds a NaN.
    @inline(__always) private func readTexels(for lanes: UInt8, from first: Int, corners: Int, hasSeams: Bool) {
        let rows = rows
        let levels = texture.levels
        eachLane { lane in
            let isWanted = lanes &>> UInt8(truncatingIfNeeded: lane) & 1 != 0
            let level = levels[isWanted ? Int(rows.level[lane]) : 0]
            let isAtSeam = hasSeams && isWanted && isAtEdge(lane, of: level, corners: corners)
            for place in 0..<4 {
                let corner = first &+ place
                let weight: Float = isWanted && corner < corners ? rows.share(corner)[lane] : 0
                var texel = Colour.zero
                if weight > 0, isAtSeam {
                    let answer = adding(corner: corner, lane: lane, weight: 1, to: Answer())
                    texel = answer.colour
                    rows.taints[lane] |= answer.taint
                } else if weight > 0 {
                    texel = level.texels[Int(rows.index(corner)[lane])]
                    if let taints = level.taints { rows.taints[lane] |= taints[Int(rows.index(corner)[lane])] }
                }
                UnsafeMutableRawPointer(rows.texels(place) + 4 &* lane).storeBytes(of: texel, as: Colour.self)
                UnsafeMutableRawPointer(rows.weights(place) + 4 &* lane).storeBytes(
                    of: Colour(weight, weight, weight, weight), as: Colour.self)
            }
        }
    }

    /// Bytes give 16 bits, and floats their own. A tie goes away from zero.
    @inline(never) func roundSums() {
        let rows = rows
        let channels = UnsafeMutableRawPointer(rows.colours).assumingMemoryBound(to: Float.self)
        if texture.hasLinearBytes {
            eachChannel { index in
                let sum = Int32((channels[index] * (255 * Self.steps) + 0.5).limited)
                channels[index] = Float((sum &* 257 &+ 128) &>> 8) / 65535
            }
        }
        guard texture.floatBits != 0 else { return }
        let step: UInt64 = 1 &<< UInt64(53 - texture.floatBits)
        eachChannel { index in
            let rounded = Float(Double(bitPattern: (rows.sums[index].bitPattern &+ step / 2) & (0 &- step)))
            let alone: UInt32 = channels[index].bitPattern
            channels[index] = Float(bitPattern: choose(alone != 0, alone, rounded.bitPattern))
        }
    }

    /// Leaves the longest of the pixel's sides and diagonals in the first two rows of shares.
    @inline(never) func findLengths(as unit: TextureUnitModel) {
        let rows = rows
        let whole = texture.levels[0].size
        let size = SIMD3(Float(whole.x), Float(whole.y), texture.isVolume ? Float(whole.z) : 0)
        let (second, third) = unit.lengthShares
        @inline(__always) func length(_ gradient: SIMD3<Float>) -> Float {
            let (x, y, z) = (gradient.x.magnitude, gradient.y.magnitude, gradient.z.magnitude)
            let (large, small) = (max(x, y), min(x, y))
            return max(large, z) + second * max(small, min(large, z)) + third * min(small, z)
        }
        eachLane(of: active) { lane in
            var longest: Float
            if lookup.pointee.isPerQuad, lane & 3 != 0, active &>> UInt8(lane & ~3) & 1 != 0 {
                longest = rows.share(0)[lane & ~3]
            } else {
                let across = gradient(SampleSlots.gradientX, lane: lane) * size
                let up = gradient(SampleSlots.gradientY, lane: lane) * size
                longest = unit.diagonalScale * max(length(across + up), length(across - up))
                longest = max(longest, max(length(across), length(up)))
            }
            rows.share(0)[lane] = longest
            rows.share(1)[lane] = longest
        }
    }

    /// On a cube, how far the neighbouring direction lies from this one, in the plane of this one's face.
    @inline(__always) private func gradient(_ slot: Int, lane: Int) -> SIMD3<Float> {
        guard texture.isCube else { return vector(slot, lane: lane) }
        let here = CubeFace.turn(vector(SampleSlots.coordinate, lane: lane), to: Int(rows.texel(2)[lane]) % 6)
        let there = here + CubeFace.turn(vector(slot, lane: lane), to: Int(rows.texel(2)[lane]) % 6)
        return 0.5 * (there / there.z - here / here.z)
    }
}
