import Diagnostics
import SceneModel

/// When a reference draws in place of a back end, and what the user is told of it.
extension ReferencePlayer {
    package static let standInNote =
        "the CPU engine cannot run compute passes, so the scene's Swift reference stood in for it"

    static func standsIn(for scene: Scene, given capabilities: Capabilities) -> Bool {
        scene.imported.reference != nil && !capabilities.canRun(scene.graph.graph)
    }

    /// Says so if the shaders are no longer those that the reference was written for.
    package static func staleWarning(for scene: Scene) -> Diagnostic? {
        func code(_ scene: Scene) -> [[String]] {
            scene.graph.passes.flatMap(\.program.shaders).map { $0.source.tree.tokens.map(\.text) }
        }
        guard let name = scene.imported.reference, name != scene.request.name, Scene.builtInNames.contains(name),
            let original = try? Scene(name), code(original) != code(scene)
        else { return nil }
        return Diagnostic(
            .referenceStale,
            "the shader has been edited since it was copied; the reference still draws the original '\(name)'",
            at: SourcePlace(scene.request.name), severity: .warning)
    }
}
