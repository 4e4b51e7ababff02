import Diagnostics
import SceneModel

/// Keeps the background work in step with what is on show.
extension Workbench {
    /// Nil while the picture moves.
    var moment: Analysis.Moment? {
        guard let tuning, gallery == nil, transport.isPaused || !status.changesOverTime else { return nil }
        return Analysis.Moment(
            opening: status.opening, loads: status.loads, revision: tuning.revision, time: status.time,
            size: pictureSize, pointer: restingPointer)
    }

    /// As the scene sees it between presses.
    var restingPointer: Pointer {
        var pointer = tuning?.scene.graph.readsInput == true ? input.pointer : Pointer()
        pointer.wasPressed = false
        return pointer
    }

    func pursueInquiries() {
        let (moment, scene) = (moment, tuning?.scene)
        let isComparing = comparing.view != .off || (tab == .compare && showsPanel)
        comparing.state = comparing.inquiry.state(for: isComparing ? moment : nil) {
            Analysis.compare(scene!, at: moment!, on: jobContexts)
        }

        let isInspecting = tab == .inspect && showsPanel
        var question = moment.flatMap {
            isInspecting ? Inspecting.Question(moment: $0, image: inspecting.shownImage) : nil
        }
        question?.watch = inspecting.watch
        question?.range = watchRange
        inspecting.floats = inspecting.floatInquiry.state(for: question) {
            Analysis.inspect(
                scene!, image: inspecting.shownImage, watch: inspecting.watch.map { ($0, watchRange) }, at: moment!,
                on: jobContexts)
        }
        let image = inspecting.image ?? Graph.screen
        question = moment.flatMap {
            isInspecting && inspecting.traced != nil
                ? Inspecting.Question(moment: $0, image: image, pixel: inspecting.traced) : nil
        }
        inspecting.trace = inspecting.traceInquiry.state(for: question) {
            let pass = image == Graph.screen ? nil : scene!.graph.passes.last { $0.drawing?.target == image }?.name
            return Analysis.trace(scene!, pixel: inspecting.traced!, pass: pass, at: moment!)
        }
        if let pixel = inspecting.traced, let trace = inspecting.trace, trace.isDone,
            !exchange(&inspecting.hasAnnouncedTrace, with: true), let last = trace.value.last
        {
            report(
                Diagnostic(
                    .traced, "pixel \(pixel.x),\(pixel.y) ends with \(last.text)", at: last.place, severity: .note))
        }
    }
}
