import LaneCode
import ShaderIR

/// Follows undefined results through data. Control flow needs nothing here: the translator adds `addTaint` for it.
extension Interpreter {
    /// What comes after an instruction in every run but a plain one.
    @inline(never) mutating func analyse(_ x: Instruction, at index: Int) {
        if batch.rounding.perturbs, x.takesReals, !batch.isDouble { perturb(x) }
        if batch.perturbsDoubles { perturbDouble(x) }
        guard batch.taints != nil else { return }
        propagate(x)
        if batch.pairsLanes {
            if x.isArithmetic || x.op == .sample { comparePairs(x, at: index) }
            return
        }
        if x.checksFinite { return checkFinite(x, at: index) }
        switch x.op {
        case .checkDefined:
            let violated = lanes(x.b, as: UInt32.self)
            blame(x, for: .instruction, at: index) { violated[$0] }
        case .derivative:
            guard !isFull else { break }
            let active = laneWords()
            blame(x, for: .instruction, at: index) { ~(active[$0 ^ 1] & active[$0 ^ 2] & active[$0 ^ 3]) }
        case .blameUnset where batch.isTainted[Int(x.result)]:
            let (taint, found) = (taints(x.result), batch.scratch + Lanes.count)
            for i in 0..<count {
                found[i] = truth(taint[i] & Taint.unset != 0)
                taint[i] &= ~Taint.unset
            }
            raise(.instruction, in: x.result, at: index)
        default: break
        }
    }

    /// Slot 0 stands in for a slot whose taints are stale.
    @inline(__always) private func taints(_ slot: Int32) -> UnsafeMutablePointer<UInt32> {
        batch.taints.unsafelyUnwrapped + (batch.isTainted[Int(slot)] ? Int(slot) &* Lanes.count : 0) + first
    }

    @inline(__always) private func writableTaints(_ slot: Int32) -> UnsafeMutablePointer<UInt32> {
        if !batch.isTainted[Int(slot)] {
            batch.isTainted[Int(slot)] = true
            (batch.taints.unsafelyUnwrapped + Int(slot) &* Lanes.count).update(repeating: 0, count: Lanes.count)
        }
        return taints(slot)
    }

    @inline(__always) private mutating func setTaints(of slot: Int32, _ taint: (Int) -> UInt32) {
        let (result, active) = (batch.taints.unsafelyUnwrapped + Int(slot) &* Lanes.count + first, laneWords())
        var any: UInt32 = 0
        for i in 0..<count {
            let value = taint(i) & active[i]
            result[i] = value
            any |= value
        }
        batch.isTainted[Int(slot)] = any != 0
    }

    @inline(__always) private mutating func propagate(_ x: Instruction) {
        let isTainted = batch.isTainted
        let hasTaintedOperand = isTainted[Int(x.a)] || isTainted[Int(x.b)] || isTainted[Int(x.c)]
        switch x.op {
        case .sample, .traceValue: return
        case .store: if !hasTaintedOperand, !isTainted[Int(x.result)] { return }
        case .addTaint: if !hasTaintedOperand { return }
        case .gather, .scatter, .unset: break
        case .readBuffer where batch.bufferTaints[x.buffer] != nil: break
        default:
            if hasTaintedOperand { break }
            isTainted[Int(x.result)] = false
            return
        }
        combineTaints(x)
    }

    @inline(never) private mutating func combineTaints(_ x: Instruction) {
        let (a, b, c, active) = (taints(x.a), taints(x.b), taints(x.c), laneWords())
        let (aWords, bWords) = (lanes(x.a, as: UInt32.self), lanes(x.b, as: UInt32.self))
        switch x.op {
        case .unset: setTaints(of: x.result) { _ in Taint.unset }
        case .select: setTaints(of: x.result) { a[$0] | b[$0] & aWords[$0] | c[$0] & ~aWords[$0] }
        case .logicalAnd, .logicalOr:
            let settling = truth(x.op == .logicalOr)
            setTaints(of: x.result) {
                (a[$0] | b[$0])
                    & ~(truth(a[$0] == 0) & ~(aWords[$0] ^ settling) | truth(b[$0] == 0) & ~(bWords[$0] ^ settling))
            }
        case .derivative:
            let step = x.derivative.axis == .x ? 1 : 2
            setTaints(of: x.result) { a[$0] | a[$0 ^ step] }
        case .checkDefined: setTaints(of: x.result) { a[$0] | b[$0] }
        case .readBuffer:
            let stored = batch.bufferTaints[x.buffer]
            let words = batch.buffers[x.buffer].count / 4
            setTaints(of: x.result) { a[$0] | (Int(aWords[$0] / 4) < words ? stored?[Int(aWords[$0] / 4)] ?? 0 : 0) }
        case .store:
            let result = writableTaints(x.result)
            for i in 0..<count { result[i] ^= (result[i] ^ a[i]) & active[i] }
        case .addTaint:
            let result = writableTaints(x.result)
            for i in 0..<count { result[i] |= a[i] & active[i] }
        case .gather:
            let this = self
            setTaints(of: x.result) {
                a[$0] | this.taints(x.b &+ Int32(truncatingIfNeeded: aWords[$0] & active[$0]))[$0]
            }
        case .scatter:
            for i in 0..<count where active[i] != 0 {
                let slot = x.result &+ Int32(truncatingIfNeeded: aWords[i])
                if b[i] != 0 || batch.isTainted[Int(slot)] { writableTaints(slot)[i] = b[i] }
            }
        default: setTaints(of: x.result) { a[$0] | b[$0] | c[$0] }
        }
    }

    @inline(__always) private mutating func checkFinite(_ x: Instruction, at index: Int) {
        let result = lanes(x.result, as: Real.self)
        var any: UInt32 = 0
        for i in 0..<count { any |= result[i].unboundedBits }
        if any != 0 { blameNonFinite(x, at: index) }
    }

    @inline(never) private mutating func blameNonFinite(_ x: Instruction, at index: Int) {
        let (result, a, b) = (lanes(x.result, as: Real.self), lanes(x.a, as: Real.self), lanes(x.b, as: Real.self))
        blame(x, for: .notANumber, at: index) { truth(result[$0] != result[$0]) }
        blame(x, for: .infinity, at: index) {
            truth(result[$0] == result[$0]) & ~truth(result[$0].isBounded) & truth(a[$0].isBounded)
                & truth(b[$0].isBounded)
        }
    }

    /// Blames the instruction in the active lanes where `holds`, except those that are undefined already:
    /// there it is only a consequence.
    @inline(__always) private mutating func blame(
        _ x: Instruction, for cause: TaintOrigin, at index: Int, where holds: (Int) -> UInt32
    ) {
        let (taint, active, found) = (taints(x.result), laneWords(), batch.scratch + Lanes.count)
        var any: UInt32 = 0
        for i in 0..<count {
            let isFound = holds(i) & active[i] & truth(taint[i] & Taint.undefined == 0)
            found[i] = isFound
            any |= isFound
        }
        if any != 0 { raise(cause, in: x.result, at: index) }
    }

    /// Adds a cause to the lanes that the second half of the scratch marks.
    @inline(never) func raise(_ cause: TaintOrigin, in slot: Int32, at index: Int) {
        let found = batch.scratch + Lanes.count
        guard let example = (0..<count).first(where: { found[$0] != 0 }) else { return }
        let bit = host.taint(for: cause, at: index, lane: first + example)
        let taint = writableTaints(slot)
        for i in 0..<count { taint[i] |= found[i] & bit }
    }
}
