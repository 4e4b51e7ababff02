import Diagnostics
import Numbers
import Pixels
import SceneModel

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
                    throw Diagnostic(.unknownBuffer, "the reference keeps no buffer '\(name)'")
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
            throw Diagnostic.unknown(.unknownBuffer, name, among: graph.buffers.map(\.name))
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

extension Scene {
    /// A scene that reads its own screen back keeps it in 8 bits: more would change what it draws.
    package func withFloatScreen() throws -> Scene {
        var (scene, changed) = (self, graph.graph)
        guard !changed.passes.contains(where: { $0.reads.values.contains { $0.source.name == Graph.screen } }) else {
            return self
        }
        changed.images[changed.images.firstIndex { $0.name == Graph.screen }!].format = .rgba32f
        scene.graph = try CheckedGraph(changed)
        return scene
    }
}
