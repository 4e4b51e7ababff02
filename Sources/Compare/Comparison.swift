import Diagnostics
import JSON
import Pixels
import SceneModel

/// The outcome of holding one frame from a GPU to the CPU's.
package struct Comparison: Sendable {
    package enum Opponent: String, CaseIterable, Sendable { case reference }

    package let renderer: Renderer
    package let against: Opponent
    package let screen: Judgement
    package var vertices: VertexCheck?

    package init(renderer: Renderer, against: Opponent, screen: Judgement) {
        self.renderer = renderer
        self.against = against
        self.screen = screen
    }

    package var verdict: Verdict { vertices?.passes == false ? .mismatch : screen.counts.verdict }
}

/// Vertex positions from transform feedback, held to a reference's.
package struct VertexCheck: Sendable {
    /// In clip space: a fiftieth of a pixel at 4K, and far above float32 rounding and desktop drivers' cosines.
    package static let tolerance = 1e-5

    package let count: Int
    /// Infinite if the meshes differ in size or a position is not a number.
    package let largestError: Double

    package init(actual: [SIMD4<Float>], expected: [SIMD2<Double>]) {
        count = actual.count
        let errors = zip(actual, expected).flatMap {
            [abs(Double($0.x / $0.w) - $1.x), abs(Double($0.y / $0.w) - $1.y)]
        }
        largestError =
            actual.count == expected.count && !errors.contains(where: \.isNaN) ? errors.max() ?? 0 : .infinity
    }

    package var passes: Bool { largestError <= Self.tolerance }
}

extension PixelCounts: JSONConvertible {
    package var json: JSON {
        [
            "total": total, "ok": self[.ok], "sensitive": self[.sensitive], "undefined": self[.undefined],
            "mismatch": self[.mismatch],
        ]
    }

    package var summary: String {
        Verdict.allCases.filter { self[$0] > 0 }
            .map { "\(self[$0]) \($0.name) (\((100 * Double(self[$0]) / Double(total)).fixed(2))%)" }.joined(
                separator: ", ")
    }
}

extension Comparison: JSONConvertible {
    package var json: JSON {
        [
            "verdict": verdict.name, "renderer": renderer.name, "software": renderer.isSoftware,
            "against": against.rawValue,
            "pixels": screen.counts, "findings": [JSON](),
            "vertices": vertices.map {
                ["count": $0.count, "largest_error": $0.largestError, "ok": $0.passes] as JSON
            },
        ]
    }

    package var summary: String {
        var lines = [
            "\(verdict.name): \(renderer) against the \(against.rawValue)", "  pixels: \(screen.counts.summary)",
        ]
        if let vertices {
            lines.append(
                "  vertices: \(vertices.count), at most \(vertices.largestError.significant(2)) from their places in clip space"
            )
        }
        return lines.joined(separator: "\n")
    }
}
