import Diagnostics
import Pixels
import Sessions

/// What the tab offers.
private enum Choices {
    static let formats: [(label: String, ending: String)] = [
        ("mp4 (H.264)", ".mp4"), ("WebM (VP9)", ".webm"), ("ProRes 4444", ".mov"), ("GIF", ".gif"),
        ("PNG frames", "/%05d.png"), ("EXR frames", "/%05d.exr"),
    ]
    static let sizes: [(label: String, size: PixelSize?)] = [
        ("As the window", nil), ("640 × 360", PixelSize(640, 360)), ("1280 × 720", PixelSize(1280, 720)),
        ("1920 × 1080", PixelSize(1920, 1080)),
        ("1080 × 1080", PixelSize(1080, 1080)), ("3840 × 2160", PixelSize(3840, 2160)),
    ]
    static let rates = [24.0, 25, 30, 50, 60]
}

extension Workbench {
    func exportTab(in column: inout Rect) {
        func choose(_ label: String, _ labels: [String], _ current: Int) -> Int {
            controls.menu(label, labels, controls.row(label, in: &column), current: current) ?? current
        }
        var export = snapshot.exportSettings
        let (sides, moments) = ([1, 2, 3, 4], [1, 4, 8, 16, 32])
        let size = Choices.sizes.firstIndex { $0.size == export.size } ?? 0
        export.size = Choices.sizes[choose("Size", Choices.sizes.map(\.label), size)].size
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
        send(.setExportSettings(export))
        let isFree = snapshot.export == nil
        _ = column.cutTop(4)
        if controls.button("Save this frame", column.cutTop(32, gap: 12), isEnabled: isFree, tip: "S") {
            send(.saveFrame)
        }
        controls.heading("recording", in: &column)
        let format = Choices.formats.firstIndex { $0.ending == export.ending } ?? 0
        export.ending = Choices.formats[choose("Format", Choices.formats.map(\.label), format)].ending
        let rate = Choices.rates.firstIndex(of: export.fps) ?? 0
        export.fps = Choices.rates[choose("Frames a second", Choices.rates.map(\.compact), rate)]
        send(.setExportSettings(export))
        lengthField("seconds", controls.row("Seconds", in: &column))
        _ = column.cutTop(4)
        if controls.button("Record", column.cutTop(34, gap: 12), isPrimary: true, isEnabled: isFree, tip: "V") {
            send(.record)
        }
        Canvas.paragraph(
            "It is drawn from time 0 as `twinshade record` would draw it, however long each frame takes.", in: &column)
    }

    /// Over the picture, so that it shows whatever the tab.
    func exportProgress(over picture: Rect) {
        guard let progress = snapshot.export else { return }
        Canvas.region(
            "export", Rect(picture.centre.x - 190, picture.bottom - 76, 380, 60), .floating, rounding: 8, padding: 12
        ) { card in
            var inside = card
            if controls.button("Cancel", inside.cutRight(72, gap: 12).inset(0, 4)) { send(.cancelExport) }
            Canvas.text(progress.message, in: inside.cutTop(20, gap: 8))
            let bar = inside.cutTop(5)
            Canvas.fill(bar, .outline, rounding: 2)
            Canvas.fill(
                Rect(bar.x, bar.y, max(4, bar.width * Float(progress.share)), bar.height), .accent, rounding: 2)
        }
    }
}
