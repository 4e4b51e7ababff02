import SceneLoading
import SceneModel

/// What the user has changed about a scene. It outlives reloads, even one in which a parameter is briefly missing.
package struct Edits: Sendable {
    package var values: [String: [Double]] = [:]
    /// Nil while the scene's own keyframes stand.
    package var keyframes: Keyframes?

    package init() {}

    /// Leaves out whatever no longer fits the scene.
    package func applied(to scene: Scene) -> Scene {
        var edited = scene
        for parameter in scene.graph.parameters {
            if let value = values[parameter.name], parameter.accepts(value) {
                edited.parameters[parameter.name] = parameter.clamped(value)
            }
        }
        guard let keyframes else { return edited }
        edited.keyframes = Keyframes()
        for parameter in scene.graph.parameters {
            for key in keyframes.tracks[parameter.name]?.keys ?? [] where parameter.accepts(key.value) {
                edited.keyframes.add(key, to: parameter)
            }
        }
        return edited
    }
}
