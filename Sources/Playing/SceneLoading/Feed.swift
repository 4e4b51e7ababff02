import Pixels
import SceneModel

/// Makes a new picture whenever the part of the frame that it depends on changes.
package final class Feed<Key: Equatable>: InputFeed {
    package let changesOverTime: Bool
    private let key: (FrameInput) -> Key
    private let picture: (Key) throws -> Picture
    private var last: Key?

    package init(
        changesOverTime: Bool = false, key: @escaping (FrameInput) -> Key, picture: @escaping (Key) throws -> Picture
    ) {
        (self.changesOverTime, self.key, self.picture) = (changesOverTime, key, picture)
    }

    package var hasFeedback: Bool { false }
    package func close() {}

    package func nextPicture(for frame: FrameInput) throws -> Picture? {
        guard case let key = key(frame), key != last else { return nil }
        let picture = try picture(key)
        last = key
        return picture
    }
}
