import CCodecs
import Diagnostics
import Pixels

/// A TGA file has no signature, so this asks whether its header makes sense.
func isTGA(_ bytes: [UInt8]) -> Bool {
    guard bytes.count >= 18 else { return false }
    let hasPalette: UInt8 = bytes[1]
    let kind: UInt8 = bytes[2]
    let bitsInPixel: UInt8 = bytes[16]
    return hasPalette <= 1 && [1, 2, 3, 9, 10, 11].contains(kind) && [8, 15, 16, 24, 32].contains(bitsInPixel)
}

func decodeTGA(_ bytes: [UInt8]) throws -> Picture {
    let descriptor: UInt8 = bytes[17]
    let declaresAlpha: Bool = descriptor & 0x0F != 0
    let runsLeftward: Bool = descriptor & 0x10 != 0
    var picture: Picture = try decodeWithSTB(withWholePalette(bytes), format: "TGA")
    let size: PixelSize = picture.size
    if runsLeftward {
        picture = picture.rearranged(to: size) { $0 + size.width - 1 - 2 * ($0 % size.width) }
    }
    // Many programs write a true alpha and do not declare it. Others pad each pixel with a zero.
    let texels: [UInt8] = picture.bytes
    let isPadded: Bool = !declaresAlpha && stride(from: 3, to: texels.count, by: 4).allSatisfy { texels[$0] == 0 }
    return isPadded ? picture.opaque : picture
}

/// A palette may start at any index, and stb_image reads only one that starts at 0. So the entries before it are put in.
private func withWholePalette(_ bytes: [UInt8]) -> [UInt8] {
    let first: Int = Int(bytes[3]) | Int(bytes[4]) << 8
    let length: Int = first + (Int(bytes[5]) | Int(bytes[6]) << 8)
    let start: Int = 18 + Int(bytes[0])
    guard bytes[1] == 1, first > 0, length <= UInt16.max, start <= bytes.count else { return bytes }
    var whole: [UInt8] = bytes
    whole[3...6] = [0, 0, UInt8(length & 255), UInt8(length >> 8)]
    whole.insert(contentsOf: repeatElement(0, count: first * ((Int(bytes[7]) + 7) / 8)), at: start)
    return whole
}

func decodeBMP(_ bytes: [UInt8]) throws -> Picture {
    let compressionOffset: Int = 30
    let oldestHeaderBytes: UInt8 = 12
    if bytes.count > compressionOffset, bytes[14] != oldestHeaderBytes, [1, 2, 4, 5].contains(bytes[compressionOffset])
    {
        throw Diagnostic(.badImage, "a compressed BMP cannot be read; convert it to PNG")
    }
    return try decodeWithSTB(bytes, format: "BMP")
}

/// stb_image reads zeros past the end of a file without a word, so it is given the file through this.
private struct WatchedFile {
    var rest: ArraySlice<UInt8>
    /// The library's own buffer, into which it first reads. It asks to fill that whether it needs so much or not.
    var buffer: UnsafeMutablePointer<CChar>?
    var isCutOff: Bool = false

    mutating func read(_ wanted: Int, into destination: UnsafeMutablePointer<CChar>?) -> Int {
        buffer = buffer ?? destination
        let piece: ArraySlice<UInt8> = rest.prefix(wanted)
        if piece.count < (destination == buffer ? 1 : wanted) { isCutOff = true }
        piece.withUnsafeBytes { UnsafeMutableRawBufferPointer(start: destination, count: wanted).copyMemory(from: $0) }
        rest = rest.dropFirst(piece.count)
        return piece.count
    }
}

private func decodeWithSTB(_ bytes: [UInt8], format: String) throws -> Picture {
    var width: Int32 = 0
    var height: Int32 = 0
    guard stbi_info_from_memory(bytes, Int32(clamping: bytes.count), &width, &height, nil) != 0 else {
        throw damaged(format, "its header is not whole")
    }
    // The height of a BMP is negative if its rows run downward.
    let size: PixelSize = try PixelSize(Int(width), abs(Int(height))).checked(as: "the image")
    var calls = stbi_io_callbacks(
        read: { Int32($0!.assumingMemoryBound(to: WatchedFile.self).pointee.read(Int($2), into: $1)) },
        skip: { context, count in
            let file = context!.assumingMemoryBound(to: WatchedFile.self)
            file.pointee.rest = file.pointee.rest.dropFirst(max(0, Int(count)))
        },
        eof: { $0!.assumingMemoryBound(to: WatchedFile.self).pointee.rest.isEmpty ? 1 : 0 })
    var file = WatchedFile(rest: bytes[...])
    let texels = withUnsafeMutablePointer(to: &file) { stbi_load_from_callbacks(&calls, $0, &width, &height, nil, 4) }
    defer { stbi_image_free(texels) }
    guard !file.isCutOff else { throw damaged(format, "it ends early") }
    guard PixelSize(Int(width), Int(height)) == size, let rows = copied(texels, count: 4 * size.count) else {
        throw damaged(format, "its picture cannot be decoded")
    }
    return Picture(size: size, bytes: rows).flipped
}
