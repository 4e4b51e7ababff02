import LaneCode
import LaneJIT

/// A stretch kernel with what it needs of one machine.
final class StretchRunner {
    let stretches: CompiledStretches
    private let kernel: StretchKernel
    private let settings: UnsafeMutableBufferPointer<UInt32>
    private let sources: UnsafeMutableBufferPointer<CompiledStretches.Source>

    init(_ kernel: StretchKernel, on machine: LaneMachine) {
        self.kernel = kernel
        let batch = machine.batch
        settings = .allocate(capacity: RoundingModel.Setting.allCases.count)
        _ = settings.initialize(from: RoundingModel.Setting.allCases.map(batch.rounding.bits))
        let entries = machine.executable.metadata.buffers.indices
        sources = .allocate(capacity: max(1, entries.count))
        _ = sources.initialize(
            from: entries.map { entry in
                if let memory = machine.memory?.worker.memories[entry] {
                    return .init(words: memory.words, count: memory.count)
                }
                return .init(words: batch.buffers[entry].baseAddress, count: batch.buffers[entry].count / 4)
            })
        stretches = CompiledStretches(
            entry: kernel.entry, ends: kernel.ends, settings: settings.baseAddress!, sources: sources.baseAddress!,
            groups: machine.memory?.slots)
    }

    deinit {
        settings.deallocate()
        sources.deallocate()
    }
}
