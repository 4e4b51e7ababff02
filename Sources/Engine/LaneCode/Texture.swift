import ShaderIR

/// An image and how to filter it. It points into memory that a `TextureUnit` owns.
package struct Texture {
    package struct Level {
        package let size: SIMD3<Int32>
        package let texels: UnsafePointer<SIMD4<Float>>
        /// Nil if nothing in it is undefined.
        package let taints: UnsafePointer<SIMD4<UInt32>>?

        package init(size: SIMD3<Int32>, texels: UnsafePointer<SIMD4<Float>>, taints: UnsafePointer<SIMD4<UInt32>>?) {
            self.size = size
            self.texels = texels
            self.taints = taints
        }
    }

    /// What only a slower path can filter.
    package struct Extras {
        package var magnifiesNearest = false
        package var takesNearestLevel = false
        /// A bit for each axis that has the border beyond its ends.
        package var borderedAxes: UInt8 = 0
        package var border = SIMD4<Float>.zero
        /// For a shadow sampler: the answers for a reference below a texel, equal to it, and above it.
        package var comparison: SIMD3<Float>?
        package var detailBias: Float = 0
        package var leastDetail: Float = 0
        package var greatestDetail: Float = 0

        package init() {}
    }

    package let levels: UnsafeBufferPointer<Level>
    package var extras: Extras?
    /// For each channel of an answer: one of the texel's four, or beyond those an index into `constants`.
    package var swizzle: SIMD4<Int32>?
    package var constants = SIMD2<Float>(0, 1)
    package var isArray = false
    /// Whether coordinates are in texels.
    package var isRectangle = false
    package var isCube = false
    package var isVolume = false
    /// Whether it has 8 bits a channel, and whether those are stored as they are read, without sRGB's curve.
    package var hasBytes = false
    package var hasLinearBytes = false
    package var isNearest = false
    package var interpolates = false
    /// Each has a bit for an axis. The other axes repeat.
    package var clampedAxes: UInt8 = 0
    package var mirroredAxes: UInt8 = 0
    /// Whether a lookup's gradients can change its answer.
    package var usesGradients = false
    /// Nil to filter in floats, as OpenGL defines it.
    package var unit: TextureUnitModel?
    /// The significant bits of a channel, or 0 unless it is a float.
    package var floatBits = 0
    /// Differs between images, whose arithmetic errs independently even at one coordinate.
    package var identity: UInt32 = 0

    package init(levels: UnsafeBufferPointer<Level>) { self.levels = levels }
}

package protocol TextureUnit: AnyObject { var texture: Texture { get } }

/// One lookup instruction, in one draw.
package struct TextureLookup {
    package let texture: Texture
    package let mode: Metadata.Lookup.Mode
    package let offset: SIMD3<Int32>
    package let isPerQuad: Bool
    package let rounding: RoundingModel

    package init(_ lookup: Metadata.Lookup, in texture: Texture, rounding: RoundingModel) {
        var texture = texture
        if rounding.perturbs { texture.unit = nil }
        self.texture = texture
        mode = lookup.mode
        offset = lookup.offset
        isPerQuad = lookup.isPerQuad
        self.rounding = rounding
    }
}

/// What is remarkable in a lookup's answers: a bit for each lane.
@usableFromInline package struct LookupOutcome {
    /// A fetch outside the image.
    @usableFromInline package var outside: UInt32 = 0
    @usableFromInline package var notFinite: UInt32 = 0
    /// Those whose taints were written. The others have none.
    @usableFromInline package var tainted: UInt32 = 0

    @inlinable package var isOrdinary: Bool { outside | notFinite | tainted == 0 }

    @inlinable package init() {}
}
