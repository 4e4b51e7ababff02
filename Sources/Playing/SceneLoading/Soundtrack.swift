import CPUBackend
import Diagnostics
import Media
import Pixels
import Platform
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

    /// Writes the sound of a recording as a WAV file, a second at a time: what was heard in its performance, or else the
    /// soundtrack as its time runs. Returns the seconds that it lasts, or nil if there is no sound.
    package func writeSound(of timeline: Timeline, seconds: Double, to path: String, pause: () throws -> Void = {})
        throws
        -> Double?
    {
        let heard: HeardSound? = performance?.sounds.min { $0.key < $1.key }?.value
        let track: Soundtrack? = heard == nil ? try Soundtrack(of: self) : nil
        guard heard != nil || track != nil else { return nil }
        let performed: Double = max(0, (performance?.span.upperBound ?? -.infinity) - timeline.start)
        guard seconds - performed <= Double(Limits.soundSeconds) else {
            throw Diagnostic(.tooLarge, "a sound may last at most \(Limits.soundSeconds / 60) minutes")
        }
        let first = Int((timeline.start * Sound.rate).rounded())
        let end: Int = first + max(1, Int((seconds * Sound.rate).rounded()))
        let file = try PendingFile(path)
        try Sound.wavHeader(pairs: end - first).withUnsafeBytes(file.write)
        for start in stride(from: first, to: end, by: Int(Sound.rate)) {
            try pause()
            let second: Range<Int> = start..<min(start + Int(Sound.rate), end)
            let samples: [Int16] = try heard?.samples(from: start, count: second.count) ?? samples(second, of: track!)
            try samples.withUnsafeBytes(file.write)
        }
        try file.commit()
        return Double(end - first) / Sound.rate
    }

    /// Each hundredth of a second follows the time and the speed that a performance had then.
    private func samples(_ range: Range<Int>, of track: Soundtrack) throws -> [Int16] {
        let step = Int(Sound.rate) / 100
        return try stride(from: range.lowerBound, to: range.upperBound, by: step).flatMap { start -> [Int16] in
            let count: Int = min(step, range.upperBound - start)
            let clock: Double = Double(start) / Sound.rate
            let (time, speed) = try performance?.sceneTime(at: clock) ?? (clock, 1)
            guard speed > 0, time >= 0 else { return Array(repeating: 0, count: 2 * count) }
            let samples: [Int16] = try track.samples(
                from: Int((time * Sound.rate).rounded()), count: Int(speed * Double(count)) + 1)
            return (0..<2 * count).map { samples[2 * Int(Double($0 / 2) * speed) + $0 % 2] }
        }
    }
}
