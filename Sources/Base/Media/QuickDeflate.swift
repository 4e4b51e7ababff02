import CCodecs

/// Deflate for filtered pixels, several times as fast as libdeflate's fastest level, which is what limits a recording.
///
/// A filtered frame is mostly small numbers with few long repeats, so searching for matches finds little. This codes
/// bytes with one Huffman table made from a sample of the frame, and matches only what repeats the pixels just before.
final class QuickDeflate {
    /// A whole number of pixels of 3, 4 or 8 bytes, and of the 8-byte words that are compared.
    private static let distance = 24
    /// So that four codes and what is left of a byte fit in a word.
    private static let longestCode = 14
    private static let lengthBases = [
        3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 15, 17, 19, 23, 27, 31, 35, 43, 51, 59, 67, 83, 99, 115, 131, 163, 195, 227,
    ]

    private struct Bits {
        var out: UnsafeMutableRawPointer
        var (pending, count): (UInt64, UInt64) = (0, 0)

        init(_ out: UnsafeMutableRawPointer) { self.out = out }

        /// `code` is its bits above its length, which takes the low byte.
        @inline(__always) mutating func add(_ code: UInt64) {
            pending |= (code &>> 8) &<< count
            count &+= code & 255
        }

        @inline(__always) mutating func flush() {
            out.storeBytes(of: pending.littleEndian, as: UInt64.self)
            out += Int(truncatingIfNeeded: count &>> 3)
            (pending, count) = (pending &>> (count & 56), count & 7)
        }

        mutating func put(_ value: Int, bits: Int) {
            add(UInt64(value << 8 | bits))
            flush()
        }
    }

    /// The codes of every two bytes in a row.
    private let pairs = UnsafeMutablePointer<UInt64>.allocate(capacity: 1 << 16)

    deinit { pairs.deallocate() }

    /// The room that `compress` may need.
    static func bound(_ count: Int) -> Int { count * longestCode / 8 + 1024 }

    /// Writes a zlib stream, and returns its length.
    func compress(_ data: UnsafeRawBufferPointer, into out: UnsafeMutableRawPointer) -> Int {
        let source = data.baseAddress!
        var counts = [Int](repeating: 1, count: 285)
        for start in stride(from: 0, to: data.count, by: 8191) {
            Self.scan(source, start..<min(start + 256, data.count)) { word in
                for byte in 0..<8 { counts[Int(word >> (8 * byte) & 255)] += 4 }
            } match: { words in
                counts[257 + Self.lengthBases.lastIndex { $0 <= 8 * words }!] += 4
            }
        }
        let codes = Self.huffmanCodes(for: counts)
        for second in 0..<256 {
            for first in 0..<256 { pairs[second << 8 | first] = Self.joined(codes[first], codes[second]) }
        }
        let matches = (0...32).map { words -> UInt64 in
            let symbol = Self.lengthBases.lastIndex { $0 <= max(8, 8 * words) }!
            let extra = UInt64(max(0, 8 * words - Self.lengthBases[symbol]) << 8 | max(0, symbol / 4 - 1))
            // The one distance symbol has the code 0, and its three extra bits make 17 + 7.
            return Self.joined(Self.joined(codes[257 + symbol], extra), 0b1110 << 8 | 4)
        }
        var header = Bits(out)
        Self.writeHeader(for: codes, to: &header)
        var (bits, pairs) = (header, pairs)
        Self.scan(source, 0..<data.count) { word in
            bits.add(pairs[Int(word & 0xFFFF)])
            bits.add(pairs[Int(word &>> 16 & 0xFFFF)])
            bits.flush()
            bits.add(pairs[Int(word &>> 32 & 0xFFFF)])
            bits.add(pairs[Int(word &>> 48)])
            bits.flush()
        } match: { words in
            bits.add(matches[words])
            bits.flush()
        }
        for code in data.suffix(data.count % 8).map({ codes[Int($0)] }) + [codes[256]] {
            bits.add(code)
            bits.flush()
        }
        let end = bits.out + (bits.count > 0 ? 1 : 0)
        end.storeBytes(of: libdeflate_adler32(1, source, data.count).bigEndian, as: UInt32.self)
        return end + 4 - out
    }

