import CCodecs
import Diagnostics
import Pixels

func decodeWebP(_ bytes: [UInt8]) throws -> StoredImage {
    var features = WebPBitstreamFeatures()
    guard WebPGetFeatures(bytes, bytes.count, &features) == VP8_STATUS_OK else {
        throw damaged("WebP", "its header is not whole")
    }
    guard features.has_animation == 0 else {
        throw Diagnostic(.badImage, "this WebP is animated; convert it to a GIF or a video")
    }
    let size = try PixelSize(Int(features.width), Int(features.height)).checked(as: "the image")
    var texels = [UInt8](repeating: 0, count: 4 * size.count)
    guard WebPDecodeRGBAInto(bytes, bytes.count, &texels, 4 * size.count, 4 * features.width) != nil else {
        throw damaged("WebP", "its picture cannot be decoded")
    }
    return StoredImage(
        picture: Picture(size: size, bytes: texels).flipped, exif: chunk("EXIF", in: bytes),
        profile: chunk("ICCP", in: bytes))
}

private func chunk(_ name: String, in bytes: [UInt8]) -> [UInt8]? {
    bytes.withUnsafeBufferPointer { file in
        var data = WebPData(bytes: file.baseAddress, size: file.count)
        guard let chunks = WebPDemux(&data) else { return nil }
        defer { WebPDemuxDelete(chunks) }
        var found = WebPChunkIterator()
        guard WebPDemuxGetChunk(chunks, name, 1, &found) != 0 else { return nil }
        defer { WebPDemuxReleaseChunkIterator(&found) }
        return copied(found.chunk.bytes, count: found.chunk.size)
    }
}
