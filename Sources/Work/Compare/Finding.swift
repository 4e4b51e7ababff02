import CPUBackend
import Diagnostics
import JSON
import LaneCode
import Pixels
import ShaderVM

/// A line that makes pixels differ between GPUs, or may.
package struct Finding: Sendable {
    package let code: Diagnostic.Code
    package let message: String
    package let suggestion: String
    package let place: SourcePlace
    /// What it makes of the pixels that it reaches: `ok` for one that counts only under `--pedantic`.
    package let verdict: Verdict
    package let pass: String
    /// Their number is an estimate for a sensitive line, which is traced for a sample of them.
    package let pixels: Int
    /// The pixels of the finished frame, where they are known.
    package var reached: [Int] = []

    package var diagnostic: Diagnostic {
        let severity: Diagnostic.Severity = verdict == .ok ? .note : .warning
        return Diagnostic(
            code, "\(message); \(pixels) pixel\(pixels == 1 ? "" : "s"). Cure: \(suggestion)", at: place,
            severity: severity)
    }
}

extension Finding: JSONConvertible {
    package var json: JSON {
        (["code": code.rawValue] as JSON).adding(place.json).adding([
            "pixels": pixels, "message": message, "cure": suggestion, "kind": verdict.name, "pass": pass,
        ])
    }
}

/// How strictly to judge.
package struct Criteria: Sendable {
    /// In 255ths.
    package var tolerance = PixelVerdicts.defaultTolerance
    package var isPedantic = false

    package init() {}

    /// The bits of taint that make a pixel undefined.
    var undefinedBits: UInt32 { isPedantic ? .max : ~Taint.pedantic }
}

extension Finding {
    private init(_ occurrence: HazardOccurrence, verdict: Verdict, pass: String, pixels: Int, reached: [Int]) {
        self.init(
            code: occurrence.code, message: occurrence.message, suggestion: occurrence.suggestion,
            place: occurrence.place,
            verdict: verdict, pass: pass,
            pixels: pixels, reached: reached)
    }

    /// The occurrences that reach the finished frame, whose taints these are. `rerun` gives them again with another log.
    static func undefined(
        in taints: [UInt32], log: HazardLog, jobs: [DrawJob], criteria: Criteria, rerun: (HazardLog) throws -> [UInt32]
    ) rethrows -> [Finding] {
        try log.causes(of: taints, rerun: rerun).map { occurrence, reached in
            let counts = criteria.isPedantic || !occurrence.hazard.isPedantic
            let pass = (jobs.first { $0.file == occurrence.place.file } ?? jobs.last)?.command.pass ?? ""
            return Finding(
                occurrence, verdict: counts ? .undefined : .ok, pass: pass,
                pixels: reached.count, reached: reached)
        }
    }

    /// The lines that amplify rounding on the way to these pixels of a draw, from an even sample of them.
    /// They stand for `total` pixels of the verdict.
    static func sensitive(at pixels: [Int], of job: DrawJob, total: Int) throws -> [Finding] {
        let sample = pixels.evenSample(of: 128)
        var tallies: [SourcePlace: (occurrence: HazardOccurrence, pixels: Int)] = [:]
        for trial in 1...(sample.isEmpty ? 1 : RoundingModel.basicTrials) {
            for found in try job.amplifiers(of: sample, trial: trial) {
                tallies[found.occurrence.place, default: (found.occurrence, 0)].pixels += found.pixels
            }
        }
        // Other lines of a sensitive pixel move too; the cause is what most of them have in common.
        let ranked = tallies.values.sorted { ($1.pixels, $0.occurrence.place) < ($0.pixels, $1.occurrence.place) }
        return ranked.prefix(3).filter { 3 * $0.pixels >= ranked[0].pixels }.map {
            Finding(
                $0.occurrence, verdict: .sensitive, pass: job.command.pass,
                pixels: max(1, total * $0.pixels / ranked[0].pixels),
                reached: job.command.drawsScreen ? pixels : [])
        }
    }

    /// What can be said of a draw whose difference nothing explains.
    static func mismatch(in judged: PixelVerdicts, of job: DrawJob, renderer: String) throws -> Finding {
        let reached = judged.pixels(judged: .mismatch)
        let worst = judged.worstPixel ?? 0
        let (x, y) = job.size.positionFromTop(of: worst)
        var (code, place) = (Diagnostic.Code.unexplained, SourcePlace(job.file))
        var message =
            "pass '\(job.command.pass)' differs by up to \(Double(judged.differences[worst]).fixed(0))/255, at \(x),\(y), and nothing explains it"
        var suggestion = "trace that pixel; the fault is the driver's or Twinshade's"
        let llvmpipeTurns = 65535
        if renderer.contains("llvmpipe"), let trace = try job.trace(pixel: worst), trace.totalTurns >= llvmpipeTurns,
            let loop = trace.longestLoop
        {
            code = .driverLoopLimit
            place = loop
            message =
                "loops turn \(trace.totalTurns) times for pixel \(x),\(y), and llvmpipe silently ends them after \(llvmpipeTurns)"
            suggestion = "split the work across passes, or use a real GPU"
        }
        return Finding(
            code: code, message: message, suggestion: suggestion, place: place, verdict: .mismatch,
            pass: job.command.pass,
            pixels: reached.count,
            reached: job.command.drawsScreen ? reached : [])
    }
}

extension Array {
    /// At most `most` elements, spread over the whole without falling into step with rows.
    func evenSample(of most: Int) -> Self {
        count <= most ? self : (0..<most).map { self[($0 * count + $0 * 7919 % most * count / most) / most] }
    }
}
