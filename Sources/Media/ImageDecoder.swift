// Image and video files. This target knows nothing of scenes.
import CCodecs
import Diagnostics
import Pixels

extension Picture {
    /// Decodes an image file, recognised by its first bytes rather than its name.
    package init(decoding bytes: [UInt8], from path: String) throws {
        self = try placing(at: SourcePlace(path)) {
            if bytes.starts(with: [0x89, 0x50, 0x4E, 0x47]) { return try bytes.withUnsafeBytes(decodePNG) }
            if bytes.starts(with: [0xFF, 0xD8]) { return try decodeJPEG(bytes).oriented(byJPEG: bytes) }
            if bytes.starts(with: "RIFF".utf8), bytes.dropFirst(8).starts(with: "WEBP".utf8) {
                return try decodeWebP(bytes)
            }
            if bytes.starts(with: "#?".utf8) { return try decodeHDR(bytes) }
            if bytes.starts(with: [0x76, 0x2F, 0x31, 0x01]) { return try decodeEXR(bytes) }
            if bytes.starts(with: "DDS ".utf8) { return try decodeDDS(bytes) }
            if bytes.starts(with: "BIN".utf8) { return try decodeVolume(bytes) }
            throw Diagnostic(
                "bad-image", bytes.isEmpty ? "the file is empty" : "this is not a PNG, JPEG, WebP, HDR or EXR image")
        }
    }
}

func damaged(_ format: String, _ reason: String) -> Diagnostic {
    Diagnostic("bad-image", "this \(format) is damaged or cut off: \(reason)")
}

private func decodePNG(_ bytes: UnsafeRawBufferPointer) throws -> Picture {
    func check(_ status: Int32) throws {
        if status != 0 { throw damaged("PNG", String(cString: spng_strerror(status))) }
    }
    let context = spng_ctx_new(0)
    defer { spng_ctx_free(context) }
    var header = spng_ihdr()
    try check(spng_set_png_buffer(context, bytes.baseAddress, bytes.count))
    try check(spng_get_ihdr(context, &header))
    let size = try PixelSize(Int(header.width), Int(header.height)).checked(as: "the image")
    func decode<Sample: BinaryInteger>(as format: spng_format) throws -> [Sample] {
        var samples = [Sample](repeating: 0, count: 4 * size.count)
        try samples.withUnsafeMutableBytes {
            try check(
                spng_decode_image(
                    context, $0.baseAddress, $0.count, Int32(format.rawValue), Int32(SPNG_DECODE_TRNS.rawValue)))
        }
        return samples
    }
    guard header.bit_depth == 16 else { return Picture(size: size, bytes: try decode(as: SPNG_FMT_RGBA8)).flipped }
    let samples: [UInt16] = try decode(as: SPNG_FMT_RGBA16)
    let colours = (0..<size.count).map { Colour(SIMD4(samples[4 * $0..<4 * $0 + 4])) / 65535 }
    return Picture(size: size, colours: colours).flipped
}

private func decodeWebP(_ bytes: [UInt8]) throws -> Picture {
    var features = WebPBitstreamFeatures()
    guard WebPGetFeatures(bytes, bytes.count, &features) == VP8_STATUS_OK else {
        throw damaged("WebP", "its header is not whole")
    }
    guard features.has_animation == 0 else {
        throw Diagnostic("bad-image", "this WebP is animated; convert it to a GIF or a video")
    }
    let size = try PixelSize(Int(features.width), Int(features.height)).checked(as: "the image")
    var texels = [UInt8](repeating: 0, count: 4 * size.count)
    guard WebPDecodeRGBAInto(bytes, bytes.count, &texels, 4 * size.count, 4 * features.width) != nil else {
        throw damaged("WebP", "its picture cannot be decoded")
    }
    return Picture(size: size, bytes: texels).flipped
}

private func decodeJPEG(_ bytes: [UInt8]) throws -> Picture {
    let decoder = tjInitDecompress()
    defer { tjDestroy(decoder) }
    func check(_ status: Int32) throws {
        if status != 0 { throw damaged("JPEG", String(cString: tjGetErrorStr2(decoder))) }
    }
    var (width, height, subsampling, space): (Int32, Int32, Int32, Int32) = (0, 0, 0, 0)
    try check(tjDecompressHeader3(decoder, bytes, UInt(bytes.count), &width, &height, &subsampling, &space))
    if width == 0 { throw damaged("JPEG", "it has no picture") }
    let size = try PixelSize(Int(width), Int(height)).checked(as: "the image")
    var texels = [UInt8](repeating: 0, count: 4 * size.count)
    // A file that ends early is only a warning to libjpeg, which would fill the rest with grey.
    let flags = TJFLAG_BOTTOMUP | TJFLAG_ACCURATEDCT | TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS
    try check(tjDecompress2(decoder, bytes, UInt(bytes.count), &texels, width, 0, height, TJPF_RGBA.rawValue, flags))
    return Picture(size: size, bytes: texels)
}
