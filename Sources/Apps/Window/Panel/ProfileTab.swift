import Diagnostics
import Pixels
import Profiling
import Sessions

/// Where the paused frame's work goes.
extension Workbench {
    func profileTab(in column: inout Rect) {
        if let chosen = controls.segments(
            "heat", ["Picture", "Heat map"], column.cutTop(30, gap: 14), current: showsHeatMap ? 1 : 0)
        {
            showsHeatMap = chosen == 1
        }
        if let error = analyses.profile?.error { return Canvas.paragraph(error.message, in: &column, .bad) }
        guard let profile = analyses.profile?.value?.profile else {
            let advice = analyses.moment == nil ? "Pause, and the CPU counts this frame's work." : "Counting…"
            return Canvas.paragraph(advice, in: &column)
        }
        Canvas.paragraph("Here \(profile.headline).", in: &column, .text)
        Canvas.paragraph("This is a model, not a timing. Inspect has each pass's time.", in: &column)
        func heading(_ title: String, over count: Int) { if count > 0 { controls.heading(title, in: &column) } }
        func note(_ cost: Profile.Cost) -> String {
            "\(Profile.percent(cost.inclusiveShare)) with its calls; \(Profile.percent(cost.idle)) idle; \(Profile.count(cost.lookups)) lookups a pixel"
        }
        let passes = profile.passes.count > 1 ? profile.passes : []
        heading("passes", over: passes.count)
        for (name, cost) in passes { bar(name, share: cost.share, tip: note(cost), in: &column) }
        heading("lines", over: profile.lines.count)
        for line in profile.lines.prefix(8) where line.cost.share > 0 {
            bar(
                "\(line.place.line)  \(line.text)", share: line.cost.share, tip: "\(line.place): \(note(line.cost))",
                in: &column)
        }
        heading("functions", over: profile.functions.count)
        for function in profile.functions.prefix(6) {
            bar(
                function.name, share: function.cost.share, tip: "\(function.place): \(note(function.cost))", in: &column
            )
        }
        heading("loops", over: profile.loops.count)
        for loop in profile.loops.prefix(6) {
            bar("\(loop.place.line)  \(loop.text)", share: loop.cost.share, tip: "\(loop.place)", in: &column)
            let turns = "\(Profile.count(loop.meanTurns)) turns, \(loop.mostTurns) at most"
            Canvas.text(
                "\(turns); \(Profile.percent(loop.cost.idle)) idle", in: column.cutTop(20, gap: 4).inset(6, 0), .dim)
        }
    }

    private func bar(_ label: String, share: Double, tip: String, in column: inout Rect) {
        var row = column.cutTop(22, gap: 2)
        _ = controls.area("cost \(tip) \(label)", row, tip: tip.printable)
        Canvas.fill(Rect(row.x, row.y, max(2, row.width * Float(share)), row.height), .control, rounding: 3)
        Canvas.text(Profile.percent(share), in: row.cutRight(56, gap: 4), .text, .code, .right)
        Canvas.text(label.printable, in: row.inset(6, 0), .dim, .code)
    }

    /// Drawn over the picture.
    func heatMapOverlay(in rect: Rect) {
        guard tab == .profile, showsPanel, showsHeatMap, let moment = analyses.moment,
            let profiled = analyses.profile?.value
        else { return }
        Canvas.image(textures.texture("heat", version: "\(moment)") { profiled.heatMap }, in: rect)
        let label = "Brightest: \(Profile.count(Double(profiled.greatest))) additions"
        chip(label, Rect(rect.x + 10, rect.y + 10, Canvas.width(of: label, .strong) + 20, 24))
    }
}
