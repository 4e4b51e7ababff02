import CCodecs
import Diagnostics
import Glibc
import Pixels

/// ffmpeg leaves out an attribute that tinyexr insists on. Adding it moves every block, so their offsets move too.
private func withPixelAspectRatio(_ bytes: [UInt8]) -> [UInt8] {
    func number(at start: Int, _ count: Int) -> Int {
        bytes.dropFirst(start).prefix(count).reversed().reduce(0) { $0 << 8 | Int($1) }
    }
    var end = 8
    while end < bytes.count, bytes[end] != 0 {
        if bytes[end...].starts(with: "pixelAspectRatio\0".utf8) { return bytes }
        for _ in 0..<2 { end += bytes.dropFirst(end).prefix { $0 != 0 }.count + 1 }
        end += 4 + number(at: end, 4)
    }
    guard case let firstBlock = number(at: end + 1, 6), firstBlock > end, firstBlock < bytes.count else { return bytes }
    let attribute = Array("pixelAspectRatio\0float\0".utf8) + [4, 0, 0, 0, 0, 0, 0x80, 0x3F]
    let offsets = stride(from: end + 1, to: firstBlock, by: 8).map { number(at: $0, 6) + attribute.count }
    return bytes[..<end] + attribute + [0] + offsets.withUnsafeBytes(Array.init) + bytes[firstBlock...]
}

func decodeEXR(_ file: [UInt8]) throws -> Picture {
    let bytes = withPixelAspectRatio(file)
    var (version, header) = (EXRVersion(), EXRHeader())
    var reason: UnsafePointer<CChar>?
    func check(_ status: Int32) throws {
        defer { FreeEXRErrorMessage(exchange(&reason, with: nil)) }
        if status != TINYEXR_SUCCESS {
            throw damaged("EXR", reason.map { String(cString: $0).trimmed } ?? "error \(status)")
        }
    }
    // The size is checked from the header, before the library allocates for it.
    InitEXRHeader(&header)
    defer { FreeEXRHeader(&header) }
    try check(ParseEXRVersionFromMemory(&version, bytes, bytes.count))
    try check(ParseEXRHeaderFromMemory(&header, &version, bytes, bytes.count, &reason))
    let box = header.data_window
    let size = try PixelSize(Int(box.max_x) - Int(box.min_x) + 1, Int(box.max_y) - Int(box.min_y) + 1).checked(
        as: "the image")
    var (texels, width, height): (UnsafeMutablePointer<Float>?, Int32, Int32) = (nil, 0, 0)
    try check(LoadEXRFromMemory(&texels, &width, &height, bytes, bytes.count, &reason))
    defer { free(texels) }
    return Picture(
        size: size, colours: (0..<size.count).map { Colour(UnsafeBufferPointer(start: texels! + 4 * $0, count: 4)) }
    ).flipped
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
