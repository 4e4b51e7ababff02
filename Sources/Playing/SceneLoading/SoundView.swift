import Diagnostics
import Glibc
import Media
import Pixels
import SceneModel

/// Makes the pictures of a sound that one input shows.
package final class SoundView {
    /// A share of a magnitude that is too small for a float.
    private static let forgotten: Double = 1e-50

    private let layout: SoundLayout
    /// For magnitudes: the sixtieths of a second that have been taken in, and what they have come to.
    private var ticks = 0
    private var smoothed = [Float](repeating: 0, count: 1024)
    private var sums = [Float](repeating: 0, count: 1024)

    private let longestLeadIn: Int

    /// A jump forward takes in at most the `longestLeadIn`, in seconds, of the sound before it.
    package init(for input: Input, longestLeadIn: Double = Double(Limits.soundSeconds)) {
        layout = input.soundLayout ?? .spectrumAndWave
        self.longestLeadIn = Int(60 * longestLeadIn)
    }

    /// `sound` gives a sound, and the time in it, for any moment up to `time`.
    package func picture(at time: Double, of sound: (Double) throws -> (sound: Sound, time: Double)) rethrows -> Picture
    {
        let (heard, end) = try sound(time)
        let rows: [[Float]]
        switch layout {
        case .spectrumAndWave: rows = [Array(heard.spectrum(at: end).prefix(512)), heard.wave(at: end, count: 512)]
        case .wave(width: 1): rows = [0, 1].map { [0.5 + 0.5 * heard.volume(at: end, channel: $0)] }
        case .wave(let width): rows = [0, 1].map { heard.wave(at: end, count: width, channel: $0) }
        case .spectrum(let width):
            rows = [0, 1].map { Self.peaks(of: heard.spectrum(at: end, channel: $0), count: width) }
        case .magnitudes(let smoothing, let isSummed):
            let row =
                try smoothing == 0
                ? heard.magnitudes(at: end) : magnitudes(at: time, smoothing: smoothing, isSummed: isSummed, of: sound)
            return Picture(size: PixelSize(row.count, 1), colours: row.map { Colour($0, 0, 0, 1) })
        }
        let grey: Float = layout == .spectrumAndWave ? 0 : 1
        return Picture(
            size: PixelSize(rows[0].count, 2),
            bytes: rows.joined().map { Colour($0, grey * $0, grey * $0, 1).bytes }.withUnsafeBytes { Array($0) })
    }

    private static func peaks(of bins: [Float], count: Int) -> [Float] {
        (0..<count).map { index in
            let start = index * bins.count / count
            return bins[start..<max((index + 1) * bins.count / count, start + 1)].max() ?? 0
        }
    }

    /// It starts from time 0, so a frame is the same whichever came before it.
    private func magnitudes(
        at time: Double, smoothing: Float, isSummed: Bool, of sound: (Double) throws -> (sound: Sound, time: Double)
    ) rethrows -> [Float] {
        let due = Int(min(max(0, 60 * time + 1e-6), 1e15))
        if due < ticks {
            ticks = 0
            smoothed = smoothed.map { _ in 0 }
            sums = smoothed
        }
        // Without a sum, what has been smoothed away to nothing need not be taken in.
        let remembered: Double = isSummed || smoothing >= 1 ? .infinity : log(Self.forgotten) / log(Double(smoothing))
        for tick in max(ticks, due - Int(min(remembered + 1, Double(longestLeadIn))))..<due {
            let (heard, end) = try sound(Double(tick + 1) / 60)
            for (bin, magnitude) in heard.magnitudes(at: end).enumerated() {
                smoothed[bin] += (1 - smoothing) * (magnitude - smoothed[bin])
                sums[bin] = fmodf(sums[bin] + smoothed[bin], 1024)
            }
        }
        ticks = due
        return isSummed ? sums : smoothed
    }
}
