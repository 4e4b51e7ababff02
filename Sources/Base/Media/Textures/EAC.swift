/// One channel of ETC2: a base, and for each texel one of eight modifiers, which are scaled by a multiplier.
struct EAC {
    /// The first four modifiers of each table. The other four are their one's complements.
    private static let tables: InlineArray<16, SIMD4<Int32>> = [
        [-3, -6, -9, -15], [-3, -7, -10, -13], [-2, -5, -8, -13], [-2, -4, -6, -13],
        [-3, -6, -8, -12], [-3, -7, -9, -11], [-4, -7, -8, -11], [-3, -5, -8, -11],
        [-2, -6, -8, -10], [-2, -5, -8, -10], [-2, -4, -8, -10], [-2, -5, -7, -10],
        [-3, -4, -7, -10], [-1, -2, -3, -10], [-4, -6, -8, -9], [-3, -5, -7, -9],
    ]

    private let base: Int32
    private let multiplier: Int32
    private let modifiers: Block<Int32>

    init(_ block: UInt64) {
        let bits: UInt64 = block.bigEndian
        let table: SIMD4<Int32> = Self.tables[Int(bits.field(at: 48, count: 4))]
        let choices = SIMD8<Int32>(lowHalf: table, highHalf: ~table)
        base = bits.field(at: 56, count: 8)
        multiplier = bits.field(at: 52, count: 4)
        modifiers = Block { texel in
            let place: Int = 4 * (texel % 4) + texel / 4
            return choices[Int(bits.field(at: 45 - 3 * place, count: 3))]
        }
    }

    var alpha: Block<UInt8> { Block { UInt8(clamping: base + multiplier * modifiers[$0]) } }

    /// With 11 bits.
    func channel(isSigned: Bool) -> Block<Float> {
        let centre: Int32 = isSigned ? 8 * max(base.signExtended(from: 8), -127) : 8 * base + 4
        let step: Int32 = max(8 * multiplier, 1)
        let greatest: Int32 = isSigned ? 1023 : 2047
        let least: Int32 = isSigned ? -greatest : 0
        return Block { Float(min(max(centre + step * modifiers[$0], least), greatest)) / Float(greatest) }
    }
}
