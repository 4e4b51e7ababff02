/// A block of ETC1 or ETC2 colours. Its texels run down the columns.
struct ETC2 {
    private typealias Values = SIMD4<Int32>

    private static let smallModifiers: InlineArray<8, Int32> = [2, 5, 9, 13, 18, 24, 33, 47]
    private static let largeModifiers: InlineArray<8, Int32> = [8, 17, 29, 42, 60, 80, 106, 183]
    private static let distances: InlineArray<8, Int32> = [3, 6, 11, 16, 23, 32, 41, 64]
    private static let transparentIndex: Int = 2

    private let bits: UInt64
    private let isDifferential: Bool
    private let isOpaque: Bool

    /// With alpha, the bit that would choose differential mode says instead whether the block is opaque.
    init(_ block: UInt64, hasAlpha: Bool = false) {
        bits = block.bigEndian
        let flag: Bool = bits.field(at: 33, count: 1) == 1
        isDifferential = flag || hasAlpha
        isOpaque = flag || !hasAlpha
    }

    var texels: Block<ByteTexel> {
        guard isDifferential else {
            return halves(
                colour(self[63, 60], self[55, 52], self[47, 44]), colour(self[59, 56], self[51, 48], self[43, 40]))
        }
        let first = SIMD3<Int32>(self[63, 59], self[55, 51], self[47, 43])
        let red: Int32 = first.x + self[58, 56].signExtended(from: 3)
        let green: Int32 = first.y + self[50, 48].signExtended(from: 3)
        let blue: Int32 = first.z + self[42, 40].signExtended(from: 3)
        // ETC2's further modes are told by sums that ETC1 does not allow.
        let allowed: Range<Int32> = 0..<32
        if !allowed.contains(red) { return tMode }
        if !allowed.contains(green) { return hMode }
        if !allowed.contains(blue) { return planarMode }
        return halves(colour(first.x, first.y, first.z, bits: 5), colour(red, green, blue, bits: 5))
    }

    /// Each half of the block has a colour, which its texels make lighter or darker.
    private func halves(_ first: Values, _ second: Values) -> Block<ByteTexel> {
        func palette(_ base: Values, table: Int32) -> InlineArray<4, ByteTexel> {
            let small: Int32 = isOpaque ? Self.smallModifiers[Int(table)] : 0
            let large: Int32 = Self.largeModifiers[Int(table)]
            return [shade(base, small), shade(base, large), shade(base, -small), shade(base, -large)]
        }
        let firstPalette: InlineArray<4, ByteTexel> = palette(first, table: self[39, 37])
        let secondPalette: InlineArray<4, ByteTexel> = palette(second, table: self[36, 34])
        let isStacked: Bool = self[32] == 1
        return Block { texel in
            let isInFirst: Bool = (isStacked ? texel / 4 : texel % 4) < 2
            return chosen(for: texel, from: isInFirst ? firstPalette : secondPalette)
        }
    }

    private var tMode: Block<ByteTexel> {
        let first: Values = colour(self[60, 59] << 2 | self[57, 56], self[55, 52], self[51, 48])
        let second: Values = colour(self[47, 44], self[43, 40], self[39, 36])
        let distance: Int32 = Self.distances[Int(self[35, 34] << 1 | self[32])]
        let palette: InlineArray<4, ByteTexel> = [
            shade(first, 0), shade(second, distance), shade(second, 0), shade(second, -distance),
        ]
        return Block { chosen(for: $0, from: palette) }
    }

    private var hMode: Block<ByteTexel> {
        let first: Values = colour(self[62, 59], self[58, 56] << 1 | self[52], self[51] << 3 | self[49, 47])
        let second: Values = colour(self[46, 43], self[42, 39], self[38, 35])
        // The order of the two colours is the lowest bit of the distance's number.
        let order: Int32 = (first.x, first.y, first.z) >= (second.x, second.y, second.z) ? 1 : 0
        let distance: Int32 = Self.distances[Int(self[34] << 2 | self[32] << 1 | order)]
        let palette: InlineArray<4, ByteTexel> = [
            shade(first, distance), shade(first, -distance), shade(second, distance), shade(second, -distance),
        ]
        return Block { chosen(for: $0, from: palette) }
    }

    /// A gradient through the colours at (0, 0), (4, 0) and (0, 4). It is always opaque.
    private var planarMode: Block<ByteTexel> {
        func corner(_ red: Int32, _ green: Int32, _ blue: Int32) -> Values {
            Values(red.widened(from: 6), green.widened(from: 7), blue.widened(from: 6), 255)
        }
        let originBlue: Int32 = self[48] << 5 | self[44, 43] << 3 | self[41, 39]
        let origin: Values = corner(self[62, 57], self[56] << 6 | self[54, 49], originBlue)
        let across: Values = corner(self[38, 34] << 1 | self[32], self[31, 25], self[24, 19]) &- origin
        let down: Values = corner(self[18, 13], self[12, 6], self[5, 0]) &- origin
        return Block { texel in
            let quarters: Values = across &* Int32(texel % 4) &+ down &* Int32(texel / 4)
            return ByteTexel(saturating: origin &+ (quarters &+ 2) &>> 2)
        }
    }

    private func chosen(for texel: Int, from palette: InlineArray<4, ByteTexel>) -> ByteTexel {
        let place: Int = 4 * (texel % 4) + texel / 4
        let index: Int = Int(self[16 + place] << 1 | self[place])
        return !isOpaque && index == Self.transparentIndex ? .zero : palette[index]
    }

    private func colour(_ red: Int32, _ green: Int32, _ blue: Int32, bits: Int = 4) -> Values {
        Values(red.widened(from: bits), green.widened(from: bits), blue.widened(from: bits), 255)
    }

    private func shade(_ colour: Values, _ change: Int32) -> ByteTexel {
        ByteTexel(saturating: colour &+ Values(change, change, change, 0))
    }

    /// Bits as the specification numbers them.
    private subscript(highest: Int, lowest: Int) -> Int32 { bits.field(at: lowest, count: highest - lowest + 1) }
    private subscript(bit: Int) -> Int32 { bits.field(at: bit, count: 1) }
}
