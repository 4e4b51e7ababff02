/// A way of computing that differs from one driver to the next, and that a trial either takes throughout or leaves.
package enum DriverVariation: UInt32 {
    /// Products are fused with sums, and `mix` has one product.
    case contraction
    /// The argument of sin and cos becomes a float32 count of turns, rounded to nearest (+1) or towards zero (−1).
    case turns
    case coarseDerivatives
    /// Float images are filtered with float weights, rather than with 8 bits between texels.
    case floatWeights
    /// A lookup in an 8-bit image gives 8 bits.
    case byteAnswers
    /// Filtering 8-bit images errs mostly upwards (+1) or downwards (−1).
    case filterLean
    /// So does making their mipmaps.
    case mipmapLean

    /// 0 in half of the trials, and otherwise +1 or −1. The first four, which `lint` runs, take no liberty.
    package func sign(in trial: UInt32) -> Float {
        guard trial > 4 else { return 0 }
        let mixed = (trial &* 8 &+ rawValue) &* 0x9E37_79B9
        let choice = ((mixed ^ mixed >> 15) &* 0x85EB_CA6B) >> 30
        return choice < 2 ? 0 : choice == 2 ? 1 : -1
    }

    package func isTaken(in trial: UInt32) -> Bool { sign(in: trial) != 0 }
}
