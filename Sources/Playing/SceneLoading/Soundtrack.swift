import CPUBackend
import Media
import Pixels
import SceneModel

/// What a scene sounds like by scene time: its sound pass, or else its first sound file. One thread at a time may use it.
package final class Soundtrack: @unchecked Sendable {
    private static let block = PixelSize(64, 64)

    private let file: Sound?
    private let player: Player?
    private var latest: (number: Int, samples: [Int16])?

    /// Nil for a scene that is silent. `files` are where its sound pass is read from.
    package init?(of scene: Scene, files: SourceFiles = SceneNames.newFiles()) throws {
        if let sound = try scene.soundScene(files: files) {
            // The CPU engine gives every machine the same samples.
            player = try SceneRunner(sound).player(on: CPUBackend())
            file = nil
        } else if case .sound(let sound, _)? = scene.graph.inputs.first(where: { $0.soundPath != nil }).map(
            scene.content)
        {
            player = nil
            file = sound
        } else {
            return nil
        }
    }

    /// Left and right in turn, from a sample at or after 0.
    package func samples(from start: Int, count: Int) throws -> [Int16] {
        if let file { return file.samples(from: start, count: count) }
        let size = Self.block.count
        let blocks = try (start / size...(start + max(0, count - 1)) / size).flatMap(samples)
        return Array(blocks.dropFirst(2 * (start % size)).prefix(2 * count))
    }

    private func samples(ofBlock number: Int) throws -> [Int16] {
        guard let player, latest?.number != number else { return latest?.samples ?? [] }
        try player.advance(
            FrameInput(size: Self.block, time: Double(number * Self.block.count) / Sound.rate, frame: number))
        let samples = player.backend.readImage(player.screen).colours.flatMap { colour in
            [colour.x, colour.y].map { $0.isNaN ? 0 : Int16((32767 * min(max($0, -1), 1)).rounded()) }
        }
        latest = (number, samples)
        return samples
    }
}
