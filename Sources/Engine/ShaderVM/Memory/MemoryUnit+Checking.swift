import LaneCode
import ShaderIR

/// Carries taint into and out of memory, and shows each access to the race detector.
extension MemoryUnit {
    /// Slot 0 stands in for a slot whose taints are stale.
    private func taints(_ slot: Int32) -> UnsafeMutablePointer<UInt32> {
        batch.taints.unsafelyUnwrapped + (batch.isTainted[Int(slot)] ? Int(slot) * Lanes.count : 0)
    }

    @inline(__always) private func setTaints(of slot: Int32, active: LaneMask, _ taint: (Int) -> UInt32) {
        let result = batch.taints.unsafelyUnwrapped + Int(slot) * Lanes.count
        result.update(repeating: 0, count: Lanes.count)
        var any: UInt32 = 0
        active.forEachLane { lane in
            result[lane] = taint(lane)
            any |= result[lane]
        }
        batch.isTainted[Int(slot)] = any != 0
    }

    private func site(_ instruction: Int, _ kind: AccessKind, in memory: Memory) -> RaceDetector.Site? {
        guard worker.races != nil, let history = memory.storage?.history else { return nil }
        return RaceDetector.Site(instruction, kind, in: history, isShared: memory.isShared)
    }

    /// Turns the mark of an unset shared variable into this instruction's fault. In a race, that is the cause.
    @inline(__always) private func blamingUnset(_ taint: UInt32, race: UInt32, at instruction: Int, word: Int) -> UInt32
    {
        guard taint & Taint.unset != 0 else { return taint | race }
        return taint & ~Taint.unset
            | (race != 0 ? race : worker.races?.report.access(.unsetShared, at: instruction, word: word) ?? 0)
    }

    func checkLoad(at instruction: Int, from memory: Memory, active: LaneMask) {
        let x = batch.code[instruction]
        let address = taints(x.a)
        let stored = batch.pairsLanes && memory.storage?.isWritten != true ? nil : memory.taints
        let (indices, invocations, slots) = (indices, invocations, slots)
        guard let races = worker.races, let site = site(instruction, .read, in: memory) else {
            return setTaints(of: x.result, active: active) {
                address[$0] | (indices[$0] < 0 ? 0 : stored?[Int(indices[$0])] ?? 0)
            }
        }
        let known = races.earlyReads[instruction] ?? 0
        // Whatever races with a third reader of a word races with one of the first two, and only two are remembered.
        var run = (word: -1, slot: Int32(-1), sound: 0, taint: UInt32(0))
        setTaints(of: x.result, active: active & invoked) { lane in
            let word = Int(indices[lane])
            guard word >= 0 else { return address[lane] }
            if word != run.word || slots[lane] != run.slot { run = (word, slots[lane], 0, 0) }
            if run.sound == 2 { return address[lane] | run.taint }
            let race = races.check(site, word: word, invocation: invocations[lane], slot: Int(run.slot))
            run.sound = race == 0 && run.sound >= 0 && !races.groups[Int(run.slot)].hasAcquired ? run.sound &+ 1 : -1
            run.taint = blamingUnset(stored?[word] ?? 0, race: race | known, at: instruction, word: word)
            return address[lane] | run.taint
        }
    }

    /// Before the words change.
    func checkStore(at instruction: Int, of values: UnsafeMutablePointer<UInt32>, in memory: Memory, active: LaneMask) {
        let x = batch.code[instruction]
        let (address, value) = (taints(x.a), taints(x.b))
        let (indices, invocations, slots) = (indices, invocations, slots)
        let races = worker.races
        let site = site(instruction, .write, in: memory)
        var placement: UInt32 = 0
        var all: UInt32 = 0
        active.forEachLane { lane in
            placement |= address[lane]
            let word = Int(indices[lane])
            guard word >= 0 else { return }
            let isFinite = !x.isReal || Float(bitPattern: values[lane]).isFinite
            var taint =
                (address[lane] & ~Taint.infinite | value[lane] & (isFinite ? ~Taint.infinite : .max)) & ~Taint.unset
            if let races, let site {
                let slot = Int(slots[lane])
                taint |= races.groups[slot].taint
                taint |= races.check(
                    site, word: word, invocation: invocations[lane], slot: slot,
                    keepsValue: memory.words[word] == values[lane])
                // Two lanes of one store must be held to each other too.
                memory.words[word] = values[lane]
            }
            memory.taints?[word] = taint
            all |= taint
        }
        note(placement: placement, stored: memory.isShared ? 0 : all, in: memory)
    }

    /// After the words have changed.
    func checkAtomic(at instruction: Int, in memory: Memory, active: LaneMask) {
        let x = batch.code[instruction]
        let (address, operand, expected) = (taints(x.a), taints(x.b), taints(x.c))
        let site = site(instruction, .atomic, in: memory)
        let operation = x.atomicOperation
        var order: UInt32?
        var placement: UInt32 = 0
        var all: UInt32 = 0
        setTaints(of: x.result, active: active) { lane in
            placement |= address[lane]
            let word = Int(indices[lane])
            guard word >= 0, let stored = memory.taints else { return address[lane] }
            var old = stored[word]
            var added = (address[lane] | operand[lane] | expected[lane]) & ~(Taint.infinite | Taint.unset)
            if let races = worker.races, let site {
                let slot = Int(slots[lane])
                let previous = site.own[word].latest
                let race = races.check(site, word: word, invocation: invocations[lane], slot: slot)
                if memory.isOrdered { races.synchronise(slot, invocation: invocations[lane], after: previous) }
                old = blamingUnset(old, race: race, at: instruction, word: word)
                if memory.isOrdered, order == nil {
                    order = races.report.access(.atomicOrder, at: instruction, word: word)
                }
                let isMixed =
                    previous.invocation != 0 && batch.code[Int(previous.instruction)].atomicOperation != operation
                added |= races.groups[slot].taint | (isMixed || !operation.commutes ? order ?? 0 : 0)
            }
            if operation != .load { stored[word] = operation == .exchange ? added : old | added }
            all |= stored[word]
            return old | address[lane] | (order ?? 0)
        }
        note(placement: placement, stored: memory.isShared ? 0 : all, in: memory)
    }

    private func note(placement: UInt32, stored: UInt32, in memory: Memory) {
        let placement = placement & ~(Taint.infinite | Taint.unset)
        memory.storage?.placementTaint |= placement
        worker.storedTaint |= placement | stored
    }
}
