import Pixels
import SceneModel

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
    /// Nil for all of them.
    let pixelCount: Int?
    /// Around the wanted quads. Nil for all of them.
    let bounds: PixelBox?
    /// Whether its quads hold many pixels that are not wanted.
    let isSparse: Bool
    private let isWhole: Bool
    private let size: PixelSize
    private var tiles: Marks
    private var quads: Marks

    init(holding pixels: [Int]?, in size: PixelSize) {
        self.size = size
        pixelCount = pixels?.count
        isWhole = pixels == nil
        var squares = Marks(side: Self.bin, in: size, isEmpty: isWhole)
        tiles = Marks(side: Self.tile, in: size, isEmpty: isWhole)
        quads = Marks(side: 2, in: size, isEmpty: isWhole)
        var quadCount: Int = 0
        var (low, high) = (SIMD2(size.width, size.height), SIMD2(0, 0))
        for pixel in pixels ?? [] {
            let (y, x) = pixel.quotientAndRemainder(dividingBy: size.width)
            low = SIMD2(min(low.x, x & ~1), min(low.y, y & ~1))
            high = SIMD2(max(high.x, x & ~1 + 2), max(high.y, y & ~1 + 2))
            squares[x, y] = 1
            tiles[x, y] = 1
            if quads[x, y] == 0 { quadCount += 1 }
            quads[x, y] |= 1 << UInt8(x & 1 + 2 * (y & 1))
        }
        bins = isWhole ? nil : squares.bytes.indices.filter { squares.bytes[$0] != 0 }
        bounds = isWhole ? nil : quadCount == 0 ? .empty : PixelBox(columns: low.x..<high.x, rows: low.y..<high.y)
        isSparse = pixels.map { 8 * $0.count < 7 * 4 * quadCount } ?? false
    }

    /// A bit for each wanted pixel of the quad, in the order of its lanes.
    @inline(__always) func corners(_ x: Int, _ y: Int) -> UInt8 { isWhole ? 15 : quads[x, y] }

    /// In tiles of 16×16 made of blocks of 8×4, so that a batch and each of its chunks are compact and branch alike.
    /// It leaves out the blocks that `misses` names.
    @inline(__always) func forEach(
        columns: Range<Int>, rows: Range<Int>, misses: (_ columns: Range<Int>, _ rows: Range<Int>) -> Bool,
        _ body: (Int, Int) throws -> Void
    ) rethrows {
        /// The parts of a range that lie between multiples of `step`.
        @inline(__always) func parts(of range: Range<Int>, by step: Int, _ body: (Range<Int>) throws -> Void) rethrows {
            var start: Int = range.lowerBound
            while start < range.upperBound {
                let end: Int = min((start | (step &- 1)) &+ 1, range.upperBound)
                try body(Range(uncheckedBounds: (start, end)))
                start = end
            }
        }
        try parts(of: rows, by: Self.tile) { rows in
            try parts(of: columns, by: Self.tile) { columns in
                guard isWhole || tiles[columns.lowerBound, rows.lowerBound] != 0 else { return }
                try parts(of: rows, by: 4) { rows in
                    try parts(of: columns, by: 8) { columns in
                        guard !misses(columns, rows) else { return }
                        try parts(of: rows, by: 2) { rows in
                            try parts(of: columns, by: 2) { columns in
                                let (x, y) = (columns.lowerBound & ~1, rows.lowerBound & ~1)
                                if isWhole || quads[x, y] != 0 { try body(x, y) }
                            }
                        }
                    }
                }
            }
        }
    }
}
