import Diagnostics
import JSON
import Media
import Pixels
import Platform
import SceneModel

/// What a performer did, read from a log. docs/live.md gives the format.
package final class Performance: Sendable {
    package static let version = 1
    package static let format = "twinshade-performance"
    private static let keys = [
        "at", "time", "speed", "restart", "set", "keys", "events", "pointer", "clicks", "keyboard", "inputs", "sound",
    ]

    /// Values that hold from a moment until the next.
    private struct Track<Value: Sendable>: Sendable {
        var entries: [(at: Double, value: Value)] = []

        /// How many entries are due at a moment. Times in the log are rounded to microseconds.
        private func count(upTo clock: Double) -> Int {
            var (low, high) = (0, entries.count)
            while low < high {
                if entries[(low + high) / 2].at <= clock + 2e-6 {
                    low = (low + high) / 2 + 1
                } else {
                    high = (low + high) / 2
                }
            }
            return low
        }

        func latest(at clock: Double) -> (at: Double, value: Value)? {
            entries.isEmpty ? nil : entries[max(0, count(upTo: clock) - 1)]
        }
        func due(at clock: Double) -> Value? { count(upTo: clock) == 0 ? nil : latest(at: clock)?.value }
        func values(after start: Double, upTo end: Double) -> [Value] {
            entries[count(upTo: start)..<count(upTo: end)].map(\.value)
        }
    }

    private struct Tracks: Sendable {
        var times = Track<(time: Double, speed: Double)>()
        var restarts = Track<Bool>()
        var parameters: [String: Track<[Double]>] = [:]
        var keyframes = Track<Keyframes>()
        var events = Track<String>()
        /// As shares of the frame.
        var pointers = Track<Pointer>()
        var clicks = Track<SIMD2<Double>>()
        var keyboards = Track<Keyboard>()
        var sounds: [String: [Int16]] = [:]
        /// With the first line that names each.
        var misfits: [String: SourcePlace?] = [:]

        mutating func leaveOut(_ name: String, in line: JSON) {
            misfits.merge([name: line.place]) { first, _ in first }
        }

        /// The parameters that the performer changed, keyed or fired.
        var moved: Set<String> {
            Set(parameters.filter { $1.entries.count > 1 }.keys).union(events.entries.map(\.value)).union(
                keyframes.entries.flatMap(\.value.tracks.keys))
        }
    }

    /// The first and last moments of its clock.
    package let span: ClosedRange<Double>
    /// By input, from 0 on the clock.
    let sounds: [String: Sound]
    let warnings: [Diagnostic]
    private let tracks: Tracks

    /// A last line that is cut short is left out, as a crash may leave one.
    /// The parameters in `given` keep the user's values, unless the performer moved them.
    init(path: String, files: SourceFiles, for graph: Graph, given: Set<String>) throws {
        let bytes = try files.bytes(path, limit: Limits.logBytes)
        let lines = try (bytes.starts(with: "{\"".utf8) ? bytes : Array(String(savedText: bytes, from: path).utf8))
            .split(separator: bytes.contains(10) ? 10 : 13, omittingEmptySubsequences: false)
        func json(_ index: Int) throws -> JSON {
            try JSON(parsing: String(decoding: lines[index], as: UTF8.self), at: SourcePlace(path, line: index + 1))
        }
        guard let head = try? json(0), head["format"]?.string == Self.format else {
            throw Diagnostic(.badLog, "this is not a log that `run --log` has written", at: SourcePlace(path))
        }
        try head.requireVersion(Self.version)
        var tracks = Tracks()
        var moments: [Double] = []
        for index in lines.indices.dropFirst() where lines[index].contains(where: { $0 > 32 }) {
            let mayBeCutShort = index == lines.count - 1
            guard let line = try mayBeCutShort ? try? json(index) : json(index) else { break }
            try line.allow(keys: Self.keys)
            let at = try line.number("at", in: (moments.last ?? -1e9)...1e9)
            try Self.read(line, at: at, for: graph, into: &tracks)
            moments = [moments.first ?? at, at]
        }
        guard let start = moments.first, let end = moments.last else {
            throw Diagnostic(.badLog, "this log ends before its first frame", at: SourcePlace(path))
        }
        let length = 2 * Int(min(max(0, end) + 2, Double(Limits.soundSeconds)) * Sound.rate)
        span = start...end
        sounds = exchange(&tracks.sounds, with: [:]).mapValues {
            Sound(samples: $0 + repeatElement(0, count: max(0, length - $0.count)))
        }
        let moved = tracks.moved
        for name in given.subtracting(moved) { tracks.parameters[name] = nil }
        self.tracks = tracks
        let misfits = tracks.misfits.sorted { $0.key < $1.key }.map { name, place in
            Diagnostic(
                .badLog, "'\(name)' does not fit the scene as it is now, and is left out", at: place, severity: .warning
            )
        }
        let overruled = given.intersection(moved).sorted().map { name in
            Diagnostic(
                .badLog, "'\(name)' moves in this performance, so the log wins over the command line",
                at: SourcePlace(path), severity: .warning)
        }
        warnings = misfits + overruled
    }

    private static func read(_ line: JSON, at: Double, for graph: Graph, into tracks: inout Tracks) throws {
        func numbers(_ json: JSON, count: Int) throws -> [Double] {
            guard case let values = try json.asArray().map({ try $0.asNumber() }), values.count == count else {
                throw json.mistake("expected \(count) numbers")
            }
            return values
        }
        if line["time"] != nil || line["speed"] != nil {
            tracks.times.entries.append(
                (at, (try line.number("time", in: -1e9...1e9), try line.number("speed", in: 0...1000))))
        }
        if line["restart"]?.bool == true { tracks.restarts.entries.append((at, true)) }
        for (name, text) in try line["set"]?.asMembers() ?? [] {
            guard let parameter = graph.parameter(name), let value = try? parameter.parse(text.string ?? text.text())
            else {
                tracks.leaveOut(name, in: line)
                continue
            }
            tracks.parameters[name, default: Track()].entries.append((at, parameter.clamped(value)))
        }
        if let keys = try line["keys"]?.asArray() {
            var keyframes = Keyframes()
            for entry in try keys.map({ try Keyframes.entry($0.asString()) }) {
                if let parameter = graph.parameter(entry.name), let key = try? entry.key(for: parameter) {
                    keyframes.add(key, to: parameter)
                } else {
                    tracks.leaveOut(entry.name, in: line)
                }
            }
            tracks.keyframes.entries.append((at, keyframes))
        }
        tracks.events.entries += try line["events"]?.asArray().map { (at, try $0.asString()) } ?? []
        tracks.clicks.entries += try line["clicks"]?.asArray().map { (at, SIMD2(try numbers($0, count: 2))) } ?? []
        if let values = try line["pointer"].map({ try numbers($0, count: 9) }) {
            var pointer = Pointer()
            (pointer.position, pointer.drag, pointer.press) = (
                SIMD2(values[0..<2]), SIMD2(values[2..<4]), SIMD2(values[4..<6])
            )
            (pointer.isHeld, pointer.wasPressed, pointer.isRightHeld) = (values[6] != 0, values[7] != 0, values[8] != 0)
            tracks.pointers.entries.append((at, pointer))
        }
        if let keys = line["keyboard"] {
            func codes(_ name: String) -> Set<UInt8> {
                Set(keys[name]?.array?.compactMap { $0.number.flatMap(UInt8.init(exactly:)) } ?? [])
            }
            var keyboard = Keyboard()
            (keyboard.held, keyboard.pressed, keyboard.released, keyboard.toggled) = (
                codes("held"), codes("pressed"), codes("released"), codes("toggled")
            )
            tracks.keyboards.entries.append((at, keyboard))
        }
        guard let sound = line["sound"] else { return }
        guard at <= Double(Limits.soundSeconds) else {
            return tracks.leaveOut("sound after \(Limits.soundSeconds) s", in: line)
        }
        let samples = bytes(ofBase64: try sound.asString()).withUnsafeBytes {
            Array($0.bindMemory(to: Int16.self).prefix($0.count / 4 * 2))
        }
        for name in try line.required("inputs").asArray().map({ try $0.asString() })
        where graph.input(name)?.shape == .flat {
            append(samples, endingAt: at, to: &tracks.sounds[name, default: []])
        }
    }

    /// Pieces are joined without a gap, unless the clock has parted from them by over a tenth of a second.
    private static func append(_ samples: [Int16], endingAt end: Double, to sound: inout [Int16]) {
        let start = max(0, 2 * Int(end * Sound.rate) - samples.count)
        if Double(abs(start - sound.count)) > 0.2 * Sound.rate {
            sound.removeLast(max(0, sound.count - start))
            sound += repeatElement(0, count: start - sound.count)
        }
        sound += samples
    }

    /// A speed of 0 is a pause.
    package func sceneTime(at clock: Double) -> (time: Double, speed: Double) {
        tracks.times.latest(at: clock).map { ($0.value.time + $0.value.speed * (clock - $0.at), $0.value.speed) } ?? (
            clock, 1
        )
    }

    /// To a frame whose time is on the clock. It gets all that happened since the frame before.
    func apply(to frame: inout FrameInput) {
        let (clock, before) = (frame.time, frame.time - frame.delta)
        let scale = SIMD2(Double(frame.size.width), Double(frame.size.height))
        let (time, speed) = sceneTime(at: clock)
        var moment = ReplayMoment(clock: clock)
        moment.restarts = !tracks.restarts.values(after: before, upTo: clock).isEmpty
        moment.isPaused = speed == 0 && sceneTime(at: before).time == time
        moment.clicks = tracks.clicks.values(after: before, upTo: clock).map { $0 * scale }
        frame.replay = moment
        frame.time = time
        frame.frame =
            moment.restarts && time < 0.1
            ? 0 : Int(min(max(0, time / frame.delta / (speed > 0 ? speed : 1) + 1e-6), 1e15))
        frame.delta *= speed > 0 ? speed : 1
        let values = tracks.parameters.compactMapValues { $0.due(at: max(clock, span.lowerBound)) }
        frame.controls = tracks.keyframes.due(at: max(clock, span.lowerBound))?.applied(to: values, in: frame) ?? values
        for name in tracks.events.values(after: before, upTo: clock) where values[name]?.count == 1 {
            frame.controls[name] = [1]
        }
        frame.pointer = tracks.pointers.due(at: clock)?.scaled(by: scale) ?? Pointer()
        frame.pointer.wasPressed = tracks.pointers.values(after: before, upTo: clock).contains(where: \.wasPressed)
        let keyboards = tracks.keyboards.values(after: before, upTo: clock)
        frame.keyboard = tracks.keyboards.due(at: clock) ?? Keyboard()
        frame.keyboard.pressed = Set(keyboards.flatMap(\.pressed))
        frame.keyboard.released = Set(keyboards.flatMap(\.released))
    }
}
