import LaneCode
import ShaderIR

/// A machine's lookups: moves their arguments and answers between its slots and the sampler, and gives them their taint.
final class TextureUnits {
    /// The machine that owns this. Set before the first lookup.
    unowned(unsafe) var machine: LaneMachine!
    /// Of the vector that a kernel is running.
    var kernelLanes = 0..<0
    /// Set when a lookup for a kernel gives taint that the kernel does not expect, or that has not been logged.
    private(set) var needsInterpreter = false
    private let batch: Batch
    /// Two for each lookup, since paired lanes round differently. Nil where nothing is bound.
    private let lookups: UnsafeMutableBufferPointer<UnsafeMutablePointer<TextureLookup>?>
    /// By instruction: whether the kernel expects its lookup to give taint.
    private var isExpected: [Bool] = []
    private let inherited = UnsafeMutablePointer<UInt32>.allocate(capacity: Lanes.count)
    /// The taints of the four channels' texels, laid out as slots are.
    private let ownTaints = UnsafeMutablePointer<UInt32>.allocate(capacity: 4 * Lanes.count)
    private let scratch = UnsafeMutableRawPointer.allocate(byteCount: EngineHardware.samplerScratchBytes, alignment: 64)
    /// In a float64 run, a lookup's slots as float32.
    private lazy var singles = [Float](repeating: 0, count: SampleSlots.count * Lanes.count)

    /// The textures must outlive it.
    init(_ wanted: [Metadata.Lookup], textures: [String: any TextureUnit], batch: Batch) {
        self.batch = batch
        let bound = wanted.map { textures[$0.sampler]?.texture }
        lookups = .allocate(capacity: 2 * wanted.count)
        _ = lookups.initialize(
            from: zip(wanted, bound).flatMap { lookup, texture in
                [batch.pairsLanes ? .exact : batch.rounding, batch.rounding].map { rounding in
                    guard let texture else { return nil }
                    let stored = UnsafeMutablePointer<TextureLookup>.allocate(capacity: 1)
                    stored.initialize(to: TextureLookup(lookup, in: texture, rounding: rounding))
                    return stored
                }
            })
    }

    deinit {
        for lookup in lookups { lookup?.deallocate() }
        lookups.deallocate()
        ownTaints.deallocate()
        inherited.deallocate()
        scratch.deallocate()
    }

    func startKernel(expecting lookups: [Bool]) {
        isExpected = lookups
        needsInterpreter = false
    }

    /// For the interpreter.
    func sample(at instruction: Int, active: LaneMask) {
        let x = batch.code[instruction]
        let hasTaint = x.arguments.contains { batch.isTainted[Int($0)] }
        for chunk in 0..<Lanes.count / Lanes.perChunk where active[chunk] != 0 {
            let first = chunk * Lanes.perChunk
            let outcome = answer(x, first: first, active: active[chunk])
            guard let taints = batch.taints, hasTaint || !outcome.isOrdinary else { continue }
            if !outcome.isOrdinary { machine.noteTaintedLookup(at: instruction) }
            let lanes = first..<first + Lanes.perChunk
            for lane in lanes { inherited[lane] = 0 }
            for slot in x.arguments where batch.isTainted[Int(slot)] {
                let argument = taints + Int(slot) * Lanes.count
                for lane in lanes { inherited[lane] |= argument[lane] }
            }
            for channel in 0..<4 { machine.startTaint(of: colour(channel, of: x)) }
            setTaints(of: x, lanes: lanes, active: active[chunk], outcome, inherited: inherited) {
                machine.taint(for: $0, at: instruction, lane: $1)
            }
        }
    }

