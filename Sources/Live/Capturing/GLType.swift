import CGL
import SceneModel

/// The type of a uniform or an attribute, by GL's number for it.
struct GLType {
    /// As the shims know them. Booleans and samplers are read as integers.
    enum Scalar: Character {
        case float = "f"
        case double = "d"
        case int = "i"
        case uint = "u"
        case image = "m"
    }

    let scalar: Scalar
    var rows: Int32 = 1
    var columns: Int32 = 1
    /// Of a sampler: the texture's target, and the state that says which is bound to it.
    var target: Int32 = 0
    var binding: Int32 = 0
    var isShadow: Bool = false
    /// Nil for what cannot be a parameter of a scene.
    var glsl: String?

    var row: [Int32] { [Int32(scalar.rawValue.asciiValue!), rows, columns, target, binding] }

    func numbers(of words: [UInt32]) -> [Double] {
        switch scalar {
        case .float: words.map { Float(bitPattern: $0).shortest }
        case .uint: words.map(Double.init)
        case .int, .image: words.map { Double(Int32(bitPattern: $0)) }
        case .double:
            stride(from: 0, to: words.count - 1, by: 2).map {
                Double(bitPattern: UInt64(words[$0]) | UInt64(words[$0 + 1]) << 32)
            }
        }
    }

    static let all: [Int32: GLType] = {
        var all: [Int32: GLType] = [:]
        let vectors: [(scalar: Scalar, name: String, prefix: String, single: Int32, pair: Int32)] = [
            (.float, "float", "", GL_FLOAT, GL_FLOAT_VEC2), (.double, "double", "d", GL_DOUBLE, GL_DOUBLE_VEC2),
            (.int, "int", "i", GL_INT, GL_INT_VEC2), (.uint, "uint", "u", GL_UNSIGNED_INT, GL_UNSIGNED_INT_VEC2),
            (.int, "bool", "b", GL_BOOL, GL_BOOL_VEC2),
        ]
        for kind in vectors {
            all[kind.single] = GLType(scalar: kind.scalar, glsl: kind.name)
            for rows: Int32 in 2...4 {
                all[kind.pair + rows - 2] = GLType(scalar: kind.scalar, rows: rows, glsl: "\(kind.prefix)vec\(rows)")
            }
        }
        // GL numbers the square matrices in a row, and the others in this order.
        let oblongs: [(columns: Int32, rows: Int32)] = [(2, 3), (2, 4), (3, 2), (3, 4), (4, 2), (4, 3)]
        for (scalar, square, oblong) in [
            (Scalar.float, GL_FLOAT_MAT2, GL_FLOAT_MAT2x3), (.double, GL_DOUBLE_MAT2, GL_DOUBLE_MAT2x3),
        ] {
            for side: Int32 in 2...4 { all[square + side - 2] = GLType(scalar: scalar, rows: side, columns: side) }
            for (index, shape) in oblongs.enumerated() {
                all[oblong + Int32(index)] = GLType(scalar: scalar, rows: shape.rows, columns: shape.columns)
            }
        }
        for kind in TextureKind.all {
            for sampler in kind.samplers + [kind.shadow].compactMap(\.self) {
                all[sampler] = GLType(
                    scalar: .int, target: kind.target, binding: kind.binding, isShadow: sampler == kind.shadow)
            }
        }
        for image in GL_IMAGE_1D...GL_UNSIGNED_INT_IMAGE_2D_MULTISAMPLE_ARRAY { all[image] = GLType(scalar: .image) }
        return all
    }()
}

/// One of GL's texture targets.
struct TextureKind {
    let target: Int32
    let binding: Int32
    /// Nil if no scene has such images.
    let shape: ImageShape?
    /// For floats, integers and unsigned integers.
    let samplers: [Int32]
    let shadow: Int32?

    private init(_ target: Int32, _ binding: Int32, _ shape: ImageShape?, _ samplers: [Int32], shadow: Int32? = nil) {
        self.target = target
        self.binding = binding
        self.shape = shape
        self.samplers = samplers
        self.shadow = shadow
    }

    static let all: [TextureKind] = [
        .init(
            GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D, .flat,
            [GL_SAMPLER_2D, GL_INT_SAMPLER_2D, GL_UNSIGNED_INT_SAMPLER_2D], shadow: GL_SAMPLER_2D_SHADOW),
        .init(
            GL_TEXTURE_1D, GL_TEXTURE_BINDING_1D, .line,
            [GL_SAMPLER_1D, GL_INT_SAMPLER_1D, GL_UNSIGNED_INT_SAMPLER_1D], shadow: GL_SAMPLER_1D_SHADOW),
        .init(
            GL_TEXTURE_3D, GL_TEXTURE_BINDING_3D, .volume,
            [GL_SAMPLER_3D, GL_INT_SAMPLER_3D, GL_UNSIGNED_INT_SAMPLER_3D]),
        .init(
            GL_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP, .cube,
            [GL_SAMPLER_CUBE, GL_INT_SAMPLER_CUBE, GL_UNSIGNED_INT_SAMPLER_CUBE], shadow: GL_SAMPLER_CUBE_SHADOW),
        .init(
            GL_TEXTURE_RECTANGLE, GL_TEXTURE_BINDING_RECTANGLE, .rectangle,
            [GL_SAMPLER_2D_RECT, GL_INT_SAMPLER_2D_RECT, GL_UNSIGNED_INT_SAMPLER_2D_RECT],
            shadow: GL_SAMPLER_2D_RECT_SHADOW),
        .init(
            GL_TEXTURE_1D_ARRAY, GL_TEXTURE_BINDING_1D_ARRAY, .lineArray,
            [GL_SAMPLER_1D_ARRAY, GL_INT_SAMPLER_1D_ARRAY, GL_UNSIGNED_INT_SAMPLER_1D_ARRAY],
            shadow: GL_SAMPLER_1D_ARRAY_SHADOW),
        .init(
            GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY, .array,
            [GL_SAMPLER_2D_ARRAY, GL_INT_SAMPLER_2D_ARRAY, GL_UNSIGNED_INT_SAMPLER_2D_ARRAY],
            shadow: GL_SAMPLER_2D_ARRAY_SHADOW),
        .init(
            GL_TEXTURE_CUBE_MAP_ARRAY, GL_TEXTURE_BINDING_CUBE_MAP_ARRAY, .cubeArray,
            [GL_SAMPLER_CUBE_MAP_ARRAY, GL_INT_SAMPLER_CUBE_MAP_ARRAY, GL_UNSIGNED_INT_SAMPLER_CUBE_MAP_ARRAY],
            shadow: GL_SAMPLER_CUBE_MAP_ARRAY_SHADOW),
        .init(
            GL_TEXTURE_2D_MULTISAMPLE, GL_TEXTURE_BINDING_2D_MULTISAMPLE, .flat,
            [GL_SAMPLER_2D_MULTISAMPLE, GL_INT_SAMPLER_2D_MULTISAMPLE, GL_UNSIGNED_INT_SAMPLER_2D_MULTISAMPLE]),
        .init(
            GL_TEXTURE_BUFFER, GL_TEXTURE_BINDING_BUFFER, nil,
            [GL_SAMPLER_BUFFER, GL_INT_SAMPLER_BUFFER, GL_UNSIGNED_INT_SAMPLER_BUFFER]),
    ]
}

extension Float {
    /// The double with the fewest digits that is this float again, so that 0.1 is written as 0.1.
    var shortest: Double {
        guard let short = Double(description), Float(short) == self else { return Double(self) }
        return short
    }
}
