import Pixels
import SceneModel

/// What turns one of the engine's images into another back end's picture of it. A frame may have thousands of draws, and
/// each needs one, so it holds only the part that differs.
package struct Correction {
    fileprivate enum Extent {
        case whole(Picture)
        /// Rows count on through the layers.
        case part(PixelBox, texels: [Colour])
    }

    fileprivate let extent: Extent
}

extension CPUImage {
    func correction(toward picture: Picture) -> Correction {
        guard layout.ownLevels == nil, layout.format != .srgba8 else { return Correction(extent: .whole(picture)) }
        let size: PixelSize = layout.size
        var (left, right, rows): (Int, Int, [Int]) = (size.width, 0, [])
        let theirs: [Colour] = picture.colours
        /// By their bits, which may be integers or NaN.
        func differs(_ index: Int) -> Bool {
            unsafeBitCast(theirs[index], to: SIMD4<UInt32>.self) != unsafeBitCast(texels[index], to: SIMD4<UInt32>.self)
        }
        for row in 0..<size.height * layout.layers {
            let start: Int = row * size.width
            guard let first = (0..<size.width).first(where: { differs(start + $0) }) else { continue }
            left = min(left, first)
            right = max(right, (first..<size.width).last { differs(start + $0) } ?? first)
            rows.append(row)
        }
        guard let bottom = rows.first, let top = rows.last else { return Correction(extent: .part(.empty, texels: [])) }
        let box = PixelBox(columns: left..<right + 1, rows: bottom..<top + 1)
        guard 2 * box.count < texels.count else { return Correction(extent: .whole(picture)) }
        return Correction(extent: .part(box, texels: box.rows.flatMap { theirs[box.pixels(inRow: $0, of: size)] }))
    }

    /// It cannot have the other's samples, so its own move to have the same mean.
    mutating func apply(_ correction: Correction) {
        switch correction.extent {
        case .whole(let picture):
            let own: [Colour] = texels
            replaceTexels(with: picture)
            for pixel in own.indices where !samples.isEmpty { moveSamples(of: pixel, from: own[pixel]) }
        case .part(let box, let new):
            guard !new.isEmpty else { return }
            for (pixel, texel) in zip(box.rows.lazy.flatMap { [layout] in box.pixels(inRow: $0, of: layout.size) }, new)
            {
                moveSamples(of: pixel, from: exchange(&texels[pixel], with: texel))
            }
            let before: Snapshot? = history
            noteChange()
            history = before?.followed(by: self, within: box)
        }
    }

    private mutating func moveSamples(of pixel: Int, from old: Colour) {
        guard !samples.isEmpty, layout.format != .depth, texels[pixel] != old else { return }
        for sample in Self.samples(of: pixel) { samples[sample] += texels[pixel] - old }
    }
}
