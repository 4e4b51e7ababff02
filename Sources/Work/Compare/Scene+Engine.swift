import CPUBackend
import Diagnostics
import ExactShading
import LaneCode
import Pixels
import SceneLoading
import SceneModel
import ShaderVM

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
            return try SceneRunner(scene).play(timeline, on: comparer) { player in
                comparer.isJudging = true
                try player.advance(timeline[0])
                return try comparer.conclusion(screen: player.screen)
            }
        }
    }

    /// What the first comparison sets aside is checked by a second, with exact shading.
    package func comparedAgainIfSetAside(seesSplitQuads: Bool, by compared: (Scene) throws -> Comparison) throws
        -> Comparison
    {
        var comparison = try compared(self)
        guard !graph.isExact, comparison.hasPixelsSetAside else { return comparison }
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
        guard needsReference else {
            var result = try asWritten.examine(timeline, watcher: watcher).lint(criteria)
            if target == .phone { try addHalfPrecision(to: &result, at: timeline, criteria: criteria) }
            if imported.violations.contains(where: \.isRefused) {
                result.notes.append(
                    "\(target.rawValue) would refuse this source as it stands; see `twinshade check --target \(target.rawValue)`"
                )
            }
            return result
        }
        let reference = try ReferencePlayer(self).reference(for: timeline[0])
        let rounded = Picture(
            size: timeline.size, colours: reference.colours(of: 0..<timeline.size.count, size: timeline.size, trial: 1))
        var comparison = Comparison(
            renderer: ReferencePlayer.renderer, against: .rounding,
            screen: try reference.judge(rounded, tolerance: criteria.tolerance))
        comparison.notes.append(ReferencePlayer.standInNote + "; the GLSL itself was not examined")
        return comparison
    }

    package func examine(_ timeline: Timeline, precision: CPUBackend.Precision = .single, watcher: DrawWatcher? = nil)
        throws -> CheckedFrame
    {
        try CheckedFrame(precision: precision, feedback: Feedback.all(in: graph.graph)) { cpu, atFrame, finish in
            cpu.watcher = watcher
            try SceneRunner(self).play(timeline, on: cpu) { player in
                atFrame()
                try player.advance(timeline[0])
                finish(player.screen)
            }
        }
    }

    /// One pixel of the named pass, or of the last pass that shades it on the screen.
    package func trace(
        _ timeline: Timeline, x: Int, y: Int, pass: String? = nil, watching watch: String? = nil,
        precision: CPUBackend.Precision = .single, watcher: DrawWatcher? = nil
    ) throws -> PixelTrace {
        // The frame's earlier passes are drawn whole: the traced one may read any of their pixels.
        let checked = try examine(timeline, precision: precision, watcher: watcher)
        let jobs = checked.jobs.enumerated().filter { _, job in
            pass == nil ? job.command.drawsScreen : job.command.pass == pass
        }
        if let pass, jobs.isEmpty {
            throw Diagnostic.unknown(.unknownPass, pass, among: checked.jobs.map(\.command.pass))
        }
        for (index, job) in jobs.reversed() {
            guard (0..<job.size.width).contains(x), (0..<job.size.height).contains(y) else {
                throw Diagnostic(
                    .badValue, "pixel \(x),\(y) is outside the \(job.size) image of pass '\(job.command.pass)'")
            }
            let pixel = job.size.index(x: x, fromTop: y)
            guard let trace = try job.trace(pixel: pixel, watching: watch) else { continue }
            if let watch, trace.watched.isEmpty {
                throw Diagnostic.unknown(.unknownVariable, watch, among: trace.names)
            }
            let colour = try Redrawer(job).colours(of: [pixel], trial: 0)[0]
            return try PixelTrace(pass: job.command.pass, colour: colour, trace: trace, log: checked.log) {
                try checked.redrawn(with: $0).jobs[index].trace(pixel: pixel, watching: watch)
            }
        }
        throw Diagnostic(.noFragment, "nothing is drawn at pixel \(x),\(y)")
    }
}

package struct PixelTrace {
    package let pass: String
    /// As the pass leaves it in its target.
    package let colour: Colour
    package let trace: Trace
    /// By the serial number of each assignment that is undefined.
    private var causes: [Int: [HazardOccurrence]] = [:]

    /// `retrace` draws the frame again with another log, and traces the same pixel.
    fileprivate init(pass: String, colour: Colour, trace: Trace, log: HazardLog, retrace: (HazardLog) throws -> Trace?)
        throws
    {
        self.pass = pass
        self.colour = colour
        self.trace = trace
        let assignments = trace.assignments
        let found = try log.causes(of: assignments.map(\.undefinedBits)) {
            try retrace($0)?.assignments.map(\.undefinedBits) ?? []
        }
        for (occurrence, reached) in found.sorted(by: { $0.occurrence.place < $1.occurrence.place }) {
            for serial in Set(reached.map { assignments[$0].serial }) { causes[serial, default: []].append(occurrence) }
        }
    }

    /// Why a value is undefined; empty if it is not.
    package func causes(of assignment: Trace.Assignment) -> [HazardOccurrence] { causes[assignment.serial] ?? [] }
}

extension Trace.Assignment {
    /// An infinity on the way counts only while the value is still not finite.
    fileprivate var undefinedBits: UInt32 {
        taint & (values.allSatisfy(\.isFinite) ? Taint.undefined : Taint.undefined | Taint.infinite)
    }
}
