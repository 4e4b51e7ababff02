// Image and video files. This target knows nothing of scenes.
import CCodecs
import Diagnostics
import Pixels

extension Picture {
    /// Decodes an image file, recognised by its first bytes rather than its name. A colour profile is ignored, since a
    /// texture may hold data.
    package init(decoding bytes: [UInt8], from path: String) throws {
        self = try placing(at: SourcePlace(path)) {
            let image = try StoredImage(bytes)
            return image.picture.oriented(byEXIF: image.exif)
        }
    }

    /// Decodes an image file and converts it from its own colour space to sRGB. One that is untagged, or sRGB already,
    /// keeps every bit.
    package init(screenshot bytes: [UInt8], from path: String) throws {
        self = try placing(at: SourcePlace(path)) {
            let image = try StoredImage(bytes)
            return try image.convertedToSRGB().oriented(byEXIF: image.exif)
        }
    }

    /// The memory that an image file's pixels will take. The usual formats' headers tell, and others are decoded.
    package static func decodedBytes(of file: [UInt8]) throws -> Int {
        if let texture = try TextureFile(recognising: file) { return texture.decodedBytes }
        var width: Int32 = 0
        var height: Int32 = 0
        let length = Int32(clamping: file.count)
        guard
            stbi_info_from_memory(file, length, &width, &height, nil) != 0
                || WebPGetInfo(file, file.count, &width, &height) != 0
        else { return MemoryLayout<Colour>.size * (try StoredImage(file).picture.size.count) }
        let size: PixelSize = try PixelSize(Int(width), abs(Int(height))).checked(as: "the image")
        let hasFloats: Bool = stbi_is_16_bit_from_memory(file, length) != 0 || file.starts(with: "#?".utf8)
        return size.count * (hasFloats ? MemoryLayout<Colour>.size : 4)
    }
}

/// A file's pixels, and what it says about how to show them.
struct StoredImage {
    var picture: Picture
    var exif: [UInt8]?
    /// An ICC profile.
    var profile: [UInt8]?
    /// PNG's cICP chunk: primaries, transfer function, matrix and range, as ITU-T H.273 numbers them.
    var codePoints: [UInt8]?
    /// The CMYK that `picture` was made from, where 0 is no ink.
    var inks: [UInt8]?
}

extension StoredImage {
    init(_ bytes: [UInt8]) throws {
        if bytes.starts(with: [0x89, 0x50, 0x4E, 0x47]) {
            self = try bytes.withUnsafeBytes(decodePNG)
        } else if bytes.starts(with: [0xFF, 0xD8]) {
            self = try bytes.withUnsafeBytes(decodeJPEG)
        } else if bytes.starts(with: "RIFF".utf8), bytes.dropFirst(8).starts(with: "WEBP".utf8) {
            self = try decodeWebP(bytes)
        } else if bytes.starts(with: "#?".utf8) {
            self.init(picture: try decodeHDR(bytes))
        } else if bytes.starts(with: [0x76, 0x2F, 0x31, 0x01]) {
            self.init(picture: try decodeEXR(bytes))
        } else if let texture = try TextureFile(recognising: bytes) {
            self.init(picture: try texture.decoded())
        } else if bytes.starts(with: "BIN".utf8) {
            self.init(picture: try decodeVolume(bytes))
        } else if bytes.starts(with: "BM".utf8) {
            self.init(picture: try decodeBMP(bytes))
        } else if isTGA(bytes) {
            self.init(picture: try decodeTGA(bytes))
        } else {
            throw Diagnostic(
                .badImage,
                bytes.isEmpty
                    ? "the file is empty" : "this is not a PNG, JPEG, WebP, TGA, BMP, HDR, EXR, DDS or KTX image")
        }
    }
}

func damaged(_ format: String, _ reason: String) -> Diagnostic {
    Diagnostic(.badImage, "this \(format) is damaged or cut off: \(reason)")
}

/// A copy of memory that a library owns.
func copied(_ start: UnsafeRawPointer?, count: Int) -> [UInt8]? {
    start.map { Array(UnsafeRawBufferPointer(start: $0, count: count)) }
}
