import CPUBackend
import Diagnostics
import ExactShading
import SceneLoading
import SceneModel

/// What the CPU engine can say about a scene.
extension Scene {
    /// Holds the GPU to the CPU engine, pass by pass.
    package func compare(
        _ timeline: Timeline, on device: Device = .gpu, criteria: Criteria = Criteria(),
        precision: CPUBackend.Precision = .single
    ) throws -> Comparison {
        try withGPU(device) { try compare(timeline, on: $0, criteria: criteria, precision: precision) }
    }

    package func compare(
        _ timeline: Timeline, on gpu: any Backend, criteria: Criteria = Criteria(),
        precision: CPUBackend.Precision = .single, watcher: DrawWatcher? = nil
    ) throws -> Comparison {
        try comparedAgainIfSetAside(seesSplitQuads: gpu.capabilities.seesSplitQuads) { scene in
            let comparer = PassComparer(
                gpu: gpu, precision: scene.graph.isExact ? .single : precision, criteria: criteria, watcher: watcher)
            comparer.isJudging = true
            try SceneRunner(scene).runFirstStep(timeline, on: comparer)
            comparer.isJudging = false
            return try SceneRunner(scene).play(timeline, on: comparer) { player in
                comparer.isJudging = true
                try player.advance(timeline[0])
                var comparison = try comparer.conclusion(screen: player.screen)
                if comparison.screen.counts.isMany(comparison.reordered.count, .undefined) {
                    try scene.examine(timeline, watcher: watcher).settleOrder(in: &comparison, criteria)
                }
                comparison.notePasses(of: graph.graph, otherThan: comparer.passes)
                return comparison
            }
        }
    }

    /// What the first comparison sets aside is checked by a second, with exact shading.
    package func comparedAgainIfSetAside(seesSplitQuads: Bool, by compared: (Scene) throws -> Comparison) throws
        -> Comparison
    {
        var comparison = try compared(self)
        guard !graph.isExact, comparison.hasPixelsSetAside else { return comparison }
        if (comparison.findings + comparison.allowed).contains(where: { $0.isFault || $0.code == .atomicOrder }) {
            comparison.notes.append(
                "what was set aside is unchecked: exact shading does not define what invocations do with memory")
            return comparison
        }
        if !seesSplitQuads,
            (comparison.findings + comparison.allowed).contains(where: { $0.code == .derivativeInDivergentFlow })
        {
            comparison.notes.append(
                "what was set aside is unchecked: on this driver, exact shading cannot define a derivative in divergent flow"
            )
            return comparison
        }
        do {
            var exact = self
            exact.graph = try graph.exact()
            comparison.recheck(by: try compared(exact))
        } catch let error as Diagnostic where !error.isCancellation {
            comparison.notes.append("what was set aside could not be checked with exact shading: \(error.message)")
        }
        return comparison
    }

    package func lint(_ timeline: Timeline, criteria: Criteria = Criteria(), watcher: DrawWatcher? = nil) throws
        -> Comparison
    {
        let frame = try asWritten.examine(timeline, watcher: watcher)
        var result = try frame.lint(criteria)
        result.notePasses(of: graph.graph, otherThan: frame.passes)
        if target == .phone { try addHalfPrecision(to: &result, at: timeline, criteria: criteria) }
        if imported.violations.contains(where: \.isRefused) {
            result.notes.append(
                "\(target.rawValue) would refuse this source as it stands; see `twinshade check --target \(target.rawValue)`"
            )
        }
        return result
    }

    package func examine(_ timeline: Timeline, precision: CPUBackend.Precision = .single, watcher: DrawWatcher? = nil)
        throws -> CheckedFrame
    {
        let hasStepped = try graph.graph.steps(at: timeline[0].time) > 0
        return try CheckedFrame(precision: precision, feedback: Feedback.all(in: graph.graph)) { cpu in
            cpu.watcher = watcher
            if !hasStepped { try SceneRunner(self).runFirstStep(timeline, on: cpu) }
        } play: { cpu, atFrame, finish in
            cpu.watcher = watcher
            try SceneRunner(self).play(timeline, on: cpu) { player in
                atFrame()
                try player.advance(timeline[0])
                finish(player.screen)
            }
        }
    }
}
