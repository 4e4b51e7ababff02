/// `Single.sine` and `Single.cosine`, with the same bits and mostly without float64.
///
/// It reduces the angle twice with fused float32 operations: by a little less than π, and by a little more. Where the two
/// round alike, so must the float64 reduction, which lies between them. Otherwise the vector takes that one.
extension FunctionWriter {
    func sine(of x: Single, isCosine: Bool) -> Single {
        let (high, low) = (Float(Double.pi), Float(Double.pi - Double(Float(Double.pi))))
        let inverse = Single(Float(1 / Double.pi))
        // Adding 1.5·2²³ rounds to a whole number, whose parity is then the lowest bit.
        let shift: Single = 0x1.8p23
        let shifted = isCosine ? x.applying("fma", inverse, 0.5) + shift : x.applying("fma", inverse, shift)
        let back: Single = isCosine ? shift - shifted + 0.5 : shift - shifted
        let rough = back.applying("fma", Single(high), x)
        // For a sine `rough` is exact. For the cosine of a small angle it is not, and this is what it has lost.
        let lost = back.applying("fma", Single(high), -rough) + x
        func reduced(by margin: Float) -> Single {
            isCosine
                ? rough + back.applying("fma", Single(low + 3 * margin), lost)
                : back.applying("fma", Single(low + margin), rough)
        }
        let angle = reduced(by: -low.ulp)
        let isInRange = (angle.magnitude < 1.570_796_2) & (x.magnitude < 0x1p20)
        let isCertain = (angle == reduced(by: low.ulp)) & isInRange
        let quick = Single(bitPattern: angle.bitPattern ^ shifted.bitPattern &<< 31)
        return choose(quick, ifAll: isCertain, otherwise: x.reducedAngle(isCosine: isCosine)).sineNearZero
    }
}
