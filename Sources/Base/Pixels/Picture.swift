// Images in memory, and the three conventions that every other target relies on:
//
// - Rows run bottom to top, as in GL. Decoders and encoders flip them at the edge.
// - Values are what the shader wrote or the file held: sRGB-encoded for display, never converted on the way.
// - Alpha is straight, not premultiplied.

import Diagnostics
import Glibc

@usableFromInline package typealias Colour = SIMD4<Float>

@usableFromInline package struct PixelSize: Hashable, Sendable, CustomStringConvertible {
    @usableFromInline package var width: Int
    @usableFromInline package var height: Int

    @inlinable package init(_ width: Int, _ height: Int) {
        self.width = width
        self.height = height
    }

    @inlinable package var count: Int { width * height }
    @usableFromInline package var description: String { "\(width)x\(height)" }

    /// Refuses a size beyond the limits.
    package func checked(as what: String) throws -> PixelSize {
        guard width >= 1, height >= 1, max(width, height) <= Limits.imageSide, count <= Limits.imagePixels else {
            throw Diagnostic(
                .badSize,
                "\(what) is \(self); each side must be from 1 to \(Limits.imageSide), "
                    + "with at most \(Limits.imagePixels) pixels in all")
        }
        return self
    }

    /// The index of the pixel that users call (x, y), counting from the top left.
    @inlinable package func index(x: Int, fromTop y: Int) -> Int { (height - 1 - y) * width + x }

    @inlinable package func positionFromTop(of index: Int) -> (x: Int, y: Int) {
        (index % width, height - 1 - index / width)
    }
}

/// RGBA texels: one image, the six faces of a cube (+x, −x, +y, −y, +z, −z) or the slices of a volume.
package struct Picture: Sendable, Equatable {
    package enum Texels: Sendable, Equatable {
        case bytes([UInt8])
        case floats([Colour])
    }

    package let size: PixelSize
    package let layers: Int
    package let texels: Texels
    /// Its own mip levels from 1 on, if it has any.
    package var smallerLevels: [Picture] = []

    package init(size: PixelSize, layers: Int = 1, bytes: [UInt8]) {
        precondition(bytes.count == 4 * size.count * layers)
        self.size = size
        self.layers = layers
        texels = .bytes(bytes)
    }

    package init(size: PixelSize, layers: Int = 1, colours: [Colour]) {
        precondition(colours.count == size.count * layers)
        self.size = size
        self.layers = layers
        texels = .floats(colours)
    }

    package var colours: [Colour] {
        switch texels {
        case .floats(let colours): colours
        case .bytes(let bytes):
            bytes.withUnsafeBytes { raw in
                (0..<bytes.count / 4).map { Colour(bytes: raw.loadUnaligned(fromByteOffset: 4 * $0, as: SIMD4.self)) }
            }
        }
    }

    package var bytes: [UInt8] {
        switch texels {
        case .bytes(let bytes): bytes
        case .floats(let colours):
            Array(unsafeUninitializedCapacity: 4 * colours.count) { bytes, count in
                let raw = UnsafeMutableRawPointer(bytes.baseAddress)
                for (index, colour) in colours.enumerated() {
                    raw?.storeBytes(of: colour.bytes, toByteOffset: 4 &* index, as: SIMD4<UInt8>.self)
                }
                count = 4 * colours.count
            }
        }
    }

    package subscript(x x: Int, fromTop y: Int) -> Colour { self[size.index(x: x, fromTop: y)] }

    package subscript(index: Int) -> Colour {
        switch texels {
        case .floats(let colours): return colours[index]
        case .bytes(let bytes): return Colour(bytes: SIMD4(bytes[4 * index..<4 * index + 4]))
        }
    }

    /// A picture of `size` whose pixel i, in every layer, is this one's pixel `source(i)`.
    package func rearranged(to newSize: PixelSize, source: (Int) -> Int) -> Picture {
        let indices = (0..<layers).flatMap { layer in (0..<newSize.count).map { layer * size.count + source($0) } }
        switch texels {
        case .floats(let colours): return Picture(size: newSize, layers: layers, colours: indices.map { colours[$0] })
        case .bytes(let bytes):
            let words = bytes.withUnsafeBytes { raw in
                indices.map { raw.loadUnaligned(fromByteOffset: 4 * $0, as: UInt32.self) }
            }
            return Picture(size: newSize, layers: layers, bytes: words.withUnsafeBytes { Array($0) })
        }
    }

    package var flipped: Picture {
        func flip<T>(_ old: [T]) -> [T] {
            let stride = old.count / max(1, size.height * layers)
            var new: [T] = []
            new.reserveCapacity(old.count)
            for layer in 0..<layers {
                for row in (layer * size.height..<(layer + 1) * size.height).reversed() {
                    new += old[row * stride..<(row + 1) * stride]
                }
            }
            return new
        }
        switch texels {
        case .bytes(let bytes): return Picture(size: size, layers: layers, bytes: flip(bytes))
        case .floats(let colours): return Picture(size: size, layers: layers, colours: flip(colours))
        }
    }
}

extension Colour {
    /// As linear light, if this is in sRGB. Alpha stays.
    package var decodedFromSRGB: Colour {
        func light(_ value: Float) -> Float { value <= 0.04045 ? value / 12.92 : powf((value + 0.055) / 1.055, 2.4) }
        return Colour(light(x), light(y), light(z), w)
    }

    /// The reverse.
    package var encodedAsSRGB: Colour {
        func code(_ light: Float) -> Float { light <= 0.0031308 ? 12.92 * light : 1.055 * powf(light, 1 / 2.4) - 0.055 }
        return Colour(code(x), code(y), code(z), w)
    }

    @inlinable package init(bytes: SIMD4<UInt8>) {
        self = Colour(Float(bytes.x), Float(bytes.y), Float(bytes.z), Float(bytes.w)) / 255
    }

    /// As GL stores it in an 8-bit image: clamped and rounded, with NaN as 0.
    @inlinable package var bytes: SIMD4<UInt8> {
        let bits = unsafeBitCast(shiftedBytes, to: SIMD16<UInt8>.self)
        return SIMD4<UInt8>(bits[0], bits[4], bits[8], bits[12])
    }

    /// As an image of bytes holds it.
    @inlinable @inline(__always) package var roundedToBytes: Colour {
        func rounded(_ value: Float) -> Float {
            ((value > 0 ? value < 1 ? value : 1 : 0) * 255 + 0x1p23 - 0x1p23) / 255
        }
        return Colour(rounded(x), rounded(y), rounded(z), rounded(w))
    }

    /// The bytes plus 2²³. That sum rounds each to the nearest whole number, and leaves it in the low bits.
    @inlinable @inline(__always) package var shiftedBytes: Colour {
        let positive = Colour.zero.replacing(with: self, where: self .> 0)
        return Colour.one.replacing(with: positive, where: positive .< 1) * 255 + 0x1p23
    }
}
