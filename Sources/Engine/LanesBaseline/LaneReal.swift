import Glibc

/// The float type that a shader runs in.
protocol LaneReal: BinaryFloatingPoint {
    init(single: Float)
    init(double: Double)
    var single: Float { get }
    /// Toward zero and saturating, with NaN as 0.
    var int32: Int32 { get }
    var sine: Self { get }
    var cosine: Self { get }
    var powerOfTwo: Self { get }
    /// To base 2.
    var logarithm: Self { get }
    static func angle(y: Self, x: Self) -> Self
}

extension Double: LaneReal {
    @inline(__always) init(single: Float) { self = Double(single) }
    @inline(__always) init(double: Double) { self = double }
    @inline(__always) var single: Float { Float(self) }
    @inline(__always) var int32: Int32 {
        let number = self == self ? self : 0
        let low = number > -0x1p31 ? number : -0x1p31
        return Int32(low < 0x1p31 - 1 ? low : 0x1p31 - 1)
    }
    var sine: Double { sin(self) }
    var cosine: Double { cos(self) }
    var powerOfTwo: Double { exp2(self) }
    var logarithm: Double { log2(self) }
    static func angle(y: Double, x: Double) -> Double { atan2(y, x) }
}

/// Branch-free polynomials, good to about 2 ulp, so that their loops vectorise.
extension Float: LaneReal {
    @inline(__always) init(single: Float) { self = single }
    @inline(__always) init(double: Double) { self = Float(double) }
    @inline(__always) var single: Float { self }
    @inline(__always) var int32: Int32 {
        let number = self == self ? self : 0
        let low = number > -0x1p31 ? number : -0x1p31
        return Int32(low < 0x1.fffffep30 ? low : 0x1.fffffep30) | (low >= 0x1p31 ? 127 : 0)
    }

    @inline(__always) var sine: Float { wave(phase: nil) }
    @inline(__always) var cosine: Float { wave(phase: 0.5) }

    /// sin(self + phase·π). The argument is reduced in float64, because hashes pass very large ones.
    @inline(__always) private func wave(phase: Double?) -> Float {
        var halfTurns = Double(self) * (1 / Double.pi)
        if let phase { halfTurns += phase }
        // Adding 1.5·2⁵² rounds to a whole number, whose parity is then the lowest bit.
        let shifted = halfTurns + 0x1.8p52
        let rest = halfTurns - (shifted - 0x1.8p52)
        let r = Float(Double(bitPattern: rest.bitPattern ^ shifted.bitPattern &<< 63) * Double.pi)
        let s = r * r
        return r + r * s * (-0.166_666_57 + s * (0.008_333_017 + s * (-0.000_198_066_15 + s * 2.600_054_8e-6)))
    }

    @inline(__always) var powerOfTwo: Float {
        let low = self < -127 ? -127 : self
        let x = low > 128 ? 128 : low
        let shifted = x + 0x1.8p23
        let f = x - (shifted - 0x1.8p23)
        // The Taylor series of exp(f·ln 2), for |f| ≤ ½.
        let tail = 0.009_618_129 + f * (0.001_333_355_8 + f * (0.000_154_035_3 + f * 1.525_273_4e-5))
        let series = 1 + f * (0.693_147_2 + f * (0.240_226_51 + f * (0.055_504_11 + f * tail)))
        // 2ⁿ in two halves, since 2¹²⁸ itself is not a float.
        let n = Int32(truncatingIfNeeded: shifted.bitPattern &- 0x4B40_0000)
        @inline(__always) func power(_ n: Int32) -> Float {
            Float(bitPattern: UInt32(truncatingIfNeeded: n &+ 127) &<< 23)
        }
        let result = series * power(n &>> 1) * power(n &- n &>> 1)
        return self < -126 ? 0 : result
    }

    @inline(__always) var logarithm: Float {
        // self = m·2ᵉ with m from √½ to √2, and ln m = 2·atanh((m − 1)/(m + 1)).
        let exponent = Int32(truncatingIfNeeded: bitPattern &- 0x3F35_04F3) &>> 23
        let m = Float(bitPattern: bitPattern &- UInt32(truncatingIfNeeded: exponent) &<< 23)
        let t = (m - 1) / (m + 1)
        let s = t * t
        let result =
            Float(exponent) + t * (2.885_39 + s * (0.961_796_7 + s * (0.577_078 + s * (0.412_198_6 + s * 0.320_598_9))))
        let special: Float = self == 0 ? -.infinity : self > 0 ? .infinity : .nan
        return self > 0 ? (self < .infinity ? result : special) : special
    }

    @inline(__always) static func angle(y: Float, x: Float) -> Float {
        let isSteep = y.magnitude > x.magnitude
        let (small, large) = isSteep ? (x.magnitude, y.magnitude) : (y.magnitude, x.magnitude)
        // Beyond tan(π/8), turn back by π/4, so that the series is short.
        let isTurned = small > 0.414_213_57 * large
        let t = (isTurned ? small - large : small) / (isTurned ? small + large : large)
        let s = t * t
        let tail = 1 / 9 + s * (-1 / 11 + s * (1 / 13 + s * (-1 / 15)))
        let octant = (isTurned ? 0.785_398_2 : 0) + (t + t * s * (-1 / 3 + s * (1 / 5 + s * (-1 / 7 + s * tail))))
        let quadrant = large == 0 ? 0 : isSteep ? 1.570_796_4 - octant : octant
        return Float(signOf: y, magnitudeOf: x < 0 ? 3.141_592_7 - quadrant : quadrant)
    }
}
