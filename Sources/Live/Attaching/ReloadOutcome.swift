import Capturing
import Diagnostics
import GLSLOrigins
import JSON

/// What a shim's answer to an edit means for the user.
struct ReloadOutcome {
    private static let obstacles: [String: String] = [
        "unlinked": "its program never linked, so the program is not drawing with it",
        "feedback": "its program writes transform feedback, during which no other can stand in for it",
        "pipeline": "its program is part of a program pipeline, in which no other can stand in for it",
    ]

    private(set) var diagnostics: [Diagnostic] = []
    private let place: SourcePlace

    /// `place` is for what has no line. `text` gives one of the driver's logs by its number.
    init(_ answer: JSON, shaders: [StitchedShader], at place: SourcePlace, text: (Int) -> String) {
        self.place = place
        if let reason = Self.obstacles[answer.name("obstacle")] {
            diagnostics.append(Diagnostic(.cannotReload, "the edit cannot be applied: " + reason, at: place))
        }
        for log in answer.list("logs").compactMap(\.array)
        where log.count == 2 && shaders.indices.contains(log[0].whole) {
            addErrors(in: text(log[1].whole), of: shaders[log[0].whole])
        }
        if let log = answer["link_log"] { addErrors(in: text(log.whole), of: nil) }
        if answer.flag("ok"), answer.flag("drawn") { addWarnings(of: answer) }
    }

    private mutating func addErrors(in log: String, of shader: StitchedShader?) {
        let entries: [DriverLog.Entry] = DriverLog.errors(in: log)
        for entry in entries {
            let own: SourcePlace? = entry.line.flatMap { shader?.place(line: $0, column: entry.column) }
            let whose: String = own == nil && entry.line != nil ? "in the code that the program adds: " : ""
            diagnostics.append(Diagnostic(.driverCompile, whose + entry.reason, at: own ?? place))
        }
        let verb: String = shader == nil ? "link" : "compile"
        diagnostics.append(
            Diagnostic(
                .cannotReload, "the edit does not \(verb), so the last good program stays", at: place,
                severity: entries.isEmpty ? .error : .note))
    }

    private mutating func addWarnings(of answer: JSON) {
        func names(_ key: String) -> [String] { answer.list(key).compactMap(\.string) }
        func warn(_ message: String) {
            diagnostics.append(Diagnostic(.cannotReload, message, at: place, severity: .warning))
        }
        let fed: [(key: String, value: JSON)] = answer["fed"]?.members ?? []
        let given = Set(fed.flatMap { [$0.key, String($0.key.prefix { $0 != "[" })] })
        let unset: [String] = names("uniforms").filter { !given.contains($0) && !names("old_uniforms").contains($0) }
        if !unset.isEmpty { warn("the program has given no value for \(unset.joined(separator: ", ")) so far") }
        for (name, isTaken) in fed where isTaken.whole == 0 {
            warn("the program sets \(name) as another type, so it gets no value")
        }
        for name in names("new_blocks") { warn("the program binds no buffer to the new block \(name)") }
        for name in names("unfed") where !names("old_unfed").contains(name) {
            warn("the program feeds no vertices to the attribute \(name), so it is constant")
        }
    }
}
