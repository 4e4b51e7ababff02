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
    /// Fractions from 0 to 1, of more bits than 8.
    case r16, rg16, rgba16
    case rgb10a2 = "rgb10_a2"
    case r8i, rg8i, rgba8i, r16i, rg16i, rgba16i, r32i, rg32i, rgba32i
    case r8ui, rg8ui, rgba8ui, r16ui, rg16ui, rgba16ui, r32ui, rg32ui, rgba32ui

    package var channels: Int { self == .depth || rawValue.contains("rgb") ? 4 : rawValue.hasPrefix("rg") ? 2 : 1 }
    package var channelBits: Int { self == .rgb10a2 ? 10 : Int(rawValue.filter(\.isNumber)) ?? 32 }
    /// What a shader reads from it.
    package var scalar: ValueType.Scalar { rawValue.hasSuffix("ui") ? .uint : rawValue.hasSuffix("i") ? .int : .float }
    package var isInteger: Bool { scalar != .float }
    package var hasFineFractions: Bool { self == .r16 || self == .rg16 || self == .rgba16 || self == .rgb10a2 }
    /// Whether what is blended into it is first held between 0 and 1.
    package var clamps: Bool { channelBits == 8 || hasFineFractions }

    package var rounding: TexelRounding {
        let bits = self == .srgba8 ? 32 : channelBits
        let channel: TexelRounding.Channel =
            switch (scalar, bits) {
            case (_, 32): .word
            case (.int, _): .signed(greatest: 1 << (bits - 1) - 1)
            case (.uint, _): .unsigned(greatest: 1 << bits - 1)
            case (_, 8): .byte
            case (_, 10): .fraction(steps: Colour(1023, 1023, 1023, 3))
            default: hasFineFractions ? .fraction(steps: Colour(repeating: 65535)) : .half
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