    /// A kernel leaves the taint of all the arguments beside the first, and reads the colour's whatever their flags say.
    func sampleForKernel(at instruction: Int, active: UInt32) {
        let x = batch.code[instruction]
        let outcome = answer(x, first: kernelLanes.lowerBound, active: active)
        guard let taints = batch.taints else { return }
        guard outcome.isOrdinary || isExpected[instruction] else { return needsInterpreter = true }
        setTaints(of: x, lanes: kernelLanes, active: active, outcome, inherited: taints + Int(x.result) * Lanes.count) {
            cause, _ in
            let bit = machine.hazards.sites[HazardSite(instruction, cause)]
            if bit == nil { needsInterpreter = true }
            return bit ?? 0
        }
    }

    private func colour(_ channel: Int, of x: Instruction) -> Int32 { x.result + Int32(SampleSlots.colour + channel) }

    @inline(__always) private func answer(_ x: Instruction, first: Int, active: UInt32) -> LookupOutcome {
        let lookup = lookups[2 &* x.lookup &+ (first < Lanes.count / 2 ? 0 : 1)]
        guard let lookup else { return LookupOutcome() }
        func answer(in slots: UnsafeMutablePointer<Float>) -> LookupOutcome {
            EngineHardware.answer(
                lookup, slots: slots + first, taints: batch.taints == nil ? nil : ownTaints + first, active: active,
                scratch: scratch)
        }
        let start = Int(x.result) * Lanes.count
        guard batch.isDouble else { return answer(in: batch.values.assumingMemoryBound(to: Float.self) + start) }
        let doubles = batch.values.assumingMemoryBound(to: Double.self) + start
        func places(_ slots: Range<Int>) -> some Sequence<Int> {
            slots.lazy.flatMap { $0 * Lanes.count + first..<$0 * Lanes.count + first + Lanes.perChunk }
        }
        return singles.withUnsafeMutableBufferPointer { singles in
            for place in places(0..<SampleSlots.count) { singles[place] = Float(doubles[place]) }
            let outcome = answer(in: singles.baseAddress!)
            for place in places(SampleSlots.colour..<SampleSlots.count) { doubles[place] = Double(singles[place]) }
            return outcome
        }
    }

    /// Of the colour. `blame` gives the bit for a cause that this lookup is the origin of, in a lane.
    @inline(__always) private func setTaints(
        of x: Instruction, lanes: Range<Int>, active: UInt32, _ outcome: LookupOutcome,
        inherited: UnsafeMutablePointer<UInt32>, blame: (TaintOrigin, Int) -> UInt32
    ) {
        let first = lanes.lowerBound
        let colours = batch.taints.unsafelyUnwrapped + Int(colour(0, of: x)) * Lanes.count
        let tainted = batch.pairsLanes ? 0 : outcome.tainted
        for channel in 0..<4 {
            let (result, own) = (colours + channel &* Lanes.count + first, ownTaints + channel &* Lanes.count + first)
            let inherited = inherited + first
            for index in 0..<lanes.count {
                let bit = UInt32(truncatingIfNeeded: index)
                result[index] =
                    (inherited[index] | own[index] & (0 &- (tainted &>> bit & 1))) & (0 &- (active &>> bit & 1))
            }
        }
        var rest = batch.pairsLanes ? 0 : outcome.outside | outcome.notFinite
        while rest != 0 {
            let lane = first + rest.trailingZeroBitCount
            let isOutside = outcome.outside >> rest.trailingZeroBitCount & 1 != 0
            rest &= rest - 1
            let outside = isOutside && inherited[lane] & Taint.undefined == 0 ? blame(.instruction, lane) : 0
            for channel in 0..<4 {
                let taint = colours + channel * Lanes.count + lane
                taint.pointee |= outside
                guard !isOutside, taint.pointee & (Taint.undefined | Taint.infinite) == 0 else { continue }
                // With no known origin, it comes from a file or from a frame that only the GPU drew.
                let value = machine.single(colour(channel, of: x), lane: lane)
                if !value.isFinite { taint.pointee |= blame(value.isNaN ? .notANumber : .infinity, lane) }
            }
        }
    }
}
