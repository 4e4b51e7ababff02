import Diagnostics

private enum KTX {
    static let signatureWords: Int = 3
    /// Of rows in version 1, and of key-value pairs in both.
    static let alignment: Int = 4
    static let sameByteOrder: Int = 0x0403_0201
    static let otherByteOrder: Int = 0x0102_0304
    static let basisLZScheme: Int = 1
    /// In the data format descriptor.
    static let colourModelOffset: Int = 12
    static let uastcColourModel: UInt8 = 166
}

extension TextureFile {
    init(ktx1 bytes: [UInt8]) throws {
        var file = ContainerReader(name: "KTX", bytes: bytes[...])
        file.skip(words: KTX.signatureWords)
        let byteOrder: Int = try file.word()
        file.isBigEndian = byteOrder == KTX.otherByteOrder
        guard file.isBigEndian || byteOrder == KTX.sameByteOrder else { throw file.damage("it has no byte order") }
        let type: Int = try file.word()
        let typeBytes: Int = try file.word()
        let channels: Int = try file.word()
        let internalFormat: Int = try file.word()
        file.skip(words: 1)
        let shape = try TextureShape(ktx: &file)
        let pairs: ArraySlice<UInt8> = try file.take(file.word())

        let isCompressed: Bool = type == 0
        let known: TextureFormat? =
            isCompressed ? TextureFormat(glCompressed: internalFormat) : TextureFormat(glFormat: channels, type: type)
        guard let format = known else { throw file.refusal(ofFormat: FormatName.gl(internalFormat, type: type)) }
        if file.isBigEndian, typeBytes > 1 { throw file.refusal("has big-endian floats") }

        self.init(format: format, levels: [])
        for layout in shape.layouts(of: format, rowAlignment: KTX.alignment) {
            let claimed: Int = try file.word()
            // A cube that is not in an array gives the length of one face.
            let isOfOneFace: Bool = shape.images == TextureShape.cubeFaces && claimed == layout.layerBytes
            if !isOfOneFace { try checkLength(claimed, ofNextLevel: layout, in: file) }
            levels.append(TextureLevel(layout: layout, bytes: try file.take(layout.byteCount)))
        }
        // Such as "S=r,T=d".
        let orientation: [UInt8] = try Self.orientation(among: pairs, isBigEndian: file.isBigEndian)
        startsAtRight = orientation.firstRange(of: "S=l".utf8) != nil
        startsAtTop = shape.depth == 1 && orientation.firstRange(of: "T=u".utf8) == nil
    }

    init(ktx2 bytes: [UInt8]) throws {
        var file = ContainerReader(name: "KTX", bytes: bytes[...])
        file.skip(words: KTX.signatureWords)
        let number: Int = try file.word()
        file.skip(words: 1)
        let shape = try TextureShape(ktx: &file)
        let scheme: Int = try file.word()
        let descriptor: ArraySlice<UInt8> = try file.slice(at: file.word(), count: file.word())
        let pairs: ArraySlice<UInt8> = try file.slice(at: file.word(), count: file.word())
        // Where BasisLZ has its code books.
        file.skip(words: 4)

        let isUASTC: Bool = descriptor.dropFirst(KTX.colourModelOffset).first == KTX.uastcColourModel
        if isUASTC || scheme == KTX.basisLZScheme {
            throw file.refusal(
                "is in Basis Universal (\(isUASTC ? "UASTC" : "ETC1S"))",
                advice: "convert it with 'ktx transcode --target bc7'")
        }
        guard let format = TextureFormat(vulkan: number) else {
            throw file.refusal(ofFormat: FormatName.vulkan(number))
        }
        self.init(format: format, levels: [], supercompression: Supercompression(rawValue: scheme))
        guard scheme == 0 || supercompression != nil else {
            throw file.refusal("has supercompression scheme \(scheme)")
        }

        for layout in shape.layouts(of: format) {
            let stored: ArraySlice<UInt8> = try file.slice(at: file.longWord(), count: file.longWord())
            let expandedLength: Int = try file.longWord()
            try checkLength(supercompression == nil ? stored.count : expandedLength, ofNextLevel: layout, in: file)
            if let supercompression, expandedLength > stored.count * supercompression.greatestRatio {
                throw file.damage("the \(stored.count) bytes of level \(levels.count) cannot hold \(expandedLength)")
            }
            levels.append(TextureLevel(layout: layout, bytes: stored))
        }
        // Such as "rd".
        let orientation: [UInt8] = try Self.orientation(among: pairs, isBigEndian: false)
        startsAtRight = orientation.first == UInt8(ascii: "l")
        startsAtTop = shape.depth == 1 && orientation.dropFirst().first != UInt8(ascii: "u")
    }

    private func checkLength(_ claimed: Int, ofNextLevel layout: LevelLayout, in file: ContainerReader) throws {
        guard claimed != layout.byteCount else { return }
        throw file.damage("level \(levels.count) has \(claimed) bytes, and its size needs \(layout.byteCount)")
    }

    /// The value of KTXorientation, or nothing.
    private static func orientation(among pairs: ArraySlice<UInt8>, isBigEndian: Bool) throws -> [UInt8] {
        let key: [UInt8] = Array("KTXorientation\0".utf8)
        var reader = ContainerReader(name: "KTX", bytes: pairs, isBigEndian: isBigEndian)
        while !reader.isAtEnd {
            let pair: ArraySlice<UInt8> = try reader.take(reader.word())
            if pair.starts(with: key) { return Array(pair.dropFirst(key.count)) }
            reader.position = reader.position.dividedRoundingUp(by: KTX.alignment) * KTX.alignment
        }
        return []
    }
}

extension TextureShape {
    /// Both versions have these six words in this order.
    fileprivate init(ktx file: inout ContainerReader) throws {
        try self.init(
            width: file.word(), height: file.word(), depth: file.word(), elements: file.word(), faces: file.word(),
            levels: file.word(), in: file)
    }
}
