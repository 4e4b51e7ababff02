import Diagnostics
import JSON
import SceneModel

/// The outcome of `compare` or `lint` for one frame.
package struct Comparison: Sendable {
    package enum Baseline: String, Sendable {
        case cpu, reference, golden
        /// The CPU engine against itself, under the rounding that GLSL allows.
        case rounding
    }

    package typealias Pass = (name: String, drawsScreen: Bool, judged: PixelVerdicts)

    package let renderer: Renderer
    package let against: Baseline
    /// The finished frame.
    package internal(set) var screen: PixelVerdicts
    /// Each draw on its own, where they were judged so.
    package var passes: [Pass] = []
    /// The buffers, storage images and further targets that each pass wrote.
    package var storage: [StorageCheck] = []
    package var findings: [Finding] = []
    /// The findings that comments accept. They leave the verdict alone.
    package var allowed: [Finding] = []
    /// Of the pixels that were set aside, how many agree with exact shading on both sides, and how many do not.
    var exactMatches = 0
    var exactMismatches = 0
    /// The pixels that are undefined only in that they differ, and that an order of atomic functions has reached.
    var reordered: [Int] = []
    package var notes: [String] = []
    package var model: ModelResult?
    /// Set if the CPU's side was drawn by a model of this very GPU, which gives undefined results its values.
    var modelTolerance: Float?
    /// Set by a search over time.
    package var examined: Examined?
    /// Where several targets were asked for.
    private(set) var targetVerdicts: [(target: Target, verdict: Verdict)] = []
    package var vertices: VertexCheck?
    package var step: StepCheck?

    package init(renderer: Renderer, against: Baseline, screen: PixelVerdicts) {
        self.renderer = renderer
        self.against = against
        self.screen = screen
    }

    package var verdict: Verdict {
        if vertices?.passes == false || step?.mismatches ?? 0 > 0 { return .mismatch }
        let ignored = accepted
        let others = storage.map(\.verdict).filter { !ignored.contains($0) } + findings.filter(\.isFault).map(\.verdict)
        return others.reduce(deciding.verdict, max)
    }

    /// Sorts out those that are allowed.
    mutating func add(_ new: [Finding]) {
        findings = (findings + new.filter { !$0.isAllowed }).distinct
        allowed = (allowed + new.filter(\.isAllowed)).distinct
    }

    /// Names the passes that write to memory and were not seen to run.
    mutating func notePasses(of graph: Graph, otherThan ran: Set<String>) {
        let names = graph.passes.filter { $0.program.writesMemory && !ran.contains($0.name) }.map { "'\($0.name)'" }
        if !names.isEmpty { notes.append("not checked, since they did not run here: " + names.joined(separator: ", ")) }
    }

    /// The gravest of one scene's results on several targets, with the findings of them all.
    package init(merging results: [(target: Target, result: Comparison)]) {
        self = results.map(\.result).reduce(results[0].result) { $1.verdict > $0.verdict ? $1 : $0 }
        findings = []
        for (target, result) in results {
            for finding in result.findings {
                let index = findings.firstIndex(where: finding.hasSameCause) ?? findings.count
                if index == findings.count { findings.append(finding) }
                findings[index].targets.append(target)
            }
            notes += result.notes.filter { !notes.contains($0) }
        }
        targetVerdicts = results.map { ($0.target, $0.result.verdict) }
    }

    /// The kinds of verdict that only allowed findings account for.
    private var accepted: [Verdict] {
        guard !allowed.isEmpty else { return [] }
        let undefined = Set(findings.filter { $0.verdict == .undefined }.flatMap(\.reached)).count
        return Set(allowed.map(\.verdict)).filter { verdict in
            verdict == .undefined
                ? !screen.counts.isMany(undefined, verdict) : !findings.contains { $0.verdict == verdict }
        }
    }

    package var firstDifferingPass: String? {
        storage.first { $0.verdict != .ok }?.pass
            ?? passes.first { $0.judged.counts.verdict(ignoring: [.undefined]) != .ok }?.name
    }

    package var rankedFindings: [Finding] { findings.ranked }

    /// The finished frame, unless an earlier image is worse. What is undefined there counts only if it reaches the frame.
    private var deciding: (verdict: Verdict, counts: PixelCounts, pass: String?) {
        let ignored = accepted
        return passes.filter { !$0.drawsScreen }.reduce((screen.counts.verdict(ignoring: ignored), screen.counts, nil))
        { worst, pass in
            let verdict = pass.judged.counts.verdict(ignoring: ignored + [.undefined])
            return verdict > worst.verdict ? (verdict, pass.judged.counts, pass.name) : worst
        }
    }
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

/// One step of a simulation, taken by both sides from the same state.
package struct StepCheck: Sendable {
    /// From 1; 0 is the starting state.
    package let number: Int
    package let count: Int
    /// Elements that lie on a threshold, where rounding may decide either way.
    package let sensitive: Int
    package let mismatches: Int
    /// Among those that are not sensitive.
    package let largestError: Double

    package init(number: Int, errors: [(error: Double, allowed: Double)]) {
        let judged = errors.filter(\.allowed.isFinite)
        self.number = number
        count = errors.count
        sensitive = errors.count - judged.count
        mismatches = judged.count { !($0.error <= $0.allowed) }
        largestError = judged.map(\.error).max() ?? 0
    }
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
            "against": against.rawValue, "as": model,
            "pixels": deciding.counts, "checked": coverage, "findings": rankedFindings,
            "allowed": allowed.isEmpty ? nil : allowed, "first_differing_pass": firstDifferingPass,
            "passes": passes.isEmpty ? nil : passes.map { ["name": $0.name, "pixels": $0.judged.counts] as JSON },
            "storage": storage.isEmpty ? nil : storage,
            "vertices": vertices.map {
                ["count": $0.count, "largest_error": $0.largestError, "ok": $0.passes] as JSON
            },
            "step": step.map {
                [
                    "number": $0.number, "count": $0.count, "sensitive": $0.sensitive, "mismatch": $0.mismatches,
                    "largest_error": $0.largestError,
                ] as JSON
            }, "notes": notes, "examined": examined,
            "targets": targetVerdicts.isEmpty
                ? nil : targetVerdicts.map { ["target": $0.target.rawValue, "verdict": $0.verdict.name] as JSON },
        ]
    }

    /// Without the findings, which are diagnostics.
    package var summary: String {
        let baseline =
            against == .cpu
            ? "against the CPU engine" + (model.map { ", as " + $0.model.vendor } ?? "")
            : against == .reference ? "against the reference" : "under the rounding that GLSL allows"
        var lines = ["\(verdict.name): \(renderer) \(baseline)"]
        lines.append("  pixels\(deciding.pass.map { " of pass '\($0)'" } ?? ""): \(deciding.counts.summary)")
        if !targetVerdicts.isEmpty {
            lines.append(
                "  targets: "
                    + targetVerdicts.map { "\($0.target.rawValue) \($0.verdict.name)" }.joined(separator: ", "))
        }
        if let line = model?.summary { lines.append("  " + line) }
        if let examined { lines.append("  examined: \(examined.summary)") }
        if let coverage { lines.append("  checked: \(coverage.summary)") }
        if !allowed.isEmpty {
            lines.append(
                "  allowed by comments: \(allowed.map { "\($0.code) at \($0.place)" }.sorted().joined(separator: ", "))"
            )
        }
        if passes.count > 1, let first = firstDifferingPass { lines.append("  first pass that differs: \(first)") }
        lines += storage.map { "  " + $0.summary }
        if let vertices {
            lines.append(
                "  vertices: \(vertices.count), at most \(vertices.largestError.significant(2)) from their places in clip space"
            )
        }
        if let step {
            lines.append(
                "  step \(step.number), from shared state: \(step.count) elements, \(step.mismatches) mismatch, "
                    + "\(step.sensitive) on a threshold, largest error \(step.largestError.significant(2))")
        }
        return (lines + notes.map { "  note: \($0)" }).joined(separator: "\n")
    }
}
