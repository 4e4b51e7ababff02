import Pixels

/// Half floats, interpolated as integers.
struct BC6H {
    private typealias Endpoints = InlineArray<4, SIMD4<Int32>>

    let isSigned: Bool

    func decode(_ block: UInt128) -> Block<Colour> {
        var bits = BlockBits(remaining: block)
        var modeNumber: Int32 = bits.take(2)
        if modeNumber >= 2 { modeNumber |= bits.take(3) << 2 }
        guard let mode = BC6HMode.byNumber[Int(modeNumber)] else { return Block(repeating: Colour(0, 0, 0, 1)) }
        let endpoints: Endpoints = takeEndpoints(from: &bits, mode: mode)
        let isDivided: Bool = mode.subsets == 2
        let partition = Partition(subsetCount: mode.subsets, number: Int(bits.take(isDivided ? 5 : 0)))
        let weights: Block<Int32> = bits.takeWeights(bits: isDivided ? 3 : 4, partition: partition)
        return Block { texel in
            let first: Int = 2 * partition.subset(of: texel)
            let mixed = interpolated(endpoints[first], endpoints[first + 1], weights: SIMD4(repeating: weights[texel]))
            return Colour(float(mixed.x), float(mixed.y), float(mixed.z), 1)
        }
    }

    private func takeEndpoints(from bits: inout BlockBits, mode: BC6HMode) -> Endpoints {
        var stored = Endpoints(repeating: .zero)
        for field in mode.fields { stored[field.endpoint][field.channel] |= bits.take(field.count) &<< field.lowestBit }
        var endpoints = Endpoints(repeating: .zero)
        for index in 0..<2 * mode.subsets {
            for channel in 0..<3 {
                var value: Int32 = stored[index][channel]
                if index > 0, let deltaBits = mode.deltaBits {
                    value = stored[0][channel] + value.signExtended(from: deltaBits[channel])
                }
                endpoints[index][channel] = unquantized(value, bits: mode.endpointBits)
            }
        }
        return endpoints
    }

    /// The lowest `bits` of `value`, scaled to 16.
    private func unquantized(_ value: Int32, bits: Int) -> Int32 {
        guard isSigned else { return scaled(value & (1 << bits - 1), from: bits, to: 16) }
        let signed: Int32 = value.signExtended(from: bits)
        return signed.signum() * scaled(abs(signed), from: bits - 1, to: 15)
    }

    /// The two ends of the range stay the ends. Any other value goes to the middle of its step.
    private func scaled(_ magnitude: Int32, from bits: Int, to fullBits: Int) -> Int32 {
        if bits == fullBits || magnitude == 0 { return magnitude }
        if magnitude >= 1 << bits - 1 { return 1 << fullBits - 1 }
        return (2 * magnitude + 1) << (fullBits - bits - 1)
    }

    /// The factor 31 takes the greatest value to the greatest finite half float.
    private func float(_ value: Int32) -> Float {
        let halfBits: Int32 = (abs(value) * 31) >> (isSigned ? 5 : 6)
        let magnitude = Float(Float16(bitPattern: UInt16(halfBits)))
        return value < 0 ? -magnitude : magnitude
    }
}
