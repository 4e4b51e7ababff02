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
    /// From level 1 on. Unless they are its own, they are empty until made, and again after a change.
    var mipmaps: [Level] = []
    /// Each texel's samples in turn, and their taints. Empty while they all equal their texels.
    var samples: [Colour] = []
    var sampleTaints: [ChannelTaints] = []
    /// Gives its present state, if only draws have changed it since that began to be recorded.
    var history: Snapshot?

    init(_ layout: ImageLayout, filledWith colour: Colour = .zero) {
        self.layout = layout
        texels = []
        clear(to: colour)
    }

    /// A depth image goes to the far plane. It keeps its storage, unless a copy shares that.
    mutating func clear(to colour: Colour) {
        let fill = layout.format == .depth ? Colour(1, 0, 0, 0) : layout.format.stored(colour)
        (taints, mipmaps, samples, sampleTaints, history) = ([], [], [], [], nil)
        let count: Int = layout.size.count * layout.layers
        if texels.isEmpty, unsafeBitCast(fill, to: SIMD4<UInt32>.self) == .zero {
            texels = Array(zeros: count)
        } else {
            texels.removeAll(keepingCapacity: true)
            texels += repeatElement(fill, count: count)
        }
        guard layout.ownLevels != nil else { return }
        mipmaps = (1..<layout.levels).map { CPUImage(layout.level($0), filledWith: colour).levels[0] }
    }

    /// Lets `body` change one level, as an image by itself.
    mutating func change<T>(level number: Int, _ body: (inout CPUImage) throws -> T) rethrows -> T {
        guard number > 0 else { return try body(&self) }
        var level: CPUImage = level(number)
        defer {
            mipmaps[number - 1] = level.levels[0]
            history = nil
        }
        return try body(&level)
    }

    func level(_ number: Int) -> CPUImage {
        guard number > 0 else { return self }
        return CPUImage(layout.level(number), holding: mipmaps[number - 1])
    }

    private init(_ layout: ImageLayout, holding level: Level) {
        self.layout = layout
        texels = level.texels
        taints = level.taints
    }

    mutating func fill(layer: Int?, with texel: Colour) {
        let range: Range<Int> = layer.map { $0 * layout.size.count..<($0 + 1) * layout.size.count } ?? texels.indices
        texels.replaceSubrange(range, with: repeatElement(layout.format.stored(texel), count: range.count))
        if !taints.isEmpty { taints.replaceSubrange(range, with: repeatElement(.zero, count: range.count)) }
        (samples, sampleTaints) = ([], [])
        noteChange()
    }

    mutating func noteChange() {
        history = nil
        if layout.ownLevels == nil { mipmaps = [] }
    }

    var levels: [Level] {
        [Level(size: SIMD3(layout.size.width, layout.size.height, layout.layers), texels: texels, taints: taints)]
            + mipmaps
    }

    var picture: Picture {
        let stored: [Colour] = layout.format == .srgba8 ? texels.map(\.encodedAsSRGB) : texels
        var picture = Picture(size: layout.size, layers: layout.layers, colours: stored)
        if layout.format == .rgba8 || layout.format == .srgba8 {
            picture = Picture(size: layout.size, layers: layout.layers, bytes: picture.bytes)
        }
        if layout.ownLevels != nil { picture.smallerLevels = mipmaps.indices.map { level($0 + 1).picture } }
        return picture
    }

    /// Of an image of integers: some bits of each, as a float.
    func floats(from bit: Int32, mask: Int32) -> CPUImage {
        func part(_ texel: Colour) -> Colour {
            let bits = unsafeBitCast(texel, to: SIMD4<Int32>.self) &>> bit & mask
            return Colour(Float(bits.x), Float(bits.y), Float(bits.z), Float(bits.w))
        }
        var image = self
        image.texels = texels.map(part)
        for index in mipmaps.indices { image.mipmaps[index].texels = mipmaps[index].texels.map(part) }
        return image
    }

    /// Of one layer, or of them all.
    func mergedTaints(layer: Int?) -> [UInt32] {
        let range: Range<Int> = layer.map { $0 * layout.size.count..<($0 + 1) * layout.size.count } ?? texels.indices
        guard !taints.isEmpty else { return Array(zeros: range.count) }
        return taints[range].map { $0.x | $0.y | $0.z | $0.w }
    }

    mutating func replaceTexels(with picture: Picture) {
        texels = layout.format == .srgba8 ? picture.colours.map(\.decodedFromSRGB) : picture.colours
        noteChange()
        for (index, level) in zip(mipmaps.indices, picture.smallerLevels) {
            change(level: index + 1) { $0.replaceTexels(with: level) }
        }
    }
}

extension TexelFormat {
    /// What a lookup reads once this has been drawn.
    func stored(_ colour: Colour) -> Colour {
        self == .srgba8 ? Colour(bytes: colour.encodedAsSRGB.bytes).decodedFromSRGB : rounding.rounded(colour)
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
