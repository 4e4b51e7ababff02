import CPUBackend
import Diagnostics
import GLBackend
import Numbers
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
        case .reference: return (try reference(for: timeline[0]).picture(size: timeline.size), ReferencePlayer.renderer)
        }
    }

    package func render(_ timeline: Timeline, on backend: any Backend) throws -> Picture {
        try play(timeline, on: backend) { player in
            try player.advance(timeline[0])
            return backend.readImage(player.screen)
        }
    }

    /// These buffers as they stand at the timeline's first frame.
    package func tables(_ names: [String], at timeline: Timeline, on device: Device = .gpu) throws -> [Table] {
        func pick(_ table: (String) -> Table?) throws -> [Table] {
            try names.map { name in
                guard let found = table(name) else {
                    throw Diagnostic("unknown-buffer", "the reference keeps no buffer '\(name)'")
                }
                return found
            }
        }
        func read(on backend: any Backend) throws -> [Table] {
            try play(timeline, on: backend) { player in
                try player.advance(timeline[0])
                return try pick(player.table)
            }
        }
        try names.forEach(requireBuffer)
        switch device {
        case .gpu: return try withGPU(read)
        case .engine(let precision): return try read(on: CPUBackend(precision: precision))
        case .reference:
            let tables = try ReferencePlayer(self).tables(at: timeline[0])
            return try pick { tables[$0] }
        }
    }

    package func requireBuffer(_ name: String) throws {
        if graph.graph.buffer(name) == nil {
            throw Diagnostic.unknown("buffer", name, among: graph.buffers.map(\.name))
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
