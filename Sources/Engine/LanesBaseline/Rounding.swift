import LaneCode
import ShaderIR

extension Interpreter {
    /// Moves an instruction's results as another GPU's rounding might (GLSL 4.50, section 4.7.1).
    ///
    /// The error depends on the value and the trial alone. So, as on a real GPU, equal inputs give equal outputs, in
    /// every lane and on every line, and a hash of a cell's number stays one value across the cell.
    @inline(never) func perturb(_ x: Instruction) {
        guard x.mayBeRearranged || !batch.rounding.isLikely else { return }
        let start = batch.pairsLanes ? min(count, max(0, Lanes.count / 2 - first)) : 0
        let count = count
        let (result, a, b) = (lanes(x.result, as: Float.self), lanes(x.a, as: Float.self), lanes(x.b, as: Float.self))
        let seed = batch.rounding.seed &* 0x9E37_79B9
        let bound = x.rounding
        let scale = batch.rounding.errorScale * 0x1p-31
        let significandBits: UInt32 = 0x7F_FFFF

        /// At most 1 either way.
        @inline(__always) func noise(_ value: Float) -> Float {
            let mixed = (value.bitPattern ^ seed) &* 0x85EB_CA6B
            return Float(Int32(bitPattern: (mixed ^ mixed &>> 15) &* 0xC2B2_AE35)) * scale
        }
        /// Rounding the sum makes this a move of whole ulps, and often of none.
        @inline(__always) func moved(_ value: Float, slack: Float = 0) -> Float {
            let new =
                value + noise(value) * (value.magnitude * (bound.ulps * Float.ulpOfOne) + (bound.absolute + slack))
            return new.magnitude < .infinity ? new : value
        }
        /// Results such as √4 and log₂ 8 are exact everywhere. They are known by having no bit set in `fraction`.
        @inline(__always) func approximate(fraction: UInt32 = 0xFFF, slack: (Int) -> Float = { _ in 0 }) {
            for i in start..<count {
                let new = moved(result[i], slack: slack(i))
                result[i] = result[i].bitPattern & fraction == 0 ? result[i] : new
            }
        }

        // Sums and products are correctly rounded, but drivers fuse and reassociate them. That leaves exact ones alone.
        switch x.op {
        case .add, .subtract:
            let sign: Float = x.op == .add ? 1 : -1
            for i in start..<count {
                let (sum, a, b) = (result[i], a[i], sign * b[i])
                let new = moved(sum)
                result[i] = truth(sum - a == b) & truth(sum - b == a) != 0 ? sum : new
            }
        case .multiply:
            for i in start..<count {
                let new = moved(result[i])
                result[i] = Double(a[i]) * Double(b[i]) == Double(result[i]) ? result[i] : new
            }
        case .multiplyAdd:
            // The product is exact in float64, so the sum can land between the results of any rounded product.
            let c = lanes(x.c, as: Float.self)
            for i in start..<count { result[i] = Float(Double(a[i]) * Double(b[i]) + Double(c[i])) }
        case .divide:
            // A product with the reciprocal, which is exact for a power of two.
            let lean = bound.ulps > 0 ? batch.rounding.reciprocalLean : 0
            for i in start..<count {
                let reciprocal = 1 / b[i]
                // Where the quotient is a whole number the last bit decides a floor, so the first trials lower and raise it.
                let isWhole = result[i] == result[i].rounded(.down) && b[i] == b[i].rounded(.down)
                let leaning = Float(bitPattern: reciprocal.bitPattern &+ UInt32(truncatingIfNeeded: lean))
                let new = isWhole && lean != 0 && b[i].magnitude < 16 && b[i] != 0 ? leaning : moved(reciprocal)
                result[i] = a[i] * (b[i].bitPattern & significandBits == 0 ? reciprocal : new)
            }
        case .squareRoot, .inverseRoot, .exp2, .log2, .atan2: approximate()
        // Compilers may give a zero either sign.
        case .toBits where !batch.rounding.isLikely && batch.rounding.seed % 2 == 0:
            let bits = lanes(x.result, as: UInt32.self)
            for i in start..<count where bits[i] << 1 == 0 { bits[i] ^= 0x8000_0000 }
        // Desktop hardware first scales the argument to turns, in float32.
        case .sine, .cosine:
            let reduction = batch.rounding.angleReduction
            let usesTurns = reduction != .exact
            let truncates = reduction == .truncatedTurns
            for i in start..<(usesTurns ? count : start) where a[i].magnitude < .infinity {
                result[i] = wave(a[i], phase: x.op == .cosine ? 0.25 : 0, truncates: truncates)
            }
            approximate(fraction: significandBits) { usesTurns ? 0 : a[$0].magnitude * Float.ulpOfOne }
            // A short polynomial is exact nowhere but at 0, and errs in proportion to its value.
            let error = batch.rounding.driver.trigonometryError
            for i in start..<(error > 0 ? count : start) { result[i] += result[i] * noise(result[i]) * error }
        default: break
        }
    }

