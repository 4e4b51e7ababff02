import Diagnostics
import SceneModel
import Synchronization

/// The driver's compiler, which cannot be interrupted and has no limits of its own.
package enum DriverCompile {
    private static let running = Mutex<[ResourceID: (place: SourcePlace, start: ContinuousClock.Instant, limit: Int)]>(
        [:])

    /// Of the compiles that are going on now, on any thread.
    package static var longest: (place: SourcePlace, seconds: Double, limit: Int)? {
        let oldest = running.withLock { $0.values.min { $0.start < $1.start } }
        return oldest.map { ($0.place, (.now - $0.start) / .seconds(1), $0.limit) }
    }

    static func watching<T>(_ program: Program, _ body: () throws -> T) rethrows -> T {
        let id = ResourceID()
        let place = program.shaders[program.shaders.count - 1].source.place
        let limit = program.isExact ? Limits.exactCompileSeconds : Int(Limits.compileSeconds)
        running.withLock { $0[id] = (place, .now, limit) }
        defer { running.withLock { $0[id] = nil } }
        return try body()
    }

    /// Refuses at once what would take this driver minutes or all the memory.
    static func checkLimits(of program: Program, on renderer: Renderer) throws {
        for shader in program.shaders {
            if shader.interface.inlinedInstructions > Limits.driverInstructions {
                throw Diagnostic(
                    .tooLarge,
                    "a driver inlines every call, and this shader then has over \(Limits.driverInstructions) instructions; "
                        + "call large functions from a loop instead of many times", at: shader.source.place)
            }
            let array = shader.interface.longestWrittenArray
            if renderer.isLLVMpipe, array.length > Limits.softwareArrayLength {
                throw Diagnostic(
                    .tooLarge,
                    "llvmpipe takes minutes to compile a write into an array of \(array.length) at a computed index; "
                        + "its limit is \(Limits.softwareArrayLength), so use --backend cpu or a GPU",
                    at: shader.source.tree.tokens[array.token].place)
            }
        }
    }
}
