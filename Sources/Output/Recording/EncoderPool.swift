import Dispatch
import Media
import Platform
import Synchronization

/// Encodes frames on every core, with an encoder for each slot. A slot is free again when its frame is written.
final class EncoderPool: Sendable {
    struct Tally {
        var frames = 0
        var bytes = 0
        /// Summed over threads.
        var encodingSeconds = 0.0
        var writingSeconds = 0.0
    }

    typealias Write = ([UnsafeRawBufferPointer]) throws -> Void

    private struct State {
        var free: [Int]
        var tally = Tally()
        var failure: (any Error)?
    }

    /// Each is used only by the one job that holds its slot.
    private nonisolated(unsafe) let encoders: [any FrameEncoder]
    /// Nil when frames may be written in any order.
    private let writer: DispatchQueue?
    private let state: Mutex<State>
    private let freed = DispatchSemaphore(value: 0)
    private let jobs = DispatchGroup()

    init(_ encoders: [any FrameEncoder], keepsOrder: Bool) {
        self.encoders = encoders
        writer = keepsOrder ? DispatchQueue(label: "frame-writer") : nil
        state = Mutex(State(free: Array(encoders.indices)))
        for _ in encoders { freed.signal() }
    }

    var tally: Tally { state.withLock { $0.tally } }

    /// Waits for a slot, and throws if any frame has failed.
    func freeSlot() throws -> Int {
        freed.wait()
        try checkForFailure()
        return state.withLock { $0.free.removeLast() }
    }

    func submit(_ pixels: UnsafeRawBufferPointer, from slot: Int, comment: String?, write: @escaping Write) {
        nonisolated(unsafe) let (pixels, write) = (pixels, write)
        nonisolated(unsafe) var encoded: Result<[UnsafeRawBufferPointer], any Error> = .success([])
        let encode = DispatchWorkItem { [self] in
            let start = Machine.now
            encoded = Result { try encoders[slot].encode(pixels, comment: comment) }
            state.withLock { $0.tally.encodingSeconds += Machine.now - start }
            if writer == nil { finish(encoded, slot: slot, write: write) }
        }
        jobs.enter()
        DispatchQueue.global().async(execute: encode)
        nonisolated(unsafe) let item = encode
        writer?.async { [self] in
            item.wait()
            finish(encoded, slot: slot, write: write)
        }
    }

    func wait() { jobs.wait() }

    func checkForFailure() throws { if let failure = state.withLock({ $0.failure }) { throw failure } }

    private func finish(_ encoded: Result<[UnsafeRawBufferPointer], any Error>, slot: Int, write: Write) {
        let start = Machine.now
        let outcome = Result {
            try checkForFailure()
            try write(encoded.get())
            return try encoded.get().reduce(0) { $0 + $1.count }
        }
        state.withLock { state in
            switch outcome {
            case .failure(let error): state.failure = state.failure ?? error
            case .success(let bytes):
                state.tally.frames += 1
                state.tally.bytes += bytes
                state.tally.writingSeconds += Machine.now - start
            }
            state.free.append(slot)
        }
        freed.signal()
        jobs.leave()
    }
}
