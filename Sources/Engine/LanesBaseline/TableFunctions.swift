// The functions of a special function unit, bit for bit. A subnormal argument counts as 0.
//
// LaneJIT has a link to this file, as it has to Formulas.swift.
import LaneCode
import ShaderIR

/// Each tier has its own way to read a table's two columns.
protocol RowSource { func row(_ index: Signed) -> (base: Signed, shape: Signed) }

/// One function, with its table.
struct TableFunction<Rows: RowSource> {
    let rows: Rows
    let bias: Int32

    /// A `divide` is a reciprocal.
    @inline(__always) func value(of op: Opcode, at x: Single) -> Single {
        switch op {
        case .divide: reciprocal(of: x)
        case .squareRoot: squareRoot(of: x)
        case .inverseRoot: inverseRoot(of: x)
        case .exp2: exp2(of: x)
        case .log2: log2(of: x)
        case .sine: sine(of: x, isCosine: false)
        default: sine(of: x, isCosine: true)
        }
    }

    @inline(__always) private func reciprocal(of x: Single) -> Single {
        let sum = Parabola(self, at: x.fractionBits, offsetBits: 16)
        let size = Single(bitPattern: Word(bitPattern: (sum.high &>> 4) &+ (252 &- x.exponentBits) &<< 23))
        let finite: Single = choose(x.magnitude > 0x1p126, 0, size)
        let any: Single = choose(x.magnitude >= 0x1p-126, finite, .infinity)
        return choose(x == x, Single(signOf: x, magnitudeOf: any), .nan)
    }

    @inline(__always) private func inverseRoot(of x: Single) -> Single {
        let (fraction, halfExponent) = x.rootParts
        let table: Signed = Parabola(self, at: fraction).high &>> 5
        let significand: Signed = choose(fraction == 0, 0x100_0000, table)
        let size = Single(bitPattern: Word(bitPattern: significand &+ (125 &- halfExponent) &<< 23))
        let finite: Single = choose(x < .infinity, size, 0)
        let small: Single = choose(x.magnitude < 0x1p-126, Single(signOf: x, magnitudeOf: .infinity), .nan)
        return choose(x >= 0x1p-126, finite, small)
    }

    @inline(__always) private func squareRoot(of x: Single) -> Single {
        let (fraction, halfExponent) = x.rootParts
        let significand: Signed = Parabola(self, at: fraction).high &>> 6
        let size = Single(bitPattern: Word(bitPattern: significand &+ (126 &+ halfExponent) &<< 23))
        let small: Single = choose(x.magnitude < 0x1p-126, Single(signOf: x, magnitudeOf: 0), .nan)
        return choose(x >= 0x1p-126, choose(x < .infinity, size, x), small)
    }

    @inline(__always) private func exp2(of x: Single) -> Single {
        let isInRange = x.magnitude < 128
        let size = Signed(truncating: choose(isInRange, x.magnitude, 0) * 0x1p23)
        // The negative of a fraction is its complement, which is one too low.
        let negative: Signed = choose((size & 0x7F_FFFF) == 0, 0 &- size, size ^ -1)
        let fixed: Signed = choose(x < 0, negative, size)
        let significand: Signed = Parabola(self, at: fixed & 0x7F_FFFF).high &>> 4
        let result = Single(bitPattern: Word(bitPattern: significand &+ (126 &+ (fixed &>> 23)) &<< 23))
        let beyond: Single = choose(x > 0, .infinity, .nan)
        return choose(x < -126, 0, choose(isInRange, result, beyond))
    }

    @inline(__always) private func log2(of x: Single) -> Single {
        let sum = Parabola(self, at: x.fractionBits)
        let whole: Signed = sum.top &+ (x.exponentBits &- 127) &<< 16
        let sign: Signed = whole &>> 31
        let rest: Signed = ((sum.bottom &>> 2) ^ sign) & 0xF_FFFF
        let size = Single.truncatedSum(Single(whole ^ sign) * 0x1p-16, Single(rest) * 0x1p-36)
        let result: Single = choose(x == 1, 0, choose(x < 1, -size, size))
        let small: Single = choose(x.magnitude < 0x1p-126, Single(-Float.infinity), .nan)
        return choose(x >= 0x1p-126, choose(x < .infinity, result, x), small)
    }