    /// Goes through the whole words of a range, as literals and as runs of up to 32 that repeat.
    @inline(__always) private static func scan(
        _ source: UnsafeRawPointer, _ range: Range<Int>, literal: (UInt64) -> Void, match: (Int) -> Void
    ) {
        var (at, run) = (range.lowerBound, 0)
        while at &+ 8 <= range.upperBound {
            let word = source.loadUnaligned(fromByteOffset: at, as: UInt64.self)
            let repeats =
                at >= distance && word == source.loadUnaligned(fromByteOffset: at &- distance, as: UInt64.self)
            if run > 0, !repeats || run == 32 { match(exchange(&run, with: 0)) }
            if repeats { run &+= 1 } else { literal(UInt64(littleEndian: word)) }
            at &+= 8
        }
        if run > 0 { match(run) }
    }

    private static func joined(_ a: UInt64, _ b: UInt64) -> UInt64 { (a | (b & ~255) &<< (a & 255)) &+ b & 255 }

    /// Canonical codes (RFC 1951, 3.2.2), with their bits in the order of the stream.
    private static func huffmanCodes(for counts: [Int]) -> [UInt64] {
        var (lengths, least) = ([Int](), 1)
        repeat {
            // Two queues, of leaves and of joined nodes, are each in order of weight.
            let leaves = counts.indices.sorted { (counts[$0], $0) < (counts[$1], $1) }
            var (weights, parents) = (
                leaves.map { max(counts[$0], least) }, [Int](repeating: 0, count: 2 * counts.count - 1)
            )
            var (leaf, node) = (0, counts.count)
            while weights.count < parents.count {
                let two = (0..<2).map { _ in
                    leaf < counts.count && (node == weights.count || weights[leaf] <= weights[node])
                        ? exchange(&leaf, with: leaf + 1) : exchange(&node, with: node + 1)
                }
                for child in two { parents[child] = weights.count }
                weights.append(weights[two[0]] + weights[two[1]])
            }
            var depths = [Int](repeating: 0, count: parents.count)
            for index in parents.indices.dropLast().reversed() { depths[index] = depths[parents[index]] + 1 }
            lengths = counts
            for (rank, symbol) in leaves.enumerated() { lengths[symbol] = depths[rank] }
            // Making the rarest symbols less rare shortens their codes.
            least = max(2 * least, counts.reduce(0, +) >> (longestCode + 1))
        } while lengths.max()! > longestCode
        var (codes, next) = ([UInt64](repeating: 0, count: counts.count), 0)
        for length in 1...longestCode {
            for symbol in counts.indices where lengths[symbol] == length {
                codes[symbol] = UInt64(reversed(exchange(&next, with: next + 1), bits: length) << 8 | length)
            }
            next <<= 1
        }
        return codes
    }

    private static func reversed(_ value: Int, bits: Int) -> Int { (0..<bits).reduce(0) { $0 << 1 | value >> $1 & 1 } }

    /// zlib's two bytes, then one final block with its own tables. Each code length is simply written in four bits.
    private static func writeHeader(for codes: [UInt64], to bits: inout Bits) {
        let distanceLengths = [0, 0, 0, 0, 0, 0, 0, 0, 1, 1]
        for (value, count) in [
            (0x0178, 16), (0b101, 3), (codes.count - 257, 5), (distanceLengths.count - 1, 5), (15, 4),
        ] { bits.put(value, bits: count) }
        for index in 0..<19 { bits.put(index < 3 ? 0 : 4, bits: 3) }
        for length in codes.map({ Int($0 & 255) }) + distanceLengths { bits.put(reversed(length, bits: 4), bits: 4) }
    }
}
