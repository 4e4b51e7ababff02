// The interpreter. These files are compiled twice, as LanesBaseline and, through a link, as LanesAVX2.
// Both give the same bits: no result here depends on a fused multiply-add or on a float32 routine of the C library.
// The lane loops are plain loops over pointers, which the compiler vectorises.

import LaneCode
import ShaderIR

/// Runs a range of the code on the active lanes.
package func interpret(_ batch: Batch, range: Range<Int>, active: LaneMask, host: any LaneHost) -> RunOutcome {
    if batch.isDouble {
        var interpreter = Interpreter<Double>(batch: batch, host: host)
        return interpreter.run(range, active: active)
    }
    var interpreter = Interpreter<Float>(batch: batch, host: host)
    return interpreter.run(range, active: active)
}

/// Reading a special function from tables takes as long as about this many other instructions.
private let tableWork = 12

struct Interpreter<Real: LaneReal> {
    let batch: Batch
    let host: any LaneHost
    var mask = LaneMask.zero
    /// The lanes from the first active chunk to the last. Temporaries are computed for all of them, active or not.
    var first = 0
    var chunks = 0
    /// Whether every lane of that span is active.
    var isFull = false
    var hasLaneWords = false

    @inline(__always) var count: Int { chunks &* Lanes.perChunk }

    /// A slot's values, from the start of the span.
    @inline(__always) func lanes<T>(_ slot: Int32, as type: T.Type = T.self) -> UnsafeMutablePointer<T> {
        (batch.values + Int(slot) &* Lanes.count &* MemoryLayout<Real>.size).assumingMemoryBound(to: T.self) + first
    }

    @inline(never) mutating func run(_ range: Range<Int>, active: LaneMask) -> RunOutcome {
        guard activate(active) else { return RunOutcome(steps: 0) }
        let isPlain = batch.taints == nil && !batch.rounding.perturbs
        var next = range.lowerBound
        var steps = 0
        var work = 0
        var budget = batch.budget
        var loops = 0
        var startsStretch = true
        while next < range.upperBound {
            let index = next
            if let compiled = batch.stretches, case let end = Int(compiled.ends[index]), end != 0 {
                withUnsafePointer(to: mask) {
                    compiled.entry(
                        Int32(index), first, first &+ count, batch.values, $0, compiled.settings, compiled.sources,
                        compiled.groups)
                }
                steps &+= end &- index
                next = end
                continue
            }
            let x = batch.code[index]
            next &+= 1
            steps &+= 1
            work &+= chunks &+ 1
            if batch.countsWork {
                if startsStretch { host.count(stretchAt: index, active: mask) }
                if x.op == .beginLoop { host.count(loopAt: index) }
                startsStretch = x.isControl
            }
            let saved = batch.masks + x.level
            let newMask: LaneMask
            switch x.op {
            case .beginIf:
                newMask = activeLanes(where: x.a)
                saved.pointee = mask & ~newMask
            case .otherwise: newMask = exchange(&saved.pointee, with: mask)
            case .join: newMask = mask | saved.pointee
            case .exit, .exitIf:
                let leaving = x.op == .exit ? mask : activeLanes(where: x.a)
                saved.pointee |= leaving
                newMask = mask & ~leaving
            case .beginBlock:
                saved.pointee = .zero
                continue
            case .beginLoop:
                batch.turns[x.level] = (0, index)
                loops = x.level &+ 1
                continue
            case .endLoop:
                batch.turns[x.level].count &+= 1
                if steps > budget {
                    guard let more = host.extendBudget(at: index, after: steps, active: mask) else {
                        return RunOutcome(steps: steps, endlessLoop: busiestLoop(levels: max(loops, x.level + 1)))
                    }
                    budget = more
                }
                next = x.jump
                continue
            case .barrier:
                var outcome = RunOutcome(steps: steps, work: work)
                outcome.barrier = (index, mask)
                return outcome
            case .loadMemory, .storeMemory, .atomic, .fence, .sharedFence:
                host.accessMemory(at: index, active: mask)
                continue
            default:
                if x.readsTables { work &+= tableWork &* chunks }
                execute(x, at: index)
                if !isPlain { analyse(x, at: index) }
                continue
            }
            if !activate(newMask) { next = x.jump }
        }
        return RunOutcome(steps: steps, work: work)
    }

    private func busiestLoop(levels: Int) -> Int {
        var busiest = batch.turns[0]
        for level in 0..<levels where batch.turns[level].count > busiest.count { busiest = batch.turns[level] }
        return busiest.loop
    }

    /// Returns whether any lane is active.
    @inline(__always) private mutating func activate(_ new: LaneMask) -> Bool {
        var changed: UInt32 = 0
        var live: UInt8 = 0
        var full: UInt8 = 0
        for chunk in 0..<8 {
            changed |= new[chunk] ^ mask[chunk]
            live |= (new[chunk] != 0 ? 1 : 0) &<< UInt8(truncatingIfNeeded: chunk)
            full &+= new[chunk] == .max ? 1 : 0
        }
        mask = new
        if live == 0 { return false }
        if changed == 0 { return true }
        first = live.trailingZeroBitCount &* Lanes.perChunk
        chunks = 8 &- live.leadingZeroBitCount &- live.trailingZeroBitCount
        isFull = Int(full) == chunks
        hasLaneWords = false
        return true
    }

    @inline(__always) private func activeLanes(where slot: Int32) -> LaneMask {
        var result = LaneMask.zero
        let truths = UnsafeRawPointer(lanes(slot, as: UInt32.self))
        let weights = SIMD8<UInt32>(1, 2, 4, 8, 16, 32, 64, 128)
        for chunk in 0..<chunks {
            @inline(__always) func part(_ n: Int) -> SIMD8<UInt32> {
                truths.load(fromByteOffset: 128 &* chunk &+ 32 &* n, as: SIMD8<UInt32>.self)
                    & (weights &<< UInt32(8 * n))
            }
            result[first / Lanes.perChunk &+ chunk] = (part(0) | part(1) | part(2) | part(3)).wrappedSum()
        }
        return result & mask
    }

    /// The mask as a word for each lane of the span.
    @inline(__always) mutating func laneWords() -> UnsafeMutablePointer<UInt32> {
        let words = batch.scratch
        if hasLaneWords { return words }
        hasLaneWords = true
        let shifts = SIMD8<Int32>(31, 30, 29, 28, 27, 26, 25, 24)
        for part in 0..<4 &* chunks {
            let bits = Int32(truncatingIfNeeded: mask[first / Lanes.perChunk &+ part / 4] &>> UInt32(8 &* (part & 3)))
            UnsafeMutableRawPointer(words).storeBytes(
                of: (SIMD8(repeating: bits) &<< shifts) &>> 31, toByteOffset: 32 &* part, as: SIMD8<Int32>.self)
        }
        return words
    }
}
