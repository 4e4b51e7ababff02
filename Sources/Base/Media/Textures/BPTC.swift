// What BC6H and BC7 share: fields from the lowest bit up, partitions, and interpolation.

struct BlockBits {
    var remaining: UInt128

    @inline(__always) mutating func take(_ count: Int) -> Int32 {
        let value: Int32 = UInt64(truncatingIfNeeded: remaining).field(at: 0, count: count)
        remaining &>>= UInt128(truncatingIfNeeded: count)
        return value
    }

    /// An index of `bits` bits for each texel, as the second endpoint's share out of 64.
    @inline(__always) mutating func takeWeights(bits: Int, partition: Partition) -> Block<Int32> {
        let table: InlineArray<16, Int32> = weightTables[bits - 2]
        return Block { table[Int(take(partition.isAnchor($0) ? bits - 1 : bits))] }
    }
}

/// For indices of 2, 3 and 4 bits.
private let weightTables: InlineArray<3, InlineArray<16, Int32>> = InlineArray { table in
    let greatest: Int32 = 4 << table - 1
    return InlineArray { (64 * Int32($0) + greatest / 2) / greatest }
}

@inline(__always) func interpolated(_ first: SIMD4<Int32>, _ second: SIMD4<Int32>, weights: SIMD4<Int32>) -> SIMD4<
    Int32
> {
    let sum: SIMD4<Int32> = first &* (64 &- weights) &+ second &* weights
    return (sum &+ 32) &>> 6
}

/// A division of a block into one, two or three subsets, each with its own endpoints.
struct Partition {
    /// Two bits a texel.
    private var subsets: UInt32 = 0
    /// One bit a texel. Each subset has one anchor, whose index leaves out its highest bit.
    private var anchors: UInt32 = 1

    init(subsetCount: Int, number: Int) {
        if subsetCount == 2 {
            subsets = Self.twoSubsets[number]
            anchors |= 1 << Self.secondOfTwoAnchors[number]
        } else if subsetCount == 3 {
            subsets = Self.threeSubsets[number]
            anchors |= 1 << Self.secondOfThreeAnchors[number]
            anchors |= 1 << Self.thirdOfThreeAnchors[number]
        }
    }

    func subset(of texel: Int) -> Int { Int(subsets &>> (2 &* texel) & 3) }
    func isAnchor(_ texel: Int) -> Bool { anchors &>> texel & 1 != 0 }

    private static let twoSubsets: InlineArray<64, UInt32> = [
        0x5050_5050, 0x4040_4040, 0x5454_5454, 0x5450_5040, 0x5040_4000, 0x5554_5450, 0x5554_5040, 0x5450_4000,
        0x5040_0000, 0x5555_5450, 0x5554_4000, 0x5440_0000, 0x5555_5440, 0x5555_0000, 0x5555_5500, 0x5500_0000,
        0x5515_0100, 0x0000_4054, 0x1501_0000, 0x0040_5054, 0x0000_4050, 0x1505_0100, 0x0501_0000, 0x4050_5054,
        0x0040_4050, 0x0501_0100, 0x1414_1414, 0x0514_1450, 0x0115_5440, 0x0055_5500, 0x1501_4054, 0x0541_4150,
        0x4444_4444, 0x5500_5500, 0x1144_1144, 0x0505_5050, 0x0550_0550, 0x1111_4444, 0x4114_4114, 0x4411_1144,
        0x1505_5054, 0x0105_5040, 0x0504_1050, 0x0545_5150, 0x1441_4114, 0x5005_0550, 0x4141_1414, 0x0014_1400,
        0x0004_1504, 0x0010_5410, 0x1054_1000, 0x0415_0400, 0x5041_0514, 0x4105_1450, 0x0541_5014, 0x1405_4150,
        0x4105_0514, 0x4150_5014, 0x4001_1554, 0x5415_0140, 0x5050_5500, 0x0055_5050, 0x1515_1010, 0x5454_0404,
    ]
    private static let threeSubsets: InlineArray<64, UInt32> = [
        0xAA68_5050, 0x6A5A_5040, 0x5A5A_4200, 0x5450_A0A8, 0xA5A5_0000, 0xA0A0_5050, 0x5555_A0A0, 0x5A5A_5050,
        0xAA55_0000, 0xAA55_5500, 0xAAAA_5500, 0x9090_9090, 0x9494_9494, 0xA4A4_A4A4, 0xA9A5_9450, 0x2A0A_4250,
        0xA594_5040, 0x0A42_5054, 0xA5A5_A500, 0x55A0_A0A0, 0xA8A8_5454, 0x6A6A_4040, 0xA4A4_5000, 0x1A1A_0500,
        0x0050_A4A4, 0xAAA5_9090, 0x1469_6914, 0x6969_1400, 0xA085_85A0, 0xAA82_1414, 0x50A4_A450, 0x6A5A_0200,
        0xA9A5_8000, 0x5090_A0A8, 0xA8A0_9050, 0x2424_2424, 0x00AA_5500, 0x2492_4924, 0x2449_9224, 0x50A5_0A50,
        0x500A_A550, 0xAAAA_4444, 0x6666_0000, 0xA5A0_A5A0, 0x50A0_50A0, 0x6928_6928, 0x44AA_AA44, 0x6666_6600,
        0xAA44_4444, 0x54A8_54A8, 0x9580_9580, 0x9696_9600, 0xA854_54A8, 0x8095_9580, 0xAA14_1414, 0x9696_0000,
        0xAAAA_1414, 0xA050_50A0, 0xA0A5_A5A0, 0x9600_0000, 0x4080_4080, 0xA9A8_A9A8, 0xAAAA_AA44, 0x2A4A_5254,
    ]
    private static let secondOfTwoAnchors: InlineArray<64, UInt8> = [
        15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,
        15, 2, 8, 2, 2, 8, 8, 15, 2, 8, 2, 2, 8, 8, 2, 2,
        15, 15, 6, 8, 2, 8, 15, 15, 2, 8, 2, 2, 2, 15, 15, 6,
        6, 2, 6, 8, 15, 15, 2, 2, 15, 15, 15, 15, 15, 2, 2, 15,
    ]
    private static let secondOfThreeAnchors: InlineArray<64, UInt8> = [
        3, 3, 15, 15, 8, 3, 15, 15, 8, 8, 6, 6, 6, 5, 3, 3,
        3, 3, 8, 15, 3, 3, 6, 10, 5, 8, 8, 6, 8, 5, 15, 15,
        8, 15, 3, 5, 6, 10, 8, 15, 15, 3, 15, 5, 15, 15, 15, 15,
        3, 15, 5, 5, 5, 8, 5, 10, 5, 10, 8, 13, 15, 12, 3, 3,
    ]
    private static let thirdOfThreeAnchors: InlineArray<64, UInt8> = [
        15, 8, 8, 3, 15, 15, 3, 8, 15, 15, 15, 15, 15, 15, 15, 8,
        15, 8, 15, 3, 15, 8, 15, 8, 3, 15, 6, 10, 15, 15, 10, 8,
        15, 3, 15, 10, 10, 8, 9, 10, 6, 15, 8, 15, 3, 6, 6, 8,
        15, 3, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 3, 15, 15, 8,
    ]
}
