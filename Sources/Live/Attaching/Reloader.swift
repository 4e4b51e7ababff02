import Capturing
import Diagnostics
import GLSLOrigins
import JSON
import Platform

/// Knows each program that has been linked and the files that it came from. On a save it makes each one's new text.
final class Reloader {
    struct Key: Hashable, Comparable {
        let shim: Int
        let program: Int

        static func < (a: Key, b: Key) -> Bool { (a.shim, a.program) < (b.shim, b.program) }
    }

    private struct Program {
        let message: JSON
        let stages: [LinkedProgram.Stage]
        /// The text of its stages that it has been sent, whether or not that compiled, and the text that it draws with.
        var sent: [[UInt8]]
        var drawn: [StitchedShader]?
        /// By revision: what it has not answered yet.
        var unanswered: [Int: [StitchedShader]] = [:]

        var paths: [String] { stages.flatMap(\.shader.excerpts).map(\.path).uniqued }
    }

    /// One save, until a program has taken it.
    private struct Save {
        let paths: [String]
        let start: Double
        var isAnnounced: Bool = false
        var said: Set<Diagnostic> = []
    }

    var send: ([String], Int) -> Void = { _, _ in }
    private let folder: WatchedFolder
    private let report: (Diagnostic) -> Void
    /// Nil if saves are not followed.
    private let watcher: FileWatcher?
    private var programs: [Key: Program] = [:]
    private var origins: Set<String> = []
    private var revision: Int = 0
    private var save = Save(paths: [], start: 0, isAnnounced: true)
    private var hasBinaries: Bool = false

    init(watching roots: [String], followsSaves: Bool, report: @escaping (Diagnostic) -> Void) throws {
        self.report = report
        folder = WatchedFolder(roots)
        watcher = followsSaves ? try FileWatcher(wake: {}) : nil
        watcher?.watch(folder.stamps(including: []))
        [folder.warning, watcher?.warning].compactMap(\.self).forEach(report)
    }

    // MARK: Programs

    func add(_ message: JSON, from shim: Int, text: (Int) -> [UInt8]) {
        let key = Key(shim: shim, program: message.int("program"))
        if watcher != nil { apply(folder.refresh(folder.openedPaths)) }
        let stages: [LinkedProgram.Stage] = message.list("shaders").map { shader in
            .init(kind: shader.int("stage"), shader: folder.trace(text(shader.int("text"))))
        }
        programs[key] = Program(message: message, stages: stages, sent: stages.map(\.shader.text))
        guard let watcher else { return }
        let new: [String] = programs[key]!.paths.filter { origins.insert($0).inserted }
        if !new.isEmpty {
            report(Diagnostic(.watching, "watching " + new.joined(separator: ", "), severity: .note))
            watcher.watch(folder.stamps(including: origins))
        }
        guard let shaders = try? stitch(programs[key]!) else { return }
        // The program may have kept its text since before a save.
        if zip(shaders, stages).allSatisfy({ $0.hasSameCode(as: $1.shader) }) {
            programs[key]?.sent = shaders.map(\.text)
        }
        offer(shaders, to: key)
    }

    func remove(_ key: Key) { programs[key] = nil }
    func remove(shim: Int) { programs = programs.filter { $0.key.shim != shim } }
    func noteBinary() { hasBinaries = true }

    /// With the text that it draws with now.
    func linked(_ key: Key) -> LinkedProgram? {
        guard let program = programs[key] else { return nil }
        let edited: [LinkedProgram.Stage]? = program.drawn.map { shaders in
            zip(program.stages, shaders).map { stage, shader in
                .init(kind: stage.kind, shader: TracedShader(shader.text, among: shader.files.map { ($0, true) }))
            }
        }
        return LinkedProgram(program.message, stages: edited ?? program.stages)
    }

    // MARK: Saves

    func followSaves() {
        guard let watcher, watcher.takeChange() else { return }
        apply(folder.refresh(folder.stamps(including: origins).keys))
        watcher.watch(folder.stamps(including: origins))
    }

