import Compare
import Pixels

extension Picture {
    /// How many layers `sheet` puts in a row.
    var sheetColumns: Int { Int(Double(layers).squareRoot().rounded(.up)) }

    var sheetSize: PixelSize {
        PixelSize(size.width * sheetColumns, size.height * ((layers + sheetColumns - 1) / sheetColumns))
    }

    /// Every layer in one picture, in reading order.
    var sheet: Picture {
        guard layers > 1 else { return self }
        let (all, whole, columns) = (colours, sheetSize, sheetColumns)
        var tiled = [Colour](repeating: .zero, count: whole.count)
        for index in all.indices {
            let (layer, (x, y)) = (index / size.count, size.positionFromTop(of: index % size.count))
            let (left, top) = (layer % columns * size.width, layer / columns * size.height)
            tiled[whole.index(x: left + x, fromTop: top + y)] = all[index]
        }
        return Picture(size: whole, colours: tiled)
    }

    /// Whether 8 bits a channel would lose something.
    var needsFloats: Bool {
        guard case .floats(let colours) = texels else { return false }
        return colours.contains { Colour(bytes: $0.bytes) != $0 }
    }

    /// Each texel's bytes (little-endian floats, or 8-bit channels), three to a picture. The pictures are opaque
    /// because a canvas premultiplies, which would corrupt any value read from under partial alpha.
    func bytePlanes(floats: Bool) -> [Picture] {
        let raw = floats ? colours.withUnsafeBytes { Array($0) } : bytes
        let texelBytes = floats ? 16 : 4
        return stride(from: 0, to: texelBytes, by: 3).map { first in
            var plane = [UInt8](repeating: 255, count: 4 * size.count)
            for pixel in 0..<size.count {
                for offset in 0..<min(3, texelBytes - first) {
                    plane[4 * pixel + offset] = raw[texelBytes * pixel + first + offset]
                }
            }
            return Picture(size: size, bytes: plane)
        }
    }

    /// From a mask, a veil that tints the marked pixels and darkens the others.
    func spotlight(in colour: Colour) -> Picture {
        let marked = colours.prefix(size.count).map { $0.x > 0.5 }
        let lit = marked.indices.filter { marked[$0] }
        var veil = [Colour](repeating: Colour(0, 0, 0, 0.78), count: size.count)
        // A few lone pixels would vanish when a large frame is scaled down, so they get a faint halo.
        let isSparse = 500 * lit.count < size.count
        let radius = isSparse ? min(12, max(size.width, size.height) / 200) : 0
        for pixel in lit where radius > 0 {
            let (x, y) = (pixel % size.width, pixel / size.width)
            for row in max(0, y - radius)...min(size.height - 1, y + radius) {
                for column in max(0, x - radius)...min(size.width - 1, x + radius) {
                    veil[row * size.width + column] = colour * Colour(1, 1, 1, 0.4)
                }
            }
        }
        for pixel in lit { veil[pixel] = colour * Colour(1, 1, 1, isSparse ? 1 : 0.6) }
        return Picture(size: size, colours: veil)
    }
}

extension PixelVerdicts {
    /// Enough to make the largest difference white, but never so little that an outlier hides all the others.
    var differenceGain: Int { Int(min(64, max(8, 255 / max(1, differences.max() ?? 0)))) }

    var amplifiedDifference: Picture {
        let gain = Float(differenceGain) / 255
        return Picture(
            size: cpu.size, layers: cpu.layers, colours: differences.map { Colour(SIMD3(repeating: $0 * gain), 1) })
    }
}
