import TestSupport
import Testing

/// DDS and KTX containers. Most hold one byte of red for each texel.
@Suite struct TextureFileTests {
    static let dxgiRed: Int = 61
    static let vulkanRed: Int = 9
    static let glRed: Int = 0x1903
    static let glByte: Int = 0x1401
    static let plain = TextureWriter()
    /// The bytes 1 and 2, uncompressed in each scheme's wrapping.
    static let zstd: [UInt8] = [0x28, 0xB5, 0x2F, 0xFD, 0x20, 2, 0x11, 0, 0, 1, 2]
    static let zlib: [UInt8] = [0x78, 1, 1, 2, 0, 0xFD, 0xFF, 1, 2, 0, 6, 0, 4]

    /// Red 1 above red 2.
    static let files: [String: [UInt8]] = [
        "DDS": plain.dds(pixelFormat: [0x40, 0, 24, 0xFF0000, 0xFF00, 0xFF], [0, 0, 1, 0, 0, 2]),
        "DDS with padding": plain.dds(pixelFormat: [0x40, 0, 32, 0xFF, 0xFF00, 0xFF0000], [1, 0, 0, 9, 2, 0, 0, 9]),
        "DX10": plain.dds(dxgi: 87, [0, 0, 1, 255, 0, 0, 2, 255]),
        "KTX 1": plain.ktx1(glRed, type: glByte, [[1, 9, 9, 9, 2, 9, 9, 9]]),
        "KTX 1, big-endian and upward": TextureWriter(orientation: "S=r,T=u", isBigEndian: true)
            .ktx1(glRed, type: glByte, [[2, 9, 9, 9, 1, 9, 9, 9]]),
        "KTX 2": plain.ktx2(vulkanRed, [[1, 2]]),
        "KTX 2, upward": TextureWriter(orientation: "ru").ktx2(vulkanRed, [[2, 1]]),
        "KTX 2 in sRGB": plain.ktx2(29, [[1, 0, 0, 2, 0, 0]]),
        "zstd": plain.ktx2(vulkanRed, scheme: 2, expanded: 2, [zstd]),
        "zlib": plain.ktx2(vulkanRed, scheme: 3, expanded: 2, [zlib]),
    ]

    /// For each level.
    private func reds(_ file: [UInt8]) throws -> [[UInt8]] {
        let picture: Picture = try file.decoded()
        let levels: [[UInt8]] = ([picture] + picture.smallerLevels).map(\.bytes)
        #expect(try Picture.decodedBytes(of: file) == levels.joined().count)
        return levels.map { bytes in stride(from: 0, to: bytes.count, by: 4).map { bytes[$0] } }
    }

    @Test(arguments: files.keys.sorted()) func itIsReadTheRightWayUpUnlessItIsCutOff(name: String) throws {
        let file: [UInt8] = try #require(Self.files[name])
        #expect(try file.decoded() == Picture(size: PixelSize(1, 2), bytes: [2, 0, 0, 255, 1, 0, 0, 255]))
        for length in 0..<file.count {
            #expect(failure { try Array(file.prefix(length)).decoded() }?.code == .badImage)
        }
    }

    @Test func columnsMayRunLeftward() throws {
        let file: [UInt8] = TextureWriter(width: 2, orientation: "ld").ktx2(Self.vulkanRed, [[1, 2, 3, 4]])
        #expect(try reds(file) == [[4, 3, 2, 1]])
    }

    @Test(arguments: [(3, 1), (0, 6), (2, 6)]) func layersKeepTheirOrderInEachLevel(elements: Int, faces: Int) throws {
        let writer = TextureWriter(width: 2, elements: elements, faces: faces, levels: 2)
        let layers: [UInt8] = (0..<max(elements, 1) * faces).map { UInt8($0) }
        let large: [UInt8] = layers.flatMap { [$0, $0, 50, 50] }
        let small: [UInt8] = layers.map { $0 + 100 }
        let padded: [[UInt8]] = [layers.flatMap { [$0, $0, 0, 0, 50, 50, 0, 0] }, small.flatMap { [$0, 0, 0, 0] }]
        let expected: [[UInt8]] = [layers.flatMap { [50, 50, $0, $0] }, small]
        #expect(try reds(writer.dds(dxgi: Self.dxgiRed, layers.flatMap { [$0, $0, 50, 50, $0 + 100] })) == expected)
        #expect(try reds(writer.ktx1(Self.glRed, type: Self.glByte, padded)) == expected)
        #expect(try reds(writer.ktx2(Self.vulkanRed, [large, small])) == expected)
    }

    @Test func aVolumeKeepsItsRowsInOrderAndLosesSlicesWithEachLevel() throws {
        let writer = TextureWriter(depth: 4, levels: 3)
        let levels: [[UInt8]] = [[1, 2, 3, 4, 5, 6, 7, 8], [9, 10], [11]]
        #expect(try reds(writer.dds(dxgi: Self.dxgiRed, Array(levels.joined()))) == levels)
        #expect(try reds(writer.dds(pixelFormat: [0x20000, 0, 8, 0xFF], Array(levels.joined()))) == levels)
        #expect(try reds(writer.ktx2(Self.vulkanRed, levels)) == levels)
    }

