import LaneCode

/// How strictly to judge.
package struct Criteria: Sendable {
    /// Of other rounding, in a prediction.
    static let trials = RoundingModel.basicTrials

    /// In 255ths.
    package var tolerance = PixelVerdicts.defaultTolerance
    package var isPedantic = false

    package init() {}

    /// The bits of taint that make a pixel undefined.
    var undefinedBits: UInt32 { isPedantic ? .max : ~Taint.pedantic }
}
