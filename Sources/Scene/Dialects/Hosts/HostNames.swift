import SceneModel

/// What an attribute, a varying or a uniform stands for. A scene's `names` go by the raw values.
package enum Role: String, CaseIterable, Sendable {
    case position, normal, texcoord, tangent
    case colour = "color"
    case time, delta, frame, resolution, texel, mouse, viewport
    case model, view, projection
    case modelView = "model-view"
    case viewProjection = "view-projection"
    case modelViewProjection = "model-view-projection"
    /// In the camera's space, and in the world's.
    case normalMatrix = "normal-matrix"
    case worldNormalMatrix = "world-normal-matrix"
    case camera, light
    /// A tint that changes nothing, and a matrix that changes nothing.
    case white, identity

    /// The stream of a mesh that has it. Nil for a uniform.
    var stream: String? { [.position, .normal, .texcoord, .tangent, .colour].contains(self) ? "a_" + rawValue : nil }
    var projects: Bool { [.projection, .viewProjection, .modelViewProjection].contains(self) }

    /// Whether a uniform of this type can have it.
    func fits(_ type: ValueType) -> Bool {
        switch self {
        case .time, .delta, .frame:
            type.components == 1 && (type.scalar == .float || self == .frame) && type.scalar != .bool
        case .resolution, .texel, .mouse: type == .vector(2) || type == .vector(3)
        case .viewport: type == .vector(4)
        case .camera, .light, .white: type == .vector(3) || type == .vector(4)
        case .normalMatrix, .worldNormalMatrix, .identity: type.columns > 2 && type.rows == type.columns
        default: type == ValueType(.float, rows: 4, columns: 4)
        }
    }
}

/// The names that engines, three.js, p5.js, raylib, Processing and the compatibility profile use. docs/engines.md lists them.
///
/// A name is looked up in lower case with no underscores, and then again without a prefix such as the `a` of `aPos`.
enum HostNames {
    private static let vertexData: [Role: String] = [
        .position: "pos position vertex vertexcoord fragpos worldpos worldposition coord",
        .normal: "normal norm normals",
        .texcoord: "uv uvs texcoord texcoords texcoord0 texturecoord texturecoords multitexcoord0 uv0 st",
        .colour: "color colour col frontcolor", .tangent: "tangent",
    ]
    private static let vertexPrefixes = ["a", "in", "attr", "vertex", "avertex", "vert", "frag", "v", "i", "gl"]

    private static let uniforms: [Role: String] = [
        .time: "time seconds elapsed elapsedtime", .delta: "delta deltatime timedelta", .frame: "framecount",
        .resolution: "resolution canvassize screensize", .texel: "texelsize texoffset", .mouse: "mouse",
        .viewport: "viewport",
        .model: "model modelmatrix matmodel world worldmatrix", .view: "view viewmatrix matview",
        .projection: "projection projectionmatrix matprojection proj projmatrix pmatrix",
        .modelView: "modelview modelviewmatrix mvmatrix",
        .viewProjection: "viewprojection viewprojectionmatrix viewproj projview",
        .modelViewProjection: "mvp mvpmatrix modelviewprojection modelviewprojectionmatrix transform transformmatrix",
        .normalMatrix: "normalmatrix nmatrix", .worldNormalMatrix: "matnormal",
        .camera: "cameraposition camerapos campos viewpos viewposition eyepos", .light: "lightpos lightposition",
        .white: "coldiffuse materialcolor objectcolor lightcolor lightcolour", .identity: "texmatrix texturematrix",
    ]
    private static let uniformPrefixes = ["u", "gl"]

    private static let vertexRoles: [String: Role] = byName(vertexData)
    private static let uniformRoles: [String: Role] = byName(uniforms)

    static func role(ofVertexData name: String) -> Role? { role(of: name, in: vertexRoles, prefixes: vertexPrefixes) }
    static func role(ofUniform name: String) -> Role? { role(of: name, in: uniformRoles, prefixes: uniformPrefixes) }

    private static func byName(_ table: [Role: String]) -> [String: Role] {
        Dictionary(
            uniqueKeysWithValues: table.flatMap { role, names in names.split(separator: " ").map { (String($0), role) }
            })
    }

    /// A member of a block goes by its own name.
    private static func role(of path: String, in roles: [String: Role], prefixes: [String]) -> Role? {
        let name: String = Naming.authorsName(path).split(separator: ".").last?.lowercased().filter { $0 != "_" } ?? ""
        return roles[name]
            ?? prefixes.lazy.compactMap { name.hasPrefix($0) ? roles[String(name.dropFirst($0.count))] : nil }.first
    }
}
