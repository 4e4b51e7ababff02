import CPUBackend
import Pixels
import SceneModel

/// A scene that plays as an input of another, at the same time and with the same pointer.
final class SceneFeed: InputFeed {
    private let input: Input
    private let player: Player?
    private let reference: ReferencePlayer?
    private var last: FrameInput?

    /// It draws where the outer scene does. With no back end, that is by its reference if it has one.
    init(_ scene: Scene, for input: Input, on outer: (any Backend)?) throws {
        self.input = input
        let backend = outer?.backendForInputs
        let usesReference = backend == nil && scene.imported.reference != nil
        reference = usesReference ? try ReferencePlayer(scene) : nil
        player = usesReference ? nil : try SceneRunner(scene).player(on: backend ?? CPUBackend())
    }

    var changesOverTime: Bool { player?.changesOverTime ?? true }
    var hasFeedback: Bool { player?.hasFeedback ?? false }
    func close() { player?.close() }

    func nextPicture(for outer: FrameInput) throws -> Picture? {
        var frame = outer
        frame.size = input.sceneSize ?? (input.shape == .cube ? PixelSize(512, 512) : outer.size)
        guard frame != last, changesOverTime || frame.size != last?.size || frame.pointer != last?.pointer else {
            return nil
        }
        try player?.advance(frame)
        last = frame
        let picture =
            try player.map { $0.backend.readImage($0.screen) }
            ?? reference!.reference(for: frame).picture(size: frame.size)
        return try input.fitted(Picture(size: frame.size, bytes: picture.bytes))
    }
}
