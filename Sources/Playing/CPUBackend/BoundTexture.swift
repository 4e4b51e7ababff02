import LaneCode
import SceneModel

/// An image as a draw samples it.
final class BoundTexture: TextureUnit {
    let texture: Texture
    /// `texture` points into their arrays, which cannot move or change while this holds them.
    private let levels: [CPUImage.Level]

    init(_ image: CPUImage, sampling: Sampling, unit: TextureUnitModel? = nil) {
        levels = image.levels
        let pointers = UnsafeMutableBufferPointer<Texture.Level>.allocate(capacity: levels.count)
        _ = pointers.initialize(
            from: levels.map { level in
                Texture.Level(
                    size: SIMD3(truncatingIfNeeded: level.size),
                    texels: level.texels.withUnsafeBufferPointer { $0.baseAddress! },
                    taints: level.taints.isEmpty ? nil : level.taints.withUnsafeBufferPointer { $0.baseAddress })
            })
        var texture = Texture(levels: UnsafeBufferPointer(pointers))
        texture.isCube = image.layout.shape == .cube
        texture.isVolume = image.layout.shape == .volume
        texture.hasLinearBytes = image.layout.format.rounding.channel == .byte
        texture.hasBytes = texture.hasLinearBytes || image.layout.format == .srgba8
        texture.unit = unit
        if !texture.hasBytes {
            let isHalf = image.layout.format.rounding.channel == .half
            texture.floatBits = 1 + (isHalf ? Float16.significandBitCount : Float.significandBitCount)
        }
        texture.isNearest = sampling.isNearest
        texture.interpolates = !texture.isNearest && !sampling.isExact
        for (axis, wrap) in sampling.wraps.enumerated() {
            if wrap == .clamp || texture.isCube { texture.clampedAxes |= 1 << axis }
            if wrap == .mirror { texture.mirroredAxes |= 1 << axis }
        }
        texture.usesGradients = sampling.filter == .mipmap
        texture.identity = stride(from: 0, to: image.texels.count, by: image.texels.count / 61 + 1).reduce(0) {
            ($0 &+ image.texels[$1].sum().bitPattern) &* 0x0100_0193
        }
        self.texture = texture
    }

    deinit { texture.levels.deallocate() }
}
