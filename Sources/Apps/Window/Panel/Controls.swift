import CImGui

/// The panel's controls. Each draws itself, and returns what the user did to it in this frame.
struct Controls {
    /// In points.
    var mouse = SIMD2<Float>(-1, -1)
    var mouseChange = SIMD2<Float>.zero

    @discardableResult
    func area(_ id: String, _ rect: Rect, tip: String? = nil) -> ui_touch {
        let touch = ui_area(id, rect)
        if let tip, touch.hovered, !touch.held { ui_tooltip(tip) }
        return touch
    }

    /// `id` tells apart buttons that have one label.
    func button(
        _ label: String, id: String = "", _ rect: Rect, isPrimary: Bool = false, isEnabled: Bool = true,
        tip: String? = nil
    )
        -> Bool
    {
        let touch = area("button " + label + id, rect, tip: tip)
        Canvas.fill(rect, isPrimary && isEnabled ? .accent : touch.hovered && isEnabled ? .outline : .control)
        Canvas.text(
            label, in: rect, !isEnabled ? .dim : isPrimary ? .backdrop : .text, isPrimary ? .strong : .body, .centre)
        return touch.clicked && isEnabled
    }

    /// A button whose face is convex shapes.
    func button(_ id: String, shapes: [[SIMD2<Float>]], _ rect: Rect, tip: String) -> Bool {
        let touch = area(id, rect, tip: tip)
        if touch.hovered { Canvas.fill(rect, .control) }
        for shape in shapes { Canvas.polygon(shape, at: rect.centre, .text) }
        return touch.clicked
    }

    func segments(_ id: String, _ labels: [String], _ rect: Rect, current: Int?) -> Int? {
        Canvas.fill(rect, .backdrop, rounding: 7)
        var chosen: Int?
        for (index, cell) in rect.inset(2, 2).columns(labels.count, gap: 0).enumerated() {
            let touch = area("\(id) \(index)", cell)
            if index == current { Canvas.fill(cell, .outline) }
            Canvas.text(labels[index], in: cell, index == current || touch.hovered ? .text : .dim, .body, .centre)
            if touch.pressed { chosen = index }
        }
        return chosen
    }

    func menu(_ id: String, _ labels: [String], _ rect: Rect, current: Int?, title: String? = nil) -> Int? {
        let touch = area(id, rect)
        var inside = rect.inset(8)
        Canvas.fill(rect, touch.hovered ? .outline : .control)
        Canvas.polygon([[-4, -2], [4, -2], [0, 3]], at: inside.cutRight(10, gap: 2).centre, .dim)
        Canvas.text(title ?? current.map { labels[$0] } ?? "", in: inside)
        let chosen = withCStrings(labels) {
            ui_menu(id, rect, touch.clicked, $0, Int32(labels.count), Int32(current ?? -1))
        }
        return chosen >= 0 ? Int(chosen) : nil
    }

    /// At the right end of `rect`. Returns whether it was flipped.
    func toggle(_ id: String, _ rect: Rect, isOn: Bool) -> Bool {
        let track = Rect(rect.right - 34, rect.centre.y - 9, 34, 18)
        Canvas.fill(track, isOn ? .accent : .outline, rounding: 9)
        Canvas.dot(SIMD2(isOn ? track.right - 9 : track.x + 9, track.centre.y), side: 14, isOn ? .backdrop : .text)
        return area(id, rect).clicked
    }

    /// Returns the text when an edit ends.
    func field(_ id: String, _ text: String, _ rect: Rect, face: Face = .code) -> String? {
        var buffer = Array(text.utf8CString) + repeatElement(0, count: 1024)
        guard ui_text_field(id, rect, face.rawValue, Ink.control.rawValue, &buffer, Int32(buffer.count)) else {
            return nil
        }
        return String(decoding: buffer.prefix { $0 != 0 }.map(UInt8.init(bitPattern:)), as: UTF8.self)
    }

    /// `share` runs from 0 to 1.
    func slider(_ id: String, _ rect: Rect, share: Double) -> Double? {
        let (touch, track) = (area(id, rect), Rect(rect.x + 6, rect.centre.y - 2, rect.width - 12, 4))
        let knob = track.x + track.width * Float(share.isNaN ? 0 : min(max(share, 0), 1))
        Canvas.fill(track, .outline, rounding: 2)
        Canvas.fill(Rect(track.x, track.y, knob - track.x, 4), .accent, rounding: 2)
        Canvas.dot(SIMD2(knob, track.centre.y), side: touch.hovered || touch.held ? 14 : 11, .text)
        return touch.pressed || (touch.held && mouseChange.x != 0) ? min(max(track.share(of: mouse).x, 0), 1) : nil
    }

    /// For a value with no ends: a ruler that slides. Returns how many points it was dragged.
    func ruler(_ id: String, _ rect: Rect, phase: Double) -> Double? {
        let touch = area(id, rect)
        let offset = Float(phase.isFinite ? phase - 10 * (phase / 10).rounded(.down) : 0)
        for x in stride(from: rect.x + min(max(offset, 0), 10), to: rect.right, by: 10) {
            Canvas.fill(Rect(x, rect.centre.y - 3, 1, 6), touch.hovered || touch.held ? .dim : .outline, rounding: 0)
        }
        Canvas.fill(Rect(rect.centre.x - 1, rect.centre.y - 6, 2, 12), .accent, rounding: 1)
        return touch.held && !touch.pressed && mouseChange.x != 0 ? Double(mouseChange.x) : nil
    }

    /// `share` runs from (0, 0) at the bottom left to (1, 1).
    func pad(_ id: String, _ rect: Rect, share: SIMD2<Double>) -> SIMD2<Double>? {
        let (touch, shown) = (area(id, rect), SIMD2<Float>(share.clamped(lowerBound: .zero, upperBound: .one)))
        Canvas.fill(rect, .backdrop)
        Canvas.fill(Rect(rect.x, rect.centre.y, rect.width, 1), .control, rounding: 0)
        Canvas.fill(Rect(rect.centre.x, rect.y, 1, rect.height), .control, rounding: 0)
        Canvas.dot(
            SIMD2(rect.x + shown.x * rect.width, rect.bottom - shown.y * rect.height), side: touch.held ? 13 : 10,
            .accent)
        guard touch.pressed || (touch.held && mouseChange != .zero) else { return nil }
        let place = rect.share(of: mouse).clamped(lowerBound: .zero, upperBound: .one)
        return SIMD2(place.x, 1 - place.y)
    }

    /// A swatch that opens a picker. The colour has three components or four.
    func colour(_ id: String, _ rect: Rect, _ colour: [Double]) -> [Double]? {
        var rgba = (colour.map { Float(min(max($0, 0), 1)) } + [1]).prefix(4).map(\.self)
        ui_fill(rect, rgba.prefix(3).reduce(0) { $0 << 8 | UInt32($1 * 255 + 0.5) } << 8 | 255, 5)
        guard ui_colour_picker(id, rect, area(id, rect).clicked, &rgba, colour.count == 4) else { return nil }
        return rgba.prefix(colour.count).map { (Double($0) * 1000).rounded() / 1000 }
    }

    func heading(_ title: String, in column: inout Rect) {
        _ = column.cutTop(6)
        Canvas.text(title, in: column.cutTop(22, gap: 6), .dim, .strong)
    }

    /// Cuts a row with a label, and returns the room for its control.
    func row(_ label: String, in column: inout Rect) -> Rect {
        var row = column.cutTop(28, gap: 6)
        Canvas.text(label, in: row.cutLeft(row.width - 160))
        return row
    }
}
