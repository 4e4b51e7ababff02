import GLSLSemantics

/// The compatibility profile's attributes, varyings and uniforms (GLSL 1.20, chapter 7), as ordinary declarations.
enum LegacyNames {
    private static let attributes: [String: String] = [
        "Vertex": "vec4", "Normal": "vec3", "Color": "vec4", "SecondaryColor": "vec4", "FogCoord": "float",
    ]
    private static let varyings: [String: String] = [
        "FrontColor": "vec4", "BackColor": "vec4", "FrontSecondaryColor": "vec4", "BackSecondaryColor": "vec4",
        "FogFragCoord": "float", "ClipVertex": "vec4",
    ]
    private static let material = "struct { vec4 emission, ambient, diffuse, specular; float shininess; }"
    private static let uniforms: [String: (type: String, size: String)] = [
        "NormalMatrix": ("mat3", ""), "TextureMatrix": ("mat4", "[8]"), "FrontMaterial": (material, ""),
        "BackMaterial": (material, ""), "LightModel": ("struct { vec4 ambient; }", ""),
        "Fog": ("struct { vec4 color; float density, start, end, scale; }", ""),
        "LightSource": (
            """
            struct { vec4 ambient, diffuse, specular, position, halfVector; vec3 spotDirection; float spotExponent, \
            spotCutoff, spotCosCutoff, constantAttenuation, linearAttenuation, quadraticAttenuation; }
            """, "[8]"
        ),
    ]

    /// What stands for a name, which is given without its `gl_`. Each element of `gl_TexCoord` is a name with its index.
    static func replacement(for name: String, in stage: ShaderStage) -> (name: String, declaration: String)? {
        func declared(_ name: String, as type: String, size: String = "") -> (String, String) {
            (Naming.legacyPrefix + name, "\(type) \(Naming.legacyPrefix)\(name)\(size);")
        }
        if let (type, size) = uniforms[name] { return declared(name, as: "uniform " + type, size: size) }
        if name.contains("Matrix"), !name.hasPrefix("Texture") { return declared(name, as: "uniform mat4") }
        guard stage == .vertex || stage == .fragment else { return nil }
        if stage == .vertex, let type = name.hasPrefix("MultiTexCoord") ? "vec4" : attributes[name] {
            return declared(name, as: "in " + type)
        }
        let varying: String = name == "Color" || name == "SecondaryColor" ? "Front" + name : name
        guard let type = varying.hasPrefix("TexCoord") ? "vec4" : varyings[varying] else { return nil }
        return declared(varying, as: (stage == .vertex ? "out " : "in ") + type)
    }
}

extension String {
    /// What the member of a uniform that has this path starts as, in OpenGL 2.1's state tables. Nil for other names.
    package var legacyDefault: [Double]? {
        guard let dot = firstIndex(of: "."), String(prefix { $0 != "." && $0 != "[" }).isLegacyName else { return nil }
        let (isLight, isFirstLight) = (hasPrefix("gl_LightSource"), hasPrefix("gl_LightSource[0]"))
        func grey(_ level: Double) -> [Double] { [level, level, level, 1] }
        switch self[dot...].dropFirst() {
        case "ambient": return grey(isLight ? 0 : 0.2)
        case "diffuse": return grey(isFirstLight ? 1 : isLight ? 0 : 0.8)
        case "specular": return grey(isFirstLight ? 1 : 0)
        case "emission": return grey(0)
        case "position", "halfVector": return [0, 0, 1, 0]
        case "spotDirection": return [0, 0, -1]
        case "spotCutoff": return [180]
        case "spotCosCutoff": return [-1]
        case "constantAttenuation", "density", "end", "scale": return [1]
        case "color": return [0, 0, 0, 0]
        default: return [0]
        }
    }

    /// Whether it is a variable that only the compatibility profile has.
    package var isLegacyName: Bool {
        BuiltInVariables.contains(self) && LegacyNames.replacement(for: String(dropFirst(3)), in: .vertex) != nil
    }
}
