import CCodecs
import Pixels

/// Makes PNG files of 8-bit frames that are filtered and compressed already.
package final class PNGWrapper: FrameEncoder {
    private let size: PixelSize
    /// What comes before the stream, and what follows it.
    private let ends = UnsafeMutableRawBufferPointer.allocate(byteCount: 1024, alignment: 1)

    package init(size: PixelSize) { self.size = size }

    deinit { ends.deallocate() }

    /// `frame` is two words, the bytes of a zlib stream and the channels of a pixel, and then that stream.
    package func encode(_ frame: UnsafeRawBufferPointer, comment: String?) -> [UnsafeRawBufferPointer] {
        let count = Int(frame.load(as: UInt32.self))
        let hasAlpha = frame.load(fromByteOffset: 4, as: UInt32.self) == 4
        let stream = UnsafeRawBufferPointer(rebasing: frame[8..<(8 + count)])
        let head =
            PNG.start(size: size, samples: .byte, hasAlpha: hasAlpha, comment: comment) + PNG.word(count) + "IDAT".utf8
        let check = libdeflate_crc32(libdeflate_crc32(0, "IDAT", 4), stream.baseAddress, count)
        let tail = PNG.word(check) + PNG.chunk("IEND", [])
        ends.copyBytes(from: head + tail)
        return [
            UnsafeRawBufferPointer(rebasing: ends[..<head.count]), stream,
            UnsafeRawBufferPointer(rebasing: ends[head.count..<(head.count + tail.count)]),
        ]
    }
}
