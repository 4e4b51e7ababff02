import Diagnostics
import Media
import Platform
import Synchronization

/// Runs a device's work again and again, until it is closed. It says what went wrong once for each time that the device is lost.
func keepTrying(
    _ what: String, telling inbox: ControlInbox, while isOpen: @escaping @Sendable () -> Bool,
    _ work: @escaping @Sendable (_ didOpen: () -> Void) throws -> Void
) {
    Machine.startThread {
        var hasTold = false
        while isOpen(), !inbox.isClosed {
            do { try work { hasTold = false } } catch {
                if !exchange(&hasTold, with: true) {
                    inbox.warn(.noDevice, "cannot \(what): \(Diagnostic(error).message); the scene runs on")
                }
                Machine.sleep(2)
            }
        }
    }
}

/// Listens to a microphone, or to what the system plays.
package final class SoundCapture: Sendable {
    /// Enough for a spectrum that is smoothed.
    private static let keptSamples = 2 * 48 * Pulse.block

    private let shared = Mutex<(recent: [Int16], untaken: [Int16]?, isOpen: Bool)>(([], nil, true))

    /// `device` is the name of a source, or nil for the default.
    package init(device: String?, telling inbox: ControlInbox) {
        keepTrying("listen to \(device ?? "the microphone")", telling: inbox) { [self] in
            shared.withLock { $0.isOpen }
        } _: { [self] didOpen in
            defer { shared.withLock { $0.recent = [] } }
            let stream = try RecordingStream(device: device)
            didOpen()
            while shared.withLock({ $0.isOpen }) {
                let samples = try stream.read()
                shared.withLock {
                    $0.recent = ($0.recent + samples).suffix(Self.keptSamples)
                    $0.untaken? += samples
                }
            }
        }
    }

    package func close() { shared.withLock { $0.isOpen = false } }

    /// It ends with the latest sample, after silence if there have been few.
    package var recent: Sound {
        let samples = shared.withLock { $0.recent }
        return Sound(samples: repeatElement(0, count: Self.keptSamples - samples.count) + samples)
    }

    /// All that has come since the last call.
    package func takeSamples() -> [Int16] { shared.withLock { exchange(&$0.untaken, with: []) ?? [] } }
}

/// Plays a sound in step with a timeline that may pause, jump and change its speed.
package final class Speaker: Sendable {
    /// Gives left and right in turn. It is called on one thread at a time.
    package typealias Source = @Sendable (_ start: Int, _ count: Int) throws -> [Int16]

    private struct State {
        var source: Source?
        var time = 0.0
        var speed = 0.0
        var since = Machine.now
        var isOpen = true
    }

    /// Further from the timeline than this, it jumps. Nearer, a jump would only be heard as a click.
    private static let slack = 0.06
    /// With no word from the timeline for this long, it falls silent.
    private static let patience = 1.0

    private let shared = Mutex(State())

    package init(telling inbox: ControlInbox) {
        keepTrying("play sound", telling: inbox) { [self] in
            shared.withLock { $0.isOpen }
        } _: { [self] didOpen in
            let stream = try PlaybackStream()
            didOpen()
            var position = 0.0
            while case let state = shared.withLock({ $0 }), state.isOpen {
                try stream.write(Self.block(of: state, at: &position, latency: stream.latency))
            }
        }
    }

    package func close() { shared.withLock { $0.isOpen = false } }
    package func play(_ source: Source?) { shared.withLock { $0.source = source } }

    /// The timeline is at this time now. A speed of 0 is a pause.
    package func follow(time: Double, speed: Double) {
        shared.withLock { ($0.time, $0.speed, $0.since) = (time, speed, Machine.now) }
    }

    /// `position` counts samples.
    private static func block(of state: State, at position: inout Double, latency: Double) throws -> [Int16] {
        let elapsed = Machine.now - state.since
        let wanted = (state.time + state.speed * (elapsed + latency)) * Sound.rate
        guard let source = state.source, state.speed > 0, elapsed < patience, wanted >= 0 else {
            position = -.infinity
            return Array(repeating: 0, count: 2 * Pulse.block)
        }
        if abs(wanted - position) > slack * state.speed * Sound.rate { position = wanted }
        let span = state.speed * Double(Pulse.block)
        let samples = try source(Int(position), Int(span) + 1)
        position += span
        return (0..<2 * Pulse.block).map { samples[2 * Int(Double($0 / 2) * state.speed) + $0 % 2] }
    }
}