    private func apply(_ changes: [(old: OriginFile, new: Result<OriginFile, any Error>)]) {
        guard !changes.isEmpty else { return }
        revision += 1
        save = Save(paths: changes.map(\.old.path), start: Machine.now)
        /// By file: the changed lines that no shader has.
        var leftOut: [String: Set<Int>] = [:]
        var answered: Set<String> = []
        for (key, program) in programs.sorted(by: { $0.key < $1.key })
        where program.paths.contains(where: save.paths.contains) {
            do {
                let shaders: [StitchedShader] = try stitch(program)
                for (path, lines) in shaders.flatMap(\.linesLeftOut) {
                    leftOut[path] = leftOut[path]?.intersection(lines) ?? lines
                }
                if offer(shaders, to: key) { answered.formUnion(program.paths) }
            } catch {
                say(Diagnostic(error))
                answered.formUnion(program.paths)
            }
        }
        for (old, new) in changes {
            do {
                try explain(
                    old, new.get(), linesLeftOut: leftOut[old.path] ?? [], isAnswered: answered.contains(old.path))
            } catch {
                say(Diagnostic(error))
            }
        }
    }

    /// Says why some or all of a save reaches no shader.
    private func explain(_ old: OriginFile, _ new: OriginFile, linesLeftOut: Set<Int>, isAnswered: Bool) {
        func warn(_ message: String, line: Int = 0) {
            say(Diagnostic(.cannotReload, message, at: SourcePlace(old.path, line: line), severity: .warning))
        }
        guard new.differsInCode(from: old) else { return }
        if let line = linesLeftOut.min() {
            warn(
                "no running shader has this line as it is written, so only the program can apply its change", line: line
            )
        } else if !programs.values.contains(where: { $0.paths.contains(old.path) }) {
            let cause: String = hasBinaries ? "; the program loads some from a cache of binaries, so clear that" : ""
            warn("no running shader is known to come from this file" + cause)
        } else if !isAnswered {
            warn("the change lies outside every running shader, so only the program can apply it")
        }
    }

    private func stitch(_ program: Program) throws -> [StitchedShader] {
        try program.stages.map { try StitchedShader($0.shader) { folder.latest($0.path) } }
    }

    /// Returns whether that is news to the program.
    @discardableResult
    private func offer(_ shaders: [StitchedShader], to key: Key) -> Bool {
        guard let program = programs[key], shaders.map(\.text) != program.sent else { return false }
        programs[key]?.sent = shaders.map(\.text)
        programs[key]?.unanswered[revision] = shaders
        let stages: [String] = zip(program.stages, shaders).flatMap { [String($0.kind), $1.textForDriver] }
        send(["replace", String(key.program), String(revision)] + stages, key.shim)
        return true
    }

    // MARK: Answers

    func receive(answer: JSON, from shim: Int, text: (Int) -> [UInt8]) {
        let (key, number) = (Key(shim: shim, program: answer.int("program")), answer.int("revision"))
        guard let program = programs[key], let shaders = program.unanswered[number] else { return }
        programs[key]?.unanswered = program.unanswered.filter { $0.key > number }
        let place = SourcePlace(save.paths.first(where: program.paths.contains) ?? program.paths.first ?? "")
        let outcome = ReloadOutcome(answer, shaders: shaders, at: place) { String(decoding: text($0), as: UTF8.self) }
        outcome.diagnostics.forEach(say)
        guard answer.flag("ok") else { return }
        programs[key]?.drawn = shaders
        // A save that also reaches programs which are being drawn has been announced by now.
        guard number == revision, !exchange(&save.isAnnounced, with: true) else { return }
        let detail: String =
            answer.flag("drawn")
            ? " in \((1000 * (Machine.now - save.start)).fixed(0)) ms" : ", which nothing is drawing with just now"
        report(Diagnostic(.reloaded, "reloaded \(save.paths.joined(separator: ", "))\(detail)", severity: .note))
    }

    /// Several programs may have the same to say of one save.
    private func say(_ diagnostic: Diagnostic) { if save.said.insert(diagnostic).inserted { report(diagnostic) } }
}

extension StitchedShader {
    /// Without `#line`, so that the driver's errors count the lines as they stand.
    fileprivate var textForDriver: String {
        let lines: [ArraySlice<UInt8>] = text.split(separator: 10, omittingEmptySubsequences: false).map { line in
            line.lazy.filter { $0 > UInt8(ascii: " ") }.starts(with: "#line".utf8) ? [] : line
        }
        return String(systemBytes: Array(lines.joined(separator: [10])))
    }
}
