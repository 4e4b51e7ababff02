import LaneCode
import Pixels
import SceneModel

/// An image as a draw samples it.
final class BoundTexture: TextureUnit {
    let texture: Texture
    /// `texture` points into their arrays, which cannot move or change while this holds them.
    private let levels: [CPUImage.Level]

    /// `one` is what a swizzle's 1 reads as.
    init(_ image: CPUImage, sampling: Sampling, unit: TextureUnitModel? = nil, one: Float = 1) {
        let seen = image.levels[sampling.levels(among: image.mipmaps.count + 1)]
        levels = Array(sampling.hasExtras && sampling.filter != .mipmap ? seen.prefix(1) : seen)
        let pointers = UnsafeMutableBufferPointer<Texture.Level>.allocate(capacity: levels.count)
        _ = pointers.initialize(
            from: levels.map { level in
                Texture.Level(
                    size: SIMD3(truncatingIfNeeded: level.size),
                    texels: level.texels.withUnsafeBufferPointer { $0.baseAddress! },
                    taints: level.taints.isEmpty ? nil : level.taints.withUnsafeBufferPointer { $0.baseAddress })
            })
        var texture = Texture(levels: UnsafeBufferPointer(pointers))
        texture.isCube = image.layout.shape.isCube
        texture.isArray = image.layout.shape.isArray
        texture.isRectangle = image.layout.shape == .rectangle
        texture.isVolume = image.layout.shape == .volume
        texture.hasLinearBytes = image.layout.format.rounding.channel == .byte
        texture.hasBytes = texture.hasLinearBytes || image.layout.format == .srgba8
        // No model has been measured on these.
        texture.unit = sampling.hasExtras || texture.isRectangle ? nil : unit
        if sampling.hasExtras { texture.extras = Texture.Extras(sampling, in: image.layout) }
        texture.swizzle = sampling.sources(in: image.layout.format)
        texture.constants.y = one
        if !texture.hasBytes {
            let isHalf = image.layout.format.rounding.channel == .half
            texture.floatBits = 1 + (isHalf ? Float16.significandBitCount : Float.significandBitCount)
        }
        texture.isNearest = sampling.isNearest
        texture.interpolates = !texture.isNearest && !sampling.isExact
        for (axis, wrap) in sampling.wraps.enumerated() {
            if wrap == .clamp || wrap == .border || texture.isCube { texture.clampedAxes |= 1 << axis }
            if wrap == .mirror { texture.mirroredAxes |= 1 << axis }
        }
        texture.usesGradients = sampling.filter == .mipmap || sampling.extras.magnifiesOtherwise
        texture.identity = stride(from: 0, to: image.texels.count, by: image.texels.count / 61 + 1).reduce(0) {
            ($0 &+ image.texels[$1].sum().bitPattern) &* 0x0100_0193
        }
        self.texture = texture
    }

    deinit { texture.levels.deallocate() }
}

extension Sampling {
    /// As `Texture.swizzle` has them. A depth image keeps its stencil in green, which no lookup sees.
    fileprivate func sources(in format: TexelFormat) -> SIMD4<Int32>? {
        guard swizzle != Self.unswizzled || format == .depth else { return nil }
        let stored: [Channel] = (format == .depth ? [.red, .zero, .zero, .one] : Self.unswizzled) + [.zero, .one]
        func index(_ channel: Channel) -> Int { Channel.allCases.firstIndex(of: channel) ?? 0 }
        return SIMD4(swizzle.map { Int32(index(stored[index($0)])) })
    }
}

extension Texture.Extras {
    fileprivate init(_ sampling: Sampling, in layout: ImageLayout) {
        self.init()
        let (given, format) = (sampling.extras, layout.format)
        magnifiesNearest = sampling.magnifiesNearest
        takesNearestLevel = given.takesNearestLevel
        for axis in 0..<layout.shape.axes where sampling.wraps[axis] == .border && !layout.shape.isCube {
            borderedAxes |= 1 << axis
        }
        let colour = format.clamps ? given.border.clamped(lowerBound: .zero, upperBound: .one) : given.border
        border = TexelRounding(.word, channels: format.channels, isInteger: false).rounded(colour)
        comparison = given.comparison.map { test in SIMD3([-1, 0, 1].map { test.holds($0, 0) ? 1 : 0 }) }
        detailBias = given.detailBias
        leastDetail = given.detailRange.lowerBound
        greatestDetail = given.detailRange.upperBound
    }
}
