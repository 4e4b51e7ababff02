import CPUBackend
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
    if HostContext.isCurrent { return try body(GLBackend(shading: shading)) }
    let context = try HeadlessContext(index: index)
    defer { context.close() }
    return try body(GLBackend(shading: shading))
}
