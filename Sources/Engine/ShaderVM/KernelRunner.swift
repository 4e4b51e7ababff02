import Diagnostics
import LaneCode
import LaneJIT

/// A kernel, ready to run on one machine's batches.
struct KernelRunner {
    let kernel: Kernel
    private var scalars: [UInt32] = []

    /// Nil if the machine's prologue has left taint that the kernel does not expect.
    init?(_ kernel: Kernel, on machine: LaneMachine) {
        let uniforms = machine.hazards.uniforms
        guard uniforms.allSatisfy({ $1 & ~kernel.hazards.uniforms[$0, default: 0] == 0 }) else { return nil }
        self.kernel = kernel
        scalars = kernel.scalars.map { scalar in
            switch scalar {
            case .setting(let setting): machine.batch.rounding.bits(of: setting)
            case .budget: UInt32(Limits.engineSteps)
            case .value(let slot): machine.words(slot)[0]
            case .taint(let slot): uniforms[slot] ?? 0
            case .bit(let site): machine.hazards.sites[site] ?? Kernel.unknownBit
            }
        }
    }

    /// Returns false if the interpreter must run the batch instead.
    func run(on machine: LaneMachine, active: LaneMask) -> Bool {
        let sample: Kernel.Sample = { host, instruction, active in
            Unmanaged<TextureUnits>.fromOpaque(host)._withUnsafeGuaranteedRef {
                $0.sampleForKernel(at: Int(instruction), active: active)
            }
        }
        let batch = machine.batch
        let units = machine.textures
        let host = Unmanaged.passUnretained(units).toOpaque()
        units.startKernel(expecting: kernel.expectedLookups)
        let width = kernel.width
        let hasFinished = scalars.withUnsafeBufferPointer { scalars in
            for first in stride(from: 0, to: Lanes.count, by: width) {
                let lanes =
                    active[first / Lanes.perChunk] >> UInt32(first % Lanes.perChunk)
                    & (UInt32.max >> UInt32(32 - width))
                guard lanes != 0 else { continue }
                units.kernelLanes = first..<first + width
                guard
                    kernel.run(
                        batch, first: first, active: lanes, scalars: scalars.baseAddress, sample: sample, host: host),
                    !units.needsInterpreter
                else { return false }
            }
            return true
        }
        guard hasFinished else { return false }
        for slot in kernel.writtenOutputs { batch.isTainted[Int(slot)] = kernel.taintedOutputs.contains(slot) }
        return true
    }
}
