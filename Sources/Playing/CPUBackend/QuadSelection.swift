import Pixels

/// The quads that a draw shades: all of them, or those that hold certain pixels.
struct QuadSelection {
    /// The side of the squares that threads take in turn. Within one, triangles keep their order.
    static let bin = 64
    private static let tile = 16

    /// A byte for each square of one size. It is zero unless the square holds a wanted pixel.
    private struct Marks {
        private let shift: Int
        private let across: Int
        private(set) var bytes: [UInt8]

        /// It takes no memory if it is `isEmpty`.
        init(side: Int, in size: PixelSize, isEmpty: Bool) {
            shift = side.trailingZeroBitCount
            across = (size.width + side - 1) / side
            bytes = Array(repeating: 0, count: isEmpty ? 0 : across * ((size.height + side - 1) / side))
        }

        @inline(__always) subscript(x: Int, y: Int) -> UInt8 {
            get { bytes[(y &>> shift) * across + x &>> shift] }
            set { bytes[(y &>> shift) * across + x &>> shift] = newValue }
        }
    }

    /// Numbered row by row. Nil for all of them.
    let bins: [Int]?
    private let isWhole: Bool
    private let size: PixelSize
    private var tiles: Marks
    private var quads: Marks

    init(holding pixels: [Int]?, in size: PixelSize) {
        self.size = size
        isWhole = pixels == nil
        var squares = Marks(side: Self.bin, in: size, isEmpty: isWhole)
        tiles = Marks(side: Self.tile, in: size, isEmpty: isWhole)
        quads = Marks(side: 2, in: size, isEmpty: isWhole)
        for pixel in pixels ?? [] {
            let (y, x) = pixel.quotientAndRemainder(dividingBy: size.width)
            squares[x, y] = 1
            tiles[x, y] = 1
            quads[x, y] |= 1 << UInt8(x & 1 + 2 * (y & 1))
        }
        bins = isWhole ? nil : squares.bytes.indices.filter { squares.bytes[$0] != 0 }
    }

    var quadCount: Int { quads.bytes.count { $0 != 0 } }

    /// A bit for each wanted pixel of the quad, in the order of its lanes.
    @inline(__always) func corners(_ x: Int, _ y: Int) -> UInt8 { isWhole ? 15 : quads[x, y] }

    /// In tiles of 16×16 made of blocks of 8×4, so that a batch and each of its chunks are compact and branch alike.
    @inline(__always) func forEach(columns: Range<Int>, rows: Range<Int>, _ body: (Int, Int) throws -> Void) rethrows {
        func steps(_ range: Range<Int>, from start: Int, over length: Int, by step: Int) -> StrideTo<Int> {
            stride(
                from: max(start, range.lowerBound & ~(step - 1)), to: min(start + length, range.upperBound), by: step)
        }
        for tileY in steps(rows, from: 0, over: size.height, by: Self.tile) {
            for tileX in steps(columns, from: 0, over: size.width, by: Self.tile)
            where isWhole || tiles[tileX, tileY] != 0 {
                for blockY in steps(rows, from: tileY, over: Self.tile, by: 4) {
                    for blockX in steps(columns, from: tileX, over: Self.tile, by: 8) {
                        for y in steps(rows, from: blockY, over: 4, by: 2) {
                            for x in steps(columns, from: blockX, over: 8, by: 2) where isWhole || quads[x, y] != 0 {
                                try body(x, y)
                            }
                        }
                    }
                }
            }
        }
    }
}
