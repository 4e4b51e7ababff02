// Host data that GLSL cannot make: rigid bodies, a high-precision orbit, a recipe. This target knows no scene.

import Diagnostics
import JSON
import SceneModel

/// What a provider may ask of the scene file that names it, and add to the scene.
package struct ProviderContext {
    package var parameters: [Parameter]
    package var warnings: [Diagnostic] = []
    /// The text of the input that a value names.
    let text: (JSON) throws -> (text: String, file: String)

    package init(parameters: [Parameter], text: @escaping (JSON) throws -> (text: String, file: String)) {
        (self.parameters, self.text) = (parameters, text)
    }

    /// Reads a buffer's entry in scene.json, whose `provider` says which kind it is.
    package mutating func source(_ json: JSON) throws -> any ProviderSource {
        enum Kind: String, CaseIterable { case recipe, orbit, rigidBodies = "rigid-bodies" }
        switch try json.required("provider").asCase(.unknownProvider) as Kind {
        case .recipe: return try RecipeSource(json, context: &self)
        case .orbit: return try OrbitSource(json, context: self)
        case .rigidBodies: return try RigidBodySource(json, context: self)
        }
    }

    /// The name of a parameter of this type.
    func parameter(_ json: JSON, type: String) throws -> String {
        let name = try json.asString()
        guard let parameter = parameters.first(where: { $0.name == name }) else {
            throw Diagnostic.unknown(.unknownParameter, name, among: parameters.map(\.name), at: json.place)
        }
        guard parameter.typeName == type else {
            throw Diagnostic(
                .typeMismatch, "'\(name)' must be of type \(type), not \(parameter.typeName)", at: json.place)
        }
        return name
    }
}
