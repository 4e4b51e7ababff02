import Pixels

/// What stays much the same when noise is seeded anew: brightness, contrast, and how much neighbours differ.
/// The picture may be a row of samples, in which each two are neighbours.
struct PictureStatistics {
    /// Added to each measure, so that a black or a flat picture does not make every ratio huge.
    private static let floors: (brightness: Float, contrast: Float, grain: Float) = (0.05, 0.01, 0.002)
    /// Other seeds of one noise stay well within this factor, and a hash that has collapsed does not.
    private static let widestRatio: Float = 2
    /// The share of neighbours that are equal may move by this much. Grain that turns to blocks moves it further.
    private static let widestFlatness: Float = 0.1
    /// Of 255: a difference of mean colours that cannot be seen.
    private static let invisibleShift: Float = 2
    private static let bandCount = 16

    private let measures: [Float]
    private let flatness: Float
    /// What each band of the picture adds to its mean colour.
    private let bands: [Colour]

    init(_ picture: Picture) {
        let colours: [Colour] = picture.colours
        let greys: [Float] = colours.map { ($0.x + $0.y + $0.z) / 3 }
        let count = Float(greys.count)
        let mean: Float = greys.reduce(0, +) / count
        let contrast: Float = greys.reduce(0) { $0 + abs($1 - mean) } / count
        let steps: [Float] = stride(from: 1, to: greys.count, by: 2).map { abs(greys[$0] - greys[$0 - 1]) }
        let grain: Float = 2 * steps.reduce(0, +) / count
        measures = [mean + Self.floors.brightness, contrast + Self.floors.contrast, grain + Self.floors.grain]
        flatness = 2 * Float(steps.count { $0 == 0 }) / count
        var sums = [Colour](repeating: .zero, count: Self.bandCount)
        for (index, colour) in colours.enumerated() { sums[index * Self.bandCount / colours.count] += colour }
        bands = sums.map { $0 / count }
    }

    func differsOnlyInDetail(from other: PictureStatistics) -> Bool {
        let difference: Float = zip(bands, other.bands).reduce(0) { $0 + pointwiseMax($1.0 - $1.1, $1.1 - $1.0).max() }
        return resembles(other) && 255 * difference <= Self.invisibleShift
    }

    func resembles(_ other: PictureStatistics) -> Bool {
        zip(measures, other.measures).allSatisfy { max($0, $1) <= Self.widestRatio * min($0, $1) }
            && abs(flatness - other.flatness) <= Self.widestFlatness
    }
}
