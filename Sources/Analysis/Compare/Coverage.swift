import Diagnostics
import JSON

/// How much of a frame a comparison has really checked, in pixels.
package struct Coverage: Equatable, Sendable {
    /// Held to the tolerance as they are.
    package let directly: Int
    /// Set aside as sensitive or undefined, and then held to the tolerance with exact shading on both sides.
    package let exactly: Int
    package let unchecked: Int

    package var summary: String {
        let total = Double(directly + exactly + unchecked)
        let parts = [(directly, "directly"), (exactly, "with exact shading on both sides"), (unchecked, "not at all")]
        return parts.filter { $0.0 > 0 }.map { "\((100 * Double($0) / total).fixed(2))% \($1)" }.joined(separator: ", ")
    }
}

extension Coverage: JSONConvertible {
    package var json: JSON { ["directly": directly, "exactly": exactly, "unchecked": unchecked] }
}

extension Comparison {
    /// Nil for a prediction, which checks no GPU.
    package var coverage: Coverage? {
        guard against != .rounding else { return nil }
        let setAside = screen.counts.setAside - foreseen(in: screen).count
        return Coverage(
            directly: screen.counts.total - setAside - exactMismatches, exactly: exactMatches + exactMismatches,
            unchecked: setAside - exactMatches)
    }

    var hasPixelsSetAside: Bool {
        ([screen] + passes.map(\.judged)).contains { $0.counts.setAside > foreseen(in: $0).count }
    }

    /// The pixels that are undefined, and yet are as the model of this GPU has them. They count as checked.
    private func foreseen(in judged: PixelVerdicts) -> [Int] { modelTolerance.map(judged.undefinedPixels) ?? [] }

    /// Takes in a comparison of the same frame with exact shading, for the pixels that this one has set aside.
    mutating func recheck(by exact: Comparison) {
        let rechecked = screen.rechecked(by: exact.screen)
        let foreseen = Set(foreseen(in: screen))
        exactMatches = screen.verdicts.indices.count {
            screen.verdicts[$0].isSetAside && exact.screen.verdicts[$0] == .ok && !foreseen.contains($0)
        }
        exactMismatches = rechecked.counts[.mismatch] - screen.counts[.mismatch]
        screen = rechecked
        for (index, other) in zip(passes.indices, exact.passes) where passes[index].name == other.name {
            let before = passes[index].judged.counts
            passes[index].judged = passes[index].judged.rechecked(by: other.judged)
            guard passes[index].judged.counts.exceeds(.mismatch), !before.exceeds(.mismatch) else { continue }
            findings += exact.findings.filter { $0.verdict == .mismatch && $0.pass == other.name }.prefix(1)
        }
    }
}

extension Verdict {
    var isSetAside: Bool { self == .sensitive || self == .undefined }
}

extension PixelVerdicts {
    func undefinedPixels(within tolerance: Float) -> [Int] {
        verdicts.indices.filter { verdicts[$0] == .undefined && differences[$0] <= tolerance }
    }

    /// A pixel that was set aside is a mismatch if it is one there.
    fileprivate func rechecked(by exact: PixelVerdicts) -> PixelVerdicts {
        guard exact.verdicts.count == verdicts.count else { return self }
        var verdicts = verdicts
        var differences = differences
        for pixel in verdicts.indices where verdicts[pixel].isSetAside && exact.verdicts[pixel] == .mismatch {
            verdicts[pixel] = .mismatch
            differences[pixel] = max(differences[pixel], exact.differences[pixel])
        }
        return PixelVerdicts(gpu: gpu, cpu: cpu, verdicts: verdicts, differences: differences)
    }
}
