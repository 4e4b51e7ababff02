import Diagnostics
import Platform

/// Decodes a sound through ffmpeg. A header's duration may be missing or wrong, so a long sound is measured first: one
/// over the limit is then never held, and one within it is held once.
struct SoundFile {
    static let rate = 44100
    private static let samplesPerSecond = 2 * rate
    /// Up to this length, a sound is not measured.
    private static let shortSeconds = 300
    /// Packets' lengths are rounded, and include an encoder's padding.
    private static let packetError = 1.01

    private let path: String
    let mix: ChannelMix

    init(path: String) throws {
        self.path = path
        mix = try ChannelMix(ofSound: path)
    }

    /// Left and right in turn.
    func samples() throws -> [Int16] {
        if let samples = try decode(ifShorterThan: Self.shortSeconds) { return samples }
        let likelySeconds = Int(try secondsInPackets() * Self.packetError) + 1
        if likelySeconds < Limits.soundSeconds, let samples = try decode(ifShorterThan: likelySeconds) {
            return samples
        }
        guard let samples = try decode(ifShorterThan: secondsDecoded() + 1) else {
            throw failure("it changed while it was being read")
        }
        return samples
    }

    private func decode(ifShorterThan seconds: Int) throws -> [Int16]? {
        let decoder = try startDecoder()
        let room = seconds * Self.samplesPerSecond
        let samples = read(room, from: decoder)
        if samples.count == room { return nil }
        if let reason = FFmpeg.complaint(of: decoder) { throw failure(reason) }
        guard samples.count >= 2 else { throw failure(FFmpeg.errors(of: decoder).first ?? "it is empty") }
        return samples
    }

    private func startDecoder() throws -> Subprocess {
        let output = ["-map", "0:a:0", "-af", mix.filter, "-ar", String(Self.rate), "-f", "s16le", "-"]
        return try Subprocess(["ffmpeg", "-nostdin"] + FFmpeg.input(path) + output)
    }

    /// Room that is not filled is never touched, and so takes no memory.
    private func read(_ most: Int, from decoder: Subprocess) -> [Int16] {
        [Int16](unsafeUninitializedCapacity: most) { buffer, count in
            count = decoder.read(into: UnsafeMutableRawBufferPointer(start: buffer.baseAddress, count: 2 * most)) / 2
        }
    }

    /// The true length, rounded down. It throws as soon as the limit is passed.
    private func secondsDecoded() throws -> Int {
        let decoder = try startDecoder()
        var count = 0
        while case let part = read(Self.samplesPerSecond, from: decoder), !part.isEmpty {
            count += part.count
            if count > Limits.soundSeconds * Self.samplesPerSecond { throw tooLong }
        }
        return count / Self.samplesPerSecond
    }

    /// An estimate, several times as fast as decoding. It throws as soon as the limit is clearly passed.
    private func secondsInPackets() throws -> Double {
        let question = ["-select_streams", "a:0", "-show_entries", "packet=duration_time", "-of", "default=nw=1:nk=1"]
        let probe = try Subprocess(["ffprobe"] + FFmpeg.input(path) + question)
        var seconds = 0.0
        var line: [UInt8] = []
        while case let part = probe.read(1 << 14), !part.isEmpty {
            for byte in part {
                guard byte == UInt8(ascii: "\n") else {
                    line.append(byte)
                    continue
                }
                seconds += max(0, Double(String(decoding: line, as: UTF8.self)) ?? 0)
                line.removeAll(keepingCapacity: true)
            }
            if seconds > Double(Limits.soundSeconds) * Self.packetError { throw tooLong }
        }
        return seconds
    }

    private var tooLong: Diagnostic { failure("it is longer than \(Limits.soundSeconds / 60) minutes") }

    private func failure(_ reason: String) -> Diagnostic { FFmpeg.failure("sound", reason, path: path) }
}
