/// Turns the wall clock into scene time for a live scene: by each frame's measured duration, at the display's rate or a
/// fraction of it, and never so fast that a simulation cannot keep up.
package struct FrameClock {
    /// The most simulation time that one frame may have to make up. If steps cost more than they simulate, taking
    /// all that are due would make each frame later than the last.
    package static let longestCatchUp = 0.1

    /// Seconds from one frame to the next: the display's period times the frame interval.
    package let period: Double
    package var speed = 1.0
    /// Scene time that simulations were spared.
    package private(set) var droppedSeconds = 0.0
    private var last: Double?
    private var earliest = 0.0

    package init(refreshPeriod: Double, interval: Int = 1) {
        period = refreshPeriod * Double(interval)
        slack = 0.1 * refreshPeriod
    }

    /// A frame may begin a little early, so that it is ready for the refresh that it is meant for.
    private let slack: Double

    /// Seconds until the next frame should begin.
    package func wait(at now: Double) -> Double { max(0, max(earliest, last.map { $0 + period - slack } ?? 0) - now) }

    /// Puts the next frame off. The time still counts.
    package mutating func hold(until moment: Double) { earliest = moment }

    /// Begins a frame, and returns the scene time since the last.
    package mutating func tick(at now: Double, stepRate: Double?) -> Double {
        let seconds = speed * (now - (exchange(&last, with: now) ?? now))
        guard let stepRate else { return seconds }
        let most = max(max(Self.longestCatchUp, 2 * period) * max(1, speed), 1 / stepRate)
        droppedSeconds += max(0, seconds - most)
        return min(seconds, most)
    }

    /// The time until the next tick does not count, as after a pause.
    package mutating func suspend() { last = nil }
}