    /// Random blocks in an array of two with three levels, against each block by itself. The numbers are DXGI's,
    /// Vulkan's and GL's.
    @Test(arguments: [
        [71, 133, 0x83F1], [74, 135, 0x83F2], [78, 138, 0x8C4F], [80, 139, 0x8DBB], [81, 140, 0x8DBC],
        [83, 141, 0x8DBD], [84, 142, 0x8DBE], [95, 143, 0x8E8F], [96, 144, 0x8E8E], [99, 146, 0x8E8D],
        [134, 157, 0x93B0], [187, 184, 0x93DD],
    ])
    func theContainersAgree(numbers: [Int]) throws {
        var random = SeededRandom()
        let blockBytes: Int = [71, 80, 81].contains(numbers[0]) ? 8 : 16
        let blocks: [[UInt8]] = (0..<6).map { _ in (0..<blockBytes).map { _ in UInt8(random.below(256)) } }
        let writer = TextureWriter(width: 4, height: 4, elements: 2, levels: 3)
        let levels: [[UInt8]] = (0..<3).map { blocks[$0] + blocks[$0 + 3] }
        let picture: Picture = try writer.ktx1(numbers[2], levels).decoded()
        #expect(try picture.layer(1) == TextureWriter(width: 4, height: 4).ktx1(numbers[2], [blocks[3]]).decoded())
        #expect(try writer.dds(dxgi: numbers[0], Array(blocks.joined())).decoded() == picture)
        #expect(try writer.ktx2(numbers[1], levels).decoded() == picture)
    }

    @Test func floatsKeepTheirRange() throws {
        let halves: [UInt8] = ([-2, 0.5, 1000, 3] as [Float16]).withUnsafeBytes(Array.init)
        let floats: [UInt8] = ([-2, 0.5, 1000, 3] as [Float]).withUnsafeBytes(Array.init)
        let files: [[UInt8]] = [
            Self.plain.dds(pixelFormat: [4, 112], halves), Self.plain.dds(dxgi: 16, floats),
            Self.plain.ktx1(0x8227, type: 0x140B, [halves]), Self.plain.ktx2(103, [floats]),
        ]
        for file in files {
            #expect(try file.decoded().colours == [[1000, 3, 0, 1], [-2, 0.5, 0, 1]])
            #expect(try Picture.decodedBytes(of: file) == 32)
        }
    }

    @Test func aDDSTableOfFloatsKeepsItsFirstRowAtTheBottom() throws {
        let texels: [Colour] = [[1, 2, 3, 4], [5, 6, 7, 8]]
        #expect(try Self.plain.dds(dxgi: 2, texels.withUnsafeBytes(Array.init)).decoded().colours == texels)
    }

    @Test func greyIsReadWithTheMasksThatPillowWrites() throws {
        let file: [UInt8] = Self.plain.dds(pixelFormat: [0x20001, 0, 16, 0xFF, 0xFF, 0xFF, 0xFF00_0000], [1, 2, 3, 4])
        #expect(try file.decoded().bytes == [3, 3, 3, 4, 1, 1, 1, 2])
    }

    static let refused: [String: [UInt8]] = [
        "'DXT2'": plain.dds(fourCC: "DXT2", []),
        "R5G6B5": plain.dds(pixelFormat: [0x40, 0, 16, 0xF800, 0x7E0, 0x1F], []),
        "R11G11B10": plain.dds(dxgi: 26, []),
        "PVRTC": plain.ktx1(0x8C00, []),
        "ASTC HDR": plain.ktx2(1_000_066_000, []),
        "Basis Universal (ETC1S)": plain.ktx2(0, scheme: 1, []),
        "Basis Universal (UASTC)": plain.ktx2(0, scheme: 2, model: 166, []),
        "scheme 7": plain.ktx2(vulkanRed, scheme: 7, []),
        "array of volumes": TextureWriter(depth: 2, elements: 2).ktx2(vulkanRed, []),
        "5 faces": TextureWriter(faces: 5).ktx2(vulkanRed, []),
        "not square": TextureWriter(faces: 6).dds(dxgi: dxgiRed, []),
        "3 mip levels": TextureWriter(levels: 3).dds(dxgi: dxgiRed, []),
        "16385x2": TextureWriter(width: 16385).dds(dxgi: dxgiRed, []),
        "4294967295 layers": TextureWriter(elements: 0xFFFF_FFFF).dds(dxgi: dxgiRed, []),
        "3 layers of 8192x8192": TextureWriter(width: 8192, height: 8192, depth: 3).dds(dxgi: dxgiRed, []),
        "ends early": TextureWriter(width: 8192, height: 8192).dds(dxgi: 98, []),
        "has 3 bytes": plain.ktx2(vulkanRed, [[1, 2, 3]]),
        "cannot hold": TextureWriter(width: 8192, height: 8192).ktx2(vulkanRed, scheme: 2, expanded: 1 << 26, [zstd]),
        "zstd data": TextureWriter(height: 3).ktx2(vulkanRed, scheme: 2, expanded: 3, [zstd]),
        "zlib data": TextureWriter(height: 3).ktx2(vulkanRed, scheme: 3, expanded: 3, [zlib]),
    ]

    @Test(arguments: refused.keys.sorted()) func aRefusalSaysWhy(reason: String) throws {
        let file: [UInt8] = try #require(Self.refused[reason])
        let error: Diagnostic = try #require(failure { try file.decoded() })
        #expect(error.message.contains(reason))
        #expect([.badImage, .badSize].contains(error.code))
    }

    @Test(arguments: files.keys.sorted()) func changedBytesGiveAPictureOrAnError(name: String) throws {
        var random = SeededRandom()
        for _ in 0..<500 * SeededRandom.rounds {
            var file: [UInt8] = try #require(Self.files[name])
            for _ in 0...random.below(3) {
                let value: UInt8 = random.pick([0, 1, 2, 6, 255, UInt8(random.below(256))])
                file[random.below(file.count)] = value
            }
            guard let error = failure({ try file.decoded() }) else { continue }
            #expect([.badImage, .badSize].contains(error.code))
        }
    }
}
