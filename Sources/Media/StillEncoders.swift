import CCodecs
import Diagnostics
import Glibc
import Pixels

final class JPEGEncoder: FrameEncoder {
    private let size: PixelSize
    private let quality: Int
    private let compressor = tjInitCompress()
    private var file: UnsafeMutablePointer<UInt8>?
    private var capacity: UInt = 0
    private let head = UnsafeMutableRawBufferPointer.allocate(byteCount: 256, alignment: 1)

    init(size: PixelSize, quality: Int) { (self.size, self.quality) = (size, quality) }

    deinit {
        tjFree(file)
        tjDestroy(compressor)
        head.deallocate()
    }

    func encode(_ pixels: UnsafeRawBufferPointer, comment: String?) throws -> [UnsafeRawBufferPointer] {
        let (width, height) = (Int32(size.width), Int32(size.height))
        // Shaders draw thin coloured lines, so colour is kept for every pixel.
        guard
            tjCompress2(
                compressor, pixels.baseAddress?.assumingMemoryBound(to: UInt8.self), width, 0, height,
                TJPF_RGBX.rawValue, &file, &capacity,
                Int32(TJSAMP_444.rawValue), Int32(quality), TJFLAG_BOTTOMUP | TJFLAG_ACCURATEDCT) == 0
        else { throw Diagnostic("encoder", "cannot encode a JPEG: \(String(cString: tjGetErrorStr2(compressor)))") }
        let whole = UnsafeRawBufferPointer(start: file, count: Int(capacity))
        guard let text = comment?.utf8.prefix(200) else { return [whole] }
        // A comment segment goes after the start marker and the JFIF segment, which must come first.
        head.copyBytes(from: whole[..<20] + [0xFF, 0xFE, 0, UInt8(text.count + 2)] + text)
        return [
            UnsafeRawBufferPointer(rebasing: head[..<(24 + text.count)]),
            UnsafeRawBufferPointer(rebasing: whole[20...]),
        ]
    }
}

/// 32-bit floats, exactly as the shader wrote them.
final class EXREncoder: FrameEncoder {
    private let size: PixelSize
    private let planes: UnsafeMutablePointer<Float>
    private var file: UnsafeMutablePointer<UInt8>?

    init(size: PixelSize) {
        self.size = size
        planes = .allocate(capacity: 4 * size.count)
    }

    deinit {
        planes.deallocate()
        free(file)
    }

    func encode(_ pixels: UnsafeRawBufferPointer, comment: String?) throws -> [UnsafeRawBufferPointer] {
        // The format wants its channels in the order of their names: A, B, G, R.
        for y in 0..<size.height {
            for x in 0..<size.width {
                let colour = pixels.loadUnaligned(fromByteOffset: 16 * size.index(x: x, fromTop: y), as: Colour.self)
                for plane in 0..<4 { planes[plane * size.count + y * size.width + x] = colour[3 - plane] }
            }
        }
        var owned: [UnsafeMutableRawPointer] = []
        defer { for pointer in owned { pointer.deallocate() } }
        func stored<T>(_ values: [T]) -> UnsafeMutablePointer<T> {
            let pointer = UnsafeMutablePointer<T>.allocate(capacity: values.count)
            pointer.initialize(from: values, count: values.count)
            owned.append(pointer)
            return pointer
        }
        func name<T>(_ field: inout T, _ text: String) {
            withUnsafeMutableBytes(of: &field) { $0.copyBytes(from: text.utf8) }
        }
        var (header, image) = (EXRHeader(), EXRImage())
        (header.num_channels, header.compression_type) = (4, TINYEXR_COMPRESSIONTYPE_ZIP)
        header.channels = stored(
            ["A", "B", "G", "R"].map { letter in
                var channel = EXRChannelInfo()
                name(&channel.name, letter)
                return channel
            })
        header.pixel_types = stored(Array(repeating: TINYEXR_PIXELTYPE_FLOAT, count: 4))
        header.requested_pixel_types = header.pixel_types
        if let comment {
            var attribute = EXRAttribute()
            name(&attribute.name, "comments")
            name(&attribute.type, "string")
            (attribute.value, attribute.size) = (stored(Array(comment.utf8)), Int32(comment.utf8.count))
            (header.custom_attributes, header.num_custom_attributes) = (stored([attribute]), 1)
        }
        (image.num_channels, image.width, image.height) = (4, Int32(size.width), Int32(size.height))
        image.images = stored(
            (0..<4).map { UnsafeMutableRawPointer(planes + $0 * size.count).assumingMemoryBound(to: UInt8.self) })
        free(exchange(&file, with: nil))
        let count = SaveEXRImageToMemory(&image, &header, &file, nil)
        guard count > 0 else { throw Diagnostic("encoder", "cannot encode an EXR file of \(size)") }
        return [UnsafeRawBufferPointer(start: file, count: count)]
    }
}
