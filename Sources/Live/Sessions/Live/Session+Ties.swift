import Devices
import Diagnostics
import Glibc
import SceneModel

/// Knobs, keys and fixed OSC addresses, which move the parameters that the map ties them to.
extension Session {
    private var ties: [MIDIMap.Tie] { snapshot.midi?.ties ?? [] }

    var tiedAddresses: [String] {
        ties.compactMap { if case .osc(let address, _) = $0.source { address } else { nil } }.uniqued
    }

    func obey(_ source: MIDISource, value: Int) throws {
        let movement: MIDIKnobs.Movement = knobs.move(source, to: value) { source in
            ties.contains { $0.source == .midi(source) }
        }
        let isRelease: Bool = source.kind == .note && value == 0
        if !isRelease, !source.isReset(value) { try learn { _ in .midi(movement.learnable) } }
        for tie in ties where tie.source == .midi(movement.source) {
            complainingOnce { try move(tie.control, to: movement.share, isKey: source.kind == .note) }
        }
    }

    /// A component follows the argument in its own place, so that a pad's x and y can both be learnt.
    func learn(address: String, values: [String]) throws {
        guard values.allSatisfy({ TypedValue.number($0) != nil }) else { return }
        try learn { .osc(address: address, argument: $0.component < values.count ? $0.component : 0) }
    }

    /// A message with no value is a key that is struck.
    func obeyTies(at address: String, values: [String]) throws {
        for tie in ties {
            guard case .osc(address, let argument) = tie.source else { continue }
            guard
                let number = values.isEmpty
                    ? tie.ends?.last ?? 1 : values.dropFirst(argument).first.flatMap(TypedValue.number)
            else {
                throw Diagnostic(.badValue, "\(tie.source) is tied to \(tie.control.parameter), and takes a number")
            }
            let share: Double = tie.ends.map { (number - $0.first) / ($0.last - $0.first) } ?? number
            complainingOnce { try move(tie.control, to: share > 0 ? min(share, 1) : 0, isKey: values.isEmpty) }
        }
    }

    private func learn(_ source: (MIDIMap.Control) -> MIDIMap.Source) throws {
        guard let control = exchange(&snapshot.learning, with: nil) else { return }
        try snapshot.midi?.save(source(control), for: control)
        events.append(.done("\(control.parameter) follows \(source(control))"))
    }

    private func move(_ control: MIDIMap.Control, to share: Double, isKey: Bool) throws {
        let place: SourcePlace? = snapshot.midi.map { SourcePlace($0.path) }
        guard let parameter = tunable.first(where: { $0.name == control.parameter }) else {
            throw Diagnostic.unknown(.unknownControl, control.parameter, among: tunable.map(\.name), at: place)
        }
        guard !parameter.isDecimal, control.component < parameter.type.components else {
            throw Diagnostic(
                .badValue, "no knob can move component \(control.component) of \(parameter.typeName) \(parameter.name)",
                at: place)
        }
        guard let current = snapshot.editor?[parameter.name][control.component],
            let number = parameter.number(at: share, isKey: isKey, now: current)
        else { return }
        try perform(setting(number, as: control.component, of: parameter))
    }
}

/// Turns MIDI's values into shares of a control's travel, and joins the halves of 14-bit controllers.
struct MIDIKnobs {
    struct Movement {
        let source: MIDISource
        /// From 0 to 1.
        let share: Double
        /// What has been moved, for a parameter that is learning.
        var learnable: MIDISource
    }

    private static let centreOfBend: Double = 8192

    private var highBits: [MIDISource: Int] = [:]
    /// The controllers whose low half has come straight after the high half.
    private var paired: Set<MIDISource> = []
    private var previous: MIDISource?

    /// Many desks use controllers 32 to 63 as knobs of their own, so one that `isTied` is no low half.
    mutating func move(_ source: MIDISource, to value: Int, isTied: (MIDISource) -> Bool) -> Movement {
        defer { previous = source }
        if source.kind == .bend {
            // The wheel has one step fewer above its centre than below.
            let offset: Double = Double(value) - Self.centreOfBend
            let reach: Double = offset > 0 ? Self.centreOfBend - 1 : Self.centreOfBend
            return Movement(source: source, share: 0.5 + 0.5 * offset / reach, learnable: source)
        }
        if let coarse = source.coarse, let high = highBits[coarse], !isTied(source) {
            if previous == coarse { paired.insert(coarse) }
            let share: Double = Double(high << 7 | value) / 16383
            return Movement(source: coarse, share: share, learnable: paired.contains(coarse) ? coarse : source)
        }
        // The high half alone covers the whole travel, and discards the low half before it.
        highBits[source] = value
        return Movement(source: source, share: Double(value) / 127, learnable: source)
    }
}

extension Parameter {
    /// For a share of a control's travel. With no range a knob runs from 0 to 1, and a key flips a switch. Nil changes
    /// nothing.
    fileprivate func number(at share: Double, isKey: Bool, now current: Double) -> Double? {
        if type.scalar == .bool { return !isKey ? share.rounded() : share == 0 ? nil : 1 - current }
        // Each choice has an equal part of a knob's 128 steps.
        if !choices.isEmpty { return choices[Int((share * 127).rounded()) * choices.count / 128].value }
        let ends: ClosedRange<Double> =
            range.map { hasUpperEnd ? $0 : $0.lowerBound...max($0.lowerBound + 1, 2 * (defaultValue.max() ?? 0)) }
            ?? 0...1
        let least: Double = ends.lowerBound
        let greatest: Double = ends.upperBound
        return nearest(
            to: isLogarithmic && least > 0 ? least * pow(greatest / least, share) : least + share * (greatest - least))
    }

    /// Of the numbers that one component can hold. Faders send floats, whatever they are to move.
    func nearest(to number: Double) -> Double {
        if let choice = choices.min(by: { abs($0.value - number) < abs($1.value - number) }) { return choice.value }
        return switch type.scalar {
        case .bool: number >= 0.5 ? 1 : 0
        case .int: min(max(number.rounded(), Double(Int32.min)), Double(Int32.max))
        case .uint: min(max(number.rounded(), 0), Double(UInt32.max))
        default: number
        }
    }
}
