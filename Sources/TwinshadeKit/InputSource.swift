import Diagnostics
import Dialects
import Media
import Pixels
import SceneModel

/// An input that has been opened and checked. Each player takes a feed of its own from it.
struct InputSource {
    let makeFeed: () -> any InputFeed

    init(_ input: Input, files: SourceFiles) throws {
        var picture: Picture
        switch input.source {
        case .blank: picture = Picture(size: PixelSize(1, 1), bytes: [0, 0, 0, 0])
        case .file(let path):
            picture = try Picture(decoding: files.bytes(path, limit: Limits.imageFileBytes), from: path)
        }
        if !input.isUpright { picture = picture.flipped }
        if input.shape == .cube {
            guard picture.size.width == picture.size.height else {
                throw Diagnostic("bad-image", "the faces of cube input '\(input.name)' must be square", at: input.place)
            }
            picture = Picture(layers: Array(repeating: picture, count: 6))
        }
        makeFeed = { [picture] in StillFeed(picture) }
    }
}

private final class StillFeed: InputFeed {
    private var picture: Picture?

    init(_ picture: Picture) { self.picture = picture }

    func nextPicture(for frame: FrameInput) -> Picture? { exchange(&picture, with: nil) }
}
