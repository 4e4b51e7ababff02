import CPUBackend
import Diagnostics
import Dispatch
import GLBackend
import Media
import Pixels
import Platform
import SceneModel
import Synchronization

/// Writes frames as PNG files. Drawing, read-back and encoding on every core overlap, through a fixed ring of slots.
package struct Recorder {
    /// What the slots and their encoders may hold, however many cores there are.
    private static let memoryBudget = 2 << 30

    package let timeline: Timeline
    package let frames: Int
    package let pattern: FramePattern
    /// Called between frames with the number of files finished. An error from it ends the recording cleanly.
    package var progress: (Int) throws -> Void = { _ in }

    package init(_ timeline: Timeline, frames: Int, to pattern: FramePattern) {
        self.timeline = timeline
        self.frames = frames
        self.pattern = pattern
    }

    @discardableResult
    package func record(_ scene: Scene, on device: Device = .gpu) throws -> Renderer {
        // Two more than the encoders: one being drawn, and one being read back.
        let slots = min(Machine.cores + 2, max(2, Self.memoryBudget / (12 * timeline.size.count)), frames)
        if case .engine(let precision) = device {
            let cpu = CPUBackend(precision: precision)
            try scene.play(timeline, on: cpu) { player in
                let ring = PictureRing(slots: slots) { input in
                    try player.advance(input)
                    return cpu.readImage(player.screen)
                }
                try pump(ring, slots: slots)
            }
            return cpu.renderer
        }
        guard device == .gpu else {
            try pump(PictureRing(slots: slots) { try scene.reference(for: $0).picture(size: $0.size) }, slots: slots)
            return ReferencePlayer.renderer
        }
        return try withGPU { gpu in
            try scene.play(timeline, on: gpu) { player in
                let ring = try ReadbackRing(backend: gpu, size: timeline.size, slots: slots)
                defer { ring.close() }
                try pump(GPURing(player: player, ring: ring), slots: slots)
                return gpu.renderer
            }
        }
    }

    private func pump(_ ring: some FrameRing, slots: Int) throws {
        let encoders = EncoderPool(size: timeline.size, slots: slots)
        // Encoders read the ring's memory, so they must be done before it goes.
        defer { encoders.wait() }
        var drawn: (frame: Int, slot: Int)?
        func handOver() throws {
            guard let (frame, slot) = exchange(&drawn, with: nil) else { return }
            encoders.write(try ring.finish(slot), from: slot, to: pattern.path(frame: frame))
        }
        for frame in 0..<frames {
            let slot = try encoders.freeSlot()
            try progress(encoders.finished)
            // The frame before is handed over only once this one is queued, so that a GPU is never idle.
            try ring.start(timeline[frame], slot: slot)
            try handOver()
            drawn = (frame, slot)
        }
        try handOver()
        for _ in 0..<slots { _ = try encoders.freeSlot() }
        try progress(frames)
    }
}

/// Draws frames into numbered slots. A slot's RGBA bytes hold still from `finish` until it is started again.
private protocol FrameRing {
    func start(_ input: FrameInput, slot: Int) throws
    func finish(_ slot: Int) throws -> UnsafeRawBufferPointer
}

private struct GPURing: FrameRing {
    let player: Player
    let ring: ReadbackRing

    func start(_ input: FrameInput, slot: Int) throws {
        try player.advance(input)
        ring.start(copying: player.screen, into: slot)
    }

    func finish(_ slot: Int) throws -> UnsafeRawBufferPointer { try ring.finish(slot) }
}

private final class PictureRing: FrameRing {
    private let draw: (FrameInput) throws -> Picture
    private var memory: [UnsafeMutableRawBufferPointer?]

    init(slots: Int, draw: @escaping (FrameInput) throws -> Picture) {
        self.draw = draw
        memory = Array(repeating: nil, count: slots)
    }

    deinit { for slot in memory { slot?.deallocate() } }

    func start(_ input: FrameInput, slot: Int) throws {
        let bytes = try draw(input).bytes
        memory[slot] = memory[slot] ?? .allocate(byteCount: bytes.count, alignment: 16)
        memory[slot]!.copyBytes(from: bytes)
    }

    func finish(_ slot: Int) -> UnsafeRawBufferPointer { UnsafeRawBufferPointer(memory[slot]!) }
}

/// One encoder for each slot. A slot is free again when its file is whole.
private final class EncoderPool: Sendable {
    private struct State {
        var free: [Int]
        var finished = 0
        var failure: (any Error)?
    }

    /// Each is used only by the one job that holds its slot.
    private nonisolated(unsafe) let encoders: [PNGEncoder]
    private let state: Mutex<State>
    private let freed = DispatchSemaphore(value: 0)
    private let jobs = DispatchGroup()

    init(size: PixelSize, slots: Int) {
        encoders = (0..<slots).map { _ in PNGEncoder(size: size) }
        state = Mutex(State(free: Array(0..<slots)))
        for _ in 0..<slots { freed.signal() }
    }

    var finished: Int { state.withLock { $0.finished } }

    /// Waits for a slot, and throws if any file has failed.
    func freeSlot() throws -> Int {
        freed.wait()
        return try state.withLock { state in
            if let failure = state.failure { throw failure }
            return state.free.removeLast()
        }
    }

    func write(_ pixels: UnsafeRawBufferPointer, from slot: Int, to path: String) {
        nonisolated(unsafe) let pixels = pixels
        DispatchQueue.global().async(group: jobs) { [self] in
            let outcome = Result {
                let file = try PendingFile(path)
                try file.write(encoders[slot].encode(pixels))
                try file.commit()
            }
            state.withLock { state in
                if case .failure(let error) = outcome {
                    state.failure = state.failure ?? error
                } else {
                    state.finished += 1
                }
                state.free.append(slot)
            }
            freed.signal()
        }
    }

    func wait() { jobs.wait() }
}
