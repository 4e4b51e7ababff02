import Diagnostics
import SceneModel

/// What a file says of a surface, in the terms of glTF and of Wavefront's .mtl.
package struct Material: Sendable {
    /// The raw values are assimp's keys.
    package enum Value: String, CaseIterable, Sendable {
        case baseColour = "$clr.diffuse"
        case specular = "$clr.specular"
        case emissive = "$clr.emissive"
        case transmittance = "$clr.transparent"
        case roughness = "$mat.roughnessFactor"
        case metallic = "$mat.metallicFactor"
        case shininess = "$mat.shininess"
        case opacity = "$mat.opacity"
        case refractiveIndex = "$mat.refracti"
        case sheen = "$clr.sheen.factor"
        case anisotropy = "$mat.anisotropyFactor"
        case clearcoat = "$mat.clearcoat.factor"
        case clearcoatRoughness = "$mat.clearcoat.roughnessFactor"
        case illumination = "$mat.illum"
    }

    /// The raw values are those of `aiTextureType`.
    package enum Map: Int, CaseIterable, Sendable {
        case baseColour = 1, specular, emissive = 4, bump, normal, opacity = 8, displacement, occlusion, reflection
        case metallic = 15, roughness
        /// glTF's: roughness in green, and metal in blue.
        case roughnessAndMetallic = 18
        case sheen
    }

    /// Its place in the file.
    package let number: Int
    package var name = ""
    package var values: [Value: [Float]] = [:]
    package var maps: [Map: Input.Source] = [:]
    /// How strongly a normal map or an occlusion map counts.
    package var strengths: [Map: Float] = [:]
}
