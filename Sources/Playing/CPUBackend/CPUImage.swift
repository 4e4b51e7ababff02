import Glibc
import Pixels
import SceneModel

typealias ChannelTaints = SIMD4<UInt32>

/// An image of any format as floats, each rounded to what the format could hold. Depth is in red and stencil in green.
struct CPUImage {
    struct Level {
        var size: SIMD3<Int>
        var texels: [Colour]
        /// Empty if nothing in it is undefined.
        var taints: [ChannelTaints]
    }

    let layout: ImageLayout
    var texels: [Colour]
    /// Empty if nothing in it is undefined.
    var taints: [ChannelTaints] = []
    /// From level 1 on. Empty until made, and again after a change.
    var mipmaps: [Level] = []
    /// Each texel's samples in turn, and their taints. Empty while they all equal their texels.
    var samples: [Colour] = []
    var sampleTaints: [ChannelTaints] = []

    init(_ layout: ImageLayout, filledWith colour: Colour = .zero) {
        self.layout = layout
        let fill = layout.format == .depth ? Colour(1, 0, 0, 0) : layout.format.rounding.rounded(colour)
        texels = Array(repeating: fill, count: layout.size.count * layout.layers)
    }

    var levels: [Level] {
        [Level(size: SIMD3(layout.size.width, layout.size.height, layout.layers), texels: texels, taints: taints)]
            + mipmaps
    }

    var picture: Picture {
        let picture = Picture(size: layout.size, layers: layout.layers, colours: texels)
        return layout.format == .rgba8
            ? Picture(size: layout.size, layers: layout.layers, bytes: picture.bytes) : picture
    }

    /// Of an image of integers: some bits of each, as a float.
    func floats(from bit: Int32, mask: Int32) -> CPUImage {
        var part = self
        part.texels = texels.map { texel in
            let bits = unsafeBitCast(texel, to: SIMD4<Int32>.self) &>> bit & mask
            return Colour(Float(bits.x), Float(bits.y), Float(bits.z), Float(bits.w))
        }
        return part
    }

    func mergedTaints(layer: Int) -> [UInt32] {
        let count = layout.size.count
        guard !taints.isEmpty else { return Array(repeating: 0, count: count) }
        return taints[layer * count..<(layer + 1) * count].map { $0.x | $0.y | $0.z | $0.w }
    }

    mutating func replaceTexels(with picture: Picture) {
        texels = layout.format == .srgba8 ? picture.colours.map(\.decodedFromSRGB) : picture.colours
        mipmaps = []
    }

    /// Each texel is the level above, sampled linearly at its centre: a box filter where the size is even.
    mutating func makeMipmaps(exactly isExact: Bool) {
        guard mipmaps.isEmpty else { return }
        let rounding = layout.format.rounding
        var above = levels[0]
        for _ in 1..<max(1, layout.levels) {
            var size = pointwiseMax(above.size / 2, .one)
            if layout.shape != .volume { size.z = above.size.z }
            var level = Level(size: size, texels: [], taints: [])
            for index in 0..<size.x * size.y * size.z {
                let texel = SIMD3(index % size.x, index / size.x % size.y, index / (size.x * size.y))
                if isExact {
                    level.texels.append(exactTexel(texel, of: size, below: above, channel: rounding.channel))
                    continue
                }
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
                level.texels.append(rounding.rounded(colour))
                if !above.taints.isEmpty { level.taints.append(taint) }
            }
            mipmaps.append(level)
            above = level
        }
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
}

extension Array where Element: BitwiseCopyable {
    /// Its bytes, four at a time.
    package var words: [UInt32] {
        withUnsafeBytes { bytes in
            (0..<bytes.count / 4).map { bytes.loadUnaligned(fromByteOffset: 4 &* $0, as: UInt32.self) }
        }
    }

    /// Its bytes, sixteen at a time.
    package var asColours: [Colour] {
        withUnsafeBytes { bytes in
            (0..<bytes.count / 16).map { bytes.loadUnaligned(fromByteOffset: 16 &* $0, as: Colour.self) }
        }
    }
}
