import CPUBackend
import LaneCode
import Pixels
import SceneModel
import ShaderVM

/// A frame drawn on the CPU alone, from start to finish, with its undefined results followed.
package struct CheckedFrame {
    /// Plays the scene up to the frame on a back end. It calls `atFrame` just before that frame, and gives the finished
    /// frame to `finish` while it still exists.
    package typealias Play = (CPUBackend, _ atFrame: () -> Void, _ finish: (ResourceID) -> Void) throws -> Void

    package let log: HazardLog
    /// The frame's draws.
    package private(set) var jobs: [DrawJob] = []
    package private(set) var picture = Picture(size: PixelSize(0, 0), bytes: [])
    private var taints: [UInt32] = []
    /// Nil unless the frame is a single draw that reads nothing drawn before it.
    private var onlyDraw: Redrawer?
    /// Those of earlier frames included.
    private var drawCount = 0
    private let programs: CPUPrograms
    private let renderer: Renderer
    private let precision: CPUBackend.Precision
    private let play: Play
    private let feedback: [Feedback]
    /// The first draw of each pass, if that was in an earlier frame. A simulation is seeded there.
    private var firstJobs: [DrawJob] = []

    package init(
        precision: CPUBackend.Precision, feedback: [Feedback] = [], log: HazardLog = HazardLog(),
        programs: CPUPrograms = CPUPrograms(), play: @escaping Play
    )
        throws
    {
        self.feedback = feedback
        self.log = log
        self.precision = precision
        self.programs = programs
        let cpu = CPUBackend(precision: precision, log: log, sharing: programs)
        self.play = play
        renderer = cpu.renderer
        var (jobs, draws, isAtFrame) = ([DrawJob](), 0, false)
        var firstJobs: [DrawJob] = []
        cpu.didDraw = { job in
            draws += 1
            if isAtFrame {
                jobs.append(job)
            } else if !job.command.drawsScreen, !firstJobs.contains(where: { $0.command.pass == job.command.pass }) {
                firstJobs.append(job)
            }
        }
        var result = (picture: picture, taints: taints)
        try play(cpu, { isAtFrame = true }, { result = (cpu.readImage($0), cpu.taints(of: $0)) })
        self.jobs = jobs
        self.firstJobs = firstJobs
        picture = result.picture
        taints = result.taints
        drawCount = draws
        if draws == 1 { onlyDraw = jobs.first.map(Redrawer.init) }
    }

    /// The same frame, with its occurrences in another log.
    func redrawn(with log: HazardLog) throws -> CheckedFrame {
        try CheckedFrame(precision: precision, feedback: feedback, log: log, programs: programs, play: play)
    }

    /// For each pixel, whether it depends on something undefined.
    package func undefinedPixels(_ criteria: Criteria) -> [Bool] { taints.map { $0 & criteria.undefinedBits != 0 } }

    package func undefinedFindings(_ criteria: Criteria) throws -> [Finding] {
        try Finding.undefined(in: taints, log: log, jobs: jobs, criteria: criteria) { try redrawn(with: $0).taints }
    }

    /// Predicts the verdict: a pixel is sensitive if it moves in any of four trials of other rounding.
    package func lint(_ criteria: Criteria) throws -> Comparison { try explained(predict(criteria), criteria) }

    /// The second half of `lint`, which finds the causes.
    package func explained(_ predicted: PixelVerdicts, _ criteria: Criteria) throws -> Comparison {
        try conclusion(predicted, renderer: renderer, against: .rounding, criteria: criteria)
    }

    /// The first half of `lint`, which judges the pixels.
    package func predict(_ criteria: Criteria) throws -> PixelVerdicts {
        var prediction = Prediction(picture, isUndefined: undefinedPixels(criteria), tolerance: criteria.tolerance)
        if !criteria.stopsWhenDecided {
            try prediction.tryEverything(colours(inTrial:))
        } else if onlyDraw != nil {
            try prediction.tryByQuarters(colours(inTrial:))
        } else {
            try prediction.tryUntilDecided(colours(inTrial:))
        }
        return prediction.verdicts
    }

    /// Judges a screenshot of the same size. One with no transparency says nothing about alpha.
    package func judge(_ screenshot: Picture, named name: String, _ criteria: Criteria) throws -> Comparison {
        let isOpaque = screenshot.colours.allSatisfy { $0.w == 1 }
        func shown(_ colours: [Colour]) -> [Colour] { isOpaque ? colours.map { Colour($0.x, $0.y, $0.z, 1) } : colours }
        let judged = try PixelVerdicts(
            gpu: screenshot, cpu: Picture(size: picture.size, colours: shown(picture.colours)),
            tolerance: criteria.tolerance,
            mostTrials: onlyDraw?.mostTrials ?? 8, isUndefined: { taints[$0] & criteria.undefinedBits != 0 },
            rerun: { shown(try colours(inTrial: $0)($1)) })
        var comparison = try conclusion(
            judged, renderer: Renderer(name: name, isSoftware: false), against: .cpu, criteria: criteria)
        if judged.counts.exceeds(.mismatch), let job = jobs.last(where: \.command.drawsScreen) {
            comparison.findings.append(try .mismatch(in: judged, of: job, on: nil))
            comparison.notes.append(
                "a screenshot matches only at the same --time, --set and --input, unscaled and without lossy compression"
            )
        }
        return comparison
    }

    /// Plays a trial up to its last draw, if that is on the screen. What it returns draws that for the pixels it is given.
    private func colours(inTrial trial: Int) throws -> ([Int]) throws -> [Colour] {
        var last = onlyDraw
        var all: [Colour] = []
        if last == nil {
            let cpu = CPUBackend(trial: trial, sharing: programs)
            var draws = 0
            cpu.willDraw = { job in
                draws += 1
                if draws == drawCount, job.command.drawsScreen { last = Redrawer(job) }
                return last == nil
            }
            try play(cpu, {}, { if last == nil { all = cpu.readImage($0).colours } })
        }
        return { pixels in try last?.colours(of: pixels, trial: trial) ?? pixels.map { all[$0] } }
    }

    private func conclusion(
        _ judged: PixelVerdicts, renderer: Renderer, against: Comparison.Baseline, criteria: Criteria
    ) throws -> Comparison {
        var comparison = Comparison(renderer: renderer, against: against, screen: judged)
        comparison.add(try undefinedFindings(criteria))
        guard judged.counts.exceeds(.sensitive) else { return comparison }
        let total = judged.counts[.sensitive]
        let trials = against == .rounding ? RoundingModel.likelyTrials : Criteria.explainingTrials
        func amplifiers(in jobs: [DrawJob]) throws -> [Finding] {
            try jobs.flatMap { job in
                try Finding.sensitive(
                    at: suspects(in: job, judged: judged, trials: trials, criteria), of: job, trials: trials,
                    total: total)
            }
        }
        var found = try amplifiers(in: jobs)
        if found.isEmpty { found = try driftingFeedback(criteria).map { $0.finding(pixels: total) } }
        found += try amplifiers(in: firstJobs)
        comparison.add(found)
        if found.isEmpty {
            comparison.notes.append(
                "no one line amplifies the rounding: many small errors add up, or the edges of triangles move")
        }
        return comparison
    }

    /// The pixels of a draw whose own rounding may be to blame. None if too few move to matter.
    private func suspects(in job: DrawJob, judged: PixelVerdicts, trials: [Int], _ criteria: Criteria) throws -> [Int] {
        let isScreen = job.command.drawsScreen
        if isScreen, onlyDraw != nil { return judged.pixels(judged: .sensitive) }
        // Which of an image's pixels feed the sensitive ones is not known, so ask which move on their own.
        let candidates = isScreen ? judged.pixels(judged: .sensitive) : Array(0..<job.size.count)
        let redrawer = Redrawer(job)
        func moving(among sample: [Int]) throws -> [Int] {
            let exact = try redrawer.colours(of: sample, trial: 0)
            let rounded = try trials.prefix(2).map { try redrawer.colours(of: sample, trial: $0) }
            let moved = sample.indices.filter { index in
                rounded.contains { distance(exact[index], $0[index]) > criteria.tolerance }
            }
            return (isScreen ? 10 : 1000) * moved.count > sample.count ? moved.map { sample[$0] } : []
        }
        // A larger sample is wanted only where few move.
        let first = try moving(among: candidates.evenSample(of: 1024))
        return isScreen || first.count >= 128 || candidates.count <= 1024
            ? first : try moving(among: candidates.evenSample(of: 16384))
    }

    /// The first feedback whose image ends up otherwise when every frame rounds otherwise.
    private func driftingFeedback(_ criteria: Criteria) throws -> [Feedback] {
        guard !feedback.isEmpty else { return [] }
        func images(trial: Int) throws -> [String: [Colour]] {
            let cpu = CPUBackend(trial: trial, sharing: programs)
            var targets: [String: ResourceID] = [:]
            var images: [String: [Colour]] = [:]
            cpu.didDraw = { targets[$0.command.pass] = $0.command.draw?.target }
            try play(cpu, {}, { _ in images = targets.mapValues { cpu.readImage($0).colours } })
            return images
        }
        let exact = try images(trial: 0)
        let rounded = try images(trial: 1)
        let drifting = feedback.first { loop in
            zip(exact[loop.writer] ?? [], rounded[loop.writer] ?? []).contains { distance($0, $1) > criteria.tolerance }
        }
        return [drifting ?? feedback[0]]
    }
}
