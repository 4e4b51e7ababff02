import Pixels
import SceneModel
import ShaderVM

extension CPUImage {
    mutating func makeMipmaps(exactly isExact: Bool, as model: GPUModel?) {
        guard mipmaps.isEmpty, layout.hasMipmaps else { return }
        var rounding = layout.format.rounding
        rounding.truncates = model?.truncatesColours == true && rounding.channel == .byte
        var above = levels[0]
        for _ in 1..<max(1, layout.levels) {
            var size = pointwiseMax(above.size / 2, .one)
            if layout.shape != .volume { size.z = above.size.z }
            var level = Level(size: size, texels: [], taints: [])
            let slip: SIMD3<Int> =
                model?.mipmapsSlip == true && size.z == above.size.z ? Self.slip(below: above.size) : .zero
            for index in 0..<size.x * size.y * size.z {
                let texel = SIMD3(index % size.x, index / size.x % size.y, index / (size.x * size.y))
                if isExact {
                    level.texels.append(exactTexel(texel, of: size, below: above, channel: rounding.channel))
                    continue
                }
                let (colour, taint) =
                    model == nil
                    ? sampledTexel(texel, of: size, below: above)
                    : meanTexel(texel, of: size, below: above, slip: slip, channel: rounding.channel)
                level.texels.append(rounding.rounded(colour))
                if !above.taints.isEmpty { level.taints.append(taint) }
            }
            mipmaps.append(level)
            above = level
        }
    }

    /// The level above, sampled linearly at the texel's centre: a box filter where the size is even.
    private func sampledTexel(_ texel: SIMD3<Int>, of size: SIMD3<Int>, below above: Level) -> (Colour, ChannelTaints) {
        let centre = (SIMD3<Float>(texel) + 0.5) * SIMD3<Float>(above.size) / SIMD3<Float>(size) - 0.5
        var (colour, taint) = (Colour.zero, ChannelTaints.zero)
        for corner in 0..<(size.z == above.size.z ? 4 : 8) {
            var (weight, source): (Float, Int) = (1, 0)
            for axis in [2, 1, 0] {
                let position = Int(centre[axis]) + corner >> axis & 1
                weight *= 1 - abs(centre[axis] - Float(position))
                source = source * above.size[axis] + min(position, above.size[axis] - 1)
            }
            guard weight > 0 else { continue }
            colour += weight * above.texels[source]
            if !above.taints.isEmpty { taint |= above.taints[source] }
        }
        return (colour, taint)
    }

    /// With weights in 256ths, and bytes as whole numbers. `ExactMipmaps` does the same on a GPU.
    private func exactTexel(
        _ texel: SIMD3<Int>, of size: SIMD3<Int>, below above: Level, channel kind: TexelRounding.Channel
    ) -> Colour {
        let isBytes = kind == .byte
        var steps = 256 &* texel
        for axis in 0..<3 where size[axis] != above.size[axis] {
            let drift: Int = (above.size[axis] & 1) * (2 * texel[axis] + 1) * 128 / size[axis]
            steps[axis] = 512 * texel[axis] + 128 + drift
        }
        func mean(from first: SIMD3<Int>, axis: Int) -> Colour {
            guard axis >= 0 else {
                let at = pointwiseMin(first, above.size &- 1)
                let colour = above.texels[(at.z * above.size.y + at.y) * above.size.x + at.x]
                return isBytes ? (colour * 255).rounded(.toNearestOrEven) : colour
            }
            let near = mean(from: first, axis: axis - 1)
            guard steps[axis] & 255 != 0 else { return near }
            var next = first
            next[axis] += 1
            return near + (mean(from: next, axis: axis - 1) - near) * (Float(steps[axis] & 255) / 256)
        }
        var colour = mean(from: steps &>> 8, axis: 2)
        if isBytes { return colour.rounded(.toNearestOrEven) / 255 }
        for channel in 0..<4 where kind == .half {
            colour[channel] =
                abs(colour[channel]) < 0x1p-14 ? 0 : Float(bitPattern: colour[channel].bitPattern & ~0x1FFF)
        }
        return colour
    }

    /// A driver draws a level with one odd side, and its rasteriser finds the step along the even side by way of the
    /// level's area. Where that step comes out short, every texel is made of the pair that starts one texel earlier.
    private static func slip(below above: SIMD3<Int>) -> SIMD3<Int> {
        /// Of 223 measured sizes, those that slip fall short by over 1.3 times this, and the others by a quarter of it at most.
        let shortfall: Double = 0x1p-26
        var slip = SIMD3<Int>.zero
        for (even, odd) in [(0, 1), (1, 0)] where above[even] % 2 == 0 && above[odd] % 2 == 1 {
            let (along, across) = (above[even] / 2, max(1, above[odd] / 2))
            let product = Double(1 / Float(along * across)) * Double(across)
            let step: Float = Double(Float(product)) > product ? Float(product).nextDown : Float(product)
            if Double(step) * Double(along) < 1 - shortfall { slip[even] = 1 }
        }
        return slip
    }

    /// The mean of all that it covers of the level above, as a GPU makes it.
    private func meanTexel(
        _ texel: SIMD3<Int>, of size: SIMD3<Int>, below above: Level, slip: SIMD3<Int>, channel: TexelRounding.Channel
    ) -> (Colour, ChannelTaints) {
        /// The texels that it covers along an axis, in units of one over the smaller level's size.
        func covered(_ axis: Int) -> (indices: ClosedRange<Int>, start: Int, end: Int, unit: Int) {
            let start = texel[axis] * above.size[axis]
            let end = start + above.size[axis]
            return (start / size[axis]...(end - 1) / size[axis], start, end, size[axis])
        }
        func overlap(_ at: Int, _ span: (indices: ClosedRange<Int>, start: Int, end: Int, unit: Int)) -> Int {
            min(span.end, (at + 1) * span.unit) - max(span.start, at * span.unit)
        }
        let (columns, rows, layers) = (covered(0), covered(1), covered(2))
        var (sum, taint) = (SIMD4<Double>.zero, ChannelTaints.zero)
        for z in layers.indices {
            for y in rows.indices {
                for x in columns.indices {
                    let index = (z * above.size.y + max(0, y - slip.y)) * above.size.x + max(0, x - slip.x)
                    let colour = above.texels[index]
                    let wide = SIMD4(Double(colour.x), Double(colour.y), Double(colour.z), Double(colour.w))
                    sum += wide * Double(overlap(x, columns) * overlap(y, rows) * overlap(z, layers))
                    if !above.taints.isEmpty { taint |= above.taints[index] }
                }
            }
        }
        // Far below a step of the format, and far above any error in the sum.
        let awayFromZero: Double = 1 + (channel == .half || channel == .byte ? 0x1p-22 : 0x1p-40)
        var mean = sum / Double(above.texels.count) * awayFromZero
        if channel == .byte {
            // A filter answers in 16 bits. The driver makes a volume's levels itself, and rounds those to the nearest.
            let steps: Double = layout.shape == .volume ? 255 : 65535
            mean = (mean * steps).rounded(.toNearestOrAwayFromZero) / steps
        }
        return (Colour(Float(mean.x), Float(mean.y), Float(mean.z), Float(mean.w)), taint)
    }
}
