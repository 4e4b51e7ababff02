import Pixels

/// Where a loop's last frame is followed by its first. It jumps if the step across it is far greater than those beside it.
package struct Seam: Sendable {
    /// In pixels. Means over such patches keep movement, and lose grain.
    private static let patchSide = 8
    private static let jumpFactor = 2.0
    /// In 255ths. A smaller step is not seen, however still its neighbours are.
    private static let leastJump = 0.5

    /// Root mean squares of one frame's change, in 255ths: across the seam, and the greatest beside it.
    package let step: Double
    package let neighbouringStep: Double

    package var jumps: Bool { step > Self.jumpFactor * neighbouringStep + Self.leastJump }

    /// Collects the frames around the seam as they are recorded.
    struct Watch {
        private let frames: [Int]
        private let isBlurred: Bool
        private var patches: [Int: [Colour]] = [:]

        /// `first` is the frame that begins a round. Motion blur gives it some of each side, so it is then left out.
        init(frames count: Int, first: Int, isBlurred: Bool) {
            let offsets: [Int] = isBlurred ? [-2, -1, 1, 2] : [-2, -1, 0, 1, 2]
            frames = count < 5 ? [] : offsets.map { (first + $0 + count) % count }
            self.isBlurred = isBlurred
        }

        mutating func see(frame: Int, _ picture: () -> Picture) {
            guard frames.contains(frame) else { return }
            let picture: Picture = picture()
            patches[frame] = picture.colours.patchMeans(side: patchSide, of: picture.size)
        }

        /// Nil unless they have all been seen.
        var seam: Seam? {
            let seen: [[Colour]] = frames.compactMap { patches[$0] }
            guard !seen.isEmpty, seen.count == frames.count else { return nil }
            var steps: [Double] = zip(seen, seen.dropFirst()).map { before, after in
                let sum: Colour = zip(before, after).reduce(.zero) { $0 + ($1.0 - $1.1) * ($1.0 - $1.1) }
                return 255 * Double(sum.max() / Float(before.count)).squareRoot()
            }
            let across: Double = steps.remove(at: 1)
            let beside: Double = steps.max() ?? 0
            // With a frame left out, the change across the seam has an ordinary step in it too.
            return Seam(step: isBlurred ? across - beside : across, neighbouringStep: beside)
        }
    }
}
