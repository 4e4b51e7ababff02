// LaneJIT has a link to this file, as it has to Formulas.swift.
import LaneCode
import ShaderIR

/// Moves one operation's results as another GPU's rounding might (GLSL 4.50, section 4.7.1).
///
/// The error depends on the value and the trial alone. So, as on a real GPU, equal inputs give equal outputs, in
/// every lane and on every line, and a hash of a cell's number stays one value across the cell.
struct Perturbation {
    private let seed: Word
    private let scale: Single
    private let lean: Word
    private let zeroSign: Word
    private let trigonometryError: Single
    private let bound: RoundingBound

    /// `setting` gives the bits that `RoundingModel.bits(of:)` does.
    @inline(__always) init(within bound: RoundingBound, _ setting: (RoundingModel.Setting) -> Word) {
        self.bound = bound
        seed = setting(.seed)
        scale = Single(bitPattern: setting(.scale))
        lean = bound.ulps > 0 ? setting(.reciprocalLean) : 0
        zeroSign = setting(.zeroSign)
        trigonometryError = Single(bitPattern: setting(.trigonometryError))
    }

    /// At most 1 either way.
    @inline(__always) private func noise(_ value: Single) -> Single {
        let mixed: Word = (value.bitPattern ^ seed) &* 0x85EB_CA6B
        let again: Word = (mixed ^ mixed &>> 15) &* 0xC2B2_AE35
        return Single(Signed(bitPattern: again)) * scale
    }

    /// Rounding the sum makes this a move of whole ulps, and often of none.
    @inline(__always) private func moved(_ value: Single, byUpTo most: Single) -> Single {
        let new: Single = value + noise(value) * most
        return choose(new.isBounded, new, value)
    }

    @inline(__always) private func relativeBound(of value: Single) -> Single {
        value.magnitude * Single(bound.ulps * Float.ulpOfOne)
    }

    // Sums and products are correctly rounded, but drivers fuse and reassociate them. That leaves exact ones alone.

    @inline(__always) func sum(_ sum: Single, _ a: Single, _ b: Single) -> Single {
        choose(both(sum - a == b, sum - b == a), sum, moved(sum, byUpTo: relativeBound(of: sum)))
    }

    @inline(__always) func distributed(_ sum: Single, of term: Single) -> Single {
        let cancels = both(sum != 0, sum.magnitude * 256 < term.magnitude)
        return choose(cancels, moved(sum, byUpTo: relativeBound(of: term)), sum)
    }

    @inline(__always) func product(_ product: Single, _ a: Single, _ b: Single) -> Single {
        choose(product.errorAsProduct(of: a, b) == 0, product, moved(product, byUpTo: relativeBound(of: product)))
    }

    /// The product is exact in float64, so the sum can land between the results of any rounded product.
    @inline(__always) func fused(_ a: Single, _ b: Single, _ c: Single) -> Single {
        Single(Wide(a) * Wide(b) + Wide(c))
    }

    /// A product with the reciprocal, which is exact for a power of two.
    @inline(__always) func quotient(_ quotient: Single, _ a: Single, _ b: Single) -> Single {
        let reciprocal: Single = 1 / b
        // Where the quotient is a whole number the last bit decides a floor, so the first trials lower and raise it.
        let isWhole = both(quotient == quotient.roundedDown, b == b.roundedDown)
        let isSmall = both(b.magnitude < 16, b != 0)
        let leans = both(both(isWhole, isSmall), lean != 0)
        let leaning = Single(bitPattern: reciprocal.bitPattern &+ lean)
        let new = choose(leans, leaning, moved(reciprocal, byUpTo: relativeBound(of: reciprocal)))
        return a * choose(b.bitPattern & 0x7F_FFFF == 0, reciprocal, new)
    }

    /// Results such as √4 and log₂ 8 are exact everywhere. They are known by having no low bit set.
    @inline(__always) func approximation(_ result: Single) -> Single {
        let most: Single = relativeBound(of: result) + Single(bound.absolute)
        return choose(result.bitPattern & 0xFFF == 0, result, moved(result, byUpTo: most))
    }

    /// A sine or a cosine, whose error grows with its angle.
    @inline(__always) func wave(_ result: Single, of angle: Single) -> Single {
        let most: Single = Single(bound.absolute) + angle.magnitude * Single(Float.ulpOfOne)
        return choose(result.bitPattern & 0x7F_FFFF == 0, result, moved(result, byUpTo: most))
    }

    /// Desktop hardware first scales the angle to turns, in float32. Few bits of a large angle's fraction are left, so
    /// the result is often exactly 0 or ±1.
    @inline(__always) func waveByTurns(_ result: Single, of angle: Single, isCosine: Bool, truncates: Bool) -> Single {
        let exact: Wide = Wide(angle) * Wide(Double(Float(0.5 / Double.pi)))
        let kept = WideWord(truncates ? ~UInt64(1 << 29 - 1) : UInt64.max)
        let turns = Single(Wide(bitPattern: exact.bitPattern & kept))
        let part: Single = turns - turns.roundedToEven + Single(Float(isCosine ? 0.25 : 0))
        let mirrored: Single = choose(part < 0, -0.5, 0.5) - part
        let folded = choose(part.magnitude > 0.25, mirrored, part)
        return wave(choose(angle.isBounded, (Single(2 * Float.pi) * folded).sine, result), of: 0)
    }

    /// A short polynomial is exact nowhere but at 0, and errs in proportion to its value.
    @inline(__always) func roughWave(_ result: Single) -> Single { result + result * noise(result) * trigonometryError }

    /// Compilers may give a zero either sign.
    @inline(__always) func bits(_ bits: Word) -> Word { choose(bits &<< 1 == 0, bits ^ zeroSign, bits) }
}
