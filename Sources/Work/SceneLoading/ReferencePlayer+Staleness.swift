import Diagnostics
import SceneModel

extension ReferencePlayer {
    /// Whether it has compute passes, and they are still those of a built-in scene.
    package static func knowsComputePasses(of scene: Scene) -> Bool {
        scene.imported.reference != nil && scene.hasComputePasses
            && staleWarning(for: scene) == nil
    }

    /// Says so if the shaders are no longer those that the reference was written for.
    package static func staleWarning(for scene: Scene) -> Diagnostic? {
        func code(_ scene: Scene) -> [[String]] {
            scene.graph.passes.flatMap(\.program.shaders).map { $0.source.tree.tokens.map(\.text) }
        }
        guard let name = scene.imported.reference, name != scene.request.name || !scene.request.options.defines.isEmpty,
            Scene.builtInNames.contains(name),
            let original = try? Scene(name), code(original) != code(scene)
        else { return nil }
        return Diagnostic(
            .referenceStale,
            "the shader has been edited since it was copied; the reference still draws the original '\(name)'",
            at: SourcePlace(scene.request.name), severity: .warning)
    }
}
