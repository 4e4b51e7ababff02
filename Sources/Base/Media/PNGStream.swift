import CCodecs
import Diagnostics
import Pixels
import Platform

/// Writes an RGBA PNG of any size, a band of rows at a time. libdeflate cannot leave a stream open, so this uses zlib:
/// each core deflates a slice on its own and ends it on a byte, and the slices join into one stream.
package final class PNGStream {
    private let file: PendingFile
    private let stride: Int
    private let samples: SampleType
    private var rowAbove: [UInt8]
    private var checksum = adler32(0, nil, 0)

    package init(size: PixelSize, samples: SampleType, to path: String) throws {
        (file, stride, self.samples) = (try PendingFile(path), size.width * samples.bytesPerPixel, samples)
        rowAbove = Array(repeating: 0, count: stride)
        try PNG.start(size: size, samples: samples, hasAlpha: true, comment: nil).withUnsafeBytes(file.write)
        try write(PNG.chunk("IDAT", [0x78, 0x01]))
    }

    /// Whole rows, from the top.
    package func append(_ band: [UInt8]) throws {
        let (rows, rowsPerSlice) = (band.count / stride, max(1, (1 << 20) / stride))
        let slices = parallelMap(count: (rows + rowsPerSlice - 1) / rowsPerSlice, grain: 1) { slice in
            deflated(band, rows: slice * rowsPerSlice..<min(rows, (slice + 1) * rowsPerSlice))
        }
        for slice in slices {
            guard let slice else { throw Diagnostic(.encoder, "zlib is out of memory") }
            checksum = adler32_combine(checksum, slice.checksum, slice.length)
            try write(slice.chunk)
        }
        rowAbove = Array(band.suffix(stride))
    }

    package func finish() throws {
        // An empty final block, then the checksum.
        try write(PNG.chunk("IDAT", [0x03, 0x00] + PNG.word(checksum)) + PNG.chunk("IEND", []))
        try file.commit()
    }

    private func write(_ bytes: [UInt8]) throws { try bytes.withUnsafeBytes(file.write) }

    private func deflated(_ band: [UInt8], rows: Range<Int>) -> (chunk: [UInt8], checksum: UInt, length: Int)? {
        var filtered = [UInt8](repeating: PNG.upFilter, count: rows.count * (stride + 1))
        var packed = [UInt8](repeating: 0, count: Int(compressBound(UInt(filtered.count))) + 64)
        var stream = z_stream()
        let count: Int? = withUnsafeMutablePointer(to: &stream) { stream in
            guard
                deflateInit2_(
                    stream, 1, Z_DEFLATED, -15, 8, Z_DEFAULT_STRATEGY, ZLIB_VERSION, Int32(MemoryLayout<z_stream>.size))
                    == Z_OK
            else { return nil }
            defer { deflateEnd(stream) }
            return filtered.withUnsafeMutableBufferPointer { filtered in
                band.withUnsafeBufferPointer { band in
                    rowAbove.withUnsafeBufferPointer { first in
                        for y in rows {
                            let row = band.baseAddress! + y * stride
                            PNG.subtract(
                                y == 0 ? first.baseAddress! : row - stride, from: row, count: stride, samples: samples,
                                into: filtered.baseAddress! + (y - rows.lowerBound) * (stride + 1) + 1)
                        }
                    }
                }
                return packed.withUnsafeMutableBufferPointer { packed in
                    (stream.pointee.next_in, stream.pointee.avail_in) = (filtered.baseAddress, UInt32(filtered.count))
                    (stream.pointee.next_out, stream.pointee.avail_out) = (packed.baseAddress, UInt32(packed.count))
                    return deflate(stream, Z_SYNC_FLUSH) == Z_OK ? Int(stream.pointee.total_out) : nil
                }
            }
        }
        return count.map {
            (
                PNG.chunk("IDAT", Array(packed[..<$0])), UInt(libdeflate_adler32(1, filtered, filtered.count)),
                filtered.count
            )
        }
    }
}
