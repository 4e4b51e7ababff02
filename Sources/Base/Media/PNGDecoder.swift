import CCodecs
import Pixels

func decodePNG(_ bytes: UnsafeRawBufferPointer) throws -> StoredImage {
    let context = spng_ctx_new(0)
    defer { spng_ctx_free(context) }
    var header = spng_ihdr()
    try check(spng_set_png_buffer(context, bytes.baseAddress, bytes.count))
    try check(spng_get_ihdr(context, &header))
    let size = try PixelSize(Int(header.width), Int(header.height)).checked(as: "the image")

    // These are read first, so that damage after the pixels cannot hide them.
    let codePoints = try codePoints(context)
    var iccp = spng_iccp()
    let profile = spng_get_iccp(context, &iccp) == 0 ? copied(iccp.profile, count: iccp.profile_len) : nil
    let earlyEXIF = exif(context)

    let picture = try pixels(context, size: size, isDeep: header.bit_depth == 16)
    return StoredImage(picture: picture, exif: earlyEXIF ?? exif(context), profile: profile, codePoints: codePoints)
}

private func check(_ status: Int32) throws {
    if status != 0 { throw damaged("PNG", String(cString: spng_strerror(status))) }
}

private func pixels(_ context: OpaquePointer?, size: PixelSize, isDeep: Bool) throws -> Picture {
    func decode<Sample: BinaryInteger>(as format: spng_format) throws -> [Sample] {
        var samples = [Sample](repeating: 0, count: 4 * size.count)
        try samples.withUnsafeMutableBytes {
            try check(
                spng_decode_image(
                    context, $0.baseAddress, $0.count, Int32(format.rawValue), Int32(SPNG_DECODE_TRNS.rawValue)))
        }
        return samples
    }
    guard isDeep else { return Picture(size: size, bytes: try decode(as: SPNG_FMT_RGBA8)).flipped }
    let samples: [UInt16] = try decode(as: SPNG_FMT_RGBA16)
    let colours = (0..<size.count).map { Colour(SIMD4(samples[4 * $0..<4 * $0 + 4])) / 65535 }
    return Picture(size: size, colours: colours).flipped
}

/// Once the pixels are decoded, this finds a chunk that follows them too.
private func exif(_ context: OpaquePointer?) -> [UInt8]? {
    var chunk = spng_exif()
    return spng_get_exif(context, &chunk) == 0 ? copied(chunk.data, count: chunk.length) : nil
}

/// Reads up to the pixels. cICP is newer than libspng, and so is among its unknown chunks.
private func codePoints(_ context: OpaquePointer?) throws -> [UInt8]? {
    try check(spng_set_option(context, SPNG_KEEP_UNKNOWN_CHUNKS, 1))
    try check(spng_decode_chunks(context))
    try check(spng_set_option(context, SPNG_KEEP_UNKNOWN_CHUNKS, 0))
    var count: UInt32 = 0
    guard spng_get_unknown_chunks(context, nil, &count) == 0 else { return nil }
    var chunks = [spng_unknown_chunk](repeating: spng_unknown_chunk(), count: Int(count))
    try check(spng_get_unknown_chunks(context, &chunks, &count))
    let found = chunks.first { chunk in
        chunk.length == 4 && withUnsafeBytes(of: chunk.type) { $0.elementsEqual("cICP".utf8) }
    }
    return copied(found?.data, count: 4)
}
