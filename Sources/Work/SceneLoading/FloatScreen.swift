import Pixels
import SceneModel

/// Gives a scene a screen of floats, so that its output is not rounded.
package enum FloatScreen {
    /// A scene that reads its own screen back, or stores into it, keeps it in 8 bits: more would change what it draws.
    package static func applied(to scene: Scene) throws -> Scene {
        var graph = scene.graph.graph
        guard
            !graph.passes.contains(where: {
                $0.images.values.contains(Graph.screen) || $0.reads.values.contains { $0.source.name == Graph.screen }
            })
        else {
            return scene
        }
        graph.images[graph.images.firstIndex { $0.name == Graph.screen }!].format = .rgba32f
        var changed = scene
        changed.graph = try CheckedGraph(graph)
        return changed
    }
}
