import Diagnostics
import Pixels

/// A volume as Shadertoy stores it: `BIN\n`, three sizes, the number of channels, a layout and a format, then bytes.
func decodeVolume(_ bytes: [UInt8]) throws -> Picture {
    guard bytes.count > 20, (1...4).contains(bytes[16]), bytes[18] == 0 else {
        throw damaged("volume", "it is not of 8-bit texels")
    }
    let sides = bytes.withUnsafeBytes { raw in
        (1...3).map { Int(raw.loadUnaligned(fromByteOffset: 4 * $0, as: UInt32.self)) }
    }
    let (size, channels) = (try PixelSize(sides[0], sides[1]).checked(as: "the volume"), Int(bytes[16]))
    guard sides[2] > 0, (bytes.count - 20) / channels / size.count >= sides[2] else {
        throw damaged("volume", "it ends early")
    }
    let texels = (0..<4 * size.count * sides[2]).map {
        $0 % 4 < channels ? bytes[20 + $0 / 4 * channels + $0 % 4] : $0 % 4 == 3 ? 255 : 0
    }
    return Picture(size: size, layers: sides[2], bytes: texels)
}

/// A lookup table as a DDS file of 32-bit RGBA floats. It is data, so its first row is at v = 0.
func decodeDDS(_ bytes: [UInt8]) throws -> Picture {
    try bytes.withUnsafeBytes { raw in
        guard raw.count >= 148 else { throw damaged("DDS", "it ends early") }
        func word(_ offset: Int) -> Int { Int(raw.loadUnaligned(fromByteOffset: offset, as: UInt32.self)) }
        let isExtended = bytes[84..<88].elementsEqual("DX10".utf8)
        guard isExtended ? word(128) == 2 : word(84) == 116 else {
            throw Diagnostic(.badImage, "only DDS files of 32-bit RGBA floats are read; convert it to PNG or EXR")
        }
        let (size, start) = (try PixelSize(word(16), word(12)).checked(as: "the image"), isExtended ? 148 : 128)
        guard raw.count >= start + 16 * size.count else { throw damaged("DDS", "it ends early") }
        return Picture(
            size: size,
            colours: (0..<size.count).map { raw.loadUnaligned(fromByteOffset: start + 16 * $0, as: Colour.self) })
    }
}
