import CPUBackend
import Diagnostics
import GLBackend
import Numbers
import Pixels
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
    var name: String {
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

/// Runs `body` with a headless GL back end. The context lives on this thread, for this call only.
package func withGPU<T>(_ device: Device = .gpu, _ body: (GLBackend) throws -> T) throws -> T {
    guard case .gl(let index, let shading) = device else { return try withGPU(.gpu, body) }
    let context = try HeadlessContext(index: index)
    defer { context.close() }
    return try body(GLBackend(shading: shading))
}

extension Scene {
    /// The timeline's first frame.
    package func render(_ timeline: Timeline, on device: Device = .gpu) throws -> (picture: Picture, renderer: Renderer)
    {
        if device == .reference {
            return (try reference(for: timeline[0]).picture(size: timeline.size), ReferencePlayer.renderer)
        }
        return try device.withBackend { (try render(timeline, on: $0), $0.renderer) }
    }

    package func render(_ timeline: Timeline, on backend: any Backend) throws -> Picture {
        try play(timeline, on: backend) { player in
            try player.advance(timeline[0])
            return backend.readImage(player.screen)
        }
    }

    /// These buffers as they stand at the timeline's first frame.
    package func tables(_ names: [String], at timeline: Timeline, on device: Device = .gpu) throws -> [Table] {
        try names.forEach(requireBuffer)
        guard device != .reference else {
            let tables = try ReferencePlayer(self).tables(at: timeline[0])
            return try names.map { name in
                guard let table = tables[name] else {
                    throw Diagnostic("unknown-buffer", "the reference keeps no buffer '\(name)'")
                }
                return table
            }
        }
        return try device.withBackend { backend in
            try play(timeline, on: backend) { player in
                try player.advance(timeline[0])
                return names.compactMap(player.table)
            }
        }
    }

    package func requireBuffer(_ name: String) throws {
        if graph.graph.buffer(name) == nil {
            throw Diagnostic.unknown("buffer", name, among: graph.buffers.map(\.name))
        }
    }

    /// Runs `body` with a player that is ready for the timeline's first frame.
    package func play<T>(_ timeline: Timeline, on backend: any Backend, _ body: (Player) throws -> T) throws -> T {
        let player = try player(on: backend)
        defer { player.close() }
        try player.warmUp(for: timeline)
        return try body(player)
    }
}
