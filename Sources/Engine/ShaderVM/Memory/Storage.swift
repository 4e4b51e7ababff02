import SceneModel

/// A buffer or a storage image as one run sees it. Whoever makes it owns the memory.
package final class Storage {
    package let words: UnsafeMutableBufferPointer<UInt32>
    /// For each word. Nil if nothing in it is undefined, and nothing can become so.
    package let taints: UnsafeMutablePointer<UInt32>?
    package let isWritten: Bool
    /// Nil for a buffer.
    package let image: ImageLayout?
    /// The taint of the addresses that it was written at, and of the conditions on those writes. It may concern any word.
    package internal(set) var placementTaint: UInt32 = 0
    /// Who has touched each word, if races are looked for.
    var history: AccessHistory?

    package init(
        words: UnsafeMutableBufferPointer<UInt32>, taints: UnsafeMutablePointer<UInt32>?, isWritten: Bool,
        image: ImageLayout? = nil
    ) {
        self.words = words
        self.taints = taints
        self.isWritten = isWritten
        self.image = image
    }
}

/// Which invocations go first, where GL leaves that open.
package enum InvocationOrder: Sendable {
    case rising, falling, shuffled

    /// The one of `count` that comes at a position.
    package func item(at position: Int, of count: Int) -> Int {
        switch self {
        case .rising: position
        case .falling: count - 1 - position
        // A prime beyond any count, so that each comes once.
        case .shuffled: (position * 2_654_435_761 + count / 2) % count
        }
    }
}
