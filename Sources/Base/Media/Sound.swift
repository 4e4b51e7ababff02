import CKissFFT
import Glibc

/// Looping stereo sound at 44,100 samples a second, and the views of it that shaders read.
package struct Sound: Equatable, Sendable {
    package static let rate = Double(SoundFile.rate)
    private static let window = 2048
    /// Blackman's window.
    private static let taper: [Float] = (0..<window).map { index in
        let turn: Float = 2 * Float.pi * Float(index) / Float(window)
        return 0.42 - 0.5 * cosf(turn) + 0.08 * cosf(2 * turn)
    }

    /// Left and right in turn.
    private let samples: [Int16]
    /// The mix of both channels is this many times their mean.
    package private(set) var monoGain: Float = 1

    package init(path: String) throws {
        let file = try SoundFile(path: path)
        samples = try file.samples()
        monoGain = file.mix.monoGain
    }

    package init(seconds: Double, _ sample: (Double) -> Float) {
        samples = (0..<Int(seconds * Self.rate)).flatMap {
            repeatElement(Int16(32767 * min(max(sample(Double($0) / Self.rate), -1), 1)), count: 2)
        }
    }

    /// Left and right in turn. An empty one is silence.
    package init(samples: [Int16]) { self.samples = samples.isEmpty ? [0, 0] : samples }

    package var seconds: Double { Double(samples.count / 2) / Self.rate }

    /// Left and right in turn.
    package func samples(from start: Int, count: Int) -> [Int16] {
        let length = samples.count / 2
        return (0..<2 * count).map { samples[2 * (((start + $0 / 2) % length + length) % length) + $0 % 2] }
    }

    /// As a WAV file.
    package var wav: [UInt8] { Self.wavHeader(pairs: samples.count / 2) + samples.withUnsafeBytes(Array.init) }

    /// The root of the mean square of the samples just before `time`.
    package func volume(at time: Double, channel: Int) -> Float {
        (slice(endingAt: time, count: Self.window, channel: channel).reduce(0) { $0 + $1 * $1 } / Float(Self.window))
            .squareRoot()
    }

    /// 1024 bins up to 22,050 Hz, with no taper and no smoothing. A full sine gives 2.
    package func magnitudes(at time: Double) -> [Float] {
        var bins = [kiss_fft_cpx](repeating: kiss_fft_cpx(), count: Self.window / 2 + 1)
        let plan = kiss_fftr_alloc(Int32(Self.window), 0, nil, nil)
        defer { free(UnsafeMutableRawPointer(plan)) }
        kiss_fftr(plan, slice(endingAt: time, count: Self.window, channel: nil), &bins)
        return bins.dropLast().map { 4 * ($0.r * $0.r + $0.i * $0.i).squareRoot() / Float(Self.window) }
    }

    package var leftSamples: [Int16] { stride(from: 0, to: samples.count, by: 2).map { samples[$0] } }

    /// The samples just before `time`, from 0 to 1 with silence at ½. A nil channel is the mix of both.
    package func wave(at time: Double, count: Int, channel: Int? = nil) -> [Float] {
        slice(endingAt: time, count: count, channel: channel).map { 0.5 + 0.5 * $0 }
    }

    /// 1024 bins up to 22,050 Hz, from 0 at −100 dB to 1 at −30 dB, as a browser's analyser gives them. Its smoothing,
    /// which there depends on the frame rate, is here over the moments of a 60 Hz display.
    package func spectrum(at time: Double, channel: Int? = nil) -> [Float] {
        var levels = [Float](repeating: 0, count: Self.window / 2)
        var bins = [kiss_fft_cpx](repeating: kiss_fft_cpx(), count: Self.window / 2 + 1)
        // A plan holds scratch space, so threads cannot share one.
        let plan = kiss_fftr_alloc(Int32(Self.window), 0, nil, nil)
        defer { free(UnsafeMutableRawPointer(plan)) }
        for age in (0..<12).reversed() {
            let samples = slice(endingAt: time - Double(age) / 60, count: Self.window, channel: channel)
            kiss_fftr(plan, zip(samples, Self.taper).map { $0 * $1 }, &bins)
            for index in levels.indices {
                let bin = bins[index]
                let magnitude: Float = (bin.r * bin.r + bin.i * bin.i).squareRoot()
                levels[index] = 0.8 * levels[index] + 0.2 * magnitude / Float(Self.window)
            }
        }
        return levels.map { min(max((20 * log10f($0) + 100) / 70, 0), 1) }
    }

    private func slice(endingAt time: Double, count: Int, channel: Int?) -> [Float] {
        let (end, length) = (Int(min(max(time * Self.rate, -1e15), 1e15)), samples.count / 2)
        let gain: Float = channel == nil ? monoGain : 1
        return (end - count..<end).map { index in
            let at = 2 * ((index % length + length) % length)
            return gain * (Float(samples[at + (channel ?? 0)]) + Float(samples[at + (channel ?? 1)])) / 65536
        }
    }
}
