import Diagnostics
import Glibc
import JSON
import SceneModel

extension TexcoordMapping {
    fileprivate init(of reference: JSON) throws {
        self.init(set: try reference.size("texCoord", default: 0))
        guard let transform = reference.extension("KHR_texture_transform") else { return }
        let angle: Double = try transform.numbers("rotation", default: [0])[0]
        let scale: [Double] = try transform.numbers("scale", default: [1, 1])
        set = try transform.size("texCoord", default: set)
        // The rotation is anticlockwise in the picture, where v runs downward.
        u = SIMD2<Float>(scale[0] * SIMD2<Double>(cos(angle), -sin(angle)))
        v = SIMD2<Float>(scale[1] * SIMD2<Double>(sin(angle), cos(angle)))
        offset = SIMD2(try transform.numbers("offset", default: [0, 0]).map(Float.init))
    }
}

/// Reads a glTF file's materials, with their textures and samplers.
final class GLTFMaterials {
    private let file: GLTFFile
    private var materials: [Int: MappedMaterial] = [:]
    private var images: [Int: Input.Source] = [:]

    init(of file: GLTFFile) { self.file = file }

    /// With no index it is the specification's default, which is numbered after the others.
    func material(_ index: JSON?) throws -> MappedMaterial {
        let number: Int = try index?.asInt() ?? file.root.list("materials").count
        let json: JSON = try index.map { try file.item($0, of: "materials") } ?? [:]
        if let known = materials[number] { return known }
        var material = Material(number: number)
        material.name = try json["name"]?.asString() ?? ""
        material.values = try values(of: json).mapValues { $0.map(Float.init) }
        material.alpha = try alpha(of: json)
        if material.alpha == .opaque { material.values[.baseColour]?[3] = 1 }
        material.isDoubleSided = try json["doubleSided"]?.asBool() ?? false
        material.isUnlit = json.extension("KHR_materials_unlit") != nil
        material.strengths[.normal] = try json["normalTexture"].map { Float(try $0.numbers("scale", default: [1])[0]) }
        material.strengths[.occlusion] = try json["occlusionTexture"].map {
            Float(try $0.numbers("strength", default: [1])[0])
        }
        var mapped = MappedMaterial(material)
        for case (let map, let reference?) in references(in: json) {
            guard var texture = try texture(reference.required("index")) else { continue }
            texture.isOpaque = map == .baseColour && material.alpha == .opaque
            try mapped.add(texture, as: map, mappedBy: TexcoordMapping(of: reference))
        }
        materials[number] = mapped
        return mapped
    }

    /// The base colour is first, so that its coordinates are the first set.
    private func references(in material: JSON) -> [(Material.Map, JSON?)] {
        let glossy: JSON? = material.extension("KHR_materials_pbrSpecularGlossiness")
        let metallic: JSON? = material["pbrMetallicRoughness"]
        let specular: JSON? = material.extension("KHR_materials_specular")?["specularColorTexture"]
        return [
            (.baseColour, glossy?["diffuseTexture"] ?? metallic?["baseColorTexture"]),
            (.normal, material["normalTexture"]),
            (.roughnessAndMetallic, metallic?["metallicRoughnessTexture"]),
            (.emissive, material["emissiveTexture"]),
            (.occlusion, material["occlusionTexture"]),
            (.specular, glossy?["specularGlossinessTexture"] ?? specular),
            (.sheen, material.extension("KHR_materials_sheen")?["sheenColorTexture"]),
        ]
    }

