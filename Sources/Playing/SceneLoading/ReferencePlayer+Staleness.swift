import Diagnostics
import Media

extension ReferencePlayer {
    /// Whether it has compute passes, and they are still those of a built-in scene.
    package static func knowsComputePasses(of scene: Scene) -> Bool {
        scene.imported.reference != nil && scene.hasComputePasses
            && staleWarning(for: scene) == nil
    }

    private static func fingerprint(of scene: Scene) -> String {
        let tokens = scene.graph.passes.flatMap(\.program.shaders).flatMap(\.source.tree.tokens)
        return Fingerprint().adding(tokens.map(\.text).joined(separator: " ")).description
    }

    /// Says so if the shaders are no longer those that the reference was written for.
    package static func staleWarning(for scene: Scene) -> Diagnostic? {
        guard let name = scene.imported.reference, name != scene.request.name || !scene.request.options.defines.isEmpty,
            SceneNames.builtInNames.contains(name), let original = try? Scene(name),
            fingerprint(of: original) != fingerprint(of: scene)
        else { return nil }
        return Diagnostic(
            .referenceStale,
            "the shader has been edited since it was copied; the reference still draws the original '\(name)'",
            at: SourcePlace(scene.request.name), severity: .warning)
    }
}
