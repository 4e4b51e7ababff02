import CImGui
import Compare
import Diagnostics
import Pixels
import Platform
import SceneLoading
import SceneModel
import Sessions

/// How the trace on show is being read.
struct TraceReading {
    /// With the frame, the image and the pixel that it is of.
    var outline: (subject: String, value: TraceOutline)?
    var query = ""
    var fillsRoom = false
    /// For how many more frames to keep the chosen row in view. ImGui knows a region's height a frame late.
    var scrolls = 0
}

/// The clicked pixel's values beside their source.
extension Workbench {
    private static let rowHeight: Float = 19

    /// In the half of the picture that the pixel is not in, unless it fills the room.
    func traceSheet(_ scene: Scene, over room: Rect) {
        guard tab == .inspect, let pixel = inspection.tracedPixel, let size = status.frame?.size else { return }
        let subject = "\(pixel) \(inspection.image ?? "") \(analyses.moment.map { "\($0)" } ?? "")"
        if reading.outline?.subject != subject {
            reading.outline = analyses.trace.flatMap { $0.isDone ? (subject, TraceOutline($0.value)) : nil }
            reading.scrolls = 3
        }
        let height = reading.fillsRoom ? room.height - 12 : max(120, room.height / 2 - 6)
        var sheet = Rect(
            room.x + 6, 2 * pixel.y > size.height ? room.y + 6 : room.bottom - height - 6, room.width - 12, height)
        Canvas.region("trace head", sheet.cutTop(34), .control) { traceTools(for: pixel, in: $0.inset(8, 5)) }
        if let outline = reading.outline?.value, let row = outline.chosen {
            let isWide = sheet.width >= 720
            let pane =
                isWide
                ? sheet.cutRight(0.42 * sheet.width) : sheet.cutTop((reading.fillsRoom ? 7 : 1) * Self.rowHeight + 8)
            Canvas.region("trace source", pane, .surface) {
                source(around: outline.rows[row].place, of: scene, in: $0.inset(8, 4))
            }
        }
        Canvas.region("trace", sheet, .floating, padding: 6) { column in
            if let error = analyses.trace?.error { return Canvas.paragraph(error.message, in: &column, .bad) }
            guard let outline = reading.outline?.value else {
                return Canvas.paragraph(analyses.moment == nil ? "Pause to trace." : "Tracing…", in: &column)
            }
            rows(of: outline, in: &column, shownIn: sheet)
        }
    }

    private func traceTools(for pixel: SIMD2<Int>, in head: Rect) {
        var row = head
        if controls.button("close trace", shapes: Icon.cross, row.cutRight(24, gap: 4), tip: "Close") { closeTrace() }
        if controls.button(
            reading.fillsRoom ? "Half" : "Full", row.cutRight(44, gap: 4), tip: "How much of the picture this covers")
        {
            reading.fillsRoom.toggle()
            reading.scrolls = 3
        }
        let outline = reading.outline?.value
        if controls.button(
            "Edit", row.cutRight(44, gap: 4), isEnabled: outline?.chosen != nil, tip: "Open this line in your editor"),
            let chosen = outline?.chosen
        {
            attempt { try openInEditor(outline!.rows[chosen].place) }
        }
        if controls.button(
            "Undefined", row.cutRight(84, gap: 4), isEnabled: outline?.firstUndefined != nil,
            tip: "Go to the first undefined value (U)")
        {
            goToUndefined()
        }
        Canvas.text("\(pixel.x), \(pixel.y)", in: row.cutLeft(76), .text, .strong)
        if controls.button("Find", row.cutRight(44, gap: 4), tip: "The next row with this name or value (N)") {
            findInTrace()
        }
        Canvas.outline(row, .outline)
        if let typed = controls.field("trace search", reading.query, row.inset(1, 1)) {
            reading.query = typed
            findInTrace()
        }
    }

    func goToUndefined() {
        guard let row = reading.outline?.value.firstUndefined else { return }
        reading.outline?.value.choose(row)
        reading.scrolls = 3
    }

    func findInTrace() {
        let query = reading.query
        reading.outline?.value.find(query)
        reading.scrolls = 3
    }

    /// A long value wraps.
    private func rows(of outline: TraceOutline, in column: inout Rect, shownIn view: Rect) {
        let top = column.y
        let found = Set(outline.matches(of: reading.query))
        for index in outline.visible {
            let entry = outline.rows[index]
            let indent = 56 + min(12 * Float(entry.depth), column.width / 3)
            let text = entry.text + (entry.causes.isEmpty ? "" : "  <- " + entry.causes.joined(separator: ", "))
            var row = column.cutTop(
                max(Self.rowHeight, Canvas.height(of: text, .code, width: column.width - indent - 8) + 4))
            if index == outline.chosen, reading.scrolls > 0 { ui_scroll_to(max(0, row.y - top - view.height / 2)) }
            guard row.bottom > view.y, row.y < view.bottom else { continue }
            let touch = controls.area(
                "row \(index)", row,
                tip: entry.watch == nil ? nil : "Click to see it at every pixel, as its line last leaves it")
            if touch.hovered || index == outline.chosen {
                Canvas.fill(row, index == outline.chosen ? .outline : .control, rounding: 3)
            }
            if touch.clicked { click(row: index, of: outline) }
            let margin = row.cutLeft(indent)
            Canvas.text("\(entry.place.line)", in: Rect(margin.x, margin.y, 36, Self.rowHeight), .dim, .code, .right)
            if outline.canFold(index) {
                let arrow: [SIMD2<Float>] =
                    outline.folded.contains(index) ? [[-2, -4], [3, 0], [-2, 4]] : [[-4, -2], [4, -2], [0, 3]]
                Canvas.polygon(arrow, at: SIMD2(margin.right - 9, margin.y + Self.rowHeight / 2), .accent)
            }
            var inside = Rect(row.x, row.y + 2, row.width - 8, row.height)
            Canvas.paragraph(
                text, in: &inside,
                !entry.causes.isEmpty ? .bad : found.contains(index) ? .key : entry.watch == nil ? .accent : .text,
                .code)
        }
        reading.scrolls = max(0, reading.scrolls - 1)
    }

    private func click(row: Int, of outline: TraceOutline) {
        reading.outline?.value.choose(row)
        if outline.canFold(row) { reading.outline?.value.toggle(row) }
        if let watch = outline.rows[row].watch { send(.watch(watch == inspection.watch ? nil : watch)) }
    }

    private func source(around place: SourcePlace, of scene: Scene, in pane: Rect) {
        var column = pane
        var count = max(1, Int(pane.height / Self.rowHeight))
        if count > 3 {
            Canvas.text(Path.name(of: place.file).printable, in: column.cutTop(Self.rowHeight), .dim, .strong)
            count -= 1
        }
        let first = max(1, place.line - count / 2)
        for number in first..<first + count {
            guard let text = scene.files.line(at: SourcePlace(place.file, line: number)) else { break }
            var row = column.cutTop(Self.rowHeight)
            if number == place.line { Canvas.fill(row, .control, rounding: 3) }
            Canvas.text("\(number)", in: row.cutLeft(34, gap: 10), .dim, .code, .right)
            Canvas.text(
                String(text.prefix(300)).replacing("\t", with: "    ").printable, in: row,
                number == place.line ? .text : .dim, .code)
        }
    }

    func closeTrace() {
        send(.trace(pixel: nil))
        send(.watch(nil))
    }
}
