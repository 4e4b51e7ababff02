import LaneCode
import Pixels
import ShaderIR

/// A machine's loads, stores and atomic functions.
package final class MemoryUnit {
    typealias Memory = MemoryWorker.Memory

    /// The lanes that are real invocations. The others only help with derivatives, and write nothing.
    package var invoked = ~LaneMask.zero
    unowned(unsafe) let machine: LaneMachine
    let worker: MemoryWorker
    let batch: Batch
    /// For each lane: which of the batch's work groups it is in, and its invocation, counted from 1.
    let slots = UnsafeMutablePointer<Int32>.allocate(capacity: Lanes.count)
    let invocations = UnsafeMutablePointer<UInt32>.allocate(capacity: Lanes.count)
    /// For the current instruction: each lane's word, or −1 if that is outside the memory; and its value as 32 bits.
    let indices = UnsafeMutablePointer<Int32>.allocate(capacity: Lanes.count)
    private let singles = UnsafeMutablePointer<UInt32>.allocate(capacity: Lanes.count)

    init(_ machine: LaneMachine, worker: MemoryWorker) {
        self.machine = machine
        self.worker = worker
        batch = machine.batch
        slots.initialize(repeating: 0, count: Lanes.count)
        invocations.initialize(repeating: 0, count: Lanes.count)
    }

    deinit {
        slots.deallocate()
        invocations.deallocate()
        indices.deallocate()
        singles.deallocate()
    }

    /// For a vertex or a fragment, which is in no work group. `number` counts from 0.
    package func assign(lane: Int, toInvocation number: Int) {
        slots[lane] = Int32(lane)
        invocations[lane] = UInt32(truncatingIfNeeded: number + 1)
        worker.races?.startGroup(lane, at: number)
    }

    func access(at instruction: Int, active: LaneMask) {
        let x = batch.code[instruction]
        guard x.op != .fence, x.op != .sharedFence else { return passFence(x, active: active) }
        let memory = worker.memories[x.buffer]
        findWords(x, in: memory, active: active)
        var writers = active & invoked
        // The second of two paired lanes only watches.
        if batch.pairsLanes { writers.highHalf = .zero }
        switch x.op {
        case .loadMemory:
            mark(.read, in: memory, active: active)
            load(x, from: memory, active: active)
            if batch.taints != nil { checkLoad(at: instruction, from: memory, active: active) }
        case .storeMemory:
            mark(.write, in: memory, active: writers)
            let values = stored(x, in: memory, active: writers)
            if batch.taints != nil { checkStore(at: instruction, of: values, in: memory, active: writers) }
            let indices = indices
            let words = memory.words
            writers.forEachLane { if indices[$0] >= 0 { words[Int(indices[$0])] = values[$0] } }
        default:
            mark(.atomic, in: memory, active: writers)
            worker.atomically(on: memory) { combine(x, in: memory, active: writers) }
            if batch.taints != nil { checkAtomic(at: instruction, in: memory, active: writers) }
        }
    }

    private func findWords(_ x: Instruction, in memory: Memory, active: LaneMask) {
        let addresses = machine.words(x.a)
        let count = UInt32(truncatingIfNeeded: memory.count)
        let groupWords = memory.isShared ? Int32(truncatingIfNeeded: count) : 0
        // An image reads a channel that it lacks as a constant.
        let channels = UInt32(x.op == .loadMemory ? 4 : memory.rounding?.channels ?? 4)
        let indices = indices
        let slots = slots
        for chunk in 0..<8 where active[chunk] != 0 {
            for quad in 0..<8 {
                let first = 32 &* chunk &+ 4 &* quad
                let words = UnsafeRawPointer(addresses + first).load(as: SIMD4<UInt32>.self) &>> 2
                var found = SIMD4<Int32>(truncatingIfNeeded: words)
                if groupWords != 0 {
                    found &+= UnsafeRawPointer(slots + first).loadUnaligned(as: SIMD4<Int32>.self) &* groupWords
                }
                // Both differences are negative for a word that is there.
                let isThere = SIMD4<Int32>(truncatingIfNeeded: (words &- count) & ((words & 3) &- channels)) &>> 31
                UnsafeMutableRawPointer(indices + first).storeBytes(of: found | ~isThere, as: SIMD4<Int32>.self)
            }
        }
    }

    private func mark(_ kind: AccessKind, in memory: Memory, active: LaneMask) {
        guard let marks = memory.footprint?.marks(of: kind) else { return }
        let indices = indices
        // Neighbouring lanes mostly mark one group of 64 words.
        var place = 0
        var bits: UInt64 = 0
        active.forEachLane { lane in
            let word = Int(indices[lane])
            guard word >= 0 else { return }
            if word &>> 6 != place {
                marks[place] |= bits
                place = word &>> 6
                bits = 0
            }
            bits |= 1 &<< UInt64(truncatingIfNeeded: word)
        }
        marks[place] |= bits
    }

    private func load(_ x: Instruction, from memory: Memory, active: LaneMask) {
        let widens = x.isReal && batch.isDouble
        let result = widens ? singles : machine.words(x.result)
        let indices = indices
        let words = memory.words
        active.forEachLane { result[$0] = indices[$0] >= 0 ? words[Int(indices[$0])] : 0 }
        if widens {
            active.forEachLane { machine.setReal(x.result, lane: $0, to: Double(Float(bitPattern: result[$0]))) }
        }
    }

    /// The words that a store leaves.
    private func stored(_ x: Instruction, in memory: Memory, active: LaneMask) -> UnsafeMutablePointer<UInt32> {
        var values = machine.words(x.b)
        let singles = singles
        if x.isReal, batch.isDouble {
            active.forEachLane { singles[$0] = machine.single(x.b, lane: $0).bitPattern }
            values = singles
        }
        guard let rounding = memory.rounding else { return values }
        active.forEachLane { [values] in singles[$0] = rounding.rounded(bits: values[$0]) }
        return singles
    }

    private func combine(_ x: Instruction, in memory: Memory, active: LaneMask) {
        let result = machine.words(x.result)
        let operands = machine.words(x.b)
        let expected = machine.words(x.c)
        let operation = x.atomicOperation
        let indices = indices
        result.update(repeating: 0, count: Lanes.count)
        @inline(__always) func apply(in lane: Int) {
            guard indices[lane] >= 0 else { return }
            let word = memory.words + Int(indices[lane])
            result[lane] = word.pointee
            word.pointee = operation.applied(to: word.pointee, with: operands[lane], expecting: expected[lane])
        }
        if worker.order == .rising {
            active.forEachLane(apply)
        } else {
            let lanes = (0..<Lanes.count).filter(active.contains)
            for position in lanes.indices { apply(in: lanes[worker.order.item(at: position, of: lanes.count)]) }
        }
        if batch.pairsLanes { (result + Lanes.count / 2).update(from: result, count: Lanes.count / 2) }
    }

    private func passFence(_ x: Instruction, active: LaneMask) {
        guard let races = worker.races else { return }
        var previous: Int32 = -1
        active.forEachLane { lane in
            if exchange(&previous, with: slots[lane]) != previous {
                races.passFence(Int(previous), coversBuffers: x.op == .fence)
            }
        }
    }
}

extension AtomicOperation {
    @inline(__always) fileprivate func applied(to old: UInt32, with operand: UInt32, expecting expected: UInt32)
        -> UInt32
    {
        switch self {
        case .add: old &+ operand
        case .intMinimum: Int32(bitPattern: operand) < Int32(bitPattern: old) ? operand : old
        case .intMaximum: Int32(bitPattern: operand) > Int32(bitPattern: old) ? operand : old
        case .uintMinimum: min(old, operand)
        case .uintMaximum: max(old, operand)
        case .and: old & operand
        case .or: old | operand
        case .xor: old ^ operand
        case .exchange: operand
        case .compareAndSwap: old == expected ? operand : old
        case .load: old
        }
    }
}
