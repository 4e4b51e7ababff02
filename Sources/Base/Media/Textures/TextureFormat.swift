import Pixels

/// How a texture's texels are stored. An sRGB format is the same case as its linear twin, since nothing is converted.
enum TextureFormat: Equatable {
    enum Component: Int {
        case byte = 1
        case half = 2
        case float = 4

        var byteCount: Int { rawValue }
    }

    /// Uncompressed, with a letter for each component in memory: R, G, B, A, L for luminance or X for padding.
    case plain(String, Component)
    case bc1(hasAlpha: Bool)
    case bc2
    case bc3
    case bc4(isSigned: Bool)
    case bc5(isSigned: Bool)
    case bc6h(isSigned: Bool)
    case bc7
    /// ETC1 too, which is a subset. Its alpha is one bit.
    case etc2(hasAlpha: Bool)
    /// ETC2 with eight bits of alpha.
    case etc2WithEAC
    case eacRed(isSigned: Bool)
    case eacRedGreen(isSigned: Bool)
    /// ASTC rounds differently for sRGB.
    case astc(block: PixelSize, isSRGB: Bool)

    var blockSize: PixelSize {
        switch self {
        case .plain: PixelSize(1, 1)
        case .astc(let block, _): block
        default: PixelSize(4, 4)
        }
    }

    var blockBytes: Int {
        switch self {
        case .plain(let channels, let component): channels.count * component.byteCount
        case .bc1, .bc4, .etc2, .eacRed: 8
        case .bc2, .bc3, .bc5, .bc6h, .bc7, .etc2WithEAC, .eacRedGreen, .astc: 16
        }
    }

    /// Whether it has a sign, or more than eight bits.
    var decodesToFloats: Bool {
        switch self {
        case .plain(_, let component): component != .byte
        case .bc4(let isSigned), .bc5(let isSigned): isSigned
        case .bc6h, .eacRed, .eacRedGreen: true
        case .bc1, .bc2, .bc3, .bc7, .etc2, .etc2WithEAC, .astc: false
        }
    }
}
