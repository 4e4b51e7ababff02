import CPUBackend
import GLBackend
import Pixels
import SceneModel

/// Who draws a frame.
package enum Device: Hashable, Sendable {
    case gpu, reference
    case engine(CPUBackend.Precision)

    package static let cpu = engine(.single)
}

/// Runs `body` with a headless GL back end. The context lives on this thread, for this call only.
package func withGPU<T>(_ body: (GLBackend) throws -> T) throws -> T {
    let context = try HeadlessContext()
    defer { context.close() }
    return try body(GLBackend())
}

extension Scene {
    /// The timeline's first frame.
    package func render(_ timeline: Timeline, on device: Device = .gpu) throws -> (picture: Picture, renderer: Renderer)
    {
        switch device {
        case .gpu: return try withGPU { (try render(timeline, on: $0), $0.renderer) }
        case .engine(let precision):
            let cpu = CPUBackend(precision: precision)
            return (try render(timeline, on: cpu), cpu.renderer)
        case .reference: return (try reference(for: timeline[0]).picture(size: timeline.size), Self.referenceRenderer)
        }
    }

    package func render(_ timeline: Timeline, on backend: any Backend) throws -> Picture {
        try play(timeline, on: backend) { player in
            try player.advance(timeline[0])
            return backend.readImage(player.screen)
        }
    }

    /// Runs `body` with a player that is ready for the timeline's first frame.
    func play<T>(_ timeline: Timeline, on backend: any Backend, _ body: (Player) throws -> T) throws -> T {
        let player = try player(on: backend)
        defer { player.close() }
        try player.warmUp(for: timeline)
        return try body(player)
    }
}