    /// The unit counts in turns, which a product gives that is rounded toward zero.
    @inline(__always) private func sine(of x: Single, isCosine: Bool) -> Single {
        let turnsPerRadian = Single(Float(0.5 / Double.pi))
        let isFinite = x.magnitude < .infinity
        let angle: Single = choose(isFinite, x.magnitude, 0)
        let nearest: Single = angle * turnsPerRadian
        let turns = nearest.lowered(if: nearest.errorAsProduct(of: angle, turnsPerRadian) < 0)
        // Two bits of the quadrant, and 23 within it.
        let start: Signed = isCosine ? 0x80_0000 : 0
        let phase: Signed = Signed(truncating: (turns - turns.roundedDown) * 0x1p25) &+ start
        let isFalling: Signed = (phase &<< 8) &>> 31
        let sum = Parabola(self, at: (phase ^ isFalling) & 0x7F_FFFF)
        let size = Single.truncatedSum(Single(sum.top) * 0x1p-15, Single(sum.bottom) * 0x1p-37)
        let half = Word(bitPattern: phase &<< 7)
        let sign: Word = (isCosine ? half : half ^ x.bitPattern) & 0x8000_0000
        return choose(isFinite, Single(bitPattern: size.bitPattern | sign), .nan)
    }
}

/// base·2¹¹ + bias + slope·x + curve·x², which has up to 41 bits.
private struct Parabola {
    /// The sum without its last 11 bits, and those bits.
    let high: Signed, low: Signed

    /// The same, parted at 22 bits.
    @inline(__always) var top: Signed { high &>> 11 }
    @inline(__always) var bottom: Signed { (high & 2047) &<< 11 | low }

    /// The last bits of `fraction` are x, and the rest choose the row.
    @inline(__always) init(_ table: TableFunction<some RowSource>, at fraction: Signed, offsetBits: Int32 = 17) {
        let (base, packed) = table.rows.row(fraction &>> Signed(offsetBits))
        let curveBits = SpecialFunctions.Table.curveBits
        let slope: Signed = packed &>> Signed(curveBits)
        let curve: Signed = (packed &<< Signed(32 - curveBits)) &>> Signed(32 - curveBits)
        let x: Signed = fraction & Signed(Int32(1) << offsetBits - 1)
        let bend: Signed = curve &* Self.square(x &<< Signed(17 - offsetBits))
        let small: Signed = slope &* (x & 2047) &+ bend &+ Signed(table.bias)
        high = base &+ slope &* (x &>> 11) &+ (small &>> 11)
        low = small & 2047
    }

    /// About x²/2¹⁹, for 17 bits. The unit leaves out each product of two bits that is worth less than 2¹⁸.
    ///
    /// The top 8 bits lose nothing among themselves. What is left is that the nth bit from the top takes bits 2 to 8,
    /// shifted right by n. Those shifted copies lie in the bytes of one word, and the bits in the bytes of another, so that
    /// the top byte of their product is the sum.
    @inline(__always) private static func square(_ x: Signed) -> Signed {
        @inline(__always) func everySevenBits(_ field: Signed) -> Signed { field &* 0x20_4081 }
        let shifted: Signed = everySevenBits((x &>> 2) & 127) & 0x0F1F_3F7F
        let first: Signed = (everySevenBits(x &>> 13) & 0x0101_0101) &* shifted
        let second: Signed = (everySevenBits((x &>> 10) & 7) & 0x01_0101) &* ((shifted &<< 4) & 0x0103_0700)
        let top: Signed = x &>> 9
        return ((top &* top) &>> 1) &+ Signed(bitPattern: Word(bitPattern: first &+ second) &>> 24)
    }
}

extension Single {
    @inline(__always) fileprivate var fractionBits: Signed { Signed(bitPattern: bitPattern & 0x7F_FFFF) }
    @inline(__always) fileprivate var exponentBits: Signed { Signed(bitPattern: (bitPattern &>> 23) & 255) }

    /// Its place from 1 to 4 in 24 bits, and the power of 4 that takes it there.
    @inline(__always) fileprivate var rootParts: (fraction: Signed, halfExponent: Signed) {
        let fromOne = Signed(bitPattern: bitPattern &- 0x3F80_0000)
        return (fromOne & 0xFF_FFFF, fromOne &>> 24)
    }

    /// Of a positive number: the next float below.
    @inline(__always) fileprivate func lowered(if condition: Truth) -> Single {
        choose(condition, Single(bitPattern: bitPattern &- 1), self)
    }

    /// Rounded toward zero. Neither is negative, and `a` is the larger unless it is 0.
    @inline(__always) fileprivate static func truncatedSum(_ a: Single, _ b: Single) -> Single {
        let nearest: Single = a + b
        return nearest.lowered(if: b < nearest - a)
    }
}
