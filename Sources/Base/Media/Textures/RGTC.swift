/// One channel of BC4 or BC5, or BC3's alpha: two bytes, and three bits a texel that choose between them.
enum RGTC {
    static func unsigned(_ block: UInt64) -> Block<UInt8> {
        let first: Int32 = block.field(at: 0, count: 8)
        let second: Int32 = block.field(at: 8, count: 8)
        let values: InlineArray<8, Float> = palette(first, second, range: 0...255)
        return chosen(by: block, from: InlineArray { UInt8(values[$0] + 0.5) })
    }

    static func signed(_ block: UInt64) -> Block<Float> {
        let first: Int32 = block.field(at: 0, count: 8).signExtended(from: 8)
        let second: Int32 = block.field(at: 8, count: 8).signExtended(from: 8)
        let values: InlineArray<8, Float> = palette(first, second, range: -127...127)
        return chosen(by: block, from: InlineArray { values[$0] / 127 })
    }

    /// Endpoints that do not descend have two mixtures fewer, and the ends of the range instead.
    private static func palette(_ first: Int32, _ second: Int32, range: ClosedRange<Float>) -> InlineArray<8, Float> {
        let start: Float = max(Float(first), range.lowerBound)
        let end: Float = max(Float(second), range.lowerBound)
        let steps: Int = first > second ? 7 : 5
        var values: InlineArray<8, Float> = [start, end, 0, 0, 0, 0, range.lowerBound, range.upperBound]
        for step in 1..<steps { values[step + 1] = (start * Float(steps - step) + end * Float(step)) / Float(steps) }
        return values
    }

    private static func chosen<Value>(by block: UInt64, from palette: InlineArray<8, Value>) -> Block<Value> {
        Block { palette[Int(block.field(at: 16 + 3 * $0, count: 3))] }
    }
}
