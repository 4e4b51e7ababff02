enum AccessKind: Int { case read, write, atomic }

/// For each word and kind of access: the latest, and an earlier one by another invocation.
final class AccessHistory {
    struct Access {
        /// From 1; 0 for none.
        var invocation: UInt32
        var instruction: UInt32
        /// On its work group's clock.
        var time: UInt32
    }

    typealias Pair = (latest: Access, earlier: Access)

    private let words: Int
    /// By kind, made when first wanted.
    private var tables: [Zeroed<Pair>?] = [nil, nil, nil]

    init(words: Int) { self.words = words }

    /// Nil if there has been no such access.
    func recorded(_ kind: AccessKind) -> UnsafeMutablePointer<Pair>? { tables[kind.rawValue]?.start }

    func recording(_ kind: AccessKind) -> UnsafeMutablePointer<Pair> {
        if tables[kind.rawValue] == nil { tables[kind.rawValue] = Zeroed(count: words) }
        return tables[kind.rawValue]!.start
    }
}
