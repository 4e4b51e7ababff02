import CPUBackend
import Diagnostics
import SceneLoading

/// Measures a scene's work.
package struct Profiler {
    /// In characters. A minified shader may be all one line.
    private static let longestLine = 200

    let scene: Scene

    package init(_ scene: Scene) { self.scene = scene }

    /// Draws one frame on the CPU engine, and counts its work: that of every pass, or of the one named.
    package func profile(_ timeline: Timeline, pass: String? = nil, watcher: DrawWatcher? = nil) throws -> Profile {
        let names = scene.graph.passes.map(\.name)
        if let pass, !names.contains(pass) { throw Diagnostic.unknown(.unknownPass, pass, among: names) }
        let engine = CPUBackend()
        engine.watcher = watcher
        var tally = Tally(size: timeline.size)
        try SceneRunner(scene.asWritten).play(timeline, on: engine) { player in
            engine.didCount = { if pass == nil || $0.pass == pass { tally.add($0) } }
            try player.advance(timeline[0])
        }
        return tally.profile { String(scene.files.line(at: $0)?.trimmed.prefix(Self.longestLine) ?? "") }
    }
}
