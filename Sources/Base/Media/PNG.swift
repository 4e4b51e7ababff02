import CCodecs
import Pixels

/// The parts of a PNG file that both of its writers need.
enum PNG {
    static let upFilter: UInt8 = 2

    static func word(_ value: some BinaryInteger) -> [UInt8] {
        withUnsafeBytes(of: UInt32(value).bigEndian, Array.init)
    }

    static func chunk(_ name: String, _ body: [UInt8]) -> [UInt8] {
        let checked = Array(name.utf8) + body
        return word(body.count) + checked + word(libdeflate_crc32(0, checked, checked.count))
    }

    /// All that comes before the pixels.
    static func start(size: PixelSize, samples: SampleType, hasAlpha: Bool, comment: String?) -> [UInt8] {
        let layout: [UInt8] = [samples == .byte ? 8 : 16, hasAlpha ? 6 : 2, 0, 0, 0]
        return [0x89, 0x50, 0x4E, 0x47, 0x0D, 0x0A, 0x1A, 0x0A]
            + chunk("IHDR", word(size.width) + word(size.height) + layout)
            + (comment.map { chunk("tEXt", Array("Software\0\($0)".utf8)) } ?? [])
    }

    /// The Up filter on `count` bytes. Shorts change to the format's byte order on the way.
    static func subtract(
        _ above: UnsafePointer<UInt8>, from row: UnsafePointer<UInt8>, count: Int, samples: SampleType,
        into out: UnsafeMutablePointer<UInt8>
    ) {
        if samples == .byte {
            for index in 0..<count { out[index] = row[index] &- above[index] }
        } else {
            for index in 0..<count { out[index ^ 1] = row[index] &- above[index] }
        }
    }
}
