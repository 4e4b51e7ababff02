import Pixels

/// The quads that a draw shades: all of them, or those that hold certain pixels.
struct QuadSelection {
    /// The side of the squares that threads take in turn. Within one, triangles keep their order.
    static let bin = 64
    private static let tile = 16

    /// Squares of one size, each marked if it holds a wanted pixel.
    private struct Marks {
        private let shift: Int
        private let across: Int
        private(set) var isMarked: [Bool]

        init(side: Int, holding pixels: [Int]?, in size: PixelSize) {
            shift = side.trailingZeroBitCount
            across = (size.width + side - 1) / side
            isMarked = Array(repeating: pixels == nil, count: across * ((size.height + side - 1) / side))
            for pixel in pixels ?? [] { isMarked[index(pixel % size.width, pixel / size.width)] = true }
        }

        @inline(__always) private func index(_ x: Int, _ y: Int) -> Int { (y &>> shift) * across + x &>> shift }
        @inline(__always) subscript(x: Int, y: Int) -> Bool { isMarked[index(x, y)] }
    }

    /// Numbered row by row.
    let bins: [Int]
    private let size: PixelSize
    private let tiles: Marks
    private let quads: Marks

    init(holding pixels: [Int]?, in size: PixelSize) {
        let marked = Marks(side: Self.bin, holding: pixels, in: size).isMarked
        self.size = size
        bins = marked.indices.filter { marked[$0] }
        tiles = Marks(side: Self.tile, holding: pixels, in: size)
        quads = Marks(side: 2, holding: pixels, in: size)
    }

    /// In tiles of 16×16 made of blocks of 8×4, so that a batch and each of its chunks are compact and branch alike.
    @inline(__always) func forEach(columns: Range<Int>, rows: Range<Int>, _ body: (Int, Int) throws -> Void) rethrows {
        func steps(_ range: Range<Int>, from start: Int, over length: Int, by step: Int) -> StrideTo<Int> {
            stride(
                from: max(start, range.lowerBound & ~(step - 1)), to: min(start + length, range.upperBound), by: step)
        }
        for tileY in steps(rows, from: 0, over: size.height, by: Self.tile) {
            for tileX in steps(columns, from: 0, over: size.width, by: Self.tile) where tiles[tileX, tileY] {
                for blockY in steps(rows, from: tileY, over: Self.tile, by: 4) {
                    for blockX in steps(columns, from: tileX, over: Self.tile, by: 8) {
                        for y in steps(rows, from: blockY, over: 4, by: 2) {
                            for x in steps(columns, from: blockX, over: 8, by: 2) where quads[x, y] { try body(x, y) }
                        }
                    }
                }
            }
        }
    }
}
