import Pixels

/// All that a player carries from one frame to the next, apart from any back end.
package struct SavedState: Sendable {
    var images: [String: (layout: ImageLayout, picture: Picture)] = [:]
    var buffers: [String: [UInt8]] = [:]
    /// A provider cannot be copied, so a player that is restored keeps these as they are.
    var provided: [String: ProvidedContents] = [:]
    var stepsTaken: Int?
}
