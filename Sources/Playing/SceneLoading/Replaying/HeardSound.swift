import Diagnostics
import JSON
import Media

/// What one input heard in a performance, by the performance's clock. The samples stay in the log until they are wanted.
package struct HeardSound: Sendable {
    /// Samples are counted in pairs of left and right.
    private struct Piece {
        var samples: Range<Int>
        let line: Int
        /// In the log: its base64, or else its whole line.
        let bytes: Range<Int>
        let isWholeLine: Bool
    }

    /// Pieces are joined without a gap, unless the clock has parted from them by more than this many seconds.
    private static let allowedDrift: Double = 0.1
    /// The samples that `Window` moves by. The views of a sound look back for less than this.
    private static let stride = 1 << 15

    private let log: LogFile
    private var pieces: [Piece] = []

    init(in log: LogFile) { self.log = log }

    /// The line's sound ends at `clock`.
    mutating func append(_ line: LogFile.Line, endingAt clock: Double) throws {
        let bytes: Int =
            try line.sound.map { $0.count * 3 / 4 }
            ?? Media.bytes(ofBase64: line.json.required("sound").asString()).count
        let count: Int = bytes / 4
        let end: Int = pieces.last?.samples.upperBound ?? 0
        var start: Int = max(0, Int(clock * Sound.rate) - count)
        if Double(abs(start - end)) <= Self.allowedDrift * Sound.rate { start = end }
        while let last = pieces.last, last.samples.lowerBound >= start { pieces.removeLast() }
        if let last = pieces.last { pieces[pieces.count - 1].samples = last.samples.clamped(to: 0..<start) }
        pieces.append(
            Piece(
                samples: start..<start + count, line: line.number, bytes: line.sound ?? line.bytes,
                isWholeLine: line.sound == nil))
    }

    /// Left and right in turn, with silence wherever nothing was heard.
    package func samples(from start: Int, count: Int) throws -> [Int16] {
        var result = [Int16](repeating: 0, count: 2 * count)
        let first: Int = pieces.sortedPrefixLength(while: { $0.samples.upperBound <= start })
        for piece in pieces[first...].prefix(while: { $0.samples.lowerBound < start + count }) {
            let shared: Range<Int> = piece.samples.clamped(to: start..<start + count)
            let skipped: Int = shared.lowerBound - piece.samples.lowerBound
            let bytes: [UInt8] = try decode(piece)
            result.withUnsafeMutableBytes { result in
                let place = UnsafeMutableRawBufferPointer(rebasing: result[(4 * (shared.lowerBound - start))...])
                place.copyBytes(from: bytes[4 * skipped..<4 * (skipped + shared.count)])
            }
        }
        return result
    }

    private func decode(_ piece: Piece) throws -> [UInt8] {
        let place = SourcePlace(log.path, line: piece.line)
        let text = String(decoding: try log.read(piece.bytes), as: UTF8.self)
        let bytes: [UInt8] = Media.bytes(
            ofBase64: try piece.isWholeLine ? JSON(parsing: text, at: place).required("sound").asString() : text)
        guard bytes.count >= 4 * piece.samples.count else {
            throw Diagnostic(.badLog, "this sound is not base64", at: place)
        }
        return bytes
    }

    /// The last moments of the sound, for one thread.
    struct Window {
        private let heard: HeardSound
        private var latest: (end: Int, sound: Sound)?

        init(_ heard: HeardSound) { self.heard = heard }

        /// A `Sound` loops, so a short one can hold each recent sample at its own time.
        mutating func sound(upTo time: Double) throws -> Sound {
            let stride: Int = HeardSound.stride
            let end: Int = Int((min(max(time, 0), 1e9) * Sound.rate / Double(stride)).rounded(.down)) + 1
            if let latest, latest.end == end { return latest.sound }
            let halves: [Int] = end.isMultiple(of: 2) ? [end - 2, end - 1] : [end - 1, end - 2]
            let sound = try Sound(samples: halves.flatMap { try heard.samples(from: $0 * stride, count: stride) })
            latest = (end, sound)
            return sound
        }
    }
}
