import Pixels
import SceneModel

/// Multisampling.
extension CPUImage {
    private static let count = ImageLayout.samples

    /// In 256ths of a pixel from its centre. Drivers have this pattern, some with y turned over.
    static func sampleOffsets(isMirrored: Bool) -> [SIMD2<Int>] {
        [[-32, -96], [96, -32], [-96, 32], [32, 96]].map { $0 &* SIMD2(1, isMirrored ? -1 : 1) }
    }

    /// Puts the samples in the place of the texels, to be drawn on.
    mutating func expand() {
        func repeated<T>(_ values: [T]) -> [T] { (0..<Self.count * values.count).map { values[$0 / Self.count] } }
        taints = samples.isEmpty ? repeated(taints) : exchange(&sampleTaints, with: [])
        texels = samples.isEmpty ? repeated(texels) : exchange(&samples, with: [])
    }

    /// The reverse.
    mutating func resolve() {
        let (all, allTaints, rounding) = (texels, taints, layout.format.rounding)
        let isDepth = layout.format == .depth
        samples = all
        sampleTaints = allTaints
        texels = stride(from: 0, to: all.count, by: Self.count).map { first in
            isDepth
                ? all[first] : rounding.rounded(all[first..<first + Self.count].reduce(.zero, +) / Float(Self.count))
        }
        taints = stride(from: 0, to: allTaints.count, by: Self.count).map {
            allTaints[$0..<$0 + Self.count].reduce(.zero, |)
        }
    }

    /// Takes another back end's texels. It cannot have that one's samples, so its own move to have the same mean.
    mutating func adopt(_ picture: Picture) {
        let own = texels
        replaceTexels(with: picture)
        guard layout.format != .depth else { return }
        for index in samples.indices where texels[index / Self.count] != own[index / Self.count] {
            samples[index] += texels[index / Self.count] - own[index / Self.count]
        }
    }
}
