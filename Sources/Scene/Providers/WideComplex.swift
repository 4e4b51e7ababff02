import Glibc

/// (re + i·im)·2^exponent, for magnitudes that a double cannot reach. Its layout is that of the shaders' own.
struct WideComplex: BitwiseCopyable {
    static let zero = WideComplex(0, 0)

    private(set) var re: Double
    private(set) var im: Double
    private(set) var exponent: Int64

    /// The larger part ends up from 1 to 2, and zero gets an exponent below every other.
    init(_ re: Double, _ im: Double, exponent: Int = 0) {
        let largest = max(abs(re), abs(im))
        guard largest >= .leastNormalMagnitude else {
            (self.re, self.im, self.exponent) = (0, 0, -(1 << 28))
            return
        }
        let scale = 1 / largest.binade
        (self.re, self.im) = (re * scale, im * scale)
        self.exponent = Int64(max(exponent + largest.exponent, -(1 << 28)))
    }

    /// With an exponent of 0, whatever that loses.
    var flattened: WideComplex {
        var flat = self
        let power = Int32(clamping: min(exponent, 1000))
        (flat.re, flat.im, flat.exponent) = (scalbn(re, power), scalbn(im, power), 0)
        return flat
    }

    var magnitude: WideComplex { WideComplex((re * re + im * im).squareRoot(), 0, exponent: Int(exponent)) }

    func divided(byReal other: WideComplex) -> WideComplex {
        WideComplex(re / other.re, im / other.re, exponent: Int(exponent - other.exponent))
    }

    /// For two magnitudes.
    static func < (a: Self, b: Self) -> Bool { (a.exponent, a.re) < (b.exponent, b.re) }

    static func * (a: Self, b: Self) -> Self {
        WideComplex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re, exponent: Int(a.exponent + b.exponent))
    }

    static func + (a: Self, b: Self) -> Self {
        let (large, small) = a.exponent >= b.exponent ? (a, b) : (b, a)
        let scale = Double(bitPattern: UInt64(max(0, 1023 + small.exponent - large.exponent)) << 52)
        return WideComplex(large.re + small.re * scale, large.im + small.im * scale, exponent: Int(large.exponent))
    }
}
