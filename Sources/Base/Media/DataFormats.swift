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
