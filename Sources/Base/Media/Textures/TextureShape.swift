import Diagnostics
import Pixels

/// The dimensions that a header claims, once they are known to make sense and to be within the limits.
struct TextureShape {
    static let cubeFaces: Int = 6

    let size: PixelSize
    /// More than 1 only in a volume.
    let depth: Int
    /// Array elements times faces.
    let images: Int
    let levelCount: Int

    /// Containers write 0 for a dimension that a texture does not have, so that counts as 1.
    init(width: Int, height: Int, depth: Int, elements: Int, faces: Int, levels: Int, in file: ContainerReader) throws {
        guard faces == 1 || faces == Self.cubeFaces else { throw file.damage("it has \(faces) faces, not 1 or 6") }
        size = try PixelSize(width, max(height, 1)).checked(as: "the texture")
        self.depth = max(depth, 1)
        images = max(elements, 1) * faces
        levelCount = max(levels, 1)
        guard faces == 1 || size.width == size.height else { throw file.damage("its faces are \(size), not square") }
        guard self.depth == 1 || images == 1 else { throw file.refusal("is an array of volumes") }

        let layers: Int = self.depth * images
        guard layers <= Limits.volumeSide, layers * size.count <= Limits.imagePixels else {
            throw Diagnostic(
                .badSize,
                "the texture has \(layers) layers of \(size); it may have \(Limits.volumeSide), "
                    + "with at most \(Limits.imagePixels) pixels in all")
        }
        let longestSide: Int = max(size.width, size.height, self.depth)
        let mostLevels: Int = Int.bitWidth - longestSide.leadingZeroBitCount
        guard levelCount <= mostLevels else {
            throw file.damage("it has \(levelCount) mip levels, and its size allows \(mostLevels)")
        }
    }

    /// Each level, with its layers one straight after another.
    func layouts(of format: TextureFormat, rowAlignment: Int = 1) -> [LevelLayout] {
        (0..<levelCount).map { (level: Int) -> LevelLayout in
            let width: Int = max(size.width >> level, 1)
            let height: Int = max(size.height >> level, 1)
            let columns: Int = width.dividedRoundingUp(by: format.blockSize.width)
            let rows: Int = height.dividedRoundingUp(by: format.blockSize.height)
            let rowStride: Int = (columns * format.blockBytes).dividedRoundingUp(by: rowAlignment) * rowAlignment
            return LevelLayout(
                size: PixelSize(width, height), layers: max(depth >> level, 1) * images,
                blocks: PixelSize(columns, rows), rowStride: rowStride, layerStride: rowStride * rows)
        }
    }
}

extension Int {
    func dividedRoundingUp(by divisor: Int) -> Int { (self + divisor - 1) / divisor }
}
