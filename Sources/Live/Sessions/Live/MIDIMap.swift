import Devices
import Diagnostics
import JSON
import Platform
import SceneLoading

/// Which knob, key or OSC address moves which parameter, in a file beside the scene's presets.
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

    package enum Source: Hashable, Sendable, CustomStringConvertible {
        case midi(MIDISource)
        /// The address has no slash in front, and its arguments count from 0.
        case osc(address: String, argument: Int)

        var isMIDI: Bool { if case .midi = self { true } else { false } }

        package var description: String {
            switch self {
            case .midi(let source): source.description
            case .osc(let address, let argument): "/" + address + (argument == 0 ? "" : ", value \(argument + 1)")
            }
        }
    }

    package struct Tie: Sendable {
        package let control: Control
        package let source: Source
        /// What an OSC sender gives at the two ends of its travel, if that is not 0 and 1.
        var ends: (first: Double, last: Double)?
    }

    package static let version = 1

    package let path: String
    package private(set) var ties: [Tie] = []
    private var schema: JSON?
    private let folder: OutputFolder

    init(beside presets: Presets, readScope: ReadScope?) throws {
        path = presets.path.dropLast("presets.json".count) + "midi.json"
        folder = presets.folder
        if Files.exists(path) { try readScope?.check(path) }
        try reload()
    }

    private mutating func reload() throws {
        ties = []
        guard Files.exists(path) else { return }
        let root = try JSON(parsing: Files.text(path), at: SourcePlace(path))
        try root.requireVersion(Self.version)
        try root.allow(keys: ["version", "controls"])
        ties = try root.required("controls").asArray().map(Tie.init)
        schema = root["$schema"]
    }

    /// A control keeps one source of MIDI and one of OSC, and nil forgets both. A source that is learnt moves nothing else.
    /// The file is read again first, as for presets.
    mutating func save(_ source: Source?, for control: Control) throws {
        try reload()
        ties.removeAll {
            $0.source == source || ($0.control == control && $0.source.isMIDI == source?.isMIDI ?? $0.source.isMIDI)
        }
        if let source { ties.append(Tie(control: control, source: source)) }
        ties.sort { ($0.control.parameter, $0.control.component) < ($1.control.parameter, $1.control.component) }
        let root: JSON = ["$schema": schema, "version": Self.version, "controls": ties.map(\.json)]
        try folder.write(Array((root.text() + "\n").utf8), to: path)
    }
}

extension MIDIMap.Tie {
    private static let sourceKeys: [String] = MIDISource.Kind.allCases.map(\.rawValue) + ["osc"]

    fileprivate init(_ json: JSON) throws {
        try json.allow(keys: ["parameter", "component", "channel", "argument", "from"] + Self.sourceKeys)
        func whole(_ key: String, in range: ClosedRange<Double>, default fallback: Double? = nil) throws -> Int {
            _ = try json[key]?.asInt()
            return Int(try json.number(key, in: range, default: fallback))
        }
        control = try MIDIMap.Control(
            json.required("parameter").asString(), component: whole("component", in: 0...65535, default: 0))
        let named: [String] = Self.sourceKeys.filter { json[$0] != nil && json[$0]?.bool != false }
        guard named.count == 1 else {
            throw json.mistake("a control needs exactly one of \(Self.sourceKeys.joined(separator: ", "))")
        }
        if let kind = MIDISource.Kind(rawValue: named[0]) {
            if !kind.hasNumber { _ = try json.required(named[0]).asBool() }
            source = try .midi(
                MIDISource(
                    kind, channel: whole("channel", in: 1...16, default: 1),
                    number: kind.hasNumber ? whole(named[0], in: 0...127) : 0))
            return
        }
        source = try .osc(
            address: String(json.required("osc").asString().trimmed.trimmingPrefix("/")),
            argument: whole("argument", in: 0...65535, default: 0))
        ends = try json["from"].map { list in
            let numbers: [Double] = try list.asArray().map { try $0.asNumber() }
            guard numbers.count == 2, numbers[0] != numbers[1] else {
                throw list.mistake("expected two different numbers, such as [0, 127]")
            }
            return (numbers[0], numbers[1])
        }
    }

    fileprivate var json: JSON {
        let head: JSON = ["parameter": control.parameter, "component": control.component]
        switch source {
        case .midi(let source):
            let number: JSON = source.kind.hasNumber ? source.number.json : true.json
            return head.adding(["channel": source.channel, source.kind.rawValue: number])
        case .osc(let address, let argument):
            let from: [Double]? = ends.map { [$0.first, $0.last] }
            return head.adding(["osc": "/" + address, "argument": argument == 0 ? nil : argument, "from": from])
        }
    }
}
