import Compare
import Diagnostics
import SceneLoading
import SceneModel

/// The analyses that the client wants, and their jobs.
struct Analyser {
    struct FloatsQuestion: Equatable {
        let moment: Analysis.Moment
        let image: String
        let watch: Watch?
        let range: [Double]
    }

    struct TraceQuestion: Equatable {
        let moment: Analysis.Moment
        let image: String
        let pixel: SIMD2<Int>
    }

    var kinds: Set<Session.AnalysisKind> = []
    var hasLoggedTrace = false
    let comparison = LatestJob<Analysis.Moment, Analysis.Compared>()
    let floats = LatestJob<FloatsQuestion, Analysis.Floats>()
    let trace = LatestJob<TraceQuestion, [TraceRow]>()
    let profile = LatestJob<Analysis.Moment, Analysis.Profiled?>()

    var isBusy: Bool { comparison.isBusy || floats.isBusy || trace.isBusy || profile.isBusy }
}

/// Keeps the background work in step with what is on show.
extension Session {
    func refreshAnalyses() {
        let moment = stillMoment
        let inspected = analyser.kinds.contains(.inspection) ? moment : nil
        snapshot.analyses = AnalysisResults(
            moment: moment, comparison: comparison(at: analyser.kinds.contains(.comparison) ? moment : nil),
            floats: floats(at: inspected), trace: trace(at: inspected), fix: fix(at: moment),
            profile: profile(at: analyser.kinds.contains(.profile) ? moment : nil))
        logTrace()
    }

    /// Nil while the picture moves, or there is no scene.
    private var stillMoment: Analysis.Moment? {
        let status = snapshot.status
        guard let editor = snapshot.editor, snapshot.transport.isPaused || !status.changesOverTime else { return nil }
        return Analysis.Moment(
            opening: status.opening, loads: status.loads, revision: editor.revision, time: status.time,
            size: snapshot.size, pointer: restingPointer)
    }

    private func comparison(at moment: Analysis.Moment?) -> Job<Analysis.Compared>.State? {
        analyser.comparison.state(for: moment) { Analysis.compare(snapshot.scene!, at: $0, on: jobs) }
    }

    private func profile(at moment: Analysis.Moment?) -> Job<Analysis.Profiled?>.State? {
        analyser.profile.state(for: moment) { Analysis.profile(snapshot.scene!, at: $0, on: jobs) }
    }

    private func floats(at moment: Analysis.Moment?) -> Job<Analysis.Floats>.State? {
        let inspection = snapshot.inspection
        let question = moment.map {
            Analyser.FloatsQuestion(
                moment: $0, image: inspection.shownImage, watch: inspection.watch, range: inspection.watchRange)
        }
        return analyser.floats.state(for: question) { asked in
            Analysis.inspect(
                snapshot.scene!, image: asked.image, watch: asked.watch.map { ($0, asked.range) }, at: asked.moment,
                on: jobs)
        }
    }

    private func trace(at moment: Analysis.Moment?) -> Job<[TraceRow]>.State? {
        var question: Analyser.TraceQuestion?
        if let moment, let pixel = snapshot.inspection.tracedPixel {
            question = Analyser.TraceQuestion(
                moment: moment, image: snapshot.inspection.image ?? Graph.screen, pixel: pixel)
        }
        return analyser.trace.state(for: question) { asked in
            let scene = snapshot.scene!
            let pass: String? =
                asked.image == Graph.screen
                ? nil : scene.graph.passes.last { $0.writtenImages.contains(asked.image) }?.name
            return Analysis.trace(scene, pixel: asked.pixel, pass: pass, at: asked.moment, on: jobs)
        }
    }

    /// Once for each pixel that is chosen.
    private func logTrace() {
        guard let pixel = snapshot.inspection.tracedPixel, let trace = snapshot.analyses.trace, trace.isDone,
            !analyser.hasLoggedTrace
        else { return }
        analyser.hasLoggedTrace = true
        guard let last = trace.value.last else { return }
        let message = "pixel \(pixel.x),\(pixel.y) ends with \(last.text)"
        events.append(.log(Diagnostic(.traced, message, at: last.place, severity: .note)))
    }
}
