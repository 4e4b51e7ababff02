enum BC7 {
    private struct Mode {
        var subsets: Int
        var partitionBits: Int = 0
        var rotationBits: Int = 0
        /// One bit may give the second indices to colour, and the first to alpha.
        var selectorBits: Int = 0
        var colourBits: Int
        var alphaBits: Int = 0
        /// How many endpoints share each P-bit, which is one more low bit for all their channels. 0 if there are none.
        var pBitSharers: Int = 0
        var indexBits: Int
        var secondIndexBits: Int = 0
    }

    private typealias Endpoints = InlineArray<6, SIMD4<Int32>>

    private static let modes: InlineArray<8, Mode> = [
        Mode(subsets: 3, partitionBits: 4, colourBits: 4, pBitSharers: 1, indexBits: 3),
        Mode(subsets: 2, partitionBits: 6, colourBits: 6, pBitSharers: 2, indexBits: 3),
        Mode(subsets: 3, partitionBits: 6, colourBits: 5, indexBits: 2),
        Mode(subsets: 2, partitionBits: 6, colourBits: 7, pBitSharers: 1, indexBits: 2),
        Mode(
            subsets: 1, rotationBits: 2, selectorBits: 1, colourBits: 5, alphaBits: 6, indexBits: 2, secondIndexBits: 3),
        Mode(subsets: 1, rotationBits: 2, colourBits: 7, alphaBits: 8, indexBits: 2, secondIndexBits: 2),
        Mode(subsets: 1, colourBits: 7, alphaBits: 7, pBitSharers: 1, indexBits: 4),
        Mode(subsets: 2, partitionBits: 6, colourBits: 5, alphaBits: 5, pBitSharers: 1, indexBits: 2),
    ]

    static func decode(_ block: UInt128) -> Block<ByteTexel> {
        let modeNumber: Int = block.trailingZeroBitCount
        guard modeNumber < modes.count else { return Block(repeating: .zero) }
        let mode: Mode = modes[modeNumber]
        var bits = BlockBits(remaining: block >> (modeNumber + 1))
        let partition = Partition(subsetCount: mode.subsets, number: Int(bits.take(mode.partitionBits)))
        let rotation: Int = Int(bits.take(mode.rotationBits))
        let swapsIndices: Bool = bits.take(mode.selectorBits) == 1
        let endpoints: Endpoints = takeEndpoints(from: &bits, mode: mode)
        var colourWeights: Block<Int32> = bits.takeWeights(bits: mode.indexBits, partition: partition)
        var alphaWeights: Block<Int32> = colourWeights
        if mode.secondIndexBits > 0 {
            alphaWeights = bits.takeWeights(bits: mode.secondIndexBits, partition: partition)
        }
        if swapsIndices { swap(&colourWeights, &alphaWeights) }

        return Block { texel in
            let first: Int = 2 * partition.subset(of: texel)
            let weights = SIMD4<Int32>(SIMD3(repeating: colourWeights[texel]), alphaWeights[texel])
            var colour: SIMD4<Int32> = interpolated(endpoints[first], endpoints[first + 1], weights: weights)
            if rotation > 0 { (colour[rotation - 1], colour.w) = (colour.w, colour[rotation - 1]) }
            return ByteTexel(saturating: colour)
        }
    }

    /// Every endpoint's red comes first, then green, blue, alpha and the P-bits.
    private static func takeEndpoints(from bits: inout BlockBits, mode: Mode) -> Endpoints {
        let count: Int = 2 * mode.subsets
        let channels: Int = mode.alphaBits > 0 ? 4 : 3
        let widths = SIMD4<Int>(SIMD3(repeating: mode.colourBits), mode.alphaBits)
        var endpoints = Endpoints(repeating: SIMD4(0, 0, 0, 255))
        for channel in 0..<channels {
            for index in 0..<count { endpoints[index][channel] = bits.take(widths[channel]) }
        }
        let pBitWidth: Int = min(mode.pBitSharers, 1)
        var pBit: Int32 = 0
        for index in 0..<count {
            if index.isMultiple(of: mode.pBitSharers) { pBit = bits.take(pBitWidth) }
            for channel in 0..<channels {
                let value: Int32 = endpoints[index][channel] &<< pBitWidth | pBit
                endpoints[index][channel] = value.widened(from: widths[channel] + pBitWidth)
            }
        }
        return endpoints
    }
}
