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

    package struct Texture: Sendable {
        package let source: Input.Source
        package var sampling: Sampling = Sampling(filter: .mipmap, wrap: .repeat)
        /// 0 for a vertex's own coordinates, and from 1 on for its mesh's `moreTexcoords`.
        package var texcoords: Int = 0
        /// Whether the picture's alpha is ignored.
        package var isOpaque: Bool = false
    }

    /// What the product of the base colour's, its map's and the vertices' alphas does.
    package enum Alpha: Equatable, Sendable {
        /// The file does not say.
        case unspecified
        /// Nothing, so each of them has been made 1.
        case opaque
        /// The surface is opaque where it is at least this, and absent elsewhere.
        case mask(cutoff: Float)
        case blend
    }

    /// Its place in the file.
    package let number: Int
    package var name = ""
    package var values: [Value: [Float]] = [:]
    package var maps: [Map: Texture] = [:]
    /// How strongly a normal map or an occlusion map counts.
    package var strengths: [Map: Float] = [:]
    package var alpha: Alpha = .unspecified
    /// Whether it has a map of its opacity, other than the base colour's.
    package var hasSeparateOpacityMap: Bool = false
    /// Nil if the file does not say.
    package var isDoubleSided: Bool?
    /// Whether its base colour is shown as it is.
    package var isUnlit: Bool = false

    /// Its alpha, apart from a map's and the vertices'.
    package var opacity: Float { values[.opacity]?.first ?? values[.baseColour]?.dropFirst(3).first ?? 1 }
}
