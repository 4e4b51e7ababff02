// The language server and the debug adapter. This target knows their protocols, and does none of the work.
import Dispatch
import Platform

/// Other threads ring it to wake a server's loop.
final class Alarm: Sendable {
    private let rings = DispatchSemaphore(value: 0)

    func ring() { rings.signal() }

    /// `deadline` is on the clock of `Machine.now`.
    func wait(until deadline: Double?) {
        _ = rings.wait(timeout: deadline.map { .now() + max(0, $0 - Machine.now) } ?? .distantFuture)
        while rings.wait(timeout: .now()) == .success {}
    }
}