    private func values(of material: JSON) throws -> [Material.Value: [Double]] {
        let metallic: JSON = material["pbrMetallicRoughness"] ?? [:]
        let glow: JSON = material.extension("KHR_materials_emissive_strength") ?? [:]
        let strength: Double = try glow.numbers("emissiveStrength", default: [1])[0]
        var values: [Material.Value: [Double]] = [
            .baseColour: try metallic.numbers("baseColorFactor", default: [1, 1, 1, 1]),
            .metallic: try metallic.numbers("metallicFactor", default: [1]),
            .roughness: try metallic.numbers("roughnessFactor", default: [1]),
            .emissive: try material.numbers("emissiveFactor", default: [0, 0, 0]).map { $0 * strength },
        ]
        let extended: [(Material.Value, name: String, key: String, [Double])] = [
            (.refractiveIndex, "ior", "ior", [1.5]),
            (.specular, "specular", "specularColorFactor", [1, 1, 1]),
            (.sheen, "sheen", "sheenColorFactor", [0, 0, 0]),
            (.anisotropy, "anisotropy", "anisotropyStrength", [0]),
            (.clearcoat, "clearcoat", "clearcoatFactor", [0]),
            (.clearcoatRoughness, "clearcoat", "clearcoatRoughnessFactor", [0]),
        ]
        for (value, name, key, fallback) in extended {
            values[value] = try material.extension("KHR_materials_" + name)?.numbers(key, default: fallback)
        }
        guard let glossy = material.extension("KHR_materials_pbrSpecularGlossiness") else { return values }
        values[.baseColour] = try glossy.numbers("diffuseFactor", default: [1, 1, 1, 1])
        values[.specular] = try glossy.numbers("specularFactor", default: [1, 1, 1])
        // Where the file has no account of its own in these terms, the nearest is no metal.
        if material["pbrMetallicRoughness"] == nil {
            values[.metallic] = [0]
            values[.roughness] = try glossy.numbers("glossinessFactor", default: [1]).map { 1 - $0 }
        }
        return values
    }

    private func alpha(of material: JSON) throws -> Material.Alpha {
        switch try material["alphaMode"]?.asString() ?? "OPAQUE" {
        case "OPAQUE": .opaque
        case "MASK": .mask(cutoff: Float(try material.numbers("alphaCutoff", default: [0.5])[0]))
        case "BLEND": .blend
        default: throw material.mistake("\"alphaMode\" must be OPAQUE, MASK or BLEND")
        }
    }

    /// Nil if it has no image that can be read.
    private func texture(_ index: JSON) throws -> Material.Texture? {
        let json: JSON = try file.item(index, of: "textures")
        guard let image = json.extension("EXT_texture_webp")?["source"] ?? json["source"] else {
            let names: [String] = json["extensions"]?.members?.map(\.key) ?? []
            let reason: String = names.isEmpty ? "has no image" : "needs \(names.joined(separator: ", ").prefix(100))"
            file.warn(.missingTexture, "texture \(index.text()) \(reason), so it is drawn without")
            return nil
        }
        var texture = Material.Texture(source: try source(image))
        if let sampler = json["sampler"] { texture.sampling = try sampling(file.item(sampler, of: "samplers")) }
        return texture
    }

    private func source(_ index: JSON) throws -> Input.Source {
        let number: Int = try index.asInt()
        if let known = images[number] { return known }
        let image: JSON = try file.item(index, of: "images")
        let uri: String? = try image["uri"]?.asString()
        let inline: [UInt8]? = try uri.flatMap(file.data)
        if let uri, inline == nil { return .file(file.path(ofURI: uri)) }
        let bytes: [UInt8] = try inline ?? Array(file.view(image.required("bufferView")))
        try file.reserve(bytes: bytes.count)
        let source: Input.Source = .embedded("\(file.reader.path)#texture\(number)", bytes: bytes)
        images[number] = source
        return source
    }

    /// The magnifying filter holds within a level, and the minifying one says whether there are mipmaps.
    private func sampling(_ sampler: JSON) throws -> Sampling {
        // These are GL's numbers.
        let nearest: Int = 9728
        let linear: Int = 9729
        let nearestWithMipmaps: [Int] = [9984, 9986]
        let wraps: [Int: Sampling.Wrap] = [33071: .clamp, 33648: .mirror]
        let minifying: Int = try sampler.size("minFilter", default: 0)
        let isSharpAfar: Bool = minifying == nearest || nearestWithMipmaps.contains(minifying)
        let isNearest: Bool = try sampler.size("magFilter", default: isSharpAfar ? nearest : linear) == nearest
        let hasMipmaps: Bool = minifying != nearest && minifying != linear
        var sampling = Sampling(
            filter: hasMipmaps ? .mipmap : isNearest ? .nearest : .linear,
            wrap: wraps[try sampler.size("wrapS", default: 0)] ?? .repeat)
        sampling.hasSharpLevels = hasMipmaps && isNearest
        let vertical: Sampling.Wrap = wraps[try sampler.size("wrapT", default: 0)] ?? .repeat
        if vertical != sampling.wrap { sampling.verticalWrap = vertical }
        return sampling
    }
}
