import CCodecs
import Diagnostics
import Pixels

func decodeJPEG(_ bytes: UnsafeRawBufferPointer) throws -> StoredImage {
    func check(_ reason: UnsafePointer<CChar>?) throws {
        guard let reason = reason.map({ String(cString: $0) }) else { return }
        guard reason.hasPrefix("Unsupported") else { throw damaged("JPEG", reason) }
        throw Diagnostic(.badImage, "this kind of JPEG cannot be read: \(reason); convert it to PNG")
    }
    guard let reader = jpeg_reader_new() else { throw Diagnostic(.tooLarge, "there is no memory to read a JPEG") }
    defer { jpeg_reader_free(reader) }
    var header = jpeg_header()
    try check(jpeg_reader_header(reader, bytes.baseAddress, bytes.count, &header))
    let size = try PixelSize(Int(header.width), Int(header.height)).checked(as: "the image")
    // libjpeg frees its markers when it has read the pixels.
    let exif = copied(header.exif, count: Int(header.exif_size))
    let profile = copied(header.profile, count: Int(header.profile_size))
    var samples = [UInt8](repeating: 0, count: 4 * size.count)
    try check(jpeg_reader_pixels(reader, &samples))
    guard header.is_cmyk else {
        return StoredImage(picture: Picture(size: size, bytes: samples), exif: exif, profile: profile)
    }
    if header.is_inverted {
        for index in samples.indices { samples[index] = 255 - samples[index] }
    }
    return StoredImage(
        picture: Picture(size: size, bytes: light(through: samples)), exif: exif, profile: profile, inks: samples)
}

/// RGBA from ideal inks: red is (1 − C)(1 − K), and so on.
private func light(through inks: [UInt8]) -> [UInt8] {
    var texels = [UInt8](repeating: 255, count: inks.count)
    for pixel in stride(from: 0, to: inks.count, by: 4) {
        let paper = 255 - Int(inks[pixel + 3])
        for index in pixel..<pixel + 3 {
            let reflected: Int = (255 - Int(inks[index])) * paper
            texels[index] = UInt8((reflected + 127) / 255)
        }
    }
    return texels
}
