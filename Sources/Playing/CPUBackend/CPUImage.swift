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
