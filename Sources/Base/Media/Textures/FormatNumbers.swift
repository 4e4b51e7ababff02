// The numbers that Direct3D, OpenGL and Vulkan give to the formats that are read.
import Pixels

extension TextureFormat {
    /// All three APIs number them in this order.
    private static let astcBlocks: [PixelSize] = [
        (4, 4), (5, 4), (5, 5), (6, 5), (6, 6), (8, 5), (8, 6), (8, 8), (10, 5), (10, 6), (10, 8), (10, 10), (12, 10),
        (12, 12),
    ].map { PixelSize($0, $1) }

    init?(fourCC: String) {
        switch fourCC {
        case "DXT1": self = .bc1(hasAlpha: true)
        case "DXT3": self = .bc2
        case "DXT5": self = .bc3
        case "ATI1", "BC4U", "BC4S": self = .bc4(isSigned: fourCC == "BC4S")
        case "ATI2", "BC5U", "BC5S": self = .bc5(isSigned: fourCC == "BC5S")
        default: return nil
        }
    }

    /// D3DFORMAT.
    init?(direct3D number: Int) {
        switch number {
        case 111: self = .plain("R", .half)
        case 112: self = .plain("RG", .half)
        case 113: self = .plain("RGBA", .half)
        case 114: self = .plain("R", .float)
        case 115: self = .plain("RG", .float)
        case 116: self = .plain("RGBA", .float)
        default: return nil
        }
    }

    /// DXGI_FORMAT. A typeless format of bytes or blocks is read as unsigned.
    init?(dxgi number: Int) {
        switch number {
        case 2: self = .plain("RGBA", .float)
        case 6: self = .plain("RGB", .float)
        case 10: self = .plain("RGBA", .half)
        case 16: self = .plain("RG", .float)
        case 27...29: self = .plain("RGBA", .byte)
        case 34: self = .plain("RG", .half)
        case 41: self = .plain("R", .float)
        case 48, 49: self = .plain("RG", .byte)
        case 54: self = .plain("R", .half)
        case 60, 61: self = .plain("R", .byte)
        case 65: self = .plain("A", .byte)
        case 70...72: self = .bc1(hasAlpha: true)
        case 73...75: self = .bc2
        case 76...78: self = .bc3
        case 79...81: self = .bc4(isSigned: number == 81)
        case 82...84: self = .bc5(isSigned: number == 84)
        case 87, 90, 91: self = .plain("BGRA", .byte)
        case 88, 92, 93: self = .plain("BGRX", .byte)
        case 94...96: self = .bc6h(isSigned: number == 96)
        case 97...99: self = .bc7
        case 133...187: self = .astc(block: Self.astcBlocks[(number - 133) / 4], isSRGB: (number - 133) % 4 == 2)
        default: return nil
        }
    }

    /// VkFormat.
    init?(vulkan number: Int) {
        switch number {
        case 9, 15: self = .plain("R", .byte)
        case 16, 22: self = .plain("RG", .byte)
        case 23, 29: self = .plain("RGB", .byte)
        case 30, 36: self = .plain("BGR", .byte)
        case 37, 43, 51, 57: self = .plain("RGBA", .byte)
        case 44, 50: self = .plain("BGRA", .byte)
        case 76: self = .plain("R", .half)
        case 83: self = .plain("RG", .half)
        case 90: self = .plain("RGB", .half)
        case 97: self = .plain("RGBA", .half)
        case 100: self = .plain("R", .float)
        case 103: self = .plain("RG", .float)
        case 106: self = .plain("RGB", .float)
        case 109: self = .plain("RGBA", .float)
        case 131...134: self = .bc1(hasAlpha: number >= 133)
        case 135, 136: self = .bc2
        case 137, 138: self = .bc3
        case 139, 140: self = .bc4(isSigned: number == 140)
        case 141, 142: self = .bc5(isSigned: number == 142)
        case 143, 144: self = .bc6h(isSigned: number == 144)
        case 145, 146: self = .bc7
        case 147...150: self = .etc2(hasAlpha: number >= 149)
        case 151, 152: self = .etc2WithEAC
        case 153, 154: self = .eacRed(isSigned: number == 154)
        case 155, 156: self = .eacRedGreen(isSigned: number == 156)
        case 157...184: self = .astc(block: Self.astcBlocks[(number - 157) / 2], isSRGB: number.isMultiple(of: 2))
        default: return nil
        }
    }

    /// An internal format of glCompressedTexImage.
    init?(glCompressed number: Int) {
        switch number {
        case 0x83F0, 0x8C4C: self = .bc1(hasAlpha: false)
        case 0x83F1, 0x8C4D: self = .bc1(hasAlpha: true)
        case 0x83F2, 0x8C4E: self = .bc2
        case 0x83F3, 0x8C4F: self = .bc3
        case 0x8DBB, 0x8DBC: self = .bc4(isSigned: number == 0x8DBC)
        case 0x8DBD, 0x8DBE: self = .bc5(isSigned: number == 0x8DBE)
        case 0x8E8C, 0x8E8D: self = .bc7
        case 0x8E8E, 0x8E8F: self = .bc6h(isSigned: number == 0x8E8E)
        case 0x9270, 0x9271: self = .eacRed(isSigned: number == 0x9271)
        case 0x9272, 0x9273: self = .eacRedGreen(isSigned: number == 0x9273)
        case 0x8D64, 0x9274, 0x9275: self = .etc2(hasAlpha: false)
        case 0x9276, 0x9277: self = .etc2(hasAlpha: true)
        case 0x9278, 0x9279: self = .etc2WithEAC
        case 0x93B0...0x93BD: self = .astc(block: Self.astcBlocks[number - 0x93B0], isSRGB: false)
        case 0x93D0...0x93DD: self = .astc(block: Self.astcBlocks[number - 0x93D0], isSRGB: true)
        default: return nil
        }
    }

    /// A format and a type of glTexImage.
    init?(glFormat: Int, type: Int) {
        let channels: [Int: String] = [
            0x1903: "R", 0x8227: "RG", 0x1907: "RGB", 0x1908: "RGBA", 0x80E0: "BGR", 0x80E1: "BGRA", 0x1906: "A",
            0x1909: "L", 0x190A: "LA", 0x8C40: "RGB", 0x8C42: "RGBA",
        ]
        let components: [Int: Component] = [0x1401: .byte, 0x140B: .half, 0x8D61: .half, 0x1406: .float]
        guard let letters = channels[glFormat], let component = components[type] else { return nil }
        self = .plain(letters, component)
    }
}
