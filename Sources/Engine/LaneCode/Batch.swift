/// A batch is 64 quads of 2×2 lanes. Inactive lanes are skipped in chunks of 32, from either end.
@usableFromInline package enum Lanes {
    @inlinable package static var count: Int { 256 }
    @inlinable package static var perChunk: Int { 32 }
}

/// A bit for each lane, and a word for each chunk.
package typealias LaneMask = SIMD8<UInt32>

/// Beside each value runs a word of taint, whose bits stand for the undefined results that it depends on.
/// The host gives each cause a bit of the right class when it first meets it.
@usableFromInline package enum Taint {
    @inlinable package static var undefined: UInt32 { 0x000F_FFFF }
    /// Made an infinity. That counts only if the colour is still infinite.
    @inlinable package static var infinite: UInt32 { 0x01F0_0000 }
    /// Undefined by the letter, but the same on every driver that we know.
    @inlinable package static var pedantic: UInt32 { 0x3E00_0000 }
    /// Defined, but by the order of atomic functions. All of those share the one bit.
    @inlinable package static var order: UInt32 { 0x4000_0000 }
    /// In a variable that was never set and has not been read yet.
    @inlinable package static var unset: UInt32 { 0x8000_0000 }

    /// All the bits of each class that the taint has one of.
    package static func classes(of taint: UInt32) -> UInt32 {
        [undefined, infinite, pedantic, order, unset].filter { $0 & taint != 0 }.reduce(0, |)
    }
}

package enum TaintOrigin: CaseIterable, Sendable {
    /// Whatever the instruction itself checks for.
    case instruction
    case notANumber, infinity
    /// Two paired lanes went in alike and came out apart.
    case roundingAmplified
}

/// One way in which one instruction can raise taint.
package struct HazardSite: Hashable, Sendable {
    package let instruction: Int
    package let cause: TaintOrigin

    package init(_ instruction: Int, _ cause: TaintOrigin) {
        self.instruction = instruction
        self.cause = cause
    }
}

/// What the interpreter asks of whoever runs it. None of this is on the arithmetic's path.
package protocol LaneHost: AnyObject {
    /// The bit for a cause that the instruction met in this lane.
    func taint(for cause: TaintOrigin, at instruction: Int, lane: Int) -> UInt32
    func sample(at instruction: Int, active: LaneMask)
    /// A load, a store, an atomic function or a fence. The host sees to the taint too.
    func accessMemory(at instruction: Int, active: LaneMask)
    /// The run has passed its budget at the end of a loop's turn, with these lanes still in the loop. Returns a new
    /// budget, or nil to end the run.
    func extendBudget(at instruction: Int, after steps: Int, active: LaneMask) -> Int?
    func note(at instruction: Int, active: LaneMask)
    /// When work is counted: these lanes run from this instruction up to the next that is a control instruction.
    func count(stretchAt instruction: Int, active: LaneMask)
    func count(loopAt instruction: Int)
}

package struct RunOutcome {
    package var steps: Int
    /// The steps, each counted once for itself and once for each chunk of lanes that it ran on.
    package var work: Int
    /// The instruction that begins the loop that was turning when the budget ran out, if it did.
    package var endlessLoop: Int?
    /// The barrier at which the run has stopped, and the lanes that reached it. It can go on from the next instruction.
    package var barrier: (instruction: Int, active: LaneMask)?

    package init(steps: Int, work: Int = 0, endlessLoop: Int? = nil) {
        self.work = work
        self.steps = steps
        self.endlessLoop = endlessLoop
    }
}

/// The memory and settings of one run. The host owns all the memory.
package struct Batch {
    package var code: UnsafeBufferPointer<Instruction>
    /// `Lanes.count` reals for each slot; words fill the start of theirs.
    package var values: UnsafeMutableRawPointer
    /// Nil when undefined results are not being followed.
    package var taints: UnsafeMutablePointer<UInt32>?
    /// For each slot. The taints of a slot that is not tainted are stale and count as zero.
    package var isTainted: UnsafeMutablePointer<Bool>
    /// Constants and uniforms, words as whole numbers.
    package var table: UnsafeMutablePointer<Double>
    package var buffers: UnsafeMutablePointer<UnsafeRawBufferPointer>
    /// For each word of a buffer; nil if it has no taint.
    package var bufferTaints: UnsafeMutablePointer<UnsafeMutablePointer<UInt32>?>
    /// A mask and a count of loop turns for each level of nesting.
    package var masks: UnsafeMutablePointer<LaneMask>
    package var turns: UnsafeMutablePointer<(count: Int, loop: Int)>
    /// Two words for each lane.
    package var scratch: UnsafeMutablePointer<UInt32>

    package var isDouble = false
    /// Whether trials move float64 results too, and the floats that are rounded from them.
    package var perturbsDoubles = false
    package var rounding = RoundingModel.exact
    package var specialFunctions: SpecialFunctions?
    /// The second half of the lanes repeats the first, and only that half rounds differently.
    package var pairsLanes = false
    package var countsWork = false
    package var stretches: CompiledStretches?
    /// How many instructions a run may take before it asks the host.
    package var budget = Int.max

    /// Allocates zeroed memory, which `deallocate` frees.
    package init(
        code: [Instruction], slots: Int, levels: Int, table: Int, buffers: Int, isDouble: Bool, tracksTaint: Bool
    ) {
        func zeroed<T>(_ count: Int) -> UnsafeMutablePointer<T> {
            let bytes = max(1, count) * MemoryLayout<T>.stride
            let memory = UnsafeMutableRawPointer.allocate(byteCount: bytes, alignment: 64)
            memory.initializeMemory(as: UInt8.self, repeating: 0, count: bytes)
            return memory.bindMemory(to: T.self, capacity: count)
        }
        let instructions: UnsafeMutablePointer<Instruction> = zeroed(code.count)
        instructions.update(from: code, count: code.count)
        self.code = UnsafeBufferPointer(start: instructions, count: code.count)
        values = UnsafeMutableRawPointer(
            zeroed(slots * Lanes.count * (isDouble ? 2 : 1)) as UnsafeMutablePointer<UInt32>)
        taints = tracksTaint ? zeroed(slots * Lanes.count) : nil
        isTainted = zeroed(slots)
        self.table = zeroed(table)
        self.buffers = zeroed(buffers)
        bufferTaints = zeroed(buffers)
        masks = zeroed(levels)
        turns = zeroed(levels)
        scratch = zeroed(2 * Lanes.count)
        self.isDouble = isDouble
    }

    package func deallocate() {
        code.deallocate()
        values.deallocate()
        taints?.deallocate()
        isTainted.deallocate()
        table.deallocate()
        buffers.deallocate()
        bufferTaints.deallocate()
        masks.deallocate()
        turns.deallocate()
        scratch.deallocate()
    }
}
