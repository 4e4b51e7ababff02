import Pixels
import SceneModel

/// An image as it stood at one moment. A frame may have thousands of draws, so it holds only what the latest one changed.
final class Snapshot {
    private struct Patch {
        let box: PixelBox
        let texels: [Colour], taints: [ChannelTaints]
        let samples: [Colour], sampleTaints: [ChannelTaints]
    }

    /// Of an image, before its next snapshot is whole again.
    private static let mostPatches = 256

    private let base: CPUImage
    private let patches: [Patch]

    init(_ image: CPUImage) {
        var base: CPUImage = image
        base.history = nil
        self.base = base
        patches = []
    }

    private init(_ base: CPUImage, patches: [Patch]) {
        self.base = base
        self.patches = patches
    }

    var image: CPUImage {
        var image: CPUImage = base
        let size: PixelSize = base.layout.size
        for patch in patches {
            let count: Int = image.texels.count
            patch.box.paste(patch.texels, into: &image.texels, of: size, pixels: count, zero: .zero)
            patch.box.paste(patch.taints, into: &image.taints, of: size, pixels: count, zero: .zero)
            patch.box.paste(patch.samples, into: &image.samples, of: size, pixels: count, zero: .zero)
            patch.box.paste(patch.sampleTaints, into: &image.sampleTaints, of: size, pixels: count, zero: .zero)
            image.noteChange()
        }
        return image
    }

    /// The next, after a draw that has changed `image` only within `box`. Nil if a whole one would be as cheap.
    func followed(by image: CPUImage, within box: PixelBox) -> Snapshot? {
        guard box.count > 0 else { return self }
        let (size, count) = (image.layout.size, image.texels.count)
        let area: Int = patches.reduce(box.count) { $0 + $1.box.count }
        guard area < count, patches.count < Self.mostPatches, image.samples.count == base.samples.count else {
            return nil
        }
        let patch = Patch(
            box: box, texels: box.cut(image.texels, of: size, pixels: count),
            taints: box.cut(image.taints, of: size, pixels: count),
            samples: box.cut(image.samples, of: size, pixels: count),
            sampleTaints: box.cut(image.sampleTaints, of: size, pixels: count))
        return Snapshot(base, patches: patches + [patch])
    }
}

/// Rows count on through an image's layers. An array has the same number of values for each of `pixels`, or none at all.
extension PixelBox {
    func pixels(inRow row: Int, of size: PixelSize, each: Int = 1) -> Range<Int> {
        each * (row * size.width + columns.lowerBound)..<each * (row * size.width + columns.upperBound)
    }

    fileprivate func cut<T>(_ values: [T], of size: PixelSize, pixels count: Int) -> [T] {
        var piece: [T] = []
        for row in rows { piece += values[pixels(inRow: row, of: size, each: values.count / count)] }
        return piece
    }

    fileprivate func paste<T>(_ piece: [T], into values: inout [T], of size: PixelSize, pixels total: Int, zero: T) {
        let each: Int = piece.count / count
        if values.count != each * total { values = Array(repeating: zero, count: each * total) }
        for (index, row) in rows.enumerated() {
            let start: Int = index * each * columns.count
            values.replaceSubrange(
                pixels(inRow: row, of: size, each: each), with: piece[start..<start + each * columns.count])
        }
    }
}
