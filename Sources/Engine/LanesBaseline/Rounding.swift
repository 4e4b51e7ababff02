import LaneCode

extension Interpreter {
    /// Moves an instruction's results as another GPU's rounding might (GLSL 4.50, section 4.7.1).
    ///
    /// The error depends on the value and the trial alone. So, as on a real GPU, equal inputs give equal outputs, in
    /// every lane and on every line, and a hash of a cell's number stays one value across the cell.
    @inline(never) func perturb(_ x: Instruction) {
        let start = batch.pairsLanes ? min(count, max(0, Lanes.count / 2 - first)) : 0
        let count = count
        let (result, a, b) = (lanes(x.result, as: Float.self), lanes(x.a, as: Float.self), lanes(x.b, as: Float.self))
        let seed = batch.trial &* 0x9E37_79B9

        /// From −1 to 1.
        @inline(__always) func noise(_ value: Float) -> Float {
            let mixed = (value.bitPattern ^ seed) &* 0x85EB_CA6B
            return Float(Int32(bitPattern: (mixed ^ mixed &>> 15) &* 0xC2B2_AE35)) * 0x1p-31
        }
        /// Rounding the sum makes this a move of whole ulps, and often of none.
        @inline(__always) func moved(_ value: Float, ulps: Float, absolute: Float = 0) -> Float {
            let new = value + noise(value) * (value.magnitude * (ulps * 0x1p-23) + absolute)
            return new.magnitude < .infinity ? new : value
        }
        /// Results such as √4 and log₂ 8 are exact everywhere. They are known by having no bit set in `fraction`.
        @inline(__always) func approximate(ulps: Float, fraction: UInt32 = 0xFFF, absolute: (Int) -> Float = { _ in 0 })
        {
            for i in start..<count {
                let new = moved(result[i], ulps: ulps, absolute: absolute(i))
                result[i] = result[i].bitPattern & fraction == 0 ? result[i] : new
            }
        }

        // Sums and products are correctly rounded, but drivers fuse and reassociate them. That leaves exact ones alone.
        switch x.op {
        case .add, .subtract:
            let sign: Float = x.op == .add ? 1 : -1
            for i in start..<count {
                let (sum, a, b) = (result[i], a[i], sign * b[i])
                let new = moved(sum, ulps: 0.75)
                result[i] = truth(sum - a == b) & truth(sum - b == a) != 0 ? sum : new
            }
        case .multiply:
            for i in start..<count {
                let new = moved(result[i], ulps: 0.75)
                result[i] = Double(a[i]) * Double(b[i]) == Double(result[i]) ? result[i] : new
            }
        case .multiplyAdd:
            // The product is exact in float64, so the sum can land between the results of any rounded product.
            let c = lanes(x.c, as: Float.self)
            for i in start..<count { result[i] = Float(Double(a[i]) * Double(b[i]) + Double(c[i])) }
        case .divide:
            // A product with the reciprocal, which compilers work out exactly when the divisor is constant.
            let ulps: Float = x.extra == 1 ? 0 : 1
            for i in start..<count {
                let reciprocal = 1 / b[i]
                let new = moved(reciprocal, ulps: ulps)
                result[i] = a[i] * (b[i].bitPattern & 0x7F_FFFF == 0 ? reciprocal : new)
            }
        case .squareRoot, .inverseRoot, .exp2: approximate(ulps: 1.5)
        case .log2: approximate(ulps: 1.5) { _ in 0x1p-23 }
        // GL gives trigonometry no bound. Desktop hardware first scales the argument to turns, in float32.
        case .sine, .cosine:
            let way = DriverVariation.turns.sign(in: batch.trial)
            for i in start..<(way == 0 ? start : count) where a[i].magnitude < .infinity {
                result[i] = wave(a[i], phase: x.op == .cosine ? 0.25 : 0, truncates: way < 0)
            }
            approximate(ulps: 0, fraction: 0x7F_FFFF) { 0x1p-22 + (way == 0 ? a[$0].magnitude * 0x1p-23 : 0) }
        // Drivers use short polynomials; those for asin and acos, marked by `extra`, are the shortest.
        case .atan2: approximate(ulps: 0) { _ in x.extra == 1 ? 0x1p-12 : 0x1p-18 }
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

    /// Taints each pair of twins whose operands were alike and whose results are visibly apart.
    @inline(never) func compareTwins(_ x: Instruction, at index: Int) {
        let half = Lanes.count / 2
        func areApart(_ slot: Int32, _ i: Int, isReal: Bool) -> Bool {
            guard isReal else { return lanes(slot, as: UInt32.self)[i] != lanes(slot, as: UInt32.self)[i + half] }
            let (exact, rounded) = (lanes(slot, as: Real.self)[i], lanes(slot, as: Real.self)[i + half])
            return (exact - rounded).magnitude > 0x1p-7 * max(1, exact.magnitude) || exact.isNaN != rounded.isNaN
        }
        let isSample = x.op == .sample
        let operands = isSample ? [x.result, x.result + 1, x.result + 2] : [x.a, x.b]
        let found = batch.scratch + Lanes.count
        for result in isSample ? (0..<4).map({ x.result + Int32(SampleSlots.colour + $0) }) : [x.result] {
            found.update(repeating: 0, count: count)
            for i in 0..<max(0, count - half) where isActive(first + i) && isActive(first + i + half) {
                guard areApart(result, i, isReal: isSample || x.op.givesReal),
                    !operands.contains(where: { areApart($0, i, isReal: isSample || x.op.takesReals) })
                else { continue }
                (found[i], found[i + half]) = (.max, .max)
            }
            raise(.amplification, in: result, at: index)
        }
    }

    func isActive(_ lane: Int) -> Bool { mask[lane / Lanes.perChunk] &>> UInt32(lane % Lanes.perChunk) & 1 != 0 }
}
