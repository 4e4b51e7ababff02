/// How a GPU filters, in fixed point with weights in 256ths. `Sampler+FixedPoint.swift` reads it.
package struct TextureUnitModel: Sendable {
    /// A coordinate is rounded down to a multiple of one over this, before it is scaled to texels.
    package let coordinateSteps: Float
    /// The bits below a float's own that are kept when four texels are aligned to the largest.
    package let guardBits: Int
    /// A gradient's length is taken as its largest component, plus these shares of the next and the last.
    package let lengthShares: (second: Float, third: Float)
    /// The diagonals of a pixel count towards the level of detail too, scaled by this.
    package let diagonalScale: Float

    package init(coordinateBits: Int, guardBits: Int, lengthShares: (second: Float, third: Float), diagonalScale: Float)
    {
        coordinateSteps = Float(1 << coordinateBits)
        self.guardBits = guardBits
        self.lengthShares = lengthShares
        self.diagonalScale = diagonalScale
    }
}
