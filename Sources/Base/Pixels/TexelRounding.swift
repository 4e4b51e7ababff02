/// What an image keeps of a texel that is stored into it.
@usableFromInline package struct TexelRounding: Sendable {
    @usableFromInline package enum Channel: Equatable, Sendable {
        case byte, half
        /// From 0 to 1, in so many steps.
        case fraction(steps: Colour)
        /// All 32 bits.
        case word
        /// Integers are clamped.
        case signed(greatest: Int32)
        case unsigned(greatest: UInt32)
    }

    @usableFromInline package let channel: Channel
    @usableFromInline package let channels: Int
    /// As on the way out of a GPU's shader: a byte is rounded from the colour's first 12 bits, with a tie going down, and a
    /// float16 is rounded toward zero.
    @usableFromInline package var truncates = false
    /// The bits that a missing alpha reads as.
    @usableFromInline let one: UInt32

    package init(_ channel: Channel, channels: Int, isInteger: Bool) {
        self.channel = channel
        self.channels = channels
        one = isInteger ? 1 : Float(1).bitPattern
    }

    @inlinable @inline(__always) package func rounded(_ colour: Colour) -> Colour {
        var texel = colour
        switch channel {
        case .byte where truncates:
            texel = Colour(colour.x.cutToByte, colour.y.cutToByte, colour.z.cutToByte, colour.w.cutToByte)
        case .half where truncates:
            texel = Colour(colour.x.cutToHalf, colour.y.cutToHalf, colour.z.cutToHalf, colour.w.cutToHalf)
        case .byte: texel = colour.roundedToBytes
        case .half: texel = Colour(colour.x.halved, colour.y.halved, colour.z.halved, colour.w.halved)
        case .fraction(let steps): texel = colour.rounded(toSteps: steps)
        case .word: break
        case .signed, .unsigned:
            for index in 0..<4 { texel[index] = Float(bitPattern: rounded(bits: colour[index].bitPattern)) }
        }
        return channels == 4 ? texel : Colour(texel.x, channels == 2 ? texel.y : 0, 0, Float(bitPattern: one))
    }

    /// One channel.
    @inlinable @inline(__always) package func rounded(bits: UInt32) -> UInt32 {
        let value = Float(bitPattern: bits)
        return switch channel {
        case .byte: Colour(repeating: value).roundedToBytes.x.bitPattern
        case .half: value.halved.bitPattern
        case .fraction(let steps): Colour(repeating: value).rounded(toSteps: steps).x.bitPattern
        case .word: bits
        case .signed(let greatest): UInt32(bitPattern: max(min(Int32(bitPattern: bits), greatest), ~greatest))
        case .unsigned(let greatest): min(bits, greatest)
        }
    }
}

extension Colour {
    /// Clamped, with NaN as 0.
    @inlinable func rounded(toSteps steps: Colour) -> Colour {
        let positive = Colour.zero.replacing(with: self, where: self .> 0)
        return (Colour.one.replacing(with: positive, where: positive .< 1) * steps + 0x1p23 - 0x1p23) / steps
    }
}

extension Float {
    @inlinable @inline(__always) var cutToByte: Float {
        let fixed = Int32((self > 0 ? self < 1 ? self : 1 : 0) * 4096)
        return Float((fixed &* 255 &+ 2047) &>> 12) / 255
    }

    @inlinable @inline(__always) var cutToHalf: Float {
        guard isFinite else { return self }
        guard magnitude >= 0x1p-14 else { return Float(Int32(self * 0x1p24)) * 0x1p-24 }
        return Float(signOf: self, magnitudeOf: Swift.min(Float(bitPattern: magnitude.bitPattern & ~0x1FFF), 65504))
    }

    /// Rounded to 16 bits. Without an instruction for that, `Float16` costs two calls.
    @inlinable @inline(__always) var halved: Float {
        guard magnitude < 65520 else { return Float(Float16(self)) }
        // Beside 1.5·2¹³ times its power of two, a sum keeps 11 of its bits; and no step is under 2⁻²⁴.
        let power = Float(bitPattern: Swift.max(bitPattern & 0x7F80_0000, Float(0x1p-14).bitPattern))
        let shift = power * 0x1.8p13
        return Float(signOf: self, magnitudeOf: (magnitude + shift) - shift)
    }
}
