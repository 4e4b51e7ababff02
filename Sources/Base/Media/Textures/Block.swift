// What the decoders of 4×4 blocks share. They follow the Khronos Data Format Specification 1.3.
import Pixels

/// Four rows of four, in the file's order.
typealias Block<Element> = InlineArray<16, Element>
typealias ByteTexel = SIMD4<UInt8>

func texels(red: Block<UInt8>, green: Block<UInt8> = Block(repeating: 0)) -> Block<ByteTexel> {
    Block { ByteTexel(red[$0], green[$0], 0, 255) }
}

func texels(red: Block<Float>, green: Block<Float> = Block(repeating: 0)) -> Block<Colour> {
    Block { Colour(red[$0], green[$0], 0, 1) }
}

func texels(_ colours: Block<ByteTexel>, alpha: Block<UInt8>) -> Block<ByteTexel> {
    Block { ByteTexel(colours[$0].x, colours[$0].y, colours[$0].z, alpha[$0]) }
}

extension UInt64 {
    /// `count` bits, of which the lowest is bit `start`.
    @inline(__always) func field(at start: Int, count: Int) -> Int32 {
        Int32(truncatingIfNeeded: self &>> start) & (1 &<< count &- 1)
    }
}

extension Int32 {
    /// From 4 to 8 bits made 8, by repeating the highest.
    @inline(__always) func widened(from bits: Int) -> Int32 { self &<< (8 &- bits) | self &>> (2 &* bits &- 8) }

    /// The lowest `bits` as a two's complement number.
    @inline(__always) func signExtended(from bits: Int) -> Int32 { (self &<< (32 &- bits)) &>> (32 &- bits) }
}

extension ByteTexel {
    @inline(__always) init(saturating values: SIMD4<Int32>) {
        self.init(
            UInt8(clamping: values.x), UInt8(clamping: values.y), UInt8(clamping: values.z), UInt8(clamping: values.w))
    }
}
