import Diagnostics
import SceneLoading

extension Workbench {
    func exportTab(in column: inout Rect) {
        func choose(_ label: String, _ labels: [String], _ current: Int) -> Int {
            controls.menu(label, labels, controls.row(label, in: &column), current: current) ?? current
        }
        let (sides, moments) = ([1, 2, 3, 4], [1, 4, 8, 16, 32])
        export.size = choose("Size", Export.sizes.map(\.label), export.size)
        export.quality.supersample =
            sides[
                choose("Supersampling", sides.map { $0 == 1 ? "Off" : "\($0) × \($0)" }, export.quality.supersample - 1)
            ]
        export.quality.moments =
            moments[
                choose(
                    "Motion blur", moments.map { $0 == 1 ? "Off" : "\($0) moments" },
                    moments.firstIndex(of: export.quality.moments)!)]
        export.folder =
            controls.field("folder", export.folder, controls.row("Folder", in: &column), face: .body) ?? export.folder
        let isFree = exportJob == nil
        _ = column.cutTop(4)
        if controls.button("Save this frame", column.cutTop(32, gap: 12), isEnabled: isFree, tip: "S") { saveFrame() }
        controls.heading("recording", in: &column)
        export.format = choose("Format", Export.formats.map(\.label), export.format)
        export.rate = choose("Frames a second", Export.rates.map(\.compact), export.rate)
        lengthField("seconds", controls.row("Seconds", in: &column))
        _ = column.cutTop(4)
        if controls.button("Record", column.cutTop(34, gap: 12), isPrimary: true, isEnabled: isFree, tip: "V") {
            record()
        }
        Canvas.paragraph(
            "It is drawn from time 0 as `twinshade record` would draw it, however long each frame takes.", in: &column)
    }

    func saveFrame() {
        guard exportJob == nil, let scene = tuning?.scene else { return }
        exportJob = export.screenshot(
            of: scene, at: Timeline(size: pictureSize, start: status.time, pointer: restingPointer), on: jobContexts)
    }

    func record() {
        guard exportJob == nil, let scene = tuning?.scene else { return }
        exportJob = export.recording(
            of: scene, seconds: transport.length, like: Timeline(size: pictureSize, pointer: restingPointer),
            on: jobContexts)
    }

    /// Over the picture, so that it shows whatever the tab.
    func exportProgress(over picture: Rect) {
        guard let job = exportJob else { return }
        let state = job.state
        guard !state.isDone else {
            exportJob = nil
            if let error = state.error { return complain(error) }
            return announce(state.value.share < 1 ? "Cancelled" : state.value.message)
        }
        Canvas.region(
            "export", Rect(picture.centre.x - 190, picture.bottom - 76, 380, 60), .floating, rounding: 8, padding: 12
        ) { card in
            var inside = card
            if controls.button("Cancel", inside.cutRight(72, gap: 12).inset(0, 4)) { job.cancel() }
            Canvas.text(state.value.message, in: inside.cutTop(20, gap: 8))
            let bar = inside.cutTop(5)
            Canvas.fill(bar, .outline, rounding: 2)
            Canvas.fill(
                Rect(bar.x, bar.y, max(4, bar.width * Float(state.value.share)), bar.height), .accent, rounding: 2)
        }
    }
}
