/// Names for the formats that are refused: the number, and the family where that is known.
enum FormatName {
    private typealias Families = KeyValuePairs<ClosedRange<Int>, String>

    static func direct3D(_ number: Int) -> String {
        name("D3DFORMAT \(number)", of: number, among: [36...36: "RGBA16 unorm", 110...110: "RGBA16 snorm"])
    }

    static func dxgi(_ number: Int) -> String {
        let families: Families = [
            1...8: "32-bit integers or typeless", 9...14: "RGBA16 unorm, snorm or integer", 15...18: "RG32 integer",
            19...22: "depth and stencil", 23...25: "R10G10B10A2", 26...26: "R11G11B10 float",
            30...32: "RGBA8 snorm or integer", 33...38: "RG16 unorm, snorm or integer", 39...43: "R32 depth or integer",
            44...47: "depth and stencil", 50...52: "RG8 snorm or integer", 53...59: "R16 unorm, snorm or integer",
            62...64: "R8 snorm or integer", 67...67: "RGB9E5", 85...85: "B5G6R5", 86...86: "B5G5R5A1",
            100...110: "YUV", 111...114: "paletted", 115...115: "B4G4R4A4",
        ]
        return name("DXGI_FORMAT \(number)", of: number, among: families)
    }

    static func vulkan(_ number: Int) -> String {
        let families: Families = [
            0...0: "undefined", 1...3: "4 bits a channel", 4...5: "RGB565", 6...8: "RGB5A1",
            10...56: "8-bit snorm, scaled or integer", 58...69: "RGB10A2", 70...96: "16-bit unorm, snorm or integer",
            98...108: "32-bit integer", 110...121: "64 bits a channel", 122...122: "R11G11B10 float",
            123...123: "RGB9E5", 124...130: "depth or stencil", 1_000_054_000...1_000_054_007: "PVRTC",
            1_000_066_000...1_000_066_013: "ASTC HDR", 1_000_156_000...1_000_156_033: "YUV",
            1_000_288_000...1_000_288_029: "3D ASTC",
        ]
        return name("VkFormat \(number)", of: number, among: families)
    }

    /// `type` is 0 for a compressed format.
    static func gl(_ number: Int, type: Int) -> String {
        let families: Families = [
            0x8054...0x8054: "RGB16", 0x8056...0x8056: "RGBA4", 0x8057...0x8057: "RGB5A1", 0x8059...0x8059: "RGB10A2",
            0x805B...0x805B: "RGBA16", 0x81A5...0x81A7: "depth", 0x822A...0x822A: "R16", 0x822C...0x822C: "RG16",
            0x8231...0x823C: "integer", 0x87EE...0x87EE: "ATC", 0x8A54...0x8A57: "PVRTC", 0x8B90...0x8B99: "paletted",
            0x8C00...0x8C03: "PVRTC", 0x8C3A...0x8C3A: "R11G11B10 float", 0x8C3D...0x8C3D: "RGB9E5",
            0x8C70...0x8C73: "LATC", 0x8C92...0x8C93: "ATC", 0x8D62...0x8D62: "RGB565", 0x8D70...0x8D8F: "integer",
            0x8F94...0x8F9B: "snorm", 0x9137...0x9138: "PVRTC 2", 0x93C0...0x93C9: "3D ASTC",
            0x93E0...0x93E9: "3D ASTC",
        ]
        let format: String = name("GL format " + hexadecimal(number), of: number, among: families)
        return type == 0 ? format : format + " of type " + hexadecimal(type)
    }

    private static func name(_ numbered: String, of number: Int, among families: Families) -> String {
        guard let family = families.first(where: { $0.key.contains(number) }) else { return numbered }
        return "\(numbered) (\(family.value))"
    }

    private static func hexadecimal(_ number: Int) -> String { "0x" + String(number, radix: 16, uppercase: true) }
}
