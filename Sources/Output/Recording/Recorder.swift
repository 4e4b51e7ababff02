import Diagnostics
import GLBackend
import Media
import Pixels
import Platform
import SceneLoading
import SceneModel

/// Records frames. Drawing, read-back and encoding on every core overlap, through a fixed ring of slots.
package struct Recorder {
    package struct Summary: Sendable {
        package let renderer: Renderer
        package var (written, skipped, bytes) = (0, 0, 0)
        /// Set if the recording was stopped early: where what was recorded is.
        package var partialPath: String?
        /// Set if the frames were a whole loop.
        package var seam: Seam?
        /// Where the drawing thread's time went.
        package var (drawingSeconds, readingSeconds, waitingSeconds) = (0.0, 0.0, 0.0)
        /// Summed over the other threads.
        package var (encodingSeconds, writingSeconds) = (0.0, 0.0)

        init(renderer: Renderer) { self.renderer = renderer }
    }

    /// Draws these frames, encodes each with its comment, and hands it to `write`.
    private typealias Pump = (
        _ indices: [Int], _ comment: (Int) -> String?,
        _ write: @escaping (_ frame: Int, [UnsafeRawBufferPointer]) throws -> Void
    ) throws -> Summary

    /// What the slots and their encoders may hold, however many cores there are.
    private static let memoryBudget = 2 << 30

    package private(set) var timeline: Timeline
    package private(set) var frames: Int
    package let output: Output
    package var quality = Quality()
    /// This job takes every `count`th frame, from the one at `index`.
    package var shard = (index: 0, count: 1)
    package var resumes = false
    /// For a video. Nil takes the scene's first sound input, if it has one.
    package var soundPath: String?
    /// Called between frames with how many are finished and how many there are to do. An error from it ends the recording,
    /// and `Diagnostic.cancelled` keeps what there is of it.
    package var progress: (_ done: Int, _ total: Int) throws -> Void = { _, _ in }

    /// Told of anything that may have spoilt the frames.
    package var warn: (Diagnostic) -> Void = { _ in }

    package init(_ timeline: Timeline, frames: Int, to output: Output) {
        (self.timeline, self.frames, self.output) = (timeline, frames, output)
    }

    /// Stretches a scene that has a length of its own over the recording. If a GIF cannot hold every frame, this first
    /// spreads those that it can hold evenly over the same time. A scene that counts its frames is left to play them all.
    package mutating func fit(_ scene: inout Scene) {
        let count = framesKept
        if count < frames, !countsFrames(scene) {
            timeline.fps *= Double(count) / Double(frames)
            frames = count
        }
        scene.stretch(over: frames, of: timeline)
    }

    /// How many frames the output holds, and at what rate.
    package var framesKept: Int { gifTiming?.frames ?? frames }
    package var rateKept: Double { gifTiming?.fps ?? timeline.fps }

    private var seconds: Double { Double(frames) / timeline.fps }
    private var holdsSound: Bool { output.format.isVideo && output.format != .gif }
    private var gifTiming: GIFTiming? { output.format == .gif ? GIFTiming(frames: frames, fps: timeline.fps) : nil }

    @discardableResult
    package func record(_ scene: Scene, on device: Device = .gpu) throws -> Summary {
        _ = try quality.supersampled(timeline[0]).size.checked(
            as: quality.supersample > 1 ? "the supersampled frame" : "the frame")
        try output.refuseToReplace(scene.files.paths + (soundPath.map { [$0] } ?? []), frames: frames)
        try checkSound()
        guard output.format.isStill else {
            return try device.orEngine(canStartAgain: !output.isStream, warn: warn) { try recordStream(scene, on: $0) }
        }
        return try record(into: FrameFiles(self, scene: scene, device: device)) { indices, comment, write in
            try device.orEngine(warn: warn) { try pump(indices, of: scene, on: $0, comment: comment, write: write) }
        }
    }

    /// Records frames that another program draws. `picture` is asked for each, in order.
    package func record(drawnBy renderer: String, _ picture: @escaping (_ frame: Int) throws -> Picture) throws
        -> Summary
    {
        try checkSound()
        let pump: Pump = {
            try self.pump($0, from: picture, drawnBy: Renderer(named: renderer), comment: $1, write: $2)
        }
        guard output.format.isStill else { return try record(into: streamSettings(sound: soundPath), by: pump) }
        return try record(into: FrameFiles(self, parts: [renderer, "\(timeline.size) \(timeline.fps)"]), by: pump)
    }

    private func checkSound() throws {
        guard let soundPath else { return }
        guard holdsSound else { throw Diagnostic(.usage, "only mp4, WebM and ProRes files hold sound") }
        _ = try (Files.read(soundPath, limit: .max, stoppingAfter: 0), Sound(path: soundPath))
    }

    private func record(into files: FrameFiles, by pump: Pump) throws -> Summary {
        let mine = stride(from: shard.index, to: frames, by: shard.count)
        let missing = try mine.filter { try !resumes || !files.has($0) }
        let leftOver = try files.leftOver(warn: warn)
        Set(missing.lazy.map { Path.folder(of: files.pattern.path(frame: $0)) }).forEach(PendingFile.removeAbandoned)
        var summary = try pump(missing, files.comment) { frame, pieces in
            let file = try PendingFile(files.pattern.path(frame: frame))
            try file.write(pieces)
            try file.commit()
        }
        summary.skipped = mine.underestimatedCount - missing.count
        let wasStopped = summary.partialPath != nil
        if wasStopped, summary.written == 0 { return summary }
        // Where a stopped recording did not get to, the frames of the one that it replaces would pass for its own.
        try (leftOver + (wasStopped ? missing.filter(files.isOutdated) : [])).forEach(files.remove)
        if let first = leftOver.min() {
            let message = "removed \(leftOver.count) frames of an earlier, longer recording, from this one on"
            warn(
                Diagnostic(
                    .removedFrames, message, at: SourcePlace(files.pattern.path(frame: first)), severity: .warning))
        }
        return summary
    }

    private func recordStream(_ scene: Scene, on device: Device) throws -> Summary {
        guard !resumes, shard.count == 1 else {
            throw Diagnostic(
                .usage,
                "--resume and --shard need numbered PNG, JPEG or EXR frames, such as 'frames/%05d.png'; encode those afterwards"
            )
        }
        var settings = streamSettings(sound: soundPath ?? scene.soundPath)
        let scratch = try soundPath == nil && holdsSound ? madeSound(of: scene) : nil
        defer { withExtendedLifetime(scratch) {} }
        if let scratch { settings.sound = (Path.join(scratch.path, "sound.wav"), 0, seconds) }
        settings.loopsSound = scratch == nil
        return try record(into: settings) { try pump($0, of: scene, on: device, comment: $1, write: $2) }
    }

    private func streamSettings(sound path: String?) -> FrameStream.Settings {
        var settings = FrameStream.Settings(
            format: output.format, size: timeline.size, fps: rateKept, quality: output.quality)
        settings.sound = path.map { ($0, timeline.start, seconds) }
        return settings
    }

    private func record(into settings: FrameStream.Settings, by pump: Pump) throws -> Summary {
        let stream = try FrameStream(settings, to: output.path)
        let count = framesKept
        let kept: [Int] = (0..<count).map { $0 * frames / count }
        var summary = try pump(kept, { _ in nil }) { try stream.write($1) }
        if summary.partialPath != nil {
            guard summary.written > 0 else { throw Diagnostic(.interrupted, "stopped before the first frame") }
            // Part of a video must not replace a whole one.
            let name = "\(Path.stem(of: output.path)).partial.\(Path.fileExtension(of: output.path))"
            if Files.size(output.path) ?? 0 > 0 { summary.partialPath = Path.join(Path.folder(of: output.path), name) }
        }
        try stream.finish(as: summary.partialPath == output.path ? nil : summary.partialPath)
        return summary
    }

    /// A folder with the sound of a sound pass, a performance or a loop, which is in no file yet.
    private func madeSound(of scene: Scene) throws -> ScratchFolder? {
        let wrapsFile: Bool = scene.loop != nil && scene.soundPath != nil
        guard scene.imported.hasSoundPass || scene.performance != nil || wrapsFile else { return nil }
        let folder = try ScratchFolder()
        let path = Path.join(folder.path, "sound.wav")
        let written = try SoundWriter(scene).write(of: timeline, seconds: seconds, to: path) { try progress(0, frames) }
        return written == nil ? nil : folder
    }

    /// A stream has little to encode, and nor has a frame that the GPU compressed.
    private func encoderCount(isCompressedAlready: Bool = false) -> Int {
        output.format.isStill && !isCompressedAlready ? Machine.cores : min(Machine.cores, 4)
    }

    private func pump(
        _ indices: [Int], of scene: Scene, on device: Device, comment: (Int) -> String?,
        write: @escaping (_ frame: Int, [UnsafeRawBufferPointer]) throws -> Void
    ) throws -> Summary {
        let (size, samples) = (timeline.size, output.format.samples)
        try requireMemory(for: indices)
        var seamWatch = Seam.Watch(
            frames: isWholeLoop(of: scene) ? frames : 0, first: firstFrameOfRound(in: scene),
            isBlurred: quality.moments > 1)
        let scene: Scene = quality.samples > 1 ? try Jitter.applied(to: scene) : scene
        return try FrameRenderer.with(scene, timeline, quality: quality, format: output.format, on: device) {
            frameRenderer in
            let gpu = frameRenderer.backend as? GLBackend
            let compresses =
                output.format == .png && !output.packsTightly && gpu.map { PNGCompressor.suits(size, on: $0) } == true
            let slots = slotCount(for: indices, isCompressedAlready: compresses)
            let ring: any FrameRing =
                try gpu.map {
                    try ReadbackRing(backend: $0, size: size, samples: samples, slots: slots, compresses: compresses)
                }
                ?? PictureRing(backend: frameRenderer.backend, size: size, samples: samples, slots: slots)
            defer { ring.close() }
            var summary = Summary(renderer: frameRenderer.renderer)
            var drawn: (frame: Int, slot: Int)?
            try encode(in: slots, isCompressedAlready: compresses, into: &summary) { pool, summary in
                func handOver() throws {
                    guard let (frame, slot) = exchange(&drawn, with: nil) else { return }
                    let pixels = try timing(&summary.readingSeconds) { try ring.finish(slot) }
                    pool.submit(pixels, from: slot, comment: comment(frame)) { try write(frame, $0) }
                }
                let report = { try progress(pool.tally.frames, indices.count) }
                do {
                    for frame in indices {
                        try report()
                        let image = try timing(&summary.drawingSeconds) { try frameRenderer.draw(frame, pause: report) }
                        seamWatch.see(frame: frame) { frameRenderer.backend.readImage(image) }
                        let slot = try timing(&summary.waitingSeconds, pool.freeSlot)
                        // The frame before is handed over only once this one is queued, so that a GPU is never idle.
                        timing(&summary.readingSeconds) { ring.start(copying: image, into: slot) }
                        try handOver()
                        drawn = (frame, slot)
                    }
                } catch  where error.isCancellation {
                    summary.partialPath = output.path
                }
                try handOver()
            }
            frameRenderer.convergenceNote.map(warn)
            summary.seam = seamWatch.seam
            if let seam = summary.seam, seam.jumps {
                let steps =
                    "\(seam.step.fixed(1))/255, where the frames beside it differ by \(seam.neighbouringStep.fixed(1))/255"
                warn(
                    Diagnostic(
                        .seamJumps, "the loop jumps: the picture changes across its seam by \(steps)",
                        severity: .warning))
            }
            return summary
        }
    }

    /// Only a loop's time wraps within a recording.
    private func firstFrameOfRound(in scene: Scene) -> Int {
        guard let loop = scene.loop else { return 0 }
        return Int((((timeline.start / loop).rounded(.up) * loop - timeline.start) * timeline.fps).rounded())
    }

    /// A transition leads from one picture to another, and is no loop.
    private func isWholeLoop(of scene: Scene) -> Bool {
        guard scene.repeats, let length = scene.length, scene.loop != nil || scene.graph.durationParameter == nil else {
            return false
        }
        let laps: Double = max(1, (seconds / length).rounded())
        return abs(seconds - laps * length) < 1 / timeline.fps
    }

    private func pump(
        _ indices: [Int], from picture: (Int) throws -> Picture, drawnBy renderer: Renderer, comment: (Int) -> String?,
        write: @escaping (_ frame: Int, [UnsafeRawBufferPointer]) throws -> Void
    ) throws -> Summary {
        try requireMemory(for: indices)
        let slots = PictureSlots(count: slotCount(for: indices), size: timeline.size, samples: output.format.samples)
        var summary = Summary(renderer: renderer)
        defer { withExtendedLifetime(slots) {} }
        try encode(in: slots.count, into: &summary) { pool, summary in
            do {
                for frame in indices {
                    try progress(pool.tally.frames, indices.count)
                    let (drawn, slot) = (try picture(frame), try pool.freeSlot())
                    slots.store(drawn, in: slot)
                    pool.submit(slots[slot], from: slot, comment: comment(frame)) { try write(frame, $0) }
                }
            } catch  where error.isCancellation {
                summary.partialPath = output.path
            }
        }
        return summary
    }

    /// Gives `body` an encoder for each slot, and waits for them.
    private func encode(
        in slots: Int, isCompressedAlready: Bool = false, into summary: inout Summary,
        _ body: (EncoderPool, inout Summary) throws -> Void
    ) throws {
        let encoders: [any FrameEncoder] = (0..<slots).map { _ in
            isCompressedAlready
                ? PNGWrapper(size: timeline.size)
                : output.format.makeEncoder(
                    size: timeline.size, quality: output.quality, packsTightly: output.packsTightly)
        }
        let pool = EncoderPool(encoders, keepsOrder: !output.format.isStill)
        // Encoders read the slots' memory, so they must be done before it goes.
        defer { pool.wait() }
        try body(pool, &summary)
        timing(&summary.waitingSeconds, pool.wait)
        try pool.checkForFailure()
        let tally = pool.tally
        (summary.written, summary.bytes) = (tally.frames, tally.bytes)
        (summary.encodingSeconds, summary.writingSeconds) = (tally.encodingSeconds, tally.writingSeconds)
    }

    private var slotBytes: Int { 3 * output.format.samples.bytesPerPixel * timeline.size.count }

    /// Two more than the encoders: one being drawn, and one being read back.
    private func slotCount(for indices: [Int], isCompressedAlready: Bool = false) -> Int {
        max(
            2,
            min(
                encoderCount(isCompressedAlready: isCompressedAlready) + 2, Self.memoryBudget / slotBytes, indices.count
            ))
    }

    private func requireMemory(for indices: [Int]) throws {
        try Memory.require(slotCount(for: indices) * slotBytes, for: "recording frames of \(timeline.size)")
    }
}

/// Whether a picture depends on how many frames came before it.
private func countsFrames(_ scene: Scene) -> Bool {
    scene.graph.hasFeedback || scene.graph.passes.contains(where: \.readsFrameNumber)
        || scene.graph.inputs.contains { input in
            switch scene.content(of: input) {
            case .frames: true
            case .scene(let inner): countsFrames(inner)
            default: false
            }
        }
}

extension Pass {
    fileprivate var readsFrameNumber: Bool {
        var expressions: [Expression] = [condition, repeats]
        for uniform in program.uniforms where uniform.isUsed {
            if case .computed(let parts) = uniforms[uniform.name] { expressions += parts }
        }
        return expressions.flatMap(\.variables).contains(.host(.frame))
    }
}

private func timing<T>(_ total: inout Double, _ body: () throws -> T) rethrows -> T {
    let start = Machine.now
    defer { total += Machine.now - start }
    return try body()
}
