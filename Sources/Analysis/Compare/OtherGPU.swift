import CPUBackend
import Diagnostics
import JSON
import Pixels
import SceneLoading
import SceneModel
import ShaderVM

/// What a model of a GPU's arithmetic has had to say in a comparison.
package struct ModelResult: Sendable {
    package enum Role: String, Sendable {
        /// It drew the CPU's side.
        case baseline
        /// It draws a screenshot that the engine's own arithmetic does not, and so has become the baseline.
        case explanation
        /// It drew the picture that `lint` shows beside the engine's own.
        case prediction
    }

    package let model: GPUModel
    package let role: Role
    /// The share of the pixels that are further apart than the tolerance, from the screenshot or the engine's own picture.
    var apart: Double?

    package var summary: String? {
        guard let apart else { return nil }
        let gpu = "as \(model.arithmetic.rawValue): "
        let share: String = (100 * apart).fixed(2)
        guard role == .explanation else {
            return gpu + "\(share)% of the pixels look different on \(model.vendor)'s GPUs"
        }
        return gpu + "\(model.vendor)'s arithmetic explains "
            + (apart == 0 ? "every pixel" : "all but \(share)% of the pixels")
    }
}

extension ModelResult: JSONConvertible {
    package var json: JSON { ["gpu": model.arithmetic.rawValue, "role": role.rawValue, "apart": apart] }
}

/// Answers questions about a GPU that is not here, by drawing a frame with its arithmetic.
package struct OtherGPU {
    /// A model explains a screenshot only if it leaves at most one in this many of the pixels that differed.
    private static let improvement = 10

    private let scene: Scene
    private let timeline: Timeline

    package init(_ scene: Scene, at timeline: Timeline) {
        self.scene = scene
        self.timeline = timeline
    }

    /// Holds a screenshot to the engine. If many pixels differ, it looks for the GPU that draws them so.
    package func judge(
        _ screenshot: Picture, named name: String, _ criteria: Criteria, precision: CPUBackend.Precision = .single
    ) throws -> Comparison {
        func judged(_ scene: Scene) throws -> Comparison {
            try CheckedFrame(of: scene, at: timeline, precision: precision).judge(screenshot, named: name, criteria)
        }
        var comparison = try judged(scene)
        let differing = comparison.screen.differences.count { $0 > criteria.tolerance }
        let total = comparison.screen.counts.total
        guard scene.graph.arithmetic == nil, !scene.graph.isExact, precision == .single,
            comparison.verdict == .mismatch || PixelCounts.isMany(differing, .sensitive, among: total)
        else { return comparison }
        for model in GPUModel.all {
            guard let drawn = try? picture(as: model.arithmetic) else { continue }
            let left = apart(screenshot.opaque, drawn.opaque, tolerance: criteria.tolerance)
            guard left * Self.improvement <= differing else { continue }
            // These say why that GPU differs from others.
            let amplifiers = comparison.findings.filter { $0.verdict == .sensitive }
            comparison = try judged(scene.computed(as: model.arithmetic))
            comparison.findings += amplifiers.filter { !comparison.findings.contains(where: $0.hasSameCause) }
            comparison.model = ModelResult(model: model, role: .explanation, apart: Double(left) / Double(total))
            break
        }
        return comparison
    }

    /// For a scene that is computed as a GPU does: puts that picture beside the engine's own, in what `lint` has found.
    package func show(in linted: inout Comparison, tolerance: Float) throws {
        guard let model = scene.graph.arithmetic.flatMap(GPUModel.of), let theirs = try picture(as: model.arithmetic),
            let own = try picture(as: nil), own.size == linted.screen.cpu.size
        else { return }
        let differences: [Float] = zip(theirs.colours, own.colours).map(distance)
        linted.screen = PixelVerdicts(gpu: theirs, cpu: own, verdicts: linted.screen.verdicts, differences: differences)
        let share = Double(differences.count { $0 > tolerance }) / Double(differences.count)
        linted.model = ModelResult(model: model, role: .prediction, apart: share)
    }

    /// Nil if the model cannot run the scene.
    private func picture(as arithmetic: Arithmetic?) throws -> Picture? {
        do {
            return try SceneRunner(scene.computed(as: arithmetic)).render(timeline, on: .cpu).picture
        } catch let error as Diagnostic where error.code == .cpuUnsupported {
            return nil
        }
    }

    private func apart(_ a: Picture, _ b: Picture, tolerance: Float) -> Int {
        zip(a.colours, b.colours).count { distance($0, $1) > tolerance }
    }
}
