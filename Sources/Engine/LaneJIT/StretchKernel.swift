import LaneCode
import ShaderIR

/// The straight stretches of a shader that cannot be one kernel, as machine code. The interpreter keeps the control flow,
/// the barriers and the writes to memory, so the lanes take their turns as they do without it.
package final class StretchKernel: @unchecked Sendable {
    package let entry: CompiledStretches.Entry
    /// As `CompiledStretches.ends`.
    package let ends: UnsafeMutablePointer<Int32>
    private let machineCode: MachineCode

    /// `shared` are the entries of `Metadata.buffers` that are shared variables.
    package init(_ plan: KernelPlan, shared: Set<Int>, with llvm: LLVM) throws {
        let writer = StretchWriter(plan, shared: shared)
        machineCode = try llvm.compile(writer.module(), for: plan.vectors.processor, entry: "stretches")
        entry = unsafeBitCast(machineCode.entry, to: CompiledStretches.Entry.self)
        ends = .allocate(capacity: plan.code.instructions.count)
        ends.initialize(repeating: 0, count: plan.code.instructions.count)
        for stretch in writer.stretches { ends[stretch.lowerBound] = Int32(stretch.upperBound) }
    }

    deinit { ends.deallocate() }
}
