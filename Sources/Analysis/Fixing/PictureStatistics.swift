import Pixels

/// What stays much the same when noise is seeded anew: brightness, contrast, and how much neighbours differ.
struct PictureStatistics {
    private let measures: [Float]
    /// What each block of pixels, 16 across, adds to the picture's mean colour.
    private let blocks: [Colour]

    init(_ picture: Picture) {
        let greys = picture.colours.map { ($0.x + $0.y + $0.z) / 3 }
        let count = Float(greys.count)
        let mean = greys.reduce(0, +) / count
        let contrast = greys.reduce(0) { $0 + abs($1 - mean) } / count
        let grain = zip(greys, greys.dropFirst()).reduce(0) { $0 + abs($1.0 - $1.1) } / count
        measures = [mean + 0.05, contrast + 0.01, grain + 0.002]
        let width = picture.size.width
        let side = max(8, (width + 15) / 16)
        var sums = [Colour](repeating: .zero, count: 16 * (picture.size.height / side + 1))
        for (index, colour) in picture.colours.enumerated() {
            sums[index / width / side * 16 + index % width / side] += colour
        }
        blocks = sums.map { $0 / count }
    }

    /// Whether only its fine detail differs: the blocks are within 2/255 on average.
    func differsOnlyInDetail(from other: PictureStatistics) -> Bool {
        let difference = zip(blocks, other.blocks).reduce(0) { $0 + pointwiseMax($1.0 - $1.1, $1.1 - $1.0).max() }
        return resembles(other) && 255 * difference <= 2
    }

    func resembles(_ other: PictureStatistics) -> Bool {
        zip(measures, other.measures).allSatisfy { max($0, $1) <= 2 * min($0, $1) }
    }
}
