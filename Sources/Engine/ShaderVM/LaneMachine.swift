import Diagnostics
import LaneCode
import LaneJIT
import SceneModel
import ShaderIR

/// The registers of one executable, for one draw on one thread.
package final class LaneMachine: LaneHost {
    package let executable: Executable
    /// Orders the parts of a draw, so that a finding's example comes from the first that has one. It may only grow.
    package var part = 0 { didSet { adoptLoggedSites() } }
    /// Receives one lane's notes.
    package var probe: (lane: Int, trace: Trace)?
    /// The lanes that run only for the sake of derivatives, which a survey and a count of work leave out.
    package var helpers = LaneMask.zero
    /// By instruction, for a survey.
    var surveyed: [ValueSurvey.Extremes] = []

    /// About how many more batches the draw has, on all its threads. It tells whether compiling will repay.
    package var batchesLeft = 0

    private(set) var batch: Batch
    let log: HazardLog?
    let textures: TextureUnits
    /// Those that this machine has met, with their bits in its log.
    private(set) var hazards = ExpectedHazards()
    private var hasNewHazards = true
    /// Nil for a run that only the interpreter can do.
    private var variant: KernelPlan.Variant?
    private var runner: KernelRunner?
    private var stretchRunner: StretchRunner?
    /// How many batches in a row the kernel has given up.
    private var failures = 0
    /// A failure runs its batch twice. So after this many in a row, the kernel is tried on only one batch in this many.
    private static let retryInterval = 4
    private var counter: CostCounter?
    let bindings: Bindings
    /// Nil for a shader that touches no memory that may change.
    package private(set) var memory: MemoryUnit?
    /// Those of the batch that is waiting at a barrier.
    private var taken = (steps: 0, work: 0)
    private var nextPause = 0
    /// A few hundredths of a second, for a batch that is checked for races, or for a scout.
    private var stepsBetweenPauses: Int { isScout ? 1_000_000 : 50_000 }
    /// A scout runs one quad of another machine's batch, to see whether it ever ends.
    private let isScout: Bool
    /// For a scout through a loop's slice.
    private var goal: Goal?
    /// The loop that this machine's scout could not leave, or that has been seen to repeat itself.
    private var scoutedLoop: Int?
    private var watch: LoopWatch?
    /// What the worker's `pause` has thrown.
    private var interruption: (any Error)?
    private var activeAtStart = LaneMask.zero
    /// A shader that touches memory needs a `worker`.
    package convenience init(_ executable: Executable, bindings: Bindings, worker: MemoryWorker? = nil) throws {
        try self.init(executable, bindings: bindings, worker: worker, isScout: false)
    }

    /// With `code` in place of the executable's, the caller fills the slots.
    private init(
        _ executable: Executable, bindings: Bindings, worker: MemoryWorker?, isScout: Bool, code: [Instruction]? = nil
    ) throws {
        let metadata = executable.metadata
        self.executable = executable
        self.bindings = bindings
        self.isScout = isScout
        log = bindings.log

        batch = Batch(
            code: code ?? executable.code.instructions, slots: Int(executable.code.slotCount),
            levels: executable.code.levels,
            table: metadata.table.count,
            buffers: metadata.buffers.count, isDouble: bindings.isDouble || executable.usesDoubles,
            tracksTaint: executable.purpose.checksHazards && bindings.log != nil)
        batch.rounding = bindings.isExact ? bindings.rounding.inTrial(0) : bindings.rounding
        batch.specialFunctions = executable.code.specialFunctions
        batch.pairsLanes = bindings.pairsLanes
        batch.perturbsDoubles =
            executable.usesDoubles && executable.source.stage == .compute && batch.rounding.perturbs
            && !batch.rounding.isLikely
        batch.budget = isScout ? Limits.engineSteps : executable.budget.load(ordering: .relaxed)
        textures = TextureUnits(metadata.lookups, textures: bindings.textures, batch: batch)
        textures.machine = self
        batch.table.update(from: metadata.table, count: metadata.table.count)
        for (name, type, offset) in executable.uniforms {
            for (index, value) in (bindings.uniforms[name] ?? []).enumerated() {
                batch.table[offset + index] = type.scalar.tableEntry(value)
            }
        }
        for (index, buffer) in metadata.buffers.enumerated() {
            guard let storage = bindings.storage[buffer.name] else { continue }
            batch.buffers[index] = UnsafeRawBufferPointer(storage.words)
            if !bindings.pairsLanes { batch.bufferTaints[index] = storage.taints }
        }
        if executable.memoryUse != nil { memory = MemoryUnit(self, worker: worker!) }
        guard code == nil else { return }
        if let program = executable.loopingProgram, let worker {
            watch = LoopWatch(self, worker: worker, program: program)
            worker.machines.append(.passUnretained(self))
        }
        try run(0..<executable.code.prologueLength, active: ~LaneMask.zero)
        if bindings.costs != nil, !isScout {
            counter = CostCounter(executable)
            batch.countsWork = true
        }
        guard bindings.jit != .never, !isScout, counter == nil, !batch.isDouble, !batch.pairsLanes else {
            return
        }
        for slot in 0..<executable.code.slotCount where batch.isTainted[Int(slot)] {
            hazards.uniforms[slot] = taint(slot, lane: 0)
        }
        let variant = KernelPlan.Variant(
            batch.rounding, tracksTaint: batch.taints != nil)
        self.variant = variant
        adoptStretches()
        runner = executable.tiers.kernel(for: variant, policy: bindings.jit).flatMap { KernelRunner($0, on: self) }
    }

    deinit {
        if let counter { bindings.costs?.add(counter.total) }
        bindings.survey?.add(surveyed, of: executable)
        if watch != nil {
            memory?.worker.machines.removeAll { $0.toOpaque() == Unmanaged.passUnretained(self).toOpaque() }
        }
        batch.deallocate()
    }

    /// Runs the shader on these lanes, whose inputs have been set.
    package func run(active: LaneMask) throws {
        if memory != nil { return _ = try start(active: active) }
        if runKernel(active: active) { return }
        counter?.startBatch()
        didInterpret(work: try run(executable.code.body, active: active))
    }

    private func adoptStretches() {
        guard !executable.canBeOneKernel, let variant,
            let kernel = executable.tiers.stretches(for: variant, policy: bindings.jit)
        else { return }
        stretchRunner = StretchRunner(kernel, on: self)
        batch.stretches = stretchRunner?.stretches
    }

    /// Compiles, once that repays.
    private func didInterpret(work: Int) {
        guard stretchRunner == nil else { return bindings.didRunKernel?() ?? () }
        guard let variant else { return }
        defer { adoptStretches() }
        let kernel = executable.tiers.didInterpret(
            executable, variant: variant, policy: bindings.jit, work: work,
            batchesLeft: runner == nil ? batchesLeft : 0,
            hazards: exchange(&hasNewHazards, with: false) ? hazards : nil)
        if kernel !== runner?.kernel { failures = 0 }
        runner = kernel.flatMap { KernelRunner($0, on: self) }
    }

    /// Runs a shader that touches memory up to its first barrier, and returns that; nil if it has ended.
    func start(active: LaneMask) throws -> Barrier? {
        counter?.startBatch()
        taken = (0, 0)
        nextPause = stepsBetweenPauses
        watch?.startBatch()
        return try proceed(from: executable.code.prologueLength, active: active)
    }

    /// The same, up to the next.
    func resume(after barrier: Barrier) throws -> Barrier? {
        try proceed(from: barrier.instruction + 1, active: barrier.active)
    }

    typealias Barrier = (instruction: Int, active: LaneMask)

    private func proceed(from instruction: Int, active: LaneMask) throws -> Barrier? {
        batch.budget = budgetWithMemory
        let outcome = interpret(instruction..<executable.code.instructions.count, active: active)
        taken = (taken.steps + outcome.steps, taken.work + outcome.work)
        if let loop = outcome.endlessLoop { throw interruption ?? endlessLoop(at: scoutedLoop ?? loop) }
        guard outcome.barrier == nil else { return outcome.barrier }
        watch?.endBatch(after: taken.steps)
        didInterpret(work: taken.work)
        return nil
    }

    /// Counted from the latest barrier.
    private var budgetWithMemory: Int { min(Limits.engineSteps, nextPause, watch?.deadline ?? .max) - taken.steps }

    var rank: Int { bindings.draw << 32 | part }

    /// What has been logged from an earlier part need not be met again, so a kernel need not give up there.
    private func adoptLoggedSites() {
        guard batch.taints != nil, let known = log?.sites(of: executable, before: rank) else { return }
        let count = hazards.sites.count
        hazards.sites.merge(known) { own, _ in own }
        if hazards.sites.count > count { runner = runner.flatMap { KernelRunner($0.kernel, on: self) } }
    }

    /// Returns whether a kernel has run the batch. One that keeps giving up is tried less often.
    private func runKernel(active: LaneMask) -> Bool {
        guard let runner, !executable.inputs.contains(where: { batch.isTainted[Int($0.slot)] }) else { return false }
        let isTried = failures < Self.retryInterval || failures % Self.retryInterval == 0
        guard isTried, EngineHardware.flushingSubnormals({ runner.run(on: self, active: active) }) else {
            failures += 1
            return false
        }
        failures = 0
        bindings.didRunKernel?()
        return true
    }

    /// With the interpreter. Returns its work.
    @discardableResult
    private func run(_ range: Range<Int>, active: LaneMask) throws -> Int {
        activeAtStart = active
        let outcome = interpret(range, active: active)
        guard let loop = scoutedLoop ?? outcome.endlessLoop else {
            // What one batch has needed, its neighbours and later draws may need too, without a scout each.
            if 2 * outcome.steps > batch.budget {
                batch.budget =
                    executable.budget.max(min(2 * outcome.steps, Limits.engineSteps), ordering: .relaxed).newValue
            }
            return outcome.work
        }
        throw endlessLoop(at: loop)
    }

    private func endlessLoop(at instruction: Int) -> Diagnostic {
        let unit = executable.source.stage == .compute ? "invocation" : "pixel"
        return Diagnostic(
            .endlessLoop,
            "this loop does not end within \(Limits.engineSteps) operations on one \(unit), the CPU engine's budget",
            at: executable.place(ofInstruction: instruction))
    }

    private func interpret(_ range: Range<Int>, active: LaneMask) -> RunOutcome {
        EngineHardware.flushingSubnormals { EngineHardware.interpret(batch, range: range, active: active, host: self) }
    }

    // MARK: Endless loops

    /// How often the loop at a level of nesting must turn to pass the budget.
    struct Goal {
        let level: Int
        let turns: Int
    }

    package func extendBudget(at instruction: Int, after steps: Int, active: LaneMask) -> Int? {
        let total: Int = taken.steps + steps
        guard total <= Limits.engineSteps else { return nil }
        guard let memory else { return isScout ? nil : scoutQuad(after: steps, active: active) }
        if let goal, batch.turns[goal.level].count >= goal.turns { return nil }
        if total > nextPause {
            nextPause = total + stepsBetweenPauses
            do { try memory.worker.pause() } catch { interruption = error }
        }
        if interruption == nil { scoutedLoop = watch?.endlessLoop(at: instruction, after: total, active: active) }
        return interruption == nil && scoutedLoop == nil ? budgetWithMemory : nil
    }

    /// With no checks.
    private var scoutsBindings: Bindings {
        var plain = bindings
        plain.log = nil
        plain.survey = nil
        plain.rounding = plain.rounding.inTrial(0)
        plain.pairsLanes = false
        return plain
    }

    /// Runs some instructions, which write no memory, on a copy of the first active lane. Nil if it was interrupted.
    func scout(through instructions: [Int], from start: Int, active: LaneMask, until goal: Goal) -> RunOutcome? {
        guard interruption == nil, let memory, let lane = (0..<Lanes.count).first(where: active.contains),
            let scout = try? LaneMachine(
                executable, bindings: scoutsBindings, worker: memory.worker, isScout: true,
                code: executable.code.extract(instructions))
        else { return nil }
        scout.goal = goal
        scout.batch.budget = scout.stepsBetweenPauses
        scout.batch.values.copyMemory(from: batch.values, byteCount: Int(executable.code.slotCount) * bytesPerSlot)
        scout.memory?.slots.update(from: memory.slots, count: Lanes.count)
        var alone = LaneMask.zero
        alone.insert(lane)
        let outcome = scout.interpret(instructions.count { $0 < start }..<instructions.count, active: alone)
        interruption = scout.interruption
        return interruption == nil ? outcome : nil
    }

    /// Spending the whole budget on a whole batch would take many seconds, so one quad goes ahead.
    private func scoutQuad(after steps: Int, active: LaneMask) -> Int? {
        guard let scout = try? LaneMachine(executable, bindings: scoutsBindings, worker: nil, isScout: true),
            let lane = (0..<Lanes.count).first(where: active.contains)
        else { return Limits.engineSteps }
        for (port, slot) in executable.inputs {
            for corner in 0..<4 {
                if port.isReal {
                    scout.setReal(slot, lane: corner, to: real(slot, lane: lane & ~3 + corner))
                } else {
                    scout.words(slot)[corner] = words(slot)[lane & ~3 + corner]
                }
            }
        }
        var quad = LaneMask.zero
        quad[0] = activeAtStart[lane / Lanes.perChunk] >> UInt32(lane % Lanes.perChunk & ~3) & 15
        let outcome = scout.interpret(executable.code.body, active: quad)
        scoutedLoop = outcome.endlessLoop
        return scoutedLoop == nil ? min(2 * max(steps, outcome.steps), Limits.engineSteps) : nil
    }

    // MARK: Slots

    var bytesPerSlot: Int { Lanes.count * (batch.isDouble ? 8 : 4) }

    private func address(_ slot: Int32) -> UnsafeMutableRawPointer { batch.values + Int(slot) * bytesPerSlot }

    package func words(_ slot: Int32) -> UnsafeMutablePointer<UInt32> {
        address(slot).assumingMemoryBound(to: UInt32.self)
    }

    package func real(_ slot: Int32, lane: Int) -> Double {
        batch.isDouble
            ? address(slot).load(fromByteOffset: 8 * lane, as: Double.self)
            : Double(Float(bitPattern: words(slot)[lane]))
    }

    func number(_ slot: Int32, lane: Int, as scalar: ValueType.Scalar) -> Double {
        scalar.isReal ? real(slot, lane: lane) : scalar.value(of: words(slot)[lane])
    }

    /// Keeps subnormals and the bits of a NaN, in which shaders store integers.
    package func single(_ slot: Int32, lane: Int) -> Float {
        batch.isDouble ? Float(real(slot, lane: lane)) : Float(bitPattern: words(slot)[lane])
    }

    package func setReal(_ slot: Int32, lane: Int, to value: Double) {
        if batch.isDouble {
            address(slot).storeBytes(of: value, toByteOffset: 8 * lane, as: Double.self)
        } else {
            words(slot)[lane] = Float(value).bitPattern
        }
    }

    package var isDouble: Bool { batch.isDouble }

    /// The additions that each lane's work came to in the latest batch, if work is counted.
    package var laneCosts: [Float]? { counter?.laneCosts }

    /// False means that no lane of it is.
    package func isTainted(_ slot: Int32) -> Bool { batch.isTainted[Int(slot)] }

    package func taint(_ slot: Int32, lane: Int) -> UInt32 {
        batch.isTainted[Int(slot)] ? batch.taints![Int(slot) * Lanes.count + lane] : 0
    }

    package func setTaint(_ slot: Int32, lane: Int, to taint: UInt32) {
        guard let taints = batch.taints, taint != 0 || batch.isTainted[Int(slot)] else { return }
        startTaint(of: slot)
        taints[Int(slot) * Lanes.count + lane] = taint
    }

    /// Makes the slot's taints count, as zeros if they were stale.
    func startTaint(of slot: Int32) {
        guard !exchange(&batch.isTainted[Int(slot)], with: true) else { return }
        (batch.taints! + Int(slot) * Lanes.count).update(repeating: 0, count: Lanes.count)
    }

    // MARK: LaneHost

    package func taint(for cause: TaintOrigin, at instruction: Int, lane: Int) -> UInt32 {
        let site = HazardSite(instruction, cause)
        if let bit = hazards.sites[site] { return bit }
        let found = occurrence(cause, at: instruction, lane: lane)
        let bit = found.isDefinedByTarget || bindings.isExact ? 0 : log?.bit(for: found, rank: rank) ?? 0
        log?.note(site, of: executable, bit: bit, rank: rank)
        hazards.sites[site] = bit
        hasNewHazards = true
        return bit
    }

    package func sample(at instruction: Int, active: LaneMask) { textures.sample(at: instruction, active: active) }

    package func accessMemory(at instruction: Int, active: LaneMask) { memory?.access(at: instruction, active: active) }

    /// An image that has taint for one lookup probably has some for the others, so a kernel should expect it of them all.
    func noteTaintedLookup(at instruction: Int) {
        guard !hazards.lookups.contains(instruction) else { return }
        func sampler(_ index: Int) -> String? {
            batch.code[index].op == .sample ? executable.metadata.lookups[batch.code[index].lookup].sampler : nil
        }
        hazards.lookups.formUnion(batch.code.indices.filter { sampler($0) == sampler(instruction) })
        hasNewHazards = true
    }

    package func count(stretchAt instruction: Int, active: LaneMask) {
        counter?.count(stretchAt: instruction, active: active & ~helpers)
    }

    package func count(loopAt instruction: Int) { counter?.count(loopAt: instruction) }

    package func note(at instruction: Int, active: LaneMask) {
        if executable.purpose == .debugging {
            return self.note(executable.debugInfo!.notes[batch.code[instruction].note], at: instruction, active: active)
        }
        guard let (lane, trace) = probe, active.contains(lane) else { return }
        let x = batch.code[instruction]
        let note = executable.notes[x.note]
        let scalar = x.noteComponent < note.indices ? .int : note.type?.scalar ?? .uint
        let value = number(x.a, lane: lane, as: scalar)
        trace.record(
            note, component: x.noteComponent, value: value, taint: taint(x.a, lane: lane), source: executable.source)
    }
}

extension LaneMask {
    /// The first `count` lanes.
    package init(first count: Int) {
        self.init()
        for chunk in 0..<8 {
            self[chunk] = UInt32(truncatingIfNeeded: 1 << Swift.min(32, Swift.max(0, count - 32 * chunk)) - 1 as Int)
        }
    }

    package mutating func insert(_ lane: Int) { self[lane / Lanes.perChunk] |= 1 << UInt32(lane % Lanes.perChunk) }

    /// In rising order.
    @inline(__always) func forEachLane(_ body: (Int) -> Void) {
        for chunk in 0..<8 {
            var rest = self[chunk]
            if rest == .max {
                for lane in 0..<32 { body(32 &* chunk &+ lane) }
                continue
            }
            while rest != 0 {
                body(32 &* chunk &+ rest.trailingZeroBitCount)
                rest &= rest &- 1
            }
        }
    }

    func contains(_ lane: Int) -> Bool { self[lane / Lanes.perChunk] >> UInt32(lane % Lanes.perChunk) & 1 != 0 }
}
