import CImGui
import Compare
import Diagnostics
import Pixels
import SceneLoading
import SceneModel
import Sessions

/// The pixel inspector.
extension Workbench {
    func inspectTab(_ scene: Scene, in column: inout Rect) {
        let images = scene.graph.images.filter { $0.format != .depth }.map(\.name)
        let title = inspection.watch.map { "\($0.name), line \($0.place.line)" }
        if let chosen = controls.menu(
            "image", images, controls.row("Showing", in: &column),
            current: images.firstIndex(of: inspection.shownImage), title: title)
        {
            send(.showImage(images[chosen]))
            send(.trace(pixel: nil))
        }
        historyRow(in: &column)
        if inspection.watch != nil {
            let text = inspection.watchRange.map(\.compact).joined(separator: ", ")
            if let typed = controls.field("range", text, controls.row("Black, white", in: &column)) {
                attempt {
                    let range = try Parameter("range", type: .vector(2)).parse(typed)
                    send(.setWatchRange(black: range[0], white: range[1]))
                }
            }
        }
        _ = column.cutTop(6)
        if let error = analyses.floats?.error { Canvas.paragraph(error.message, in: &column, .bad) }
        if let pixel = hoveredPixel ?? inspection.tracedPixel, analyses.moment != nil {
            Canvas.text("pixel \(pixel.x), \(pixel.y)", in: column.cutTop(22, gap: 6), .text, .strong)
            let sides = column.cutTop(250, gap: 6).columns(2, gap: 12)
            if let arithmetic = options.gpuArithmetic {
                magnifier("as \(arithmetic.rawValue)", analyses.floats?.value.cpu, at: pixel, sides[0])
            } else {
                magnifier("GPU", analyses.floats?.value.gpu, at: pixel, sides[0])
                magnifier("CPU", analyses.floats?.value.cpu, at: pixel, sides[1])
            }
            if inspection.tracedPixel == nil { Canvas.paragraph("Click for this pixel's trace.", in: &column) }
        } else {
            Canvas.paragraph(
                "Point at the paused picture for both sides' values. Click for that pixel's trace.", in: &column)
        }
        passList(of: scene, in: &column)
        _ = column.cutTop(8)
        Canvas.paragraph(drawer, in: &column)
    }

    /// Each pass with its target and its time. A click stops the frame after it.
    private func passList(of scene: Scene, in column: inout Rect) {
        let passes: [Pass] = scene.graph.passes.filter { !Naming.isHostName($0.name) }
        let last: Int? = snapshot.request?.lastPass.flatMap { wanted in
            passes.lastIndex { $0.name == wanted } ?? Int(wanted).map { $0 - 1 }
        }
        let times = Dictionary(status.passes.map { ($0.pass, $0) }) { first, _ in first }
        let longest: Double = status.passes.map(\.seconds).max() ?? 0
        controls.heading(
            passes.count > 1 ? "draws; click one for the picture after it" : "time for a frame", in: &column)
        for (index, pass) in passes.enumerated() {
            var row: Rect = column.cutTop(22, gap: 2)
            guard row.bottom > 0, row.y < windowRect.bottom else { continue }
            let targets: String =
                pass.changedImages.isEmpty ? "buffers" : pass.changedImages.uniqued.joined(separator: ", ")
            let touch = controls.area("pass \(index)", row, tip: "\(pass.name), into \(targets)")
            if touch.clicked, passes.count > 1 { send(.stopAfter(pass: index == last ? nil : index)) }
            let time = times[pass.name]
            let share = Float((time?.seconds ?? 0) / max(longest, 1e-9))
            Canvas.fill(Rect(row.x, row.y, max(2, row.width * share), row.height), .control, rounding: 3)
            if index == last || (touch.hovered && passes.count > 1) {
                Canvas.outline(row, index == last ? .accent : .outline, rounding: 3)
            }
            if let time {
                Canvas.text("\((1000 * time.seconds).fixed(2)) ms", in: row.cutRight(90), .dim, .code, .right)
            }
            let runs: String = time.flatMap { $0.runs > 1 ? " × \($0.runs)" : nil } ?? ""
            Canvas.text(pass.name + runs, in: row.inset(6), index > last ?? .max ? .dim : .text)
        }
    }

    private func magnifier(_ title: String, _ picture: Picture?, at pixel: SIMD2<Int>, _ room: Rect) {
        var room = room
        Canvas.text(title, in: room.cutTop(20, gap: 2), .dim)
        let frame = room.cutTop(room.width, gap: 6)
        Canvas.fill(frame, .backdrop, rounding: 0)
        guard let picture else { return Canvas.text("drawing…", in: frame, .dim, .body, .centre) }
        func colour(_ place: SIMD2<Int>) -> Colour? {
            place.min() >= 0 && place.x < picture.size.width && place.y < picture.size.height
                ? picture[x: place.x, fromTop: place.y] : nil
        }
        let cell = frame.width / 11
        for index in 0..<121 {
            guard let bytes = colour(pixel &+ SIMD2(index % 11, index / 11) &- 5)?.bytes else { continue }
            let rgba = UInt32(bytes.x) << 24 | UInt32(bytes.y) << 16 | UInt32(bytes.z) << 8 | 255
            ui_fill(Rect(frame.x + cell * Float(index % 11), frame.y + cell * Float(index / 11), cell, cell), rgba, 0)
        }
        Canvas.outline(Rect(around: frame.centre, side: cell + 4), .backdrop, rounding: 0)
        Canvas.outline(Rect(around: frame.centre, side: cell + 2), .text, rounding: 0)
        guard let value = colour(pixel) else { return }
        for (channel, letter) in "rgba".enumerated() {
            // A variable is drawn scaled to its range, which is undone here.
            let range: [Double] = inspection.watch == nil || channel == 3 ? [0, 1] : inspection.watchRange
            let number = Double(value[channel]) * (range[1] - range[0])
            var row = room.cutTop(18)
            Canvas.text(String(letter), in: row.cutLeft(16), .dim, .code)
            Canvas.text((number + range[0]).significant(7), in: row, number.isFinite ? .text : .bad, .code)
        }
    }
}
