import CLanes
import Diagnostics
import Glibc
import LaneCode
import LanesBaseline
import SceneModel
import ShaderIR

#if arch(x86_64)
    import LanesAVX2
#endif

/// What a draw gives its shaders.
package struct Bindings {
    package var uniforms: [String: [Double]] = [:]
    package var textures: [String: any TextureUnit] = [:]
    package var buffers: [String: [UInt8]] = [:]
    package var isDouble = false
    package var rounding = RoundingModel.exact
    /// `rounding` then moves only what the rasteriser does, and leaves the shader alone.
    package var isExact = false
    /// The second half of each batch repeats the first, and only that half rounds by `rounding`.
    package var pairsLanes = false
    /// Where occurrences go, for an executable that checks.
    package var log: HazardLog?

    package init() {}
}

/// The registers of one executable, for one draw on one thread.
package final class LaneMachine: LaneHost {
    package let executable: Executable
    /// Orders batches, so that a finding's example comes from the first that has one.
    package var rank = 0
    /// Receives one lane's notes.
    package var probe: (lane: Int, trace: Trace)?

    private var batch: Batch
    let log: HazardLog?
    private let textures: [(any TextureUnit)?]
    /// By instruction and cause.
    private var bits: [Int: UInt32] = [:]
    /// The buffers' memory, which `batch` points into.
    private var buffers: [UnsafeMutableRawBufferPointer] = []

    private let bindings: Bindings
    /// A scout runs one quad of another machine's batch, to see whether it ever ends.
    private let isScout: Bool
    /// The loop that this machine's scout could not leave.
    private var scoutedLoop: Int?
    private var activeAtStart = LaneMask.zero
    /// Few shaders take this many operations, and a whole batch of them takes only a moment.
    private static let firstBudget = 300_000
    private static let causeCount = Cause.allCases.count

    package convenience init(_ executable: Executable, bindings: Bindings) throws {
        try self.init(executable, bindings: bindings, isScout: false)
    }

    private init(_ executable: Executable, bindings: Bindings, isScout: Bool) throws {
        let metadata = executable.metadata
        self.executable = executable
        self.bindings = bindings
        self.isScout = isScout
        log = bindings.log
        textures = metadata.lookups.map { bindings.textures[$0.sampler] }
        batch = Batch(
            code: executable.code, slots: executable.slotCount, levels: executable.levels, table: metadata.table.count,
            buffers: metadata.buffers.count, isDouble: bindings.isDouble || executable.usesDoubles,
            tracksTaint: executable.purpose.checksHazards && bindings.log != nil)
        batch.rounding = bindings.isExact ? bindings.rounding.inTrial(0) : bindings.rounding
        batch.pairsLanes = bindings.pairsLanes
        batch.budget = isScout ? Limits.engineSteps : Self.firstBudget
        batch.table.update(from: metadata.table, count: metadata.table.count)
        for (name, type, offset) in executable.uniforms {
            for (index, value) in (bindings.uniforms[name] ?? []).enumerated() {
                batch.table[offset + index] = type.scalar.tableEntry(value)
            }
        }
        for (index, name) in metadata.buffers.enumerated() {
            let bytes = bindings.buffers[name] ?? []
            buffers.append(.allocate(byteCount: bytes.count, alignment: 16))
            buffers[index].copyBytes(from: bytes)
            batch.buffers[index] = UnsafeRawBufferPointer(buffers[index])
        }
        try run(0..<executable.prologueLength, active: ~LaneMask.zero)
    }

    deinit {
        batch.deallocate()
        for buffer in buffers { buffer.deallocate() }
    }

    /// Whether the interpreter in use is the AVX2 build. `TWINSHADE_NO_AVX2=1` turns it off.
    package static let usesAVX2 = clanes_has_avx2() && getenv("TWINSHADE_NO_AVX2") == nil

    /// Runs the shader on these lanes, whose inputs have been set.
    package func run(active: LaneMask) throws {
        try run(executable.prologueLength..<executable.code.count, active: active)
    }

    private func run(_ range: Range<Int>, active: LaneMask) throws {
        activeAtStart = active
        let outcome = interpret(range, active: active)
        // What one batch has needed, its neighbours may need too, without a scout each.
        batch.budget = min(max(batch.budget, 2 * outcome.steps), Limits.engineSteps)
        guard let loop = scoutedLoop ?? outcome.endlessLoop else { return }
        throw Diagnostic(
            .endlessLoop,
            "this loop was still turning after \(Limits.engineSteps) operations on one pixel, the CPU engine's budget",
            at: executable.place(ofInstruction: loop))
    }

    private func interpret(_ range: Range<Int>, active: LaneMask) -> RunOutcome {
        #if arch(x86_64)
            if Self.usesAVX2 { return LanesAVX2.interpret(batch, range: range, active: active, host: self) }
        #endif
        return LanesBaseline.interpret(batch, range: range, active: active, host: self)
    }

    /// Spending the whole budget on a whole batch would take many seconds, so one quad goes ahead, with no checks.
    package func extendBudget(after steps: Int, active: LaneMask) -> Int? {
        guard !isScout, steps <= Limits.engineSteps else { return nil }
        var plain = bindings
        plain.log = nil
        plain.rounding = plain.rounding.inTrial(0)
        plain.pairsLanes = false
        guard let scout = try? LaneMachine(executable, bindings: plain, isScout: true),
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
        let outcome = scout.interpret(executable.prologueLength..<executable.code.count, active: quad)
        scoutedLoop = outcome.endlessLoop
        return scoutedLoop == nil ? min(2 * max(steps, outcome.steps), Limits.engineSteps) : nil
    }

    // MARK: Slots

    private func address(_ slot: Int32) -> UnsafeMutableRawPointer {
        batch.values + Int(slot) * Lanes.count * (batch.isDouble ? 8 : 4)
    }

    package func words(_ slot: Int32) -> UnsafeMutablePointer<UInt32> {
        address(slot).assumingMemoryBound(to: UInt32.self)
    }

    package func real(_ slot: Int32, lane: Int) -> Double {
        batch.isDouble
            ? address(slot).load(fromByteOffset: 8 * lane, as: Double.self)
            : Double(Float(bitPattern: words(slot)[lane]))
    }

    /// Keeps subnormals and the bits of a NaN, in which shaders store integers.
    package func single(_ slot: Int32, lane: Int) -> Float {
        batch.isDouble ? Float(real(slot, lane: lane)) : Float(bitPattern: words(slot)[lane])
    }

    private func setSingle(_ slot: Int32, lane: Int, to value: Float) {
        if batch.isDouble { setReal(slot, lane: lane, to: Double(value)) } else { words(slot)[lane] = value.bitPattern }
    }

    package func setReal(_ slot: Int32, lane: Int, to value: Double) {
        if batch.isDouble {
            address(slot).storeBytes(of: value, toByteOffset: 8 * lane, as: Double.self)
        } else {
            words(slot)[lane] = Float(value).bitPattern
        }
    }

    package func taint(_ slot: Int32, lane: Int) -> UInt32 {
        batch.isTainted[Int(slot)] ? batch.taints![Int(slot) * Lanes.count + lane] : 0
    }

    package func setTaint(_ slot: Int32, lane: Int, to taint: UInt32) {
        guard let taints = batch.taints.map({ $0 + Int(slot) * Lanes.count }), taint != 0 || batch.isTainted[Int(slot)]
        else { return }
        if !exchange(&batch.isTainted[Int(slot)], with: true) { taints.update(repeating: 0, count: Lanes.count) }
        taints[lane] = taint
    }

    // MARK: LaneHost

    package func taint(for cause: Cause, at instruction: Int, lane: Int) -> UInt32 {
        let key = instruction * Self.causeCount + cause.rawValue
        if let bit = bits[key] { return bit }
        let found = occurrence(cause, at: instruction, lane: lane)
        let bit = found.isDefinedByTarget ? 0 : log?.bit(for: found, rank: rank) ?? 0
        bits[key] = bit
        return bit
    }

    package func sample(at instruction: Int, active: LaneMask) {
        let x = batch.code[instruction]
        guard let texture = textures[x.lookup] else { return }
        let mode = executable.metadata.lookups[x.lookup].mode
        let offset = executable.metadata.lookups[x.lookup].offset
        let rounding = batch.rounding
        let firstHalfRounding = batch.pairsLanes ? .exact : rounding
        let hasGradients = mode == .gradients && texture.usesGradients
        let arguments = x.result..<x.result + Int32(hasGradients ? SampleSlots.colour : SampleSlots.gradientX)
        let tracksTaint = batch.taints != nil
        let pairsLanes = batch.pairsLanes
        let hasTaint = arguments.contains { batch.isTainted[Int($0)] }
        for lane in 0..<Lanes.count where active.contains(lane) {
            @inline(__always) func scalar(_ index: Int) -> Float { Float(real(x.result + Int32(index), lane: lane)) }
            @inline(__always) func vector(_ index: Int) -> SIMD3<Float> {
                SIMD3(scalar(index), scalar(index + 1), scalar(index + 2))
            }
            let request = TextureRequest(
                mode: mode, coordinate: vector(SampleSlots.coordinate), level: scalar(SampleSlots.level),
                gradientX: hasGradients ? vector(SampleSlots.gradientX) : .zero,
                gradientY: hasGradients ? vector(SampleSlots.gradientY) : .zero,
                offset: offset, rounding: lane < Lanes.count / 2 ? firstHalfRounding : rounding)
            let answer = texture.answer(request)
            var inherited = hasTaint ? arguments.reduce(0) { $0 | taint($1, lane: lane) } : 0
            if answer.isOutside, tracksTaint, !pairsLanes, inherited & Taint.undefined == 0 {
                inherited |= taint(for: .instruction, at: instruction, lane: lane)
            }
            for channel in 0..<4 {
                let slot = x.result + Int32(SampleSlots.colour + channel)
                setSingle(slot, lane: lane, to: answer.colour[channel])
                guard tracksTaint else { continue }
                var found = inherited | (pairsLanes ? 0 : answer.taint[channel])
                // With no known origin, it comes from a file or from a frame that only the GPU drew.
                if !answer.colour[channel].isFinite, !pairsLanes, found & (Taint.undefined | Taint.infinite) == 0 {
                    found |= taint(
                        for: answer.colour[channel].isNaN ? .notANumber : .infinity, at: instruction, lane: lane)
                }
                setTaint(slot, lane: lane, to: found)
            }
        }
    }

    package func note(at instruction: Int, active: LaneMask) {
        guard let (lane, trace) = probe, active.contains(lane) else { return }
        let x = batch.code[instruction]
        let note = executable.notes[x.note]
        let word = words(x.a)[lane]
        let value =
            note.type?.scalar.isReal == true
            ? real(x.a, lane: lane) : note.type?.scalar == .int ? Double(Int32(bitPattern: word)) : Double(word)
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

    func contains(_ lane: Int) -> Bool { self[lane / Lanes.perChunk] >> UInt32(lane % Lanes.perChunk) & 1 != 0 }
}
