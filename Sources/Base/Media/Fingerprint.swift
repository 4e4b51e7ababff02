import CCodecs

/// Sixteen hexadecimal digits that tell contents apart. It guards against accidents, not against an adversary.
package struct Fingerprint: Sendable, CustomStringConvertible {
    package static let digits = 16

    private var sums: (UInt32, UInt32) = (0, 1)

    package init() {}

    package func adding(_ bytes: [UInt8]) -> Fingerprint {
        var next = self
        next.sums = (libdeflate_crc32(sums.0, bytes, bytes.count), libdeflate_adler32(sums.1, bytes, bytes.count))
        return next
    }

    package func adding(_ text: String) -> Fingerprint { adding(Array(text.utf8) + [0]) }

    package var description: String {
        [sums.0, sums.1].map { String(UInt64($0) | 1 << 32, radix: 16).dropFirst() }.joined()
    }
}
