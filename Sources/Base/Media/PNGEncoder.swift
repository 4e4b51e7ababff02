import CCodecs
import Pixels

/// Writes PNG files by the Up filter, then deflate. An opaque 8-bit frame is stored as RGB.
final class PNGEncoder: FrameEncoder {
    private let size: PixelSize
    private let samples: SampleType
    /// Nil where speed matters more than size.
    private let compressor: OpaquePointer?
    private let quick = QuickDeflate()
    private let filtered: UnsafeMutableBufferPointer<UInt8>
    private let file: UnsafeMutableRawBufferPointer
    private let zeros: UnsafeMutableBufferPointer<UInt8>
    private var stride: Int { size.width * samples.bytesPerPixel }

    init(size: PixelSize, samples: SampleType, packsTightly: Bool = false) {
        (self.size, self.samples) = (size, samples)
        compressor = packsTightly ? libdeflate_alloc_compressor(6) : nil
        // The packing of RGB rows stores four bytes for each three.
        filtered = .allocate(capacity: (samples.bytesPerPixel * size.width + 1) * size.height + 4)
        file = .allocate(byteCount: QuickDeflate.bound(filtered.count) + 1024, alignment: 16)
        zeros = .allocate(capacity: samples.bytesPerPixel * size.width)
        zeros.initialize(repeating: 0)
    }

    deinit {
        libdeflate_free_compressor(compressor)
        filtered.deallocate()
        file.deallocate()
        zeros.deallocate()
    }

    func encode(_ pixels: UnsafeRawBufferPointer, comment: String?) -> [UnsafeRawBufferPointer] {
        let source = pixels.baseAddress!.assumingMemoryBound(to: UInt8.self)
        let isOpaque = samples == .byte && filterOpaque(source)
        for y in 0..<(isOpaque ? 0 : size.height) {
            filtered[y * (stride + 1)] = PNG.upFilter
            subtractRow(y, of: source, into: filtered.baseAddress! + y * (stride + 1) + 1)
        }
        let start = PNG.start(size: size, samples: samples, hasAlpha: !isOpaque, comment: comment)
        let (body, rowBytes) = (start.count + 8, isOpaque ? 3 * size.width : stride)
        let rows = UnsafeRawBufferPointer(start: filtered.baseAddress, count: (rowBytes + 1) * size.height)
        let count =
            compressor.map {
                libdeflate_zlib_compress($0, rows.baseAddress, rows.count, file.baseAddress! + body, file.count - body)
            }
            ?? quick.compress(rows, into: file.baseAddress! + body)
        file.copyBytes(from: start + PNG.word(count) + "IDAT".utf8)
        let end = PNG.word(libdeflate_crc32(0, file.baseAddress! + body - 4, count + 4)) + PNG.chunk("IEND", [])
        UnsafeMutableRawBufferPointer(rebasing: file[(body + count)...]).copyBytes(from: end)
        return [UnsafeRawBufferPointer(rebasing: file[..<(body + count + end.count)])]
    }

    /// Filters to RGB. Gives up at the first row with a pixel that is not opaque.
    private func filterOpaque(_ pixels: UnsafePointer<UInt8>) -> Bool {
        withUnsafeTemporaryAllocation(of: UInt32.self, capacity: size.width) { row in
            let (row, width) = (row.baseAddress!, size.width)
            for y in 0..<size.height {
                subtractRow(y, of: pixels, into: UnsafeMutableRawPointer(row).assumingMemoryBound(to: UInt8.self))
                // Opaque rows differ by nothing in alpha, and the first differs from nothing by 255.
                let expected: UInt32 = y == 0 ? 0xFF00_0000 : 0
                var stray: UInt32 = 0
                for x in 0..<width { stray |= row[x] ^ expected }
                if stray >> 24 != 0 { return false }
                let out = UnsafeMutableRawPointer(filtered.baseAddress! + y * (3 * width + 1))
                out.storeBytes(of: PNG.upFilter, as: UInt8.self)
                for x in 0..<width { out.storeBytes(of: row[x], toByteOffset: 1 &+ 3 &* x, as: UInt32.self) }
            }
            return true
        }
    }

    /// Row `y` from the top, less the row above it.
    private func subtractRow(_ y: Int, of pixels: UnsafePointer<UInt8>, into out: UnsafeMutablePointer<UInt8>) {
        let row = pixels + (size.height - 1 - y) * stride
        PNG.subtract(
            y > 0 ? row + stride : UnsafePointer(zeros.baseAddress!), from: row, count: stride, samples: samples,
            into: out)
    }
}

extension Picture {
    /// The first layer as an 8-bit PNG file, packed more tightly than a recording can afford.
    package func png(comment: String? = nil) -> [UInt8] {
        let encoder = PNGEncoder(size: size, samples: .byte, packsTightly: true)
        return withExtendedLifetime(encoder) {
            bytes.withUnsafeBytes { Array(encoder.encode($0, comment: comment)[0]) }
        }
    }
}