    /// The sine by way of turns. Few bits of a large angle's fraction are left, so it is often exactly 0 or ±1.
    @inline(__always) private func wave(_ angle: Float, phase: Float, truncates: Bool) -> Float {
        let exact = Double(angle) * Double(Float(0.5 / Double.pi))
        let turns = Float(truncates ? Double(bitPattern: exact.bitPattern & ~(1 << 29 - 1)) : exact)
        var part = turns - turns.rounded(.toNearestOrEven) + phase
        if part.magnitude > 0.25 { part = (part < 0 ? -0.5 : 0.5) - part }
        return (2 * Float.pi * part).sine
    }

    /// Taints each pair of lanes whose operands were alike and whose results are visibly apart. The pair then goes on
    /// with one value, so that what follows from this cause is not taken for another.
    @inline(never) func comparePairs(_ x: Instruction, at index: Int) {
        let half = Lanes.count / 2
        let isSample = x.op == .sample
        let isReal = isSample || x.isReal
        let visibleShare: Real = isSample ? 0x1p-9 : 0x1p-7
        guard isSample || mayBeApart(x) else { return }
        // The bits of two floats that are close are close too, and stay so in a sum.
        let closeBits: UInt32 = 4096
        let resultSlack = x.op == .toBits || x.op == .wordAdd ? closeBits : 0
        func areApart(_ slot: Int32, _ i: Int, isReal: Bool, slack: UInt32) -> Bool {
            guard isReal else {
                return (lanes(slot, as: Int32.self)[i] &- lanes(slot, as: Int32.self)[i + half]).magnitude > slack
            }
            let (exact, rounded) = (lanes(slot, as: Real.self)[i], lanes(slot, as: Real.self)[i + half])
            return (exact - rounded).magnitude > visibleShare * max(1, exact.magnitude) || exact.isNaN != rounded.isNaN
        }
        /// The fraction of a large number, whose error later code will amplify even where it is not yet visible.
        func isHash(_ i: Int) -> Bool {
            guard x.op == .subtract else { return false }
            let (a, b, fraction) = (
                lanes(x.a, as: Real.self), lanes(x.b, as: Real.self), lanes(x.result, as: Real.self)
            )
            return a[i].magnitude > 2 && b[i] == a[i].rounded(.down)
                && (fraction[i] - fraction[i + half]).magnitude > 0x1p-12
        }
        let operands = isSample ? [x.result, x.result + 1, x.result + 2] : [x.a, x.b]
        let found = batch.scratch + Lanes.count
        for result in isSample ? (0..<4).map({ x.result + Int32(SampleSlots.colour + $0) }) : [x.result] {
            found.update(repeating: 0, count: count)
            for i in 0..<max(0, count - half) where isActive(first + i) && isActive(first + i + half) {
                guard areApart(result, i, isReal: isReal, slack: resultSlack) || isHash(i),
                    !operands.contains(where: { areApart($0, i, isReal: isSample || x.takesReals, slack: closeBits) })
                else { continue }
                found[i] = .max
                found[i + half] = .max
                if isReal {
                    lanes(result, as: Real.self)[i + half] = lanes(result, as: Real.self)[i]
                } else {
                    lanes(result, as: UInt32.self)[i + half] = lanes(result, as: UInt32.self)[i]
                }
            }
            raise(.amplification, in: result, at: index)
        }
    }

    /// A quick test that most instructions fail: whether any pair's results differ by more than a hash's would.
    @inline(__always) private func mayBeApart(_ x: Instruction) -> Bool {
        let half = Lanes.count / 2
        var found: UInt32 = 0
        if x.isReal {
            let result = lanes(x.result, as: Real.self)
            for i in 0..<max(0, count - half) {
                let isClose = (result[i] - result[i + half]).magnitude <= 0x1p-12
                found |= truth(!isClose)
            }
        } else {
            let result = lanes(x.result, as: UInt32.self)
            for i in 0..<max(0, count - half) { found |= result[i] ^ result[i + half] }
        }
        return found != 0
    }

    func isActive(_ lane: Int) -> Bool { mask[lane / Lanes.perChunk] &>> UInt32(lane % Lanes.perChunk) & 1 != 0 }
}
