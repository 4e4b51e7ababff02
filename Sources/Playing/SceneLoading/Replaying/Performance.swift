import Diagnostics
import JSON
import SceneModel
import Synchronization

/// What a performer did, read from a log. docs/live.md gives the format.
///
/// Opening it checks every line, and keeps only where each chapter starts. A frame then reads the chapter that it is in.
package final class Performance: Sendable {
    package static let version = 1
    package static let format = "twinshade-performance"
    /// Times in the log are rounded to microseconds.
    static let slack: Double = 2e-6

    /// A run of lines that can be read without those before it.
    private struct Chapter {
        let offset: Int
        let firstLine: Int
        /// The moment of the line before it, and all that held then.
        let after: Double
        let start: PerformanceTracks
    }

    /// The first reading of a log.
    private struct Survey {
        private static let keys = [
            "at", "time", "speed", "restart", "set", "keys", "events", "pointer", "clicks", "keyboard", "inputs",
            "sound",
            "files",
        ]
        /// A chapter ends at either.
        private static let chapterLines = 4096
        private static let chapterBytes = 8 << 20

        let log: LogFile
        let graph: Graph
        var hasHead = false
        var span: ClosedRange<Double>?
        var chapters: [Chapter] = []
        var tracks = PerformanceTracks()
        var moved: Set<String> = []
        var sounds: [String: HeardSound] = [:]
        var files = PerformedFiles()

        mutating func read(_ line: LogFile.Line) throws {
            guard hasHead else {
                hasHead = line.json["format"]?.string == Performance.format
                return try line.json.requireVersion(Performance.version)
            }
            try line.json.allow(keys: Self.keys)
            let at: Double = try line.json.number("at", in: (span?.upperBound ?? -1e9)...1e9)
            let isFull: Bool? = chapters.last.map {
                line.number - $0.firstLine >= Self.chapterLines
                    || line.bytes.lowerBound - $0.offset >= Self.chapterBytes
            }
            if isFull != false {
                endChapter()
                let after: Double = span?.upperBound ?? -.infinity
                chapters.append(
                    Chapter(offset: line.bytes.lowerBound, firstLine: line.number, after: after, start: tracks))
            }
            span = (span?.lowerBound ?? at)...at
            try tracks.read(line.json, at: at, for: graph)
            if let json = line.json["files"] { try files.read(json, at: at) }
            guard line.json["sound"] != nil else { return }
            for name in try line.json.required("inputs").asArray().map({ try $0.asString() })
            where graph.input(name)?.shape == .flat {
                try sounds[name, default: HeardSound(in: log)].append(line, endingAt: at)
            }
        }

        mutating func endChapter() {
            moved.formUnion(tracks.moved)
            tracks = tracks.ending
        }
    }

    /// The first and last moments of its clock.
    package let span: ClosedRange<Double>
    /// By input.
    let sounds: [String: HeardSound]
    let warnings: [Diagnostic]
    private let performedFiles: PerformedFiles
    private let log: LogFile
    private let graph: Graph
    private let chapters: [Chapter]
    /// The parameters that keep the user's values.
    private let untouched: Set<String>
    private let inHand = Mutex<(chapters: ClosedRange<Int>, tracks: PerformanceTracks)?>(nil)

    /// The parameters in `given` keep the user's values, unless the performer moved them.
    init(path: String, files: SourceFiles, for graph: Graph, given: Set<String>) throws {
        let log = try LogFile(path: path, files: files)
        let stranger = Diagnostic(.badLog, "this is not a log that `run --log` has written", at: SourcePlace(path))
        var survey = Survey(log: log, graph: graph)
        do {
            try log.forEachLine(in: 0..<log.size, firstNumber: 1) { line in
                try survey.read(line)
                if !survey.hasHead { throw stranger }
            }
        } catch {
            throw survey.hasHead ? error : stranger
        }
        guard let span = survey.span else {
            throw survey.hasHead
                ? Diagnostic(.badLog, "this log ends before its first frame", at: SourcePlace(path)) : stranger
        }
        survey.endChapter()
        self.span = span
        self.log = log
        self.graph = graph
        sounds = survey.sounds
        performedFiles = survey.files
        chapters = survey.chapters
        untouched = given.subtracting(survey.moved)
        let misfits: [Diagnostic] = survey.tracks.misfits.sorted { $0.key < $1.key }.map { name, place in
            Diagnostic(
                .badLog, "'\(name)' does not fit the scene as it is now, and is left out", at: place, severity: .warning
            )
        }
        let overruled: [Diagnostic] = given.intersection(survey.moved).sorted().map { name in
            Diagnostic(
                .badLog, "'\(name)' moves in this performance, so the log wins over the command line",
                at: SourcePlace(path), severity: .warning)
        }
        warnings = misfits + overruled
    }

    /// One for each of a scene's files that is not as it was performed. `main` is the scene's own file.
    func staleness(of files: SourceFiles, around main: String) -> [Diagnostic] {
        performedFiles.warnings(for: files, around: main, log: log.path)
    }

    /// With all that held at `start`, and all that happened up to `end`.
    private func tracks(from start: Double, to end: Double) throws -> PerformanceTracks {
        func chapter(at clock: Double) -> Int { max(0, chapters.sortedPrefixLength(while: { $0.after <= clock }) - 1) }
        let first: Int = chapter(at: min(start, end))
        let last: Int = chapter(at: max(end, span.lowerBound) + Self.slack)
        return try inHand.withLock { inHand in
            if let inHand, inHand.chapters.contains(first), inHand.chapters.contains(last) { return inHand.tracks }
            var tracks: PerformanceTracks = chapters[first].start
            let stop: Int = last + 1 < chapters.count ? chapters[last + 1].offset : log.size
            try log.forEachLine(in: chapters[first].offset..<stop, firstNumber: chapters[first].firstLine) { line in
                try tracks.read(line.json, at: line.json.number("at", in: span), for: graph)
            }
            for name in untouched { tracks.parameters[name] = nil }
            inHand = (first...last, tracks)
            return tracks
        }
    }

    /// A speed of 0 is a pause.
    func sceneTime(at clock: Double) throws -> (time: Double, speed: Double) {
        try tracks(from: clock, to: clock).sceneTime(at: clock)
    }

    /// To a frame whose time is on the clock. It gets all that happened since the frame before.
    func apply(to frame: inout FrameInput) {
        var moment = ReplayMoment(clock: frame.time)
        do {
            try tracks(from: frame.time - frame.delta, to: frame.time).apply(
                to: &frame, &moment, start: span.lowerBound)
        } catch {
            moment.failure = Diagnostic(error)
        }
        frame.replay = moment
    }
}

