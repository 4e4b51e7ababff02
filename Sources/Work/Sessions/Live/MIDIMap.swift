import Devices
import Diagnostics
import Glibc
import JSON
import Platform
import SceneLoading
import SceneModel

/// Which knob or key moves which parameter, in a file beside the scene's presets.
package struct MIDIMap: Sendable {
    /// One number of a parameter.
    package struct Control: Hashable, Sendable {
        package let parameter: String
        package let component: Int

        package init(_ parameter: String, component: Int = 0) {
            self.parameter = parameter
            self.component = component
        }
    }

    package static let version = 1

    package let path: String
    package private(set) var sources: [Control: MIDISource] = [:]
    private let folder: OutputFolder

    init(beside presets: Presets, readScope: ReadScope?) throws {
        path = presets.path.dropLast("presets.json".count) + "midi.json"
        folder = presets.folder
        if Files.exists(path) { try readScope?.check(path) }
        try reload()
    }

    private mutating func reload() throws {
        sources = [:]
        guard Files.exists(path) else { return }
        let root = try JSON(parsing: Files.text(path), at: SourcePlace(path))
        try root.requireVersion(Self.version)
        try root.allow(keys: ["version", "controls"])
        for json in try root.required("controls").asArray() {
            try json.allow(keys: ["parameter", "component", "channel", "cc", "note"])
            let kind: MIDISource.Kind = json["note"] == nil ? .cc : .note
            let control = try Control(
                json.required("parameter").asString(),
                component: Int(json.number("component", in: 0...65535, default: 0)))
            sources[control] = try MIDISource(
                kind, channel: Int(json.number("channel", in: 1...16, default: 1)),
                number: Int(json.number(kind.rawValue, in: 0...127)))
        }
    }

    /// Nil forgets it. A source moves one control, and the file is read again first, as for presets.
    mutating func save(_ source: MIDISource?, for control: Control) throws {
        try reload()
        sources = sources.filter { $0.value != source }
        sources[control] = source
        let controls = sources.sorted { ($0.key.parameter, $0.key.component) < ($1.key.parameter, $1.key.component) }
            .map { control, source -> JSON in
                [
                    "parameter": control.parameter, "component": control.component, "channel": source.channel,
                    source.kind.rawValue: source.number,
                ]
            }
        try folder.write(
            Array(((["version": Self.version, "controls": controls] as JSON).text() + "\n").utf8), to: path)
    }
}

extension Parameter {
    /// For a MIDI value from 0 to 127. With no range a knob runs from 0 to 1, and a key flips a switch. Nil changes nothing.
    func number(forMIDI value: Int, from source: MIDISource, now current: Double) -> Double? {
        let share = Double(value) / 127
        if type.scalar == .bool { return source.kind == .cc ? share.rounded() : value == 0 ? nil : 1 - current }
        if !choices.isEmpty { return choices[value * choices.count / 128].value }
        let ends =
            range.map { hasUpperEnd ? $0 : $0.lowerBound...max($0.lowerBound + 1, 2 * (defaultValue.max() ?? 0)) }
            ?? 0...1
        let (least, greatest) = (ends.lowerBound, ends.upperBound)
        let number =
            isLogarithmic && least > 0 ? least * pow(greatest / least, share) : least + share * (greatest - least)
        return type.scalar.isReal ? number : number.rounded()
    }
}
