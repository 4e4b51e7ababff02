import CImGui
import Diagnostics
import Glibc
import Numbers
import SceneModel
import Sessions

/// A control for each kind of parameter.
extension Workbench {
    func parameterRow(_ parameter: Parameter, label: String, in column: inout Rect) {
        guard let value = snapshot.editor?[parameter.name],
            let untuned = snapshot.editor?.loaded.parameters[parameter.name]
        else {
            return
        }
        let (name, type) = (parameter.name, parameter.type)
        var head = column.cutTop(24, gap: 2)
        keyButton(for: parameter, head.cutLeft(16, gap: 4))
        let isChanged = value != untuned
        let control = head.cutRight(!parameter.choices.isEmpty ? 150 : type.components > 1 ? 170 : 96, gap: 6)
        let isLearning = snapshot.learning?.parameter == name
        Canvas.text(isLearning ? "Move a control…" : label, in: head, isLearning ? .key : isChanged ? .accent : .text)
        let tip =
            (parameter.summary.map { $0 + ". " } ?? "")
            + (learnable.map { "Right-click to reset, or for \($0)." } ?? "Right-click to reset.")
        let opens = controls.area("label " + name, head, tip: tip).right_clicked
        if let learnable {
            learningMenu(for: parameter, from: learnable, under: head, opens: opens, reset: untuned)
        } else if opens {
            send(.edit(.set(name, to: untuned)))
        }

        var changed: [Double]?
        if !parameter.choices.isEmpty {
            let current = parameter.choices.firstIndex { $0.value == value[0] }
            changed = controls.menu(name, parameter.choices.map(\.name), control, current: current).map {
                [parameter.choices[$0].value]
            }
        } else if parameter.isMomentary {
            changed = controls.button("Fire", id: name, control) ? [1] : nil
        } else if type == ValueType(.bool) {
            changed = controls.toggle(name, control, isOn: value[0] != 0) ? [1 - value[0]] : nil
        } else if parameter.isColour {
            changed = controls.colour(name, control, value)
        } else {
            let text =
                parameter.isDecimal
                ? parameter.text(of: value)
                : value.map { type.scalar.isReal ? $0.significant(4) : $0.compact }.joined(separator: ", ")
            let room = parameter.isDecimal ? column.cutTop(24, gap: 2) : control
            if let typed = controls.field("text " + name, text, room), typed != text {
                attempt { changed = try parameter.parse(typed) }
            }
            changed = sliders(for: parameter, value, in: &column) ?? changed
        }
        if let changed { send(.edit(.set(name, to: changed))) }
        _ = column.cutTop(6)
    }

    /// The kinds of controller that are being listened to. Nil if there is none.
    private var learnable: String? {
        let kinds: [String] = (options.usesMIDI ? ["MIDI"] : []) + (options.oscAddress != nil ? ["OSC"] : [])
        return kinds.isEmpty ? nil : kinds.joined(separator: " or ")
    }

    private func learningMenu(
        for parameter: Parameter, from kinds: String, under rect: Rect, opens: Bool, reset: [Double]
    ) {
        var items: [(label: String, action: Session.Action)] = [("Reset", .edit(.set(parameter.name, to: reset)))]
        let count = parameter.isDecimal ? 0 : min(parameter.type.components, 4)
        for component in 0..<count {
            let control = MIDIMap.Control(parameter.name, component: component)
            let part = count == 1 ? "" : " for " + ["x", "y", "z", "w"][component]
            items.append(
                snapshot.learning == control
                    ? ("Stop learning", .learnMIDI(nil)) : ("Learn " + kinds + part, .learnMIDI(control)))
            let sources: [String] = snapshot.midi?.ties.filter { $0.control == control }.map(\.source.description) ?? []
            if !sources.isEmpty {
                items.append(("Forget " + sources.joined(separator: " and ") + part, .forgetMIDI(control)))
            }
        }
        let chosen = withCStrings(items.map(\.label)) {
            ui_menu("midi " + parameter.name, Rect(rect.x, rect.y, 260, rect.height), opens, $0, Int32(items.count), -1)
        }
        if chosen >= 0 { send(items[Int(chosen)].action) }
    }

