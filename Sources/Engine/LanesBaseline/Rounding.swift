import LaneCode
import ShaderIR

extension Interpreter {
    /// Moves an instruction's results as another GPU's rounding might.
    @inline(never) func perturb(_ x: Instruction) {
        guard x.mayBeRearranged || !batch.rounding.isLikely else { return }
        let start = batch.pairsLanes ? min(count, max(0, Lanes.count / 2 - first)) : 0
        let count = count
        let (result, a, b) = (lanes(x.result, as: Float.self), lanes(x.a, as: Float.self), lanes(x.b, as: Float.self))
        let rounding = Perturbation(within: x.rounding) { batch.rounding.bits(of: $0) }
        @inline(__always) func update(_ new: (Int) -> Float) { for i in start..<count { result[i] = new(i) } }

        switch x.op {
        case .add, .subtract:
            if x.op == .add {
                update { rounding.sum(result[$0], a[$0], b[$0]) }
            } else {
                update { rounding.sum(result[$0], a[$0], -b[$0]) }
            }
            if batch.rounding.driver.distributesProducts { update { rounding.distributed(result[$0], of: a[$0]) } }
        case .multiply: update { rounding.product(result[$0], a[$0], b[$0]) }
        case .multiplyAdd:
            let c = lanes(x.c, as: Float.self)
            update { rounding.fused(a[$0], b[$0], c[$0]) }
        case .divide: update { rounding.quotient(result[$0], a[$0], b[$0]) }
        case .squareRoot, .inverseRoot, .exp2, .log2, .atan2: update { rounding.approximation(result[$0]) }
        case .toBits:
            let bits = lanes(x.result, as: UInt32.self)
            for i in start..<count { bits[i] = rounding.bits(bits[i]) }
        case .sine, .cosine:
            if batch.rounding.angleReduction == .exact {
                update { rounding.wave(result[$0], of: a[$0]) }
            } else {
                let (isCosine, truncates) = (x.op == .cosine, batch.rounding.angleReduction == .truncatedTurns)
                update { rounding.waveByTurns(result[$0], of: a[$0], isCosine: isCosine, truncates: truncates) }
            }
            if batch.rounding.driver.trigonometryError > 0 { update { rounding.roughWave(result[$0]) } }
        default: break
        }
    }

    /// By one step either way. A result whose last bits are all zero is taken to be exact.
    @inline(never) func perturbDouble(_ x: Instruction) {
        let isSingle = x.op == .roundToSingle
        guard isSingle || x.rounding.ulps + x.rounding.absolute > 0 || x.op == .multiplyAdd else { return }
        let result = lanes(x.result, as: UInt64.self)
        let source = lanes(isSingle ? x.a : x.result, as: UInt64.self)
        let step: UInt64 = isSingle ? 1 << 29 : 1
        for i in 0..<count where source[i] & 0xFFFF != 0 && Double(bitPattern: result[i]).isNormal {
            let hash = (source[i] &+ UInt64(batch.rounding.seed)) &* 0x9E37_79B9_7F4A_7C15
            result[i] &+= ((((hash ^ hash &>> 29) &* 0xBF58_476D_1CE4_E5B9) &>> 32) % 3 &- 1) &* step
        }
    }

    /// Taints each pair of lanes whose operands were alike and whose results are visibly apart. The pair then goes on
    /// with one value, so that what follows from this cause is not taken for another.
    @inline(never) mutating func comparePairs(_ x: Instruction, at index: Int) {
        let half = Lanes.count / 2
        let pairs = max(0, count - half)
        let isSample = x.op == .sample
        let isReal = isSample || x.isReal
        guard isSample || mayBeApart(x) else { return }
        let visibleShare: Real = isSample ? 0x1p-9 : 0x1p-7
        // The bits of two floats that are close are close too, and stay so in a sum.
        let closeBits: UInt32 = 4096
        let active = laneWords()
        let found = batch.scratch + Lanes.count

        /// Passes each pair's mark through `update`, with whether the slot's two values are apart.
        @inline(__always) func compare(_ slot: Int32, isReal: Bool, slack: UInt32, _ update: (UInt32, UInt32) -> UInt32)
        {
            let (words, reals) = (lanes(slot, as: Int32.self), lanes(slot, as: Real.self))
            guard isReal else {
                for i in 0..<pairs {
                    found[i] = update(found[i], truth((words[i] &- words[i + half]).magnitude > slack))
                }
                return
            }
            for i in 0..<pairs {
                let (exact, rounded) = (reals[i], reals[i + half])
                let size = choose(exact.magnitude > 1, exact.magnitude, 1)
                let areApart = truth((exact - rounded).magnitude > visibleShare * size)
                found[i] = update(found[i], areApart | (truth(exact != exact) ^ truth(rounded != rounded)))
            }
        }
        let firstResult = isSample ? x.result + Int32(SampleSlots.colour) : x.result
        for result in firstResult..<firstResult + (isSample ? 4 : 1) {
            compare(result, isReal: isReal, slack: x.op == .toBits || x.op == .wordAdd ? closeBits : 0) { $1 }
            if x.op == .subtract { markHashes(x, in: found, pairs: pairs) }
            for operand in 0..<Int32(isSample ? 3 : 2) {
                let slot = isSample ? x.result + operand : operand == 0 ? x.a : x.b
                compare(slot, isReal: isSample || x.takesReals, slack: closeBits) { $0 & ~$1 }
            }
            var marked: UInt32 = 0
            for i in 0..<pairs {
                found[i] &= active[i] & active[i + half]
                marked &-= found[i]
            }
            guard marked != 0 else { continue }
            (found + pairs).update(repeating: 0, count: half - pairs)
            (found + half).update(from: found, count: pairs)
            let (words, reals) = (lanes(result, as: UInt32.self), lanes(result, as: Real.self))
            for i in 0..<pairs where found[i] != 0 {
                if isReal { reals[i + half] = reals[i] } else { words[i + half] = words[i] }
            }
            raise(.roundingAmplified, in: result, at: index)
        }
    }

    /// The fraction of a large number, whose error later code will amplify even where it is not yet visible.
    @inline(__always) private func markHashes(_ x: Instruction, in found: UnsafeMutablePointer<UInt32>, pairs: Int) {
        let (a, b, fraction) = (lanes(x.a, as: Real.self), lanes(x.b, as: Real.self), lanes(x.result, as: Real.self))
        for i in 0..<pairs {
            let isFraction = truth(a[i].magnitude > 2) & truth(b[i] == a[i].rounded(.down))
            found[i] |= isFraction & truth((fraction[i] - fraction[i + Lanes.count / 2]).magnitude > 0x1p-12)
        }
    }

    /// A quick test that most instructions fail: whether any pair's results differ by more than a hash's would.
    @inline(__always) private func mayBeApart(_ x: Instruction) -> Bool {
        let half = Lanes.count / 2
        let pairs = max(0, count - half)
        var found: UInt32 = 0
        if x.isReal {
            let result = lanes(x.result, as: Real.self)
            for i in 0..<pairs {
                let margin = 0x1p-12 - (result[i] - result[i + half]).magnitude
                found |= margin.single.bitPattern & 0x8000_0000 | margin.unboundedBits
            }
        } else {
            let result = lanes(x.result, as: UInt32.self)
            for i in 0..<pairs { found |= result[i] ^ result[i + half] }
        }
        return found != 0
    }
}
