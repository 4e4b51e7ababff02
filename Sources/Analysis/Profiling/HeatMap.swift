import Pixels

/// The work done for each pixel of a frame, in additions, without the time that it spends idle.
package struct HeatMap: Sendable {
    /// From no work to the most, ever brighter.
    private static let ramp: [Colour] = [
        [0.02, 0.02, 0.08, 1], [0.26, 0.08, 0.48, 1], [0.72, 0.19, 0.42, 1], [0.97, 0.53, 0.15, 1], [1, 0.98, 0.72, 1],
    ]

    package let size: PixelSize
    package private(set) var work: [Float]

    init(size: PixelSize) {
        self.size = size
        work = Array(repeating: 0, count: size.count)
    }

    package var greatest: Float { work.max() ?? 0 }

    /// An image of another size is stretched over the frame, and keeps its total.
    mutating func add(_ other: [Float], of otherSize: PixelSize) {
        guard otherSize != size else {
            for pixel in work.indices { work[pixel] += other[pixel] }
            return
        }
        func covered(by index: Int, of count: Int, in whole: Int) -> Range<Int> {
            let first = index * whole / count
            return first..<max(first + 1, (index + 1) * whole / count)
        }
        for (pixel, additions) in other.enumerated() where additions > 0 {
            let columns = covered(by: pixel % otherSize.width, of: otherSize.width, in: size.width)
            let rows = covered(by: pixel / otherSize.width, of: otherSize.height, in: size.height)
            let each = additions / Float(columns.count * rows.count)
            for y in rows { for x in columns { work[y * size.width + x] += each } }
        }
    }

    /// For a share of the most, from 0 to 1.
    package static func colour(at share: Float) -> Colour {
        let position = share * Float(ramp.count - 1)
        let lower = min(Int(position), ramp.count - 2)
        return ramp[lower] + (ramp[lower + 1] - ramp[lower]) * (position - Float(lower))
    }

    package var picture: Picture {
        let top = max(greatest, 1)
        let bytes = work.map { Self.colour(at: $0 / top).bytes }
        return Picture(size: size, bytes: bytes.withUnsafeBytes(Array.init))
    }
}
