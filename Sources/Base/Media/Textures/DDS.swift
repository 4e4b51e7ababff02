import Diagnostics

/// Bits and values of DDS_HEADER, DDS_PIXELFORMAT and DDS_HEADER_DXT10.
private enum DDS {
    static let hasAlpha: Int = 0x1
    static let isAlphaOnly: Int = 0x2
    static let hasFourCC: Int = 0x4
    static let isRGB: Int = 0x40
    static let isLuminance: Int = 0x20000
    static let isCube: Int = 0x200
    static let allFaces: Int = 0xFC00
    static let isVolume: Int = 0x200000
    static let dx10Volume: Int = 4
    static let dx10IsCube: Int = 0x4
}

extension TextureFile {
    init(dds bytes: [UInt8]) throws {
        var file = ContainerReader(name: "DDS", bytes: bytes[...])
        // The signature, the header's size and its flags. Writers get the last two wrong too often to check them.
        file.skip(words: 3)
        let height: Int = try file.word()
        let width: Int = try file.word()
        file.skip(words: 1)
        let depth: Int = try file.word()
        let levelCount: Int = try file.word()
        file.skip(words: 11)
        let pixelFormat = try PixelFormat(&file)
        file.skip(words: 1)
        let capabilities: Int = try file.word()
        file.skip(words: 3)

        var isVolume: Bool = capabilities & DDS.isVolume != 0
        var isCube: Bool = capabilities & DDS.isCube != 0
        var elements: Int = 1
        let format: TextureFormat
        if pixelFormat.fourCC == "DX10" {
            let number: Int = try file.word()
            guard let known = TextureFormat(dxgi: number) else {
                throw file.refusal(ofFormat: FormatName.dxgi(number))
            }
            format = known
            isVolume = try file.word() == DDS.dx10Volume
            isCube = try file.word() & DDS.dx10IsCube != 0
            elements = try file.word()
            file.skip(words: 1)
        } else {
            guard let known = pixelFormat.format else { throw file.refusal(ofFormat: pixelFormat.name) }
            format = known
            if isCube, capabilities & DDS.allFaces != DDS.allFaces { throw file.refusal("is a cube that lacks faces") }
        }

        let shape = try TextureShape(
            width: width, height: height, depth: isVolume ? depth : 1, elements: elements,
            faces: isCube ? TextureShape.cubeFaces : 1, levels: levelCount, in: file)
        self.init(format: format, levels: try Self.ddsLevels(of: shape, format: format, in: &file))
        // One image of 32-bit RGBA floats is a lookup table. It is data, so its first row is at v = 0.
        let isOneImage: Bool = levels.count == 1 && levels[0].layout.layers == 1
        startsAtTop = shape.depth == 1 && !(isOneImage && format == .plain("RGBA", .float))
    }

    /// A volume's level has its slices together. A face or an array element has all its levels together instead.
    private static func ddsLevels(of shape: TextureShape, format: TextureFormat, in file: inout ContainerReader) throws
        -> [TextureLevel]
    {
        let layouts: [LevelLayout] = shape.layouts(of: format)
        let chainBytes: Int = layouts.reduce(0) { $0 + $1.layerBytes }
        var levels: [TextureLevel] = []
        for var layout in layouts {
            if shape.images > 1 { layout.layerStride = chainBytes }
            let bytes: ArraySlice<UInt8> = try file.slice(at: file.position, count: layout.byteCount)
            levels.append(TextureLevel(layout: layout, bytes: bytes))
            file.position += shape.images > 1 ? layout.layerBytes : layout.byteCount
        }
        return levels
    }
}

/// DDS_PIXELFORMAT: four letters, a D3DFORMAT number in their place, or a mask for each channel.
private struct PixelFormat {
    private let flags: Int
    private let code: Int
    private let texelBits: Int
    /// Red, green, blue and alpha.
    private let masks: [Int]

    init(_ file: inout ContainerReader) throws {
        file.skip(words: 1)
        flags = try file.word()
        code = try file.word()
        texelBits = try file.word()
        masks = try (0..<4).map { _ in try file.word() }
    }

    private var hasMasks: Bool { code == 0 || (flags != 0 && flags & DDS.hasFourCC == 0) }

    var fourCC: String? {
        guard !hasMasks, code > UInt8.max else { return nil }
        return String(decoding: (0..<4).map { UInt8(truncatingIfNeeded: code >> (8 * $0)) }, as: UTF8.self)
    }

    var format: TextureFormat? {
        if let fourCC { return TextureFormat(fourCC: fourCC) }
        return hasMasks ? byteChannels.map { .plain($0, .byte) } : TextureFormat(direct3D: code)
    }

    var name: String {
        if let fourCC { return "the format '\(fourCC)'" }
        guard hasMasks else { return FormatName.direct3D(code) }
        let widths: String = channels.map { "\($0.letter)\($0.mask.nonzeroBitCount)" }.joined()
        return "the \(texelBits)-bit format \(widths)" + (isUnsigned ? "" : " (signed or YUV)")
    }

    private var isUnsigned: Bool { flags & (DDS.isRGB | DDS.isLuminance | DDS.isAlphaOnly) != 0 }

    private var channels: [(letter: Character, mask: Int)] {
        let colours: String = flags & DDS.isLuminance != 0 ? "L" : "RGB"
        var channels: [(letter: Character, mask: Int)] = zip(colours, masks).map { ($0, $1) }
        if flags & (DDS.hasAlpha | DDS.isAlphaOnly) != 0 { channels.append(("A", masks[3])) }
        return channels.filter { $0.mask != 0 }
    }

    /// The channels in the order of their bytes, if each is one whole unsigned byte.
    private var byteChannels: String? {
        guard isUnsigned, !channels.isEmpty, [8, 16, 24, 32].contains(texelBits) else { return nil }
        // Pillow writes the masks of grey pictures in the wrong places, so only their widths count.
        let areBytes: Bool = channels.allSatisfy { $0.mask.nonzeroBitCount == 8 } && 8 * channels.count == texelBits
        if flags & DDS.isLuminance != 0, areBytes { return String(channels.map(\.letter)) }
        let byteMasks: [Int] = (0..<texelBits / 8).map { 0xFF << (8 * $0) }
        var letters = [Character](repeating: "X", count: byteMasks.count)
        for channel in channels {
            guard let place = byteMasks.firstIndex(of: channel.mask), letters[place] == "X" else { return nil }
            letters[place] = channel.letter
        }
        return String(letters)
    }
}
