import TestSupport
import Testing

/// TGA and BMP files of red and green above blue and white.
@Suite struct BitmapFileTests {
    /// Blue, green and red, with the bottom row first.
    static let rows: [[UInt8]] = [[255, 0, 0, 255, 255, 255], [0, 0, 255, 0, 255, 0]]

    static func tga(kind: UInt8 = 2, bits: UInt8 = 24, descriptor: UInt8 = 0, _ body: [UInt8]) -> [UInt8] {
        [0, 0, kind, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 2, 0, bits, descriptor] + body
    }

    static func bmp(height: Int32 = 2, compression: Int32 = 0, _ rows: [[UInt8]]) -> [UInt8] {
        let header: [Int32] = [70, 0, 54, 40, 2, height, 24 << 16 | 1, compression, 16, 0, 0, 0, 0]
        return Array("BM".utf8) + header.withUnsafeBytes(Array.init) + rows.flatMap { $0 + [0, 0] }
    }

    static let files: [String: [UInt8]] = [
        "TGA": tga(rows[0] + rows[1]),
        "TGA from the top": tga(descriptor: 0x20, rows[1] + rows[0]),
        "TGA from the right": tga(descriptor: 0x10, [255, 255, 255, 255, 0, 0, 0, 255, 0, 0, 0, 255]),
        "TGA in runs": tga(kind: 10, [3] + rows[0] + rows[1]),
        "TGA with padding": tga(bits: 32, [255, 0, 0, 0, 255, 255, 255, 0, 0, 0, 255, 0, 0, 255, 0, 0]),
        "TGA with a palette that starts at 2": [0, 1, 1, 2, 0, 4, 0, 24, 0, 0, 0, 0, 2, 0, 2, 0, 8, 0] + rows[0]
            + rows[1]
            + [2, 3, 4, 5],
        "BMP": bmp(rows),
        "BMP from the top": bmp(height: -2, rows.reversed()),
    ]

    @Test(arguments: files.keys.sorted()) func itIsReadTheRightWayUpUnlessItIsCutOff(name: String) throws {
        let file = try #require(Self.files[name])
        #expect(try Picture(decoding: file, from: "a") == .quadrants)
        #expect(try Picture.decodedBytes(of: file) == 16)
        #expect(failure { try Picture(decoding: file.dropLast(3), from: "a") }?.code == .badImage)
    }

    @Test func aCompressedBMPIsNamed() {
        let error = failure { try Picture(decoding: Self.bmp(compression: 1, Self.rows), from: "a") }
        #expect(error?.message.contains("compressed BMP") == true)
    }
}
