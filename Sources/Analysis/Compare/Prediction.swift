import LaneCode
import Pixels

/// Finds the pixels that move in the likely trials of other rounding.
struct Prediction {
    /// Readies a trial. What it returns gives that trial's colours for some pixels.
    typealias Redraw = (_ trial: Int) throws -> ([Int]) throws -> [Colour]

    /// A quarter of a smaller picture is too small a sample.
    private static let fewestPixelsToSample = 10_000
    /// A verdict is in doubt once trials have moved one pixel in so many, a twentieth of what makes it sensitive.
    private static let doubtfulShare = 2000

    private let trials = RoundingModel.likelyTrials
    private let picture: Picture
    private let exact: [Colour]
    private let tolerance: Float
    private var moved: [Colour]
    private var judged: [Verdict]
    private var differences: [Float]
    private var sensitive = 0

    init(_ picture: Picture, isUndefined: [Bool], tolerance: Float) {
        self.picture = picture
        self.tolerance = tolerance
        exact = picture.colours
        moved = exact
        judged = isUndefined.map { $0 ? .undefined : .ok }
        differences = Array(repeating: 0, count: exact.count)
    }

    var verdicts: PixelVerdicts {
        PixelVerdicts(
            gpu: Picture(size: picture.size, colours: moved), cpu: picture, verdicts: judged, differences: differences)
    }

    mutating func tryEverything(_ redraw: Redraw) throws {
        for trial in trials where judged.contains(.ok) { try note(redraw(trial)) { _ in true } }
    }

    /// Gives each pixel one trial, and the other three only while the verdict is in doubt.
    mutating func tryByQuarters(_ redraw: Redraw) throws {
        guard exact.count >= Self.fewestPixelsToSample else { return try tryEverything(redraw) }
        let quarters = quarters()
        for (index, trial) in trials.enumerated() where judged.contains(.ok) {
            try note(redraw(trial)) { quarters[$0] == index }
        }
        for (index, trial) in trials.enumerated() where isInDoubt && judged.contains(.ok) {
            try note(redraw(trial)) { quarters[$0] != index }
        }
    }

    /// For a frame of many draws, which costs as much for a few pixels as for all. It takes two trials to clear it,
    /// since they err in opposite ways.
    mutating func tryUntilDecided(_ redraw: Redraw) throws {
        for (index, trial) in trials.enumerated() where judged.contains(.ok) {
            guard !isSensitive, index < 2 || isInDoubt else { return }
            try note(redraw(trial)) { _ in true }
        }
    }

    private var isSensitive: Bool { PixelCounts.isMany(sensitive, .sensitive, among: exact.count) }
    private var isInDoubt: Bool { Self.doubtfulShare * sensitive > exact.count && !isSensitive }

    /// For each pixel, from 0 to 3. Each run of four quads has one of each, in an order that falls into step with no line.
    private func quarters() -> [UInt8] {
        (0..<picture.size.height).flatMap { y in
            (0..<picture.size.width).map { x in
                let run = UInt32(truncatingIfNeeded: (y >> 1) << 16 | x >> 3) &* 0x9E37_79B9
                let turn = ((run ^ run >> 15) &* 0x85EB_CA6B) >> 30
                return UInt8(truncatingIfNeeded: x >> 1 &+ Int(turn)) & 3
            }
        }
    }

    /// Tries the wanted pixels that nothing has moved yet.
    private mutating func note(_ colours: ([Int]) throws -> [Colour], isWanted: (Int) -> Bool) throws {
        let still = judged.indices.filter { judged[$0] == .ok && isWanted($0) }
        guard !still.isEmpty else { return }
        for (pixel, colour) in zip(still, try colours(still)) where colour != exact[pixel] {
            let difference = distance(colour, exact[pixel])
            guard difference > tolerance else { continue }
            moved[pixel] = colour
            judged[pixel] = .sensitive
            differences[pixel] = difference
            sensitive += 1
        }
    }
}
