import Diagnostics
import JSON
import SceneModel

/// Values that hold from a moment of a performance until the next.
struct PerformanceTrack<Value: Sendable>: Sendable {
    var entries: [(at: Double, value: Value)] = []

    private func count(upTo clock: Double) -> Int {
        entries.sortedPrefixLength(while: { $0.at <= clock + Performance.slack })
    }

    func latest(at clock: Double) -> (at: Double, value: Value)? {
        entries.isEmpty ? nil : entries[max(0, count(upTo: clock) - 1)]
    }

    func due(at clock: Double) -> Value? { count(upTo: clock) == 0 ? nil : latest(at: clock)?.value }

    func values(after start: Double, upTo end: Double) -> [Value] {
        entries[count(upTo: start)..<count(upTo: end)].map(\.value)
    }

    /// With only the value that holds at its end.
    var ending: PerformanceTrack { PerformanceTrack(entries: Array(entries.suffix(1))) }
}

/// What the lines of a part of a log say, other than sound.
struct PerformanceTracks: Sendable {
    var times = PerformanceTrack<(time: Double, speed: Double)>()
    var restarts = PerformanceTrack<Bool>()
    var parameters: [String: PerformanceTrack<[Double]>] = [:]
    var keyframes = PerformanceTrack<Keyframes>()
    var events = PerformanceTrack<String>()
    /// As shares of the frame.
    var pointers = PerformanceTrack<Pointer>()
    var clicks = PerformanceTrack<SIMD2<Double>>()
    var keyboards = PerformanceTrack<Keyboard>()
    /// The names that the scene has no use for, each with the first line that has it.
    var misfits: [String: SourcePlace?] = [:]

    /// What the lines after these start from.
    var ending: PerformanceTracks {
        PerformanceTracks(
            times: times.ending, parameters: parameters.mapValues(\.ending), keyframes: keyframes.ending,
            pointers: pointers.ending, keyboards: keyboards.ending, misfits: misfits)
    }

    /// The parameters that the performer changed, keyed or fired.
    var moved: Set<String> {
        Set(parameters.filter { $1.entries.count > 1 }.keys).union(events.entries.map(\.value)).union(
            keyframes.entries.flatMap(\.value.tracks.keys))
    }

    mutating func read(_ line: JSON, at: Double, for graph: Graph) throws {
        if line["time"] != nil || line["speed"] != nil {
            let time: Double = try line.number("time", in: -1e9...1e9)
            times.entries.append((at, (time, try line.number("speed", in: 0...1000))))
        }
        if try line["restart"]?.asBool() == true { restarts.entries.append((at, true)) }
        for (name, text) in try line["set"]?.asMembers() ?? [] {
            guard let parameter = graph.parameter(name), let value = try? parameter.parse(text.written)
            else {
                leaveOut(name, in: line)
                continue
            }
            parameters[name, default: PerformanceTrack()].entries.append((at, parameter.clamped(value)))
        }
        if let keys = try line["keys"]?.asArray() {
            var all = Keyframes()
            for entry in try keys.map({ try Keyframes.entry($0.asString()) }) {
                if let parameter = graph.parameter(entry.name), let key = try? entry.key(for: parameter) {
                    all.add(key, to: parameter)
                } else {
                    leaveOut(entry.name, in: line)
                }
            }
            keyframes.entries.append((at, all))
        }
        events.entries += try line["events"]?.asArray().map { (at, try $0.asString()) } ?? []
        clicks.entries += try line["clicks"]?.asArray().map { (at, SIMD2(try Self.numbers($0, count: 2))) } ?? []
        if let json = line["pointer"] { pointers.entries.append((at, try Self.pointer(json))) }
        if let json = line["keyboard"] { keyboards.entries.append((at, Self.keyboard(json))) }
    }

    private mutating func leaveOut(_ name: String, in line: JSON) {
        misfits.merge([name: line.place]) { first, _ in first }
    }

    private static func numbers(_ json: JSON, count: Int) throws -> [Double] {
        guard case let values = try json.asArray().map({ try $0.asNumber() }), values.count == count else {
            throw json.mistake("expected \(count) numbers")
        }
        return values
    }

    private static func pointer(_ json: JSON) throws -> Pointer {
        let values: [Double] = try numbers(json, count: 9)
        var pointer = Pointer()
        pointer.position = SIMD2(values[0..<2])
        pointer.drag = SIMD2(values[2..<4])
        pointer.press = SIMD2(values[4..<6])
        pointer.isHeld = values[6] != 0
        pointer.wasPressed = values[7] != 0
        pointer.isRightHeld = values[8] != 0
        return pointer
    }

    private static func keyboard(_ json: JSON) -> Keyboard {
        func codes(_ name: String) -> Set<UInt8> {
            Set(json[name]?.array?.compactMap { $0.number.flatMap(UInt8.init(exactly:)) } ?? [])
        }
        var keyboard = Keyboard()
        keyboard.held = codes("held")
        keyboard.pressed = codes("pressed")
        keyboard.released = codes("released")
        keyboard.toggled = codes("toggled")
        return keyboard
    }
}
