/// The words of one buffer or image that one thread has touched: a bit for each word and kind of access.
final class Footprint {
    private let bits: Zeroed<UInt64>
    private let length: Int

    init(words: Int) {
        length = words / 64 + 1
        bits = Zeroed(count: 3 * length)
    }

    func marks(of kind: AccessKind) -> UnsafeMutablePointer<UInt64> { bits.start + kind.rawValue * length }

    /// Whether one thread has changed a word that another has touched, other than by atomic functions on both sides.
    static func overlap(_ footprints: [Footprint]) -> Bool {
        guard footprints.count > 1 else { return false }
        let threads = footprints.map { ($0.marks(of: .read), $0.marks(of: .write), $0.marks(of: .atomic)) }
        return (0..<footprints[0].length).contains { index in
            var read: UInt64 = 0
            var written: UInt64 = 0
            var combined: UInt64 = 0
            for (reads, writes, atomics) in threads {
                let (r, w, a) = (reads[index], writes[index], atomics[index])
                if w & (read | written | combined) | r & (written | combined) | a & (read | written) != 0 {
                    return true
                }
                read |= r
                written |= w
                combined |= a
            }
            return false
        }
    }
}
