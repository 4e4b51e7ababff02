import TestSupport
import Testing

/// Compressed blocks, against what llvmpipe (Mesa 22.3) gave for them through glGetTexImage.
@Suite struct TextureBlockTests {
    struct Sample {
        /// GL's number.
        var format: Int
        var block: [UInt64]
        /// The tolerance in 255ths. S3TC, RGTC and ASTC leave rounding open, and llvmpipe's RGTC weights are coarse.
        var steps: Float
        /// At (0, 0), (3, 1) and (1, 2) from the top, in 255ths with two decimals.
        var texels: [Colour]
    }

    static let samples: [Sample] = [
        Sample(
            format: 0x83F0, block: [0x492A_477C_A157_0476], steps: 1,
            texels: [[0, 142, 181, 255], [165, 40, 189, 255], [83, 91, 185, 255]]),
        Sample(
            format: 0x83F1, block: [0x0DCE_670A_FAC2_10ED], steps: 1,
            texels: [[136, 59, 62, 255], [255, 89, 16, 255], [0, 0, 0, 0]]),
        Sample(
            format: 0x83F2, block: [0x6224_7685_4726_028F, 0x6891_B332_9239_23C4], steps: 1,
            texels: [[71, 103, 90, 255], [71, 103, 90, 68], [33, 121, 33, 136]]),
        Sample(
            format: 0x83F3, block: [0xFFCA_0181_2618_B890, 0xA701_A97F_30E4_3655], steps: 2,
            texels: [[49, 86, 80, 144], [49, 144, 126, 167], [49, 203, 173, 144]]),
        Sample(
            format: 0x8DBB, block: [0x3C08_DC4E_C010_F76D], steps: 2,
            texels: [[109, 0, 0, 255], [136, 0, 0, 255], [163, 0, 0, 255]]),
        Sample(
            format: 0x8DBC, block: [0xF964_4430_4363_8ABF], steps: 4,
            texels: [[-160.63, 0, 0, 255], [-236.93, 0, 0, 255], [-130.51, 0, 0, 255]]),
        Sample(
            format: 0x8DBD, block: [0xE5CE_3321_2D7F_2843, 0xD81F_8678_CC35_55D9], steps: 2,
            texels: [[44, 142, 0, 255], [40, 179, 0, 255], [47, 217, 0, 255]]),
        Sample(
            format: 0x8DBE, block: [0x6474_A1D0_1DA0_7F0E, 0x7E36_C1AD_A0C6_9753], steps: 4,
            texels: [[28.11, -102.4, 0, 255], [-255, -48.19, 0, 255], [162.64, 166.65, 0, 255]]),
        Sample(
            format: 0x8E8E, block: [0x0444_EEEA_F908_5D06, 0x3F2A_DDD4_23C4_BAB2], steps: 0,
            texels: [[-3, -255, 23.66, 255], [-2.67, -227.98, 20.82, 255], [-2.87, -246.41, 21.77, 255]]),
        Sample(
            format: 0x8E8F, block: [0x9A00_81B5_6BDB_4831, 0xFB24_D292_11B8_BB20], steps: 0,
            texels: [[301.32, 93.82, 36.33, 255], [2006.13, 115.05, 56.59, 255], [309.04, 3.42, 1033.95, 255]]),
        Sample(
            format: 0x8E8C, block: [0xE3F6_507D_7C45_417D, 0x3E04_5D0F_C140_D0B0], steps: 0,
            texels: [[181, 181, 247, 255], [147, 119, 111, 255], [72, 111, 129, 255]]),
        Sample(
            format: 0x9274, block: [0xDAA2_4BB0_FEF1_BC67], steps: 0,
            texels: [[52, 142, 200, 255], [0, 0, 72, 255], [0, 6, 64, 255]]),
        Sample(
            format: 0x9276, block: [0x5295_BA6E_34E0_4F78], steps: 0,
            texels: [[123, 74, 231, 255], [0, 0, 0, 0], [140, 91, 248, 255]]),
        Sample(
            format: 0x9278, block: [0xA02F_5F52_DDFD_182F, 0x81CB_CA15_4C65_8B75], steps: 0,
            texels: [[148, 165, 131, 56], [98, 200, 98, 54], [110, 127, 93, 39]]),
        Sample(
            format: 0x9270, block: [0xC282_63E0_4606_E9E4], steps: 0,
            texels: [[199.82, 0, 0, 255], [88.2, 0, 0, 255], [241.67, 0, 0, 255]]),
        Sample(
            format: 0x9271, block: [0xF28E_D068_3399_26BF], steps: 0,
            texels: [[-117.65, 0, 0, 255], [-173.49, 0, 0, 255], [-105.69, 0, 0, 255]]),
        Sample(
            format: 0x9272, block: [0x5FD2_C19C_07E8_7FD0, 0xE12E_B2D9_117F_FAEA], steps: 0,
            texels: [[255, 84.21, 0, 255], [172.91, 84.21, 0, 255], [145, 84.21, 0, 255]]),
        Sample(
            format: 0x9273, block: [0x6B27_AB4A_A76E_E6E4, 0x5F9E_C1D4_CAC1_85E2], steps: 0,
            texels: [[-255, 67.8, 0, 255], [111.67, -171.5, 0, 255], [-251.26, -203.4, 0, 255]]),
        Sample(
            format: 0x93B0, block: [0x276B_AF13_05E4_ABAF, 0xCAB9_A5F0_5BCE_1C48], steps: 1,
            texels: [[176, 148, 154, 255], [148, 116, 145, 255], [102, 64, 132, 255]]),
        Sample(
            format: 0x93D0, block: [0x8D04_94AB_9065_054F, 0xC747_1DFF_8DC3_E598], steps: 1,
            texels: [[109, 76, 81, 255], [141, 83, 119, 255], [181, 78, 93, 255]]),
    ]

