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

extension LaneReal {
    /// `isFinite`, in a form that the compiler vectorises.
    @inline(__always) var isBounded: Bool { magnitude <= .greatestFiniteMagnitude }

    /// Zero if it is finite. A loop that ORs these vectorises, where one that ORs comparisons gets a branch.
    @inline(__always) var unboundedBits: UInt32 { (self * 0).single.bitPattern & 0x7F80_0000 }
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

/// Its functions are in Formulas.swift.
extension Float: LaneReal {
    @inline(__always) init(single: Float) { self = single }
    @inline(__always) init(double: Double) { self = Float(double) }
    @inline(__always) var single: Float { self }
}

// What the files that the JIT shares are written in.

typealias Single = Float
typealias Wide = Double
typealias Word = UInt32
typealias Signed = Int32
typealias WideWord = UInt64
typealias Truth = Bool

@inline(__always) func choose<T>(_ condition: Bool, _ a: T, _ b: T) -> T { condition ? a : b }
/// With no branch, so that a loop still vectorises.
@inline(__always) func both(_ a: Bool, _ b: Bool) -> Bool { truth(a) & truth(b) != 0 }

extension Int32 {
    @inline(__always) init(truncating real: Float) { self.init(real) }
}

extension Float {
    @inline(__always) var roundedDown: Float { rounded(.down) }
    @inline(__always) var roundedToEven: Float { rounded(.toNearestOrEven) }

    /// a·b − self, rounded once.
    @inline(__always) func errorAsProduct(of a: Float, _ b: Float) -> Float {
        #if HAS_FMA
            (-self).addingProduct(a, b)
        #else
            Float(Double(a) * Double(b) - Double(self))
        #endif
    }
}
