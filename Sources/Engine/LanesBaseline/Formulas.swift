// The float32 functions: branch-free polynomials, good to about 2 ulp.
//
// LaneJIT has a link to this file. There `Single` and `Word` are vectors in LLVM IR, and here they are Swift's own
// numbers, so both tiers take the same steps.

/// c0 + s·(c1 + s·rest)
@inline(__always) private func horner(_ s: Single, _ c0: Single, _ c1: Single, _ rest: Single) -> Single {
    c0 + s * (c1 + s * rest)
}

extension Single {
    /// Toward zero and saturating, with NaN as 0.
    @inline(__always) var int32: Signed {
        let number = choose(self == self, self, 0)
        let low = choose(number > -0x1p31, number, -0x1p31)
        let saturation: Signed = choose(low >= 0x1p31, 127, 0)
        return Signed(truncating: choose(low < 0x1.fffffep30, low, 0x1.fffffep30)) | saturation
    }

    @inline(__always) var sine: Single { reducedAngle(isCosine: false).sineNearZero }
    @inline(__always) var cosine: Single { reducedAngle(isCosine: true).sineNearZero }

    /// The angle within ±π/2 whose sine is this one's sine or cosine. It is worked out in float64, because hashes pass
    /// very large angles.
    @inline(__always) func reducedAngle(isCosine: Bool) -> Single {
        let scaled = Wide(self) * Wide(1 / Double.pi)
        let halfTurns: Wide = isCosine ? scaled + 0.5 : scaled
        // Adding 1.5·2⁵² rounds to a whole number, whose parity is then the lowest bit.
        let shifted: Wide = halfTurns + 0x1.8p52
        let rest: Wide = halfTurns - (shifted - 0x1.8p52)
        let signed = Wide(bitPattern: rest.bitPattern ^ shifted.bitPattern &<< 63)
        return Single(signed * Wide(Double.pi))
    }

    @inline(__always) var sineNearZero: Single {
        let r = self
        let s = r * r
        let tail: Single = -0.000_198_066_15 + s * 2.600_054_8e-6
        return r + r * s * horner(s, -0.166_666_57, 0.008_333_017, tail)
    }

    @inline(__always) var powerOfTwo: Single {
        let low = choose(self < -127, -127, self)
        let x = choose(low > 128, 128, low)
        let shifted: Single = x + 0x1.8p23
        let f: Single = x - (shifted - 0x1.8p23)
        // The Taylor series of exp(f·ln 2), for |f| ≤ ½.
        let last: Single = 0.000_154_035_3 + f * 1.525_273_4e-5
        let tail = horner(f, 0.009_618_129, 0.001_333_355_8, last)
        let series = horner(f, 1, 0.693_147_2, horner(f, 0.240_226_51, 0.055_504_11, tail))
        // 2ⁿ in two halves, since 2¹²⁸ itself is not a float.
        let n = Signed(bitPattern: shifted.bitPattern &- 0x4B40_0000)
        let half: Signed = n &>> 1
        @inline(__always) func power(_ n: Signed) -> Single { Single(bitPattern: Word(bitPattern: n &+ 127) &<< 23) }
        return choose(self < -126, 0, series * power(half) * power(n &- half))
    }

    /// To base 2.
    @inline(__always) var logarithm: Single {
        // self = m·2ᵉ with m from √½ to √2, and ln m = 2·atanh((m − 1)/(m + 1)).
        let exponent: Signed = Signed(bitPattern: bitPattern &- 0x3F35_04F3) &>> 23
        let m = Single(bitPattern: bitPattern &- Word(bitPattern: exponent) &<< 23)
        let t: Single = (m - 1) / (m + 1)
        let s = t * t
        let tail = horner(s, 0.577_078, 0.412_198_6, 0.320_598_9)
        let result: Single = Single(exponent) + t * horner(s, 2.885_39, 0.961_796_7, tail)
        let unbounded: Single = choose(self > 0, .infinity, .nan)
        let special: Single = choose(self == 0, Single(-Float.infinity), unbounded)
        return choose(self > 0, choose(self < .infinity, result, special), special)
    }

    @inline(__always) static func angle(y: Single, x: Single) -> Single {
        let isSteep = y.magnitude > x.magnitude
        let small = choose(isSteep, x.magnitude, y.magnitude)
        let large = choose(isSteep, y.magnitude, x.magnitude)
        // Beyond tan(π/8), turn back by π/4, so that the series is short.
        let isTurned = small > 0.414_213_57 * large
        let t = choose(isTurned, small - large, small) / choose(isTurned, small + large, large)
        let s = t * t
        @inline(__always) func over(_ n: Float) -> Single { Single(1 / n) }
        let last: Single = over(13) + s * over(-15)
        let tail = horner(s, over(-7), over(9), over(-11) + s * last)
        let series: Single = t + t * s * horner(s, over(-3), over(5), tail)
        let octant: Single = choose(isTurned, 0.785_398_2, 0) + series
        let quadrant: Single = choose(large == 0, 0, choose(isSteep, 1.570_796_4 - octant, octant))
        return Single(signOf: y, magnitudeOf: choose(x < 0, 3.141_592_7 - quadrant, quadrant))
    }
}
