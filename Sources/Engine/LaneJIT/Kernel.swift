import LaneCode

/// A shader's body as machine code. It runs one vector of lanes from start to finish, with its values in registers.
package final class Kernel: @unchecked Sendable {
    /// Answers the lookup of an instruction, for the active lanes of the vector that is running.
    package typealias Sample = @convention(c) (_ host: UnsafeRawPointer, _ instruction: Int32, _ active: UInt32) -> Void

    /// Gives 0 if it has finished.
    private typealias Entry =
        @convention(c) (
            _ values: UnsafeMutableRawPointer, _ taints: UnsafeMutablePointer<UInt32>?,
            _ scalars: UnsafePointer<UInt32>?,
            _ table: UnsafePointer<Double>, _ sample: Sample, _ host: UnsafeRawPointer, _ active: UInt32
        ) -> Int32

    /// A word that is the same in every lane. The host gathers those that a kernel reads into one array.
    package enum Scalar: Hashable {
        case setting(RoundingModel.Setting)
        case budget
        /// What the prologue left in a slot.
        case value(Int32), taint(Int32)
        /// The site's bit of taint, or `Kernel.unknownBit`.
        case bit(HazardSite)
    }

    /// Makes a kernel give up if the site raises taint, so that the interpreter can log it.
    package static let unknownBit = Taint.unset

    package let width: Int
    package let hazards: ExpectedHazards
    /// `hazards.lookups`, by instruction.
    package let expectedLookups: [Bool]
    package let scalars: [Scalar]
    /// The outputs whose taints it writes.
    package let taintedOutputs: [Int32]
    /// The slots that it writes, whose other taints are stale afterwards.
    package let writtenOutputs: [Int32]
    private let machineCode: MachineCode
    private let entry: Entry

    package init(_ plan: KernelPlan, with llvm: LLVM) throws {
        let writer = KernelWriter(plan)
        let text = writer.module()
        width = plan.width
        hazards = plan.hazards
        expectedLookups = plan.code.instructions.indices.map(plan.hazards.lookups.contains)
        scalars = writer.scalars
        writtenOutputs = writer.writtenOutputs
        taintedOutputs = writer.taintedOutputs
        machineCode = try llvm.compile(text, for: plan.vectors.processor, entry: "kernel")
        entry = unsafeBitCast(machineCode.entry, to: Entry.self)
    }

    /// Runs the lanes from `first` on that `active` has a bit for. Returns false if it has passed its budget or met a
    /// hazard that it does not expect. The inputs are then as they were.
    package func run(
        _ batch: Batch, first: Int, active: UInt32, scalars: UnsafePointer<UInt32>?, sample: Sample,
        host: UnsafeRawPointer
    ) -> Bool {
        entry(batch.values + 4 * first, batch.taints.map { $0 + first }, scalars, batch.table, sample, host, active)
            == 0
    }
}