    @Test(arguments: samples) func aBlockHasTheTexelsThatGLSamples(sample: Sample) throws {
        let block: [UInt8] = sample.block.withUnsafeBytes(Array.init)
        let picture: Picture = try TextureWriter(width: 4, height: 4).ktx1(sample.format, [block]).decoded()
        let found: [Colour] = [picture[x: 0, fromTop: 0], picture[x: 3, fromTop: 1], picture[x: 1, fromTop: 2]]
        let printedPrecision: Float = 0.02
        for (texel, expected) in zip(found, sample.texels) {
            let error: Colour = 255 * texel - expected
            #expect(max(error.max(), -error.min()) <= sample.steps + printedPrecision)
        }
    }

    /// BC6H, BC7 and ETC2 are defined to the bit. 4096 random blocks reach every mode, and the reserved ones.
    @Test(arguments: [
        (0x8E8E, 16, 1_479_204_281), (0x8E8F, 16, 379_454_543), (0x8E8C, 16, 146_910_605), (0x9274, 8, 1_624_803_687),
        (0x9276, 8, 2_002_948_384), (0x9278, 16, 1_546_790_906),
    ])
    func everyModeIsExact(format: Int, blockBytes: Int, checksum: Int) throws {
        // Not `SeededRandom`, whose seed may be changed from outside.
        var state: UInt64 = 1
        let words: [UInt64] = (0..<4096 * blockBytes / 8).map { _ in
            state = state &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
            return state ^ state >> 32
        }
        let blocks: [UInt8] = words.withUnsafeBytes(Array.init)
        let picture: Picture = try TextureWriter(width: 256, height: 256).ktx1(format, [blocks]).decoded()
        var sum: Int = 0
        func add(_ value: Int) { sum = (31 * sum + value) % Int(Int32.max) }
        switch picture.texels {
        case .bytes(let bytes): for byte in bytes { add(Int(byte)) }
        case .floats(let colours):
            // Adding zero drops the sign of a zero.
            for colour in colours { for channel in 0..<4 { add(Int((colour[channel] + 0).bitPattern)) } }
        }
        #expect(sum == checksum)
    }

    @Test func blocksAtTheEdgesAreCut() throws {
        var random = SeededRandom()
        let blocks: [UInt8] = (0..<4 * 16).map { _ in UInt8(random.below(256)) }
        let whole: Picture = try TextureWriter(width: 8, height: 8).ktx1(0x8E8C, [blocks]).decoded()
        let cut: Picture = try TextureWriter(width: 5, height: 7).ktx1(0x8E8C, [blocks]).decoded()
        #expect(cut == whole.flipped.rearranged(to: cut.size) { $0 / 5 * 8 + $0 % 5 }.flipped)
    }
}
