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

/// From 8-bit R′G′B′ to limited-range Y′CbCr, in 65,536ths. The chroma weights that are named here are subtracted.
struct YUVMatrix {
    let luma: (r: UInt32, g: UInt32, b: UInt32)
    let blue: (r: UInt32, g: UInt32)
    let red: (g: UInt32, b: UInt32)

    static let bt709 = YUVMatrix(luma: (11966, 40254, 4064), blue: (6596, 22188), red: (26145, 2639))
    static let bt601 = YUVMatrix(luma: (16829, 33039, 6416), blue: (9714, 19070), red: (24103, 4681))
}

/// Planar Y′CbCr in the limited range. Halved chroma is the mean of each 2×2. Alpha is a fourth plane, in the full range.
final class YUVEncoder: FrameEncoder {
    private let matrix: YUVMatrix
    private let size: PixelSize
    private let chroma: PixelSize
    private let hasAlpha: Bool
    private let start: Int
    private let frame: UnsafeMutableBufferPointer<UInt8>

    init(size: PixelSize, matrix: YUVMatrix, hasFullChroma: Bool, hasAlpha: Bool = false, prefix: String) {
        self.hasAlpha = hasAlpha
        self.matrix = matrix
        (self.size, start) = (size, prefix.utf8.count)
        chroma = hasFullChroma ? size : PixelSize((size.width + 1) / 2, (size.height + 1) / 2)
        frame = .allocate(capacity: start + (hasAlpha ? 2 : 1) * size.count + 2 * chroma.count)
        _ = frame.initialize(from: prefix.utf8)
    }

    deinit { frame.deallocate() }

    func encode(_ pixels: UnsafeRawBufferPointer, comment: String?) -> [UnsafeRawBufferPointer] {
        let (width, luma) = (size.width, frame.baseAddress! + start)
        let matrix = self.matrix
        func row(_ y: Int) -> UnsafePointer<UInt32> {
            pixels.baseAddress!.assumingMemoryBound(to: UInt32.self)
                + size.index(x: 0, fromTop: min(y, size.height - 1))
        }
        for y in 0..<size.height {
            let (source, out) = (row(y), luma + y * width)
            for x in 0..<width {
                let (r, g, b) = (source[x] & 255, source[x] &>> 8 & 255, source[x] &>> 16 & 255)
                let sum: UInt32 = matrix.luma.r &* r &+ matrix.luma.g &* g &+ matrix.luma.b &* b
                out[x] = UInt8(truncatingIfNeeded: (sum &+ 0x10_8000) &>> 16)
            }
        }
        for y in 0..<size.height where hasAlpha {
            let source = row(y)
            let out = luma + size.count + 2 * chroma.count + y * width
            for x in 0..<width { out[x] = UInt8(truncatingIfNeeded: source[x] &>> 24) }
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
                let cb: UInt32 = 28784 &* b &- matrix.blue.r &* r &- matrix.blue.g &* g
                let cr: UInt32 = 28784 &* r &- matrix.red.g &* g &- matrix.red.b &* b
                blue[x] = UInt8(truncatingIfNeeded: (cb &+ 0x202_0000) &>> 18)
                red[x] = UInt8(truncatingIfNeeded: (cr &+ 0x202_0000) &>> 18)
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
