import Pixels
import SceneModel

/// Multisampling.
extension CPUImage {
    private static let count = ImageLayout.samples

    /// In 256ths of a pixel from its centre. Drivers have this pattern, some with y turned over.
    static func sampleOffsets(isMirrored: Bool) -> [SIMD2<Int>] {
        [[-32, -96], [96, -32], [-96, 32], [32, 96]].map { $0 &* SIMD2(1, isMirrored ? -1 : 1) }
    }

    /// Makes sure that it has samples, to be drawn on.
    mutating func expand() {
        func repeated<T>(_ values: [T]) -> [T] { (0..<Self.count * values.count).map { values[$0 / Self.count] } }
        guard samples.isEmpty else { return }
        samples = repeated(texels)
        sampleTaints = repeated(taints)
    }

    /// Gives these pixels the means of their samples, or of depths the first.
    mutating func resolve(_ box: PixelBox) {
        let (format, rounding) = (layout.format, layout.format.rounding)
        if taints.isEmpty != sampleTaints.isEmpty {
            taints = Array(repeating: .zero, count: sampleTaints.count / Self.count)
        }
        for row in box.rows {
            for pixel in box.pixels(inRow: row, of: layout.size) {
                let own: Range<Int> = Self.samples(of: pixel)
                var sum = Colour.zero
                for sample in own { sum += samples[sample] }
                let mean: Colour = sum / Float(Self.count)
                texels[pixel] =
                    format == .depth
                    ? samples[own.lowerBound] : format == .srgba8 ? format.stored(mean) : rounding.rounded(mean)
                if !taints.isEmpty { taints[pixel] = sampleTaints[own].reduce(.zero, |) }
            }
        }
    }

    /// An array with a layer for each sample.
    var samplesAsLayers: CPUImage {
        func regrouped<T>(_ values: [T]) -> [T] {
            values.indices.map { values[$0 % layout.size.count * Self.count + $0 / layout.size.count] }
        }
        var (image, array) = (self, layout)
        image.expand()
        (array.shape, array.depth) = (.array, Self.count)
        var layers = CPUImage(array)
        layers.texels = regrouped(image.samples)
        layers.taints = regrouped(image.sampleTaints)
        return layers
    }

    static func samples(of pixel: Int) -> Range<Int> { pixel * count..<(pixel + 1) * count }

    /// Gives these texels and their samples the values that they had in an earlier state.
    mutating func restore(_ pixels: some Sequence<Int>, from before: CPUImage) {
        for pixel in pixels {
            texels[pixel] = before.texels[pixel]
            for sample in Self.samples(of: pixel) where !samples.isEmpty {
                samples[sample] = before.samples.isEmpty ? before.texels[pixel] : before.samples[sample]
            }
        }
    }
}
