/// BC1, BC2 and BC3: two RGB565 colours, and two bits a texel that choose between them.
enum S3TC {
    static func bc1(_ block: UInt64, hasAlpha: Bool) -> Block<ByteTexel> {
        let isAscending: Bool = block.field(at: 0, count: 16) <= block.field(at: 16, count: 16)
        return colours(block, black: isAscending ? ByteTexel(0, 0, 0, hasAlpha ? 0 : 255) : nil)
    }

    static func bc2(alpha: UInt64, colour: UInt64) -> Block<ByteTexel> {
        texels(colours(colour), alpha: Block { UInt8(alpha.field(at: 4 * $0, count: 4).widened(from: 4)) })
    }

    static func bc3(alpha: UInt64, colour: UInt64) -> Block<ByteTexel> {
        texels(colours(colour), alpha: RGTC.unsigned(alpha))
    }

    /// With `black`, that takes the place of one of the two mixtures.
    private static func colours(_ block: UInt64, black: ByteTexel? = nil) -> Block<ByteTexel> {
        let first: SIMD4<Int32> = endpoint(block, at: 0)
        let second: SIMD4<Int32> = endpoint(block, at: 16)
        func mixed(_ firstParts: Int32, _ secondParts: Int32) -> ByteTexel {
            let parts: Int32 = firstParts + secondParts
            return ByteTexel(saturating: (first &* firstParts &+ second &* secondParts &+ parts / 2) / parts)
        }
        let palette: InlineArray<4, ByteTexel> = [
            mixed(1, 0), mixed(0, 1), black == nil ? mixed(2, 1) : mixed(1, 1), black ?? mixed(1, 2),
        ]
        return Block { palette[Int(block.field(at: 32 + 2 * $0, count: 2))] }
    }

    private static func endpoint(_ block: UInt64, at start: Int) -> SIMD4<Int32> {
        let red: Int32 = block.field(at: start + 11, count: 5).widened(from: 5)
        let green: Int32 = block.field(at: start + 5, count: 6).widened(from: 6)
        let blue: Int32 = block.field(at: start, count: 5).widened(from: 5)
        return SIMD4(red, green, blue, 255)
    }
}