extension PerformanceTracks {
    fileprivate func sceneTime(at clock: Double) -> (time: Double, speed: Double) {
        guard let (at, timing) = times.latest(at: clock) else { return (clock, 1) }
        return (timing.time + timing.speed * (clock - at), timing.speed)
    }

    /// Before the performance's `start`, parameters are as they were then.
    fileprivate func apply(to frame: inout FrameInput, _ moment: inout ReplayMoment, start: Double) {
        let clock: Double = frame.time
        let before: Double = clock - frame.delta
        let scale = SIMD2(Double(frame.size.width), Double(frame.size.height))
        let (time, speed) = sceneTime(at: clock)
        moment.restarts = !restarts.values(after: before, upTo: clock).isEmpty
        moment.isPaused = speed == 0 && sceneTime(at: before).time == time
        moment.clicks = clicks.values(after: before, upTo: clock).map { $0 * scale }
        frame.replay = moment
        frame.time = time
        frame.frame =
            moment.restarts && time < 0.1
            ? 0 : Int(min(max(0, time / frame.delta / (speed > 0 ? speed : 1) + 1e-6), 1e15))
        frame.delta *= speed > 0 ? speed : 1
        let values: [String: [Double]] = parameters.compactMapValues { $0.due(at: max(clock, start)) }
        frame.controls = keyframes.due(at: max(clock, start))?.applied(to: values, in: frame) ?? values
        for name in events.values(after: before, upTo: clock) where values[name]?.count == 1 {
            frame.controls[name] = [1]
        }
        frame.pointer = pointers.due(at: clock)?.scaled(by: scale) ?? Pointer()
        frame.pointer.wasPressed = pointers.values(after: before, upTo: clock).contains(where: \.wasPressed)
        let recent: [Keyboard] = keyboards.values(after: before, upTo: clock)
        frame.keyboard = keyboards.due(at: clock) ?? Keyboard()
        frame.keyboard.pressed = Set(recent.flatMap(\.pressed))
        frame.keyboard.released = Set(recent.flatMap(\.released))
    }
}
