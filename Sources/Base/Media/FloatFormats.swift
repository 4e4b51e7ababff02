import CCodecs
import Diagnostics
import Glibc
import Pixels

func decodeEXR(_ bytes: [UInt8]) throws -> Picture {
    func check(_ reason: UnsafePointer<CChar>?) throws {
        guard let reason else { return }
        throw damaged("EXR", String(cString: reason).replacing(#" "EXR""#, with: "").trimmed)
    }
    var sizes = exr_sizes()
    try check(exr_read_sizes(bytes, bytes.count, &sizes))
    let size = try PixelSize(Int(sizes.width), Int(sizes.height)).checked(as: "the image")
    _ = try PixelSize(Int(sizes.tile_width), Int(sizes.tile_height)).checked(as: "a tile of the image")
    let colours = try [Colour](unsafeUninitializedCapacity: size.count) { buffer, count in
        try check(exr_read_pixels(bytes, bytes.count, buffer.baseAddress))
        count = size.count
    }
    return Picture(size: size, colours: colours).flipped
}

/// Radiance RGBE. It is read here because the usual small library never returns from a file that is cut off.
func decodeHDR(_ bytes: [UInt8]) throws -> Picture {
    var rest = bytes[...]
    func take(_ count: Int) throws -> [UInt8] {
        guard rest.count >= count else { throw damaged("HDR", "it ends early") }
        defer { rest = rest.dropFirst(count) }
        return Array(rest.prefix(count))
    }
    func line() throws -> String {
        String(decoding: try take(rest.prefix { $0 != 10 }.count + 1), as: UTF8.self).trimmed
    }
    while try !line().isEmpty {}
    let words = try line().split(separator: " ")
    guard words.count == 4, words[0].hasSuffix("Y"), words[2] == "+X", let height = Int(words[1]),
        let width = Int(words[3])
    else {
        throw damaged("HDR", "its size line is not '-Y height +X width'")
    }
    let size = try PixelSize(width, height).checked(as: "the image")
    var colours: [Colour] = []
    for _ in 0..<height {
        var row: [UInt8] = []
        let isPacked = rest.starts(with: [2, 2, UInt8(width >> 8), UInt8(width & 255)])
        if isPacked { _ = try take(4) } else { row = try take(4 * width) }
        while row.count < 4 * width {
            let count = Int(try take(1)[0])
            row += count > 128 ? Array(repeating: try take(1)[0], count: count - 128) : try take(count)
        }
        for x in 0..<width {
            func channel(_ index: Int) -> Float { Float(row[isPacked ? index * width + x : 4 * x + index]) }
            colours.append(
                Colour(SIMD3(channel(0), channel(1), channel(2)) * (channel(3) == 0 ? 0 : exp2f(channel(3) - 136)), 1))
        }
    }
    let picture = Picture(size: size, colours: colours)
    return words[0] == "-Y" ? picture.flipped : picture
}
