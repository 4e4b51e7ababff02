import CPUBackend
import Pixels
import SceneLoading
import SceneModel
import TargetShading

/// What 16-bit arithmetic does to a scene that was loaded for a phone.
package struct HalfPrecisionCheck {
    let scene: Scene

    package init(_ scene: Scene) { self.scene = scene }

    /// Holds the phone's picture to the one in full precision. A pixel that differs is sensitive, or undefined if an
    /// overflow alone makes it so, since GPUs then give an infinity or the largest value as they please.
    package func verdicts(
        at timeline: Timeline, against full: Picture, raising raised: Set<Precisions.Key> = [], criteria: Criteria
    ) throws -> PixelVerdicts {
        func judged(probing isProbing: Bool) throws -> PixelVerdicts {
            var scene = self.scene
            scene.graph = try scene.authorsGraph.inHalfPrecision(raising: raised, probing: isProbing)
            return PixelVerdicts(
                try SceneRunner(scene).render(timeline, on: CPUBackend()), against: full, tolerance: criteria.tolerance)
        }
        let half = try judged(probing: false)
        let overflowed = half.worstPixel == nil ? half.verdicts : try judged(probing: true).verdicts
        let merged: [Verdict] = zip(half.verdicts, overflowed).map {
            $0 == .ok ? .ok : $1 == .ok ? .sensitive : .undefined
        }
        return PixelVerdicts(gpu: half.gpu, cpu: full, verdicts: merged, differences: half.differences)
    }

    /// Adds that to the result of `lint` in full precision.
    func add(to result: inout Comparison, at timeline: Timeline, criteria: Criteria) throws {
        let half = try verdicts(at: timeline, against: result.screen.cpu, criteria: criteria)
        guard half.counts.exceeds(.undefined) || half.counts.exceeds(.sensitive) else { return }
        result.screen = PixelVerdicts(
            gpu: half.gpu, cpu: half.cpu, verdicts: zip(half.verdicts, result.screen.verdicts).map(max),
            differences: zip(half.differences, result.screen.differences).map(max))
        result.add(try findings(half, at: timeline, criteria: criteria))
    }

    package func findings(_ half: PixelVerdicts, at timeline: Timeline, criteria: Criteria) throws
        -> [Finding]
    {
        var probing = scene
        probing.graph = try scene.authorsGraph.inHalfPrecision(probing: true)
        let cpu = CPUBackend()
        var jobs: [String: DrawJob] = [:]
        cpu.didDraw = { jobs[$0.command.pass] = $0 }
        _ = try SceneRunner(probing).render(timeline, on: cpu)
        let changed = half.verdicts.indices.filter { half.verdicts[$0] != .ok }
        var findings: [Finding] = []
        var firstSite: (node: SyntaxNode, pass: String)?
        for pass in scene.authorsGraph.passes {
            guard let job = jobs[pass.name] else { continue }
            for source in pass.program.shaders.map(\.source) {
                guard let sites = HalfPrecision(source)?.sites else { continue }
                firstSite = firstSite ?? (sites[0], pass.name)
                let pixels = job.command.drawsScreen ? changed : Array(0..<job.size.count)
                findings += try PrecisionSearch(job, among: pixels, criteria: criteria).findings(
                    in: sites, of: source.written?.model ?? source.model, reached: changed)
            }
        }
        guard findings.isEmpty, let firstSite else { return findings }
        return [
            Finding(
                code: .mediumpPrecision, message: "from here on, many small roundings to 16 bits add up",
                suggestion: "write `precision highp float;`; `twinshade fix --target phone` raises only what needs it",
                place: firstSite.node.place, verdict: half.counts.verdict, pass: firstSite.pass, pixels: changed.count,
                reached: changed)
        ]
    }
}
