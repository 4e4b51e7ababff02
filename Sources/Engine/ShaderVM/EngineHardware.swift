import CLanes
import Glibc
import LaneCode
import LaneJIT
import LanesBaseline

#if arch(x86_64)
    import LanesAVX2
#endif

/// What this machine gives the engine, less what the environment turns off.
package enum EngineHardware {
    /// Whether the interpreter in use is the AVX2 build.
    package static let usesAVX2 = clanes_has_avx2() && getenv("TWINSHADE_NO_AVX2") == nil

    /// Nil if this processor gets no kernels.
    package static let vectors: KernelPlan.Vectors? =
        usesAVX2 ? .init(hasAVX512: clanes_has_avx512() && getenv("TWINSHADE_NO_AVX512") == nil) : nil

    /// The JIT in use, or why there is none. This loads LLVM.
    package static var jit: (isUsed: Bool, description: String) {
        guard JITPolicy.fromEnvironment != .never else { return (false, "TWINSHADE_JIT is off") }
        guard let vectors else { return (false, "the JIT needs x86-64 with AVX2") }
        guard let llvm = LLVM.shared else { return (false, "no libLLVM of release 15 or later was found") }
        return (true, "LLVM \(llvm.release), \(vectors.hasAVX512 ? "AVX-512" : "AVX2")")
    }

    static func interpret(_ batch: Batch, range: Range<Int>, active: LaneMask, host: any LaneHost) -> RunOutcome {
        #if arch(x86_64)
            if usesAVX2 { return LanesAVX2.interpret(batch, range: range, active: active, host: host) }
        #endif
        return LanesBaseline.interpret(batch, range: range, active: active, host: host)
    }

    static let samplerScratchBytes = LanesBaseline.samplerScratchBytes

    static func answer(
        _ lookup: UnsafePointer<TextureLookup>, slots: UnsafeMutablePointer<Float>,
        taints: UnsafeMutablePointer<UInt32>?, active: UInt32, scratch: UnsafeMutableRawPointer
    ) -> LookupOutcome {
        #if arch(x86_64)
            if usesAVX2 {
                return LanesAVX2.answer(lookup, slots: slots, taints: taints, active: active, scratch: scratch)
            }
        #endif
        return LanesBaseline.answer(lookup, slots: slots, taints: taints, active: active, scratch: scratch)
    }

    /// GPUs flush subnormals, and CPUs crawl on them.
    static func flushingSubnormals<T>(_ body: () -> T) -> T {
        let saved = clanes_flush_subnormals()
        defer { clanes_restore_subnormals(saved) }
        return body()
    }
}
