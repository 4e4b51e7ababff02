import Diagnostics
import Models
import SceneModel

/// How glslViewer tells a shader about a part of a model. A macro for an attribute or a map is the name to declare.
extension Model.Part {
    static let nameMacroPrefix = "MODEL_NAME_"

    var macros: [String: String] {
        var macros = [
            Self.nameMacroPrefix + name.asMacro: "1", "MODEL_PRIMITIVE_" + mesh.primitive.rawValue.uppercased(): "1",
        ]
        for (attribute, word) in [
            (Model.Attributes.colour, "color"), (.normal, "normal"), (.texcoord, "texcoord"), (.tangent, "tangent"),
        ]
        where attributes.contains(attribute) {
            macros["MODEL_VERTEX_" + word.uppercased()] = "v_" + word
        }
        if attributes.contains(.white) { macros["MODEL_VERTEX_COLOR"] = "v_color" }
        if attributes.contains(.colour) { macros["MODEL_PAINTED"] = "1" }
        if attributes.contains(.linearColour) { macros["MODEL_LINEAR_COLOR"] = "1" }
        return macros.merging(material?.macros ?? [:]) { $1 }
    }
}

extension Material {
    /// The name by which Twinshade's own code reads the alpha of the base colour's map.
    static let maskSampler: String = Naming.hostPrefix + "mask"

    /// By the names of their samplers.
    var samplers: [String: Texture] {
        var samplers = Dictionary(uniqueKeysWithValues: maps.map { (sampler(for: $0), $1) })
        samplers[Self.maskSampler] = maps[.baseColour]
        return samplers
    }

    func authorsSampler(_ name: String) -> String { name == Self.maskSampler ? sampler(for: .baseColour) : name }

    private func sampler(for map: Map) -> String { "u_material\(number)_" + map.word.lowercased() }

    fileprivate var macros: [String: String] {
        var macros = ["MATERIAL_NAME_" + name.asMacro: "1"]
        var values = values
        // Wavefront's colours have no alpha, and it may say nothing of these.
        if values[.baseColour]?.count == 3 { values[.baseColour]?.append(1) }
        for value in [Value.roughness, .metallic] where values[.baseColour] != nil {
            values[value] = values[value] ?? [0]
        }
        for (value, all) in values where !value.isOmittedAtZero || all.contains(where: { $0 > 0 }) {
            let numbers = all.prefix(value.components).map {
                value == .illumination ? Double($0).compact : $0.description
            }
            macros["MATERIAL_" + value.word] =
                numbers.count == 1 ? numbers[0] : "vec\(numbers.count)(\(numbers.joined(separator: ", ")))"
        }
        for map in maps.keys { macros["MATERIAL_\(map.word)MAP"] = sampler(for: map) }
        if let scale = strengths[.normal], scale != 1 {
            macros["MATERIAL_NORMALMAP_SCALE"] = "vec3(\(scale), \(scale), 1.0)"
        }
        if let strength = strengths[.occlusion], strength != 1 {
            macros["MATERIAL_OCCLUSIONMAP_STRENGTH"] = strength.description
        }
        if case .mask(let cutoff) = alpha { macros["MATERIAL_ALPHA_CUTOFF"] = cutoff.description }
        if hasSeparateOpacityMap { macros["MATERIAL_ALPHAMAP_SEPARATE"] = "1" }
        if isUnlit { macros["MATERIAL_UNLIT"] = "1" }
        return macros
    }
}

extension Material.Value {
    fileprivate var word: String {
        switch self {
        case .baseColour: "BASECOLOR"
        case .opacity: "DISSOLVE"
        case .refractiveIndex: "IOR"
        case .clearcoat: "CLEARCOAT_THICKNESS"
        case .clearcoatRoughness: "CLEARCOAT_ROUGHNESS"
        case .illumination: "ILLUM"
        default: "\(self)".uppercased()
        }
    }

    fileprivate var components: Int {
        self == .baseColour ? 4 : [.specular, .emissive, .transmittance].contains(self) ? 3 : 1
    }
    fileprivate var isOmittedAtZero: Bool { [.anisotropy, .clearcoat, .clearcoatRoughness].contains(self) }
}

extension Material.Map {
    fileprivate var word: String {
        switch self {
        case .baseColour: "BASECOLOR"
        case .opacity: "ALPHA"
        case .roughnessAndMetallic: "ROUGHNESSMETALLIC"
        default: "\(self)".uppercased()
        }
    }
}

extension String {
    fileprivate var asMacro: String {
        String(uppercased().map { $0.isASCII && ($0.isLetter || $0.isNumber) ? $0 : "_" })
    }
}
