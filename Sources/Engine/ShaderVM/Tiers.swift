import LaneCode
import LaneJIT
import Platform
import Synchronization

/// When a shader is compiled to machine code.
package enum JITPolicy: Hashable, Sendable {
    case never
    case whenItRepays
    /// After one batch, however small the job. It is for holding the tiers to each other.
    case always(KernelPlan.Vectors, inlines: Bool)

    package static let fromEnvironment: JITPolicy =
        switch (Machine.variable("TWINSHADE_JIT"), EngineHardware.vectors) {
        case ("off", _): .never
        case ("always", let vectors?): .always(vectors, inlines: true)
        default: .whenItRepays
        }
}

/// An executable's kernels, and the work that the interpreter has done for want of one. All threads share it.
final class Tiers: Sendable {
    private struct Key: Hashable {
        let variant: KernelPlan.Variant
        let policy: JITPolicy
    }

    private struct Entry {
        var kernel: Kernel?
        var stretches: StretchKernel?
        /// The interpreter's, since the kernel was compiled or since the start.
        var nanoseconds = 0
        var batches = 0
        /// No plan is made until a kernel would be worth this much.
        var nextLook = Tiers.costOfAnyKernel
        var hazards = ExpectedHazards()
        var isCompiling = false
    }

    // Rough times in nanoseconds, on a processor of 2023. Only their ratios matter.
    private static let costToLoadLLVM = 40_000_000
    private static let costOfAnyKernel = 8_000_000
    private static let costOfInstruction = 45_000
    private static let costOfMachineInstruction = 14_000
    /// LLVM needs about 70 MB for this many machine instructions.
    private static let longestKernel = 65_000

    private let entries = Mutex<[Key: Entry]>([:])

    func stretches(for variant: KernelPlan.Variant, policy: JITPolicy) -> StretchKernel? {
        entries.withLock { $0[Key(variant: variant, policy: policy)]?.stretches }
    }

    func kernel(for variant: KernelPlan.Variant, policy: JITPolicy) -> Kernel? {
        entries.withLock { $0[Key(variant: variant, policy: policy)]?.kernel }
    }

    /// Takes note of a batch that the interpreter has run, and returns the kernel for the next, if there is one.
    ///
    /// The caller's thread compiles, and the others go on interpreting.
    func didInterpret(
        _ executable: Executable, variant: KernelPlan.Variant, policy: JITPolicy, work: Int, batchesLeft: Int,
        hazards: ExpectedHazards?
    ) -> Kernel? {
        let key = Key(variant: variant, policy: policy)
        let plan: KernelPlan? = entries.withLock { entries in
            var entry = entries.removeValue(forKey: key) ?? Entry()
            defer { entries[key] = entry }
            entry.nanoseconds += work * (variant.perturbs ? 12 : variant.tracksTaint ? 7 : 3)
            entry.batches += 1
            if let hazards { entry.hazards.formUnion(hazards) }
            // A kernel saves half of what is still to come, or more. What is past may or may not come again, in
            // later frames and trials. The first few batches say little about the rest.
            let foreseen = entry.nanoseconds / max(entry.batches, 8) * batchesLeft
            // A compute pass mostly runs step after step.
            let past = executable.canBeOneKernel ? entry.nanoseconds / 3 : 2 * entry.nanoseconds
            let worth = policy == .whenItRepays ? foreseen / 2 + past : .max - 1
            guard !entry.isCompiling, worth >= entry.nextLook, entry.kernel?.hazards != entry.hazards else {
                return nil
            }
            let plan = Self.plan(executable.code, isWhole: executable.canBeOneKernel, for: key, &entry, worth: worth)
            entry.isCompiling = plan != nil
            return plan
        }
        guard let plan else { return kernel(for: variant, policy: policy) }
        let shared = Set(
            executable.metadata.buffers.indices.filter { executable.metadata.buffers[$0].sharedWords != nil })
        let kernel = executable.canBeOneKernel ? Self.compile { try Kernel(plan, with: $0) } : nil
        let stretches =
            executable.canBeOneKernel ? nil : Self.compile { try StretchKernel(plan, shared: shared, with: $0) }
        entries.withLock {
            $0[key]!.stretches = stretches
            $0[key]!.isCompiling = false
            $0[key]!.kernel = kernel
            $0[key]!.nanoseconds = 0
            $0[key]!.batches = 0
            $0[key]!.nextLook = kernel == nil ? .max : Self.costOfAnyKernel
        }
        return kernel
    }

    /// Nil if compiling would not repay yet.
    private static func plan(_ code: RegisterCode, isWhole: Bool, for key: Key, _ entry: inout Entry, worth: Int)
        -> KernelPlan?
    {
        entry.nextLook = .max
        guard let vectors = EngineHardware.vectors, isWhole || !key.variant.tracksTaint else { return nil }
        var plan = KernelPlan(code, variant: key.variant, vectors: vectors)
        plan.hazards = entry.hazards
        if case .always(let vectors, let inlines) = key.policy {
            plan.vectors = vectors
            plan.inlines = inlines
            return plan
        }
        let fixedCost = costOfAnyKernel + costOfInstruction * code.body.count + (LLVM.isLoaded ? 0 : costToLoadLLVM)
        // Writing long operations out gains about a tenth.
        let inlined = plan.length
        plan.inlines = !isWhole || (inlined <= longestKernel && worth > 10 * costOfMachineInstruction * inlined)
        let length = plan.inlines ? inlined : plan.length
        guard length <= longestKernel else { return nil }
        entry.nextLook = fixedCost + costOfMachineInstruction * length
        return worth >= entry.nextLook ? plan : nil
    }

    /// A kernel that LLVM refuses leaves the shader with the interpreter.
    private static func compile<Code>(_ make: (LLVM) throws -> Code) -> Code? {
        guard let llvm = LLVM.shared else { return nil }
        do { return try make(llvm) } catch {
            #if DEBUG
                fatalError("LLVM refused a kernel: \(error)")
            #else
                return nil
            #endif
        }
    }
}
