import CPUBackend
import Diagnostics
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
    package init?(of scene: Scene, files: SourceFiles = Scene.newFiles()) throws {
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

extension Scene {
    /// The sound pass as a scene of its own, which draws samples. Nil if there is no such pass.
    package func soundScene(files: SourceFiles = Scene.newFiles()) throws -> Scene? {
        guard imported.hasSoundPass else { return nil }
        if request.options.isForSound { return self }
        var request = request
        request.options.isForSound = true
        request.replay = nil
        request.listensTo = nil
        return try Scene(request, files: files, isLenient: true)
    }

    /// For a command that needs no picture, and so also takes a file that is only a sound pass.
    package init(allowingSoundAlone request: SceneRequest, files: SourceFiles = newFiles()) throws {
        do { try self.init(request, files: files) } catch let error as Diagnostic where error.code == .noEntryPoint {
            guard request.mentionsSound(files: files) else { throw error }
            var request = request
            request.options.isForSound = true
            try self.init(request, files: files)
        }
    }

    /// The sound of a recording: what was heard in its performance, or else the soundtrack as its time runs. Nil if there is none.
    package func sound(of timeline: Timeline, seconds: Double, pause: () throws -> Void = {}) throws -> Sound? {
        let heard = performance?.sounds.min { $0.key < $1.key }?.value
        let track = heard == nil ? try Soundtrack(of: self) : nil
        guard heard != nil || track != nil else { return nil }
        guard seconds <= Double(Limits.soundSeconds) else {
            throw Diagnostic(.tooLarge, "a sound may last at most \(Limits.soundSeconds / 60) minutes")
        }
        let first = Int((timeline.start * Sound.rate).rounded())
        let end = first + max(1, Int((seconds * Sound.rate).rounded()))
        if let heard { return Sound(samples: heard.samples(from: first, count: end - first)) }
        let pieces = try stride(from: first, to: end, by: 441).flatMap { start -> [Int16] in
            try pause()
            let count = min(441, end - start)
            let (time, speed) =
                performance?.sceneTime(at: Double(start) / Sound.rate) ?? (Double(start) / Sound.rate, 1)
            guard speed > 0, time >= 0,
                let samples = try track?.samples(
                    from: Int((time * Sound.rate).rounded()), count: Int(speed * Double(count)) + 1)
            else {
                return Array(repeating: 0, count: 2 * count)
            }
            return (0..<2 * count).map { samples[2 * Int(Double($0 / 2) * speed) + $0 % 2] }
        }
        return Sound(samples: pieces)
    }
}
