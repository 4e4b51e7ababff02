import Pixels

/// How an image holds its texels. The raw values are GLSL's format qualifiers.
///
/// In a `Colour`, a texel of an integer format is the bits of its integers.
package enum TexelFormat: String, CaseIterable, Sendable {
    case rgba8, rgba16f, rgba32f
    /// Bytes that are decoded from sRGB to linear when sampled.
    case srgba8
    /// Depth, with 8 bits of stencil.
    case depth
    case r8, rg8, r16f, rg16f, r32f, rg32f
    case r8i, rg8i, rgba8i, r16i, rg16i, rgba16i, r32i, rg32i, rgba32i
    case r8ui, rg8ui, rgba8ui, r16ui, rg16ui, rgba16ui, r32ui, rg32ui, rgba32ui

    package var channels: Int { self == .depth || rawValue.contains("rgba") ? 4 : rawValue.hasPrefix("rg") ? 2 : 1 }
    package var channelBits: Int { Int(rawValue.filter(\.isNumber)) ?? 32 }
    /// What a shader reads from it.
    package var scalar: ValueType.Scalar { rawValue.hasSuffix("ui") ? .uint : rawValue.hasSuffix("i") ? .int : .float }
    package var isInteger: Bool { scalar != .float }

    package var rounding: TexelRounding {
        let bits = self == .srgba8 ? 32 : channelBits
        let channel: TexelRounding.Channel =
            switch (scalar, bits) {
            case (_, 32): .word
            case (.int, _): .signed(greatest: 1 << (bits - 1) - 1)
            case (.uint, _): .unsigned(greatest: 1 << bits - 1)
            case (_, 8): .byte
            default: .half
            }
        return TexelRounding(channel, channels: channels, isInteger: isInteger)
    }

    /// The texel whose channels are these numbers.
    package func texel(of numbers: Colour) -> Colour {
        isInteger ? numbers.eachChannel { Float(bitPattern: scalar.word(Double($0))) } : numbers
    }

    /// The reverse. Integers beyond 2²⁴ are rounded.
    package func numbers(in picture: Picture) -> Picture {
        guard isInteger else { return picture }
        let scalar = scalar
        let colours = picture.colours.map { $0.eachChannel { Float(scalar.value(of: $0.bitPattern)) } }
        return Picture(size: picture.size, layers: picture.layers, colours: colours)
    }
}

extension Colour {
    fileprivate func eachChannel(_ change: (Float) -> Float) -> Colour {
        Colour(change(x), change(y), change(z), change(w))
    }
}

extension ValueType.Scalar {
    /// The number that these 32 bits stand for.
    package func value(of word: UInt32) -> Double {
        isReal ? Double(Float(bitPattern: word)) : self == .int ? Double(Int32(bitPattern: word)) : Double(word)
    }
}
