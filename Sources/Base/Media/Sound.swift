import Glibc
import Pixels

/// Looping stereo sound at 44,100 samples a second, and the views of it that shaders read.
package struct Sound: Sendable {
    private static let rate = Double(SoundFile.rate)
    private static let window = 2048

    /// Left and right in turn.
    private let samples: [Int16]

    package init(path: String) throws { samples = try SoundFile(path: path).samples() }

    package init(seconds: Double, _ sample: (Double) -> Float) {
        samples = (0..<Int(seconds * Self.rate)).flatMap {
            repeatElement(Int16(32767 * min(max(sample(Double($0) / Self.rate), -1), 1)), count: 2)
        }
    }

    /// The samples just before `time`, from 0 to 1 with silence at ½. A nil channel is the mix of both.
    package func wave(at time: Double, count: Int, channel: Int? = nil) -> [Float] {
        slice(endingAt: time, count: count, channel: channel).map { 0.5 + 0.5 * $0 }
    }

    /// 1024 bins up to 22,050 Hz, from 0 at −100 dB to 1 at −30 dB, as a browser's analyser gives them. Its smoothing,
    /// which there depends on the frame rate, is here over the moments of a 60 Hz display.
    package func spectrum(at time: Double, channel: Int? = nil) -> [Float] {
        var levels = [Float](repeating: 0, count: Self.window / 2)
        for age in (0..<12).reversed() {
            let tapered = slice(endingAt: time - Double(age) / 60, count: Self.window, channel: channel).enumerated()
                .map { index, sample in
                    let turn = 2 * Float.pi * Float(index) / Float(Self.window)
                    return SIMD2(sample * (0.42 - 0.5 * cosf(turn) + 0.08 * cosf(2 * turn)), 0)
                }
            for (bin, value) in Self.transform(tapered).prefix(levels.count).enumerated() {
                levels[bin] = 0.8 * levels[bin] + 0.2 * (value * value).sum().squareRoot() / Float(Self.window)
            }
        }
        return levels.map { min(max((20 * log10f($0) + 100) / 70, 0), 1) }
    }

    private func slice(endingAt time: Double, count: Int, channel: Int?) -> [Float] {
        let (end, length) = (Int(min(max(time * Self.rate, -1e15), 1e15)), samples.count / 2)
        return (end - count..<end).map { index in
            let at = 2 * ((index % length + length) % length)
            return (Float(samples[at + (channel ?? 0)]) + Float(samples[at + (channel ?? 1)])) / 65536
        }
    }

    /// The discrete Fourier transform, by halves.
    private static func transform(_ values: [SIMD2<Float>]) -> [SIMD2<Float>] {
        var (from, to) = (values, values)
        let half = values.count / 2
        var span = 1
        while span <= half {
            for k in 0..<span {
                let angle = -Float.pi * Float(k) / Float(span)
                let (cosine, sine) = (cosf(angle), sinf(angle))
                for index in stride(from: k, to: half, by: span) {
                    let (even, odd) = (from[index], from[index + half])
                    let turned = SIMD2(odd.x * cosine - odd.y * sine, odd.x * sine + odd.y * cosine)
                    (to[2 * index - k], to[2 * index - k + span]) = (even + turned, even - turned)
                }
            }
            swap(&from, &to)
            span *= 2
        }
        return from
    }
}
