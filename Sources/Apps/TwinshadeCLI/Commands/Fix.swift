import Compare
import Diagnostics
import Fixing
import Glibc
import JSON
import Platform
import SceneLoading

private let rounding = Option("rounding", help: "also fix what depends on rounding: hashes, thresholds and texel edges")
private let write = Option("write", help: "edit the files, instead of only printing the diff")

extension Subcommand {
    static let fix = Subcommand(
        name: "fix", operands: "SCENE…", summary: "Print a diff that makes a shader look the same on every GPU",
        details: """
            It edits only where a hazard fired, and draws the scene again to prove each edit. It needs no GL driver.
            With no --time it looks across the first 5 s.
            The exit status is 1 while anything is left to fix, and 2 if a scene cannot be drawn.
            """,
        options: [rounding, write, .targets, .tolerance, .pedantic, .searchDuration] + Option.moment + Option.scene + [
            .followLinks
        ] + Option.headless,
        examples: [
            "waves.frag", "waves.frag --write --duration 10", "waves.frag --target webgl2,phone",
            "export.json --rounding --write --size 320x180",
        ]
    ) { arguments in
        let timeline = try arguments.timeline()
        let criteria = try arguments.criteria()
        let stretch = try arguments.stretch()
        var batch = try SceneBatch(arguments)
        var draft = Draft()
        let reports = try batch.each { scenes in
            var fixer = Fixer(draft.isEmpty ? scenes[0] : try draft.load(scenes[0].request), draft: draft)
            fixer.criteria = criteria
            fixer.folders = arguments.operands.filter(Files.isFolder) + arguments.all(.confineTo)
            let left = try fixer.fix(
                for: scenes.map(\.target), from: timeline, over: stretch, rounding: arguments.has(rounding))
            draft = fixer.draft
            return FixReport(fixer, left: left, isWritten: arguments.has(write))
        }
        if batch.isSingle, let failure = batch.failures.first { throw failure.error }
        if arguments.has(write) { try draft.write() }
        let diff = draft.diffs.map(\.text).joined()
        for report in reports { report.result.diagnostics.forEach(Console.report) }
        let fixed = reports.reduce(0) { $0 + $1.result.fixed.count }
        let left = reports.reduce(0) { $0 + $1.result.left.count }
        let isDone = left == 0 && (draft.isEmpty || arguments.has(write))
        if arguments.has(.json) {
            let scenes = batch.json(of: reports) { $0.json }
            let json: JSON = [
                "ok": isDone && batch.failures.isEmpty, "written": arguments.has(write) ? draft.paths : [],
                "diff": diff,
                "lines": draft.diffs.reduce(0) { $0 + $1.changedLines }, "scenes": scenes,
            ]
            Console.print(json: json)
        } else {
            // A pipe gets the very bytes, for `patch`.
            let shown =
                isatty(STDOUT_FILENO) == 0
                ? diff : diff.withUnixLineEndings.lines.map { String($0).printable }.joined(separator: "\n")
            Console.print(shown, ending: "")
        }
        let examined = reports.compactMap(\.result.examined).clause
        let action =
            draft.isEmpty
            ? ""
            : arguments.has(write) ? "; wrote \(draft.paths.joined(separator: ", "))" : "; --write applies the diff"
        Console.report(Diagnostic(.done, "\(fixed) mended, \(left) left; \(examined)\(action)", severity: .note))
        return !batch.failures.isEmpty ? .failure : isDone ? .success : .difference
    }
}

/// What became of one scene's findings.
private struct FixReport {
    let fixed: [Fixer.Change]
    let left: [Diagnostic]
    let examined: Examined?
    private let refusedFiles: [String]

    /// What is left is placed in the text as it will stand on disk.
    init(_ fixer: Fixer, left: [Finding], isWritten: Bool) {
        fixed = fixer.changes
        examined = fixer.examined
        refusedFiles = fixer.refusedFiles.sorted()
        self.left = left.map { finding in
            var diagnostic = finding.diagnostic
            diagnostic.message = "not mended: " + diagnostic.message
            if !isWritten { diagnostic.place = fixer.draft.originalPlace(of: finding.place) }
            return diagnostic
        }
    }

    var diagnostics: [Diagnostic] {
        let notes = fixed.map { change in
            let pixels = change.changedPixels == 1 ? "1 pixel changes" : "\(change.changedPixels) pixels change"
            let effect = change.reseeds ? "the noise is seeded anew, and \(pixels)" : pixels
            return Diagnostic(
                change.finding.code, "mended: \(change.finding.message); \(effect)", at: change.place, severity: .note)
        }
        let refusals = refusedFiles.map { path in
            let reason =
                Files.exists(path)
                ? "it lies outside the scene's folder; --follow-links allows that"
                : "it is built in; copy the scene with `new --from`"
            return Diagnostic(
                .outsideFolder, "this file is not edited: " + reason, at: SourcePlace(path), severity: .warning)
        }
        return notes + left + (left.isEmpty ? [] : refusals)
    }

    var json: JSON {
        let changes = fixed.map { change -> JSON in
            let details: JSON = [
                "message": change.finding.message, "changed_pixels": change.changedPixels, "reseeded": change.reseeds,
            ]
            return (["code": change.finding.code.rawValue] as JSON).adding(change.place.json).adding(details)
        }
        return ["mended": changes, "left": left, "examined": examined]
    }
}
