import Pixels

/// The rows as they are, from the top. Nothing is copied.
final class RawEncoder: FrameEncoder {
    private let size: PixelSize

    init(size: PixelSize) { self.size = size }

    func encode(_ pixels: UnsafeRawBufferPointer, comment: String?) -> [UnsafeRawBufferPointer] {
        let stride = pixels.count / size.height
        return (0..<size.height).reversed().map {
            UnsafeRawBufferPointer(start: pixels.baseAddress! + $0 * stride, count: stride)
        }
    }
}

/// Planar Y′CbCr by the BT.709 matrix, in the limited range. Halved chroma is the mean of each 2×2.
final class YUVEncoder: FrameEncoder {
    private let size: PixelSize
    private let chroma: PixelSize
    private let start: Int
    private let frame: UnsafeMutableBufferPointer<UInt8>

    init(size: PixelSize, hasFullChroma: Bool, prefix: String) {
        (self.size, start) = (size, prefix.utf8.count)
        chroma = hasFullChroma ? size : PixelSize((size.width + 1) / 2, (size.height + 1) / 2)
        frame = .allocate(capacity: start + size.count + 2 * chroma.count)
        _ = frame.initialize(from: prefix.utf8)
    }

    deinit { frame.deallocate() }

    func encode(_ pixels: UnsafeRawBufferPointer, comment: String?) -> [UnsafeRawBufferPointer] {
        let (width, luma) = (size.width, frame.baseAddress! + start)
        func row(_ y: Int) -> UnsafePointer<UInt32> {
            pixels.baseAddress!.assumingMemoryBound(to: UInt32.self)
                + size.index(x: 0, fromTop: min(y, size.height - 1))
        }
        for y in 0..<size.height {
            let (source, out) = (row(y), luma + y * width)
            for x in 0..<width {
                let (r, g, b) = (source[x] & 255, source[x] &>> 8 & 255, source[x] &>> 16 & 255)
                out[x] = UInt8(truncatingIfNeeded: (11966 &* r &+ 40254 &* g &+ 4064 &* b &+ 0x10_8000) &>> 16)
            }
        }
        let step = chroma == size ? 0 : 1
        for y in 0..<chroma.height {
            let (upper, lower) = (row(y << step), row(y << step + step))
            let (blue, red) = (
                luma + size.count + y * chroma.width, luma + size.count + chroma.count + y * chroma.width
            )
            @inline(__always) func convert(_ x: Int, from left: Int, _ right: Int) {
                let (p, q, s, t) = (upper[left], upper[right], lower[left], lower[right])
                let outer = p & 0xFF_00FF &+ q & 0xFF_00FF &+ s & 0xFF_00FF &+ t & 0xFF_00FF
                let (r, g, b) = (
                    outer & 0xFFFF, (p & 0xFF00 &+ q & 0xFF00 &+ s & 0xFF00 &+ t & 0xFF00) &>> 8, outer &>> 16
                )
                blue[x] = UInt8(truncatingIfNeeded: (28784 &* b &- 6596 &* r &- 22188 &* g &+ 0x202_0000) &>> 18)
                red[x] = UInt8(truncatingIfNeeded: (28784 &* r &- 26145 &* g &- 2639 &* b &+ 0x202_0000) &>> 18)
            }
            if step == 0 {
                for x in 0..<width { convert(x, from: x, x) }
            } else {
                for x in 0..<width / 2 { convert(x, from: 2 &* x, 2 &* x &+ 1) }
                if width & 1 == 1 { convert(width / 2, from: width - 1, width - 1) }
            }
        }
        return [UnsafeRawBufferPointer(frame)]
    }
}
