import CCodecs
import Pixels
import Platform

/// Writes 8-bit PNG files of one size as fast as is worth it: the Up filter, then libdeflate at its fastest level.
/// It keeps its buffers from frame to frame, and serves one thread at a time.
package final class PNGEncoder {
    private let size: PixelSize
    private let compressor: OpaquePointer
    private let filtered: UnsafeMutableBufferPointer<UInt8>
    private let file: UnsafeMutableRawBufferPointer

    /// `level` is libdeflate's, from 1 to 12.
    package init(size: PixelSize, level: Int = 1) {
        self.size = size
        compressor = libdeflate_alloc_compressor(Int32(level))
        // The packing of RGB rows stores four bytes for each three.
        filtered = .allocate(capacity: (4 * size.width + 1) * size.height + 4)
        file = .allocate(byteCount: libdeflate_zlib_compress_bound(compressor, filtered.count) + 64, alignment: 16)
    }

    deinit {
        libdeflate_free_compressor(compressor)
        filtered.deallocate()
        file.deallocate()
    }

    /// `pixels` is RGBA with rows from the bottom. An opaque frame is stored as RGB.
    /// The result is valid until the next call.
    package func encode(_ pixels: UnsafeRawBufferPointer) -> UnsafeRawBufferPointer {
        var channels = 3
        if !filterOpaque(pixels.baseAddress!) {
            channels = 4
            filter(pixels.baseAddress!.assumingMemoryBound(to: UInt8.self))
        }
        var end = 0
        func append(_ bytes: some Collection<UInt8>) {
            UnsafeMutableRawBufferPointer(rebasing: file[end...]).copyBytes(from: bytes)
            end += bytes.count
        }
        func word(_ value: some BinaryInteger) -> [UInt8] { withUnsafeBytes(of: UInt32(value).bigEndian, Array.init) }
        func chunk(_ name: String, body: () -> Void) {
            let start = end + 4
            append(word(0) + name.utf8)
            body()
            file.storeBytes(of: UInt32(end - start - 4).bigEndian, toByteOffset: start - 4, as: UInt32.self)
            append(word(libdeflate_crc32(0, file.baseAddress! + start, end - start)))
        }
        append([0x89, 0x50, 0x4E, 0x47, 0x0D, 0x0A, 0x1A, 0x0A])
        chunk("IHDR") { append(word(size.width) + word(size.height) + [8, channels == 3 ? 2 : 6, 0, 0, 0]) }
        chunk("IDAT") {
            let count = (channels * size.width + 1) * size.height
            end += libdeflate_zlib_compress(
                compressor, filtered.baseAddress, count, file.baseAddress! + end, file.count - end)
        }
        chunk("IEND") {}
        return UnsafeRawBufferPointer(rebasing: file[..<end])
    }

    private func filter(_ pixels: UnsafePointer<UInt8>) {
        let stride = 4 * size.width
        for y in 0..<size.height {
            let out = filtered.baseAddress! + y * (stride + 1)
            out[0] = 2
            subtractRow(y, of: pixels, into: out + 1)
        }
    }

    /// Filters to RGB. Gives up at the first row with a pixel that is not opaque.
    private func filterOpaque(_ pixels: UnsafeRawPointer) -> Bool {
        withUnsafeTemporaryAllocation(of: UInt32.self, capacity: size.width) { row in
            let row = row.baseAddress!
            let width = size.width
            for y in 0..<size.height {
                subtractRow(
                    y, of: pixels.assumingMemoryBound(to: UInt8.self),
                    into: UnsafeMutableRawPointer(row).assumingMemoryBound(to: UInt8.self))
                // Opaque rows differ by nothing in alpha, and the first differs from nothing by 255.
                let expected: UInt32 = y == 0 ? 0xFF00_0000 : 0
                var stray: UInt32 = 0
                for x in 0..<width { stray |= row[x] ^ expected }
                if stray >> 24 != 0 { return false }
                let out = UnsafeMutableRawPointer(filtered.baseAddress! + y * (3 * width + 1))
                out.storeBytes(of: 2, as: UInt8.self)
                for x in 0..<width { out.storeBytes(of: row[x], toByteOffset: 1 &+ 3 &* x, as: UInt32.self) }
            }
            return true
        }
    }

    /// Row `y` from the top, less the row above it.
    private func subtractRow(_ y: Int, of pixels: UnsafePointer<UInt8>, into out: UnsafeMutablePointer<UInt8>) {
        let stride = 4 * size.width
        let row = pixels + (size.height - 1 - y) * stride
        guard y > 0 else { return out.update(from: row, count: stride) }
        let above = row + stride
        for index in 0..<stride { out[index] = row[index] &- above[index] }
    }
}

extension Picture {
    /// The first layer as a PNG file.
    package func png(level: Int = 6) -> [UInt8] {
        let encoder = PNGEncoder(size: size, level: level)
        return withExtendedLifetime(encoder) { bytes.withUnsafeBytes { Array(encoder.encode($0)) } }
    }
}
