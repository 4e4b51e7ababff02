import CPUBackend
import Diagnostics
import GLBackend
import SceneModel

/// Who draws a frame.
package enum Device: Hashable, Sendable {
    /// `index` counts the GPUs that EGL offers, from 0. Nil takes the first that works.
    case gl(index: Int?, shading: Shading)
    case engine(CPUBackend.Precision)
    case reference

    package static let gpu = gl(index: nil, shading: .auto)
    package static let cpu = engine(.single)

    /// Which GPU, and by which path, is left out: those are meant to give the same frames.
    package var name: String {
        switch self {
        case .gl: "gpu"
        case .engine(let precision): "cpu" + precision.rawValue
        case .reference: "reference"
        }
    }

    /// The reference has no back end of its own, and borrows the engine's images.
    package func withBackend<T>(_ body: (any Backend) throws -> T) throws -> T {
        switch self {
        case .gl: try withGPU(self, body)
        case .engine(let precision): try body(CPUBackend(precision: precision))
        case .reference: try body(CPUBackend())
        }
    }

    /// As `withBackend`, for a result that must be the scene's own: `confirmResults` also fails if a loop was cut short.
    package func withWatchedBackend<T>(_ body: (any Backend) throws -> T) throws -> T {
        try withBackend { backend in
            (backend as? GLBackend)?.watchLoops()
            return try body(backend)
        }
    }

    /// Runs `job` on this device, and again on the engine if llvmpipe has cut a loop short. A job that has sent something
    /// down a pipe cannot start again, and fails instead.
    package func orEngine<T>(canStartAgain: Bool = true, warn: (Diagnostic) -> Void, _ job: (Device) throws -> T) throws
        -> T
    {
        do {
            return try job(self)
        } catch var cut as Diagnostic where cut.code == .driverLoopLimit {
            guard canStartAgain else {
                cut.message += "; draw with --backend cpu, or on a GPU"
                throw cut
            }
            cut.message += "; the CPU engine draws instead"
            cut.severity = .warning
            warn(cut)
            return try job(.cpu)
        }
    }
}

/// Lets a host that has a GL context of its own, such as the window, choose the GPU for everything that it calls.
package enum HostContext {
    @TaskLocal fileprivate static var isCurrent = false

    /// Within `body`, `Device.gpu` is the context that is current on this thread.
    package static func use<T>(_ body: () throws -> T) rethrows -> T { try $isCurrent.withValue(true, operation: body) }
}

/// Runs `body` with a GL back end. Outside `HostContext.use` its context is headless, and lives on this thread, for
/// this call only.
package func withGPU<T>(_ device: Device = .gpu, _ body: (GLBackend) throws -> T) throws -> T {
    guard case .gl(let index, let shading) = device else { return try withGPU(.gpu, body) }
    let context = HostContext.isCurrent ? nil : try HeadlessContext(index: index)
    defer { context?.close() }
    let backend = try GLBackend(shading: shading)
    backend.slicer = DrawSlicer(sliceSeconds: DrawSlicer.headlessSeconds, waitsForQuickCommands: false)
    backend.slicer?.slicesEverything = !backend.renderer.isSoftware
    let outcome = Result { try body(backend) }
    // After a reset no result counts, and any other error is only a sign of it.
    if case .failure(let error) = outcome, Diagnostic(error).code == .driver { throw error }
    try backend.confirmNoReset()
    return try outcome.get()
}