    private func keyButton(for parameter: Parameter, _ rect: Rect) {
        guard !parameter.restarts else { return }
        let hasKey = snapshot.editor?.key(of: parameter.name) != nil
        let hasTrack = snapshot.scene?.keyframes.tracks[parameter.name] != nil
        let touch = controls.area(
            "key " + parameter.name, rect, tip: hasKey ? "Remove this keyframe" : "Set a keyframe at this time")
        Canvas.diamond(rect.centre, radius: 6, hasTrack ? .key : touch.hovered ? .text : .outline)
        if !hasKey { Canvas.diamond(rect.centre, radius: 4, .surface) }
        guard touch.clicked else { return }
        send(.setPaused(true))
        send(.edit(.toggleKey(parameter)))
    }

    private func sliders(for parameter: Parameter, _ value: [Double], in column: inout Rect) -> [Double]? {
        if parameter.isDecimal {
            guard parameter.isLogarithmic, let decimal = LongDecimal(packed: value) else { return nil }
            return controls.ruler(parameter.name, column.cutTop(16), phase: 50 * decimal.log10).map {
                decimal.scaled(by: pow(10, $0 / 50)).packed
            }
        }
        guard parameter.type.components <= 4, parameter.type.scalar != .bool else { return nil }
        let scale = Scale(parameter)
        var changed = value
        var area = parameter.type == .vector(2) ? column.cutTop(84) : column.cutTop(16 * Float(value.count))
        if parameter.type == .vector(2) {
            let (ends, pad) = (scale.ends ?? -scale.reach...scale.reach, area.cutLeft(84, gap: 10).inset(2, 2))
            let share = (SIMD2(value) - ends.lowerBound) / (ends.upperBound - ends.lowerBound)
            if let moved = controls.pad("pad " + parameter.name, pad, share: share) {
                changed = [moved.x, moved.y].map {
                    scale.tidy(ends.lowerBound + $0 * (ends.upperBound - ends.lowerBound))
                }
            }
            _ = area.cutTop(14)
        }
        for index in value.indices {
            let (id, rect) = ("\(parameter.name) \(index)", area.cutTop(parameter.type == .vector(2) ? 28 : 16))
            if scale.ends != nil {
                if let share = controls.slider(id, rect, share: scale.share(of: value[index])) {
                    changed[index] = scale.value(at: share)
                }
            } else if let points = controls.ruler(id, rect, phase: value[index] / scale.step) {
                changed[index] = scale.moved(value[index], by: points)
            }
        }
        return changed == value || parameter.type.objection(to: changed) != nil ? nil : changed
    }
}

/// How distance along a control maps to a parameter's values.
private struct Scale {
    /// Nil if the parameter has no upper end.
    let ends: ClosedRange<Double>?
    /// A round number of the size of the default.
    let reach: Double
    private let isLogarithmic: Bool
    private let isWhole: Bool

    init(_ parameter: Parameter) {
        ends = parameter.range.flatMap { parameter.hasUpperEnd && $0.lowerBound < $0.upperBound ? $0 : nil }
        reach = pow(10, log10(max(parameter.defaultValue.map(abs).max() ?? 0, 1)).rounded(.up))
        isWhole = !parameter.type.scalar.isReal
        let spansDecades = ends.map { $0.lowerBound > 0 && $0.upperBound >= 1000 * $0.lowerBound } ?? false
        isLogarithmic = (parameter.isLogarithmic || spansDecades) && ends?.lowerBound ?? 0 >= 0
    }

    /// For each point of a drag.
    var step: Double { isWhole ? 1 : reach / 500 }

    func share(of value: Double) -> Double {
        (warped(value) - warped(ends!.lowerBound)) / (warped(ends!.upperBound) - warped(ends!.lowerBound))
    }

    func value(at share: Double) -> Double {
        let place = warped(ends!.lowerBound) + share * (warped(ends!.upperBound) - warped(ends!.lowerBound))
        return tidy(isLogarithmic ? exp(place) - shift : place)
    }

    func moved(_ value: Double, by points: Double) -> Double {
        if isWhole { return value + (points * max(1, abs(value) / 100)).rounded(.awayFromZero) }
        return isLogarithmic && value > 0
            ? tidy(value * exp(points / 100)) : Double((value + points * step).significant(7))!
    }

    /// No more digits than a slider can mean.
    func tidy(_ value: Double) -> Double { isWhole ? value.rounded() : Double(value.significant(4))! }

    /// Lets a logarithmic range start at zero.
    private var shift: Double { ends!.lowerBound > 0 ? 0 : isWhole ? 1 : ends!.upperBound / 1000 }
    private func warped(_ value: Double) -> Double { isLogarithmic ? log(value + shift) : value }
}
