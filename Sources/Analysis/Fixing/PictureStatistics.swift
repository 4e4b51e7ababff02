import Pixels

/// What stays much the same when noise is seeded anew: brightness, contrast, and how much neighbours differ.
struct PictureStatistics {
    /// Added to each measure, so that a black or a flat picture does not make every ratio huge.
    private static let floors: (brightness: Float, contrast: Float, grain: Float) = (0.05, 0.01, 0.002)
    /// Other seeds of one noise stay well within this factor, and a hash that has collapsed does not.
    private static let widestRatio: Float = 2
    /// Of 255: a difference of mean colours that cannot be seen.
    private static let invisibleShift: Float = 2

    private let measures: [Float]
    /// What each block of pixels, 16 across, adds to the picture's mean colour.
    private let blocks: [Colour]

    init(_ picture: Picture) {
        let greys = picture.colours.map { ($0.x + $0.y + $0.z) / 3 }
        let count = Float(greys.count)
        let mean = greys.reduce(0, +) / count
        let contrast = greys.reduce(0) { $0 + abs($1 - mean) } / count
        let grain = zip(greys, greys.dropFirst()).reduce(0) { $0 + abs($1.0 - $1.1) } / count
        measures = [mean + Self.floors.brightness, contrast + Self.floors.contrast, grain + Self.floors.grain]
        let width = picture.size.width
        let side = max(8, (width + 15) / 16)
        var sums = [Colour](repeating: .zero, count: 16 * (picture.size.height / side + 1))
        for (index, colour) in picture.colours.enumerated() {
            sums[index / width / side * 16 + index % width / side] += colour
        }
        blocks = sums.map { $0 / count }
    }

    /// Whether only its fine detail differs.
    func differsOnlyInDetail(from other: PictureStatistics) -> Bool {
        let difference = zip(blocks, other.blocks).reduce(0) { $0 + pointwiseMax($1.0 - $1.1, $1.1 - $1.0).max() }
        return resembles(other) && 255 * difference <= Self.invisibleShift
    }

    func resembles(_ other: PictureStatistics) -> Bool {
        zip(measures, other.measures).allSatisfy { max($0, $1) <= Self.widestRatio * min($0, $1) }
    }
}
