import CGL
import SceneModel

/// One of GL's internal formats, and the nearest that a scene has.
struct GLFormat {
    /// How a shim reads texels.
    enum Transfer {
        case bytes, floats, depths, integers, unsignedIntegers

        var row: [Int32] {
            switch self {
            case .bytes: [GL_RGBA, GL_UNSIGNED_BYTE, 4]
            case .floats: [GL_RGBA, GL_FLOAT, 16]
            case .depths: [GL_DEPTH_COMPONENT, GL_FLOAT, 4]
            case .integers: [GL_RGBA_INTEGER, GL_INT, 16]
            case .unsignedIntegers: [GL_RGBA_INTEGER, GL_UNSIGNED_INT, 16]
            }
        }

        var texelBytes: Int { Int(row[2]) }
    }

    let stored: TexelFormat
    let transfer: Transfer
    /// What a sampler gets from the channels as they are read back.
    let swizzle: String
    /// Set if what is drawn into it is rounded otherwise than in `stored`.
    let name: String?

    var hasAlpha: Bool { swizzle != "rgb1" }

    /// Any format that is not listed has at most 8 bits in a channel, as most compressed ones do.
    static func of(_ number: Int32) -> GLFormat {
        all[number]
            ?? GLFormat(stored: .rgba8, transfer: .bytes, swizzle: "rgba", name: "0x" + String(number, radix: 16))
    }

    static let all: [Int32: GLFormat] = {
        var all: [Int32: GLFormat] = [:]
        func add(_ numbers: [Int32], as stored: TexelFormat, _ swizzle: String = "rgba", like name: String? = nil) {
            let transfer: Transfer =
                switch stored {
                case .depth: .depths
                case .r8, .rg8, .rgba8, .srgba8: .bytes
                default: stored.scalar == .int ? .integers : stored.scalar == .uint ? .unsignedIntegers : .floats
                }
            for number in numbers {
                all[number] = GLFormat(stored: stored, transfer: transfer, swizzle: swizzle, name: name)
            }
        }
        let exact: [(Int32, TexelFormat)] = [
            (GL_R16F, .r16f), (GL_RG16F, .rg16f), (GL_RGBA16F, .rgba16f), (GL_R32F, .r32f), (GL_RG32F, .rg32f),
            (GL_RGBA32F, .rgba32f), (GL_R8I, .r8i), (GL_RG8I, .rg8i), (GL_RGBA8I, .rgba8i), (GL_R16I, .r16i),
            (GL_RG16I, .rg16i), (GL_RGBA16I, .rgba16i), (GL_R32I, .r32i), (GL_RG32I, .rg32i), (GL_RGBA32I, .rgba32i),
            (GL_R8UI, .r8ui), (GL_RG8UI, .rg8ui), (GL_RGBA8UI, .rgba8ui), (GL_R16UI, .r16ui), (GL_RG16UI, .rg16ui),
            (GL_RGBA16UI, .rgba16ui), (GL_R32UI, .r32ui), (GL_RG32UI, .rg32ui), (GL_RGBA32UI, .rgba32ui),
        ]
        for (number, stored) in exact { add([number], as: stored) }
        add([GL_R8, GL_RED], as: .r8)
        add([GL_RG8, GL_RG], as: .rg8)
        // GL 1.0 named a format by its count of channels.
        add([GL_RGBA8, GL_RGBA, GL_BGRA, 0x93A1, 4], as: .rgba8)
        add([GL_RGB8, GL_RGB, 3], as: .rgba8, "rgb1")
        add([GL_RGB565, GL_RGB5, GL_RGB4], as: .rgba8, "rgb1", like: "RGB565")
        add([GL_RGB10_A2], as: .rgb10a2)
        add([GL_RGB10], as: .rgb10a2, "rgb1")
        add([GL_SRGB8, GL_SRGB], as: .srgba8, "rgb1")
        // With S3TC, BPTC, ETC2 and ASTC in sRGB.
        add(
            [
                GL_SRGB8_ALPHA8, GL_SRGB_ALPHA, GL_COMPRESSED_SRGB, GL_COMPRESSED_SRGB_ALPHA, 0x8E8D, 0x9275, 0x9277,
                0x9279,
            ]
                + Array(0x8C4C...0x8C4F) + Array(0x93D0...0x93DD), as: .srgba8)
        add([GL_RGB16F], as: .rgba16f, "rgb1")
        add([GL_RGB32F], as: .rgba32f, "rgb1")
        add([GL_R11F_G11F_B10F], as: .rgba16f, "rgb1", like: "R11F_G11F_B10F")
        // With BC6H, signed RGTC and EAC.
        add(
            [GL_RGB9_E5, GL_RGB16_SNORM, GL_RGB8_SNORM, 0x8E8E, 0x8E8F, 0x8DBC, 0x8DBE] + Array(0x9270...0x9273),
            as: .rgba32f, "rgb1",
            like: "RGB9_E5")
        add([GL_R16], as: .r16)
        add([GL_RG16], as: .rg16)
        add([GL_RGBA16, GL_RGBA12], as: .rgba16)
        add([GL_RGB16, GL_RGB12], as: .rgba16, "rgb1")
        add(
            [GL_R8_SNORM, GL_RG8_SNORM, GL_RGBA8_SNORM, GL_R16_SNORM, GL_RG16_SNORM, GL_RGBA16_SNORM], as: .rgba32f,
            like: "SNORM")
        add([GL_RGB8I, GL_RGB16I, GL_RGB32I], as: .rgba32i, "rgb1")
        add([GL_RGB8UI, GL_RGB16UI, GL_RGB32UI], as: .rgba32ui, "rgb1")
        add([GL_RGB10_A2UI], as: .rgba16ui, like: "RGB10_A2UI")
        add(
            [
                GL_DEPTH_COMPONENT, GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT32, GL_DEPTH_COMPONENT32F, GL_DEPTH_STENCIL,
                GL_DEPTH24_STENCIL8, GL_DEPTH32F_STENCIL8, GL_STENCIL_INDEX8,
            ], as: .depth)
        add([GL_DEPTH_COMPONENT16], as: .depth, like: "DEPTH_COMPONENT16")
        // Luminance, luminance with alpha and intensity are read back in red: of bytes, of 16 bits, and of floats.
        add([Legacy.luminance, 0x8040, 1], as: .rgba8, "rrr1")
        add([0x8042, 0x8818, 0x881E], as: .rgba32f, "rrr1")
        add([0x190A, 0x8045, 2], as: .rgba8, "rrra")
        add([0x8048, 0x8819, 0x881F], as: .rgba32f, "rrra")
        add([Legacy.intensity, 0x804B], as: .rgba8, "rrrr")
        add([0x804D, 0x8817, 0x881D], as: .rgba32f, "rrrr")
        return all
    }()
}
