/// How many frames of a GIF fill the time of a recording. A GIF counts delays in hundredths of a second, and viewers
/// turn one of under two into a tenth.
package struct GIFTiming {
    package static let fastestRate = 50.0
    static let ticksPerSecond = 100.0
    private static let shortestDelay = Int(ticksPerSecond / fastestRate)

    package let frames: Int
    private let ticks: Int

    package init(frames: Int, fps: Double) {
        ticks = max(Self.shortestDelay, Int((Self.ticksPerSecond * Double(frames) / fps).rounded()))
        self.frames = min(frames, ticks / Self.shortestDelay)
    }

    /// On average, since each frame begins on a whole tick.
    package var fps: Double { Self.ticksPerSecond * Double(frames) / Double(ticks) }
}
