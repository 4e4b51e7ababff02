import Diagnostics
import Dialects
import GLSLVersions
import SceneModel

extension SceneRequest {
    /// All that loading it has to say, with what its target refuses as errors. A vertex or compute shader is no scene,
    /// and is compiled by itself.
    package func diagnostics() -> [Diagnostic] {
        let files = SceneNames.newFiles()
        return diagnostics(files: files) {
            let scene = try Scene(allowingSoundAlone: self, files: files)
            let softened = scene.imported.violations.warnings
            _ = try Soundtrack(of: scene)
            return scene.warnings.filter { !softened.contains($0) } + scene.imported.violations.diagnostics
        }
    }

    /// The same for its text alone, which is quick however large its inputs are.
    package func sourceDiagnostics(files: SourceFiles) -> [Diagnostic] {
        restrict(files)
        var hasSoundPass = false
        func check(_ options: ImportOptions) -> [Diagnostic] {
            diagnostics(files: files) {
                let imported = try ImportedScene(path: name, files: files, options: options)
                hasSoundPass = imported.hasSoundPass
                return imported.warnings + imported.violations.diagnostics
            }
        }
        let ofPicture = check(options)
        guard hasSoundPass || mentionsSound(files: files) else { return ofPicture }
        var forSound = options
        forSound.isForSound = true
        return (ofPicture + check(forSound).filter { $0.code != .noSound }).uniqued
    }

    /// Whether its own file, once `files` have read it, may hold a sound pass.
    func mentionsSound(files: SourceFiles) -> Bool { files.sources[name].map(Dialect.mayHaveSound) ?? false }

    private func diagnostics(files: SourceFiles, ofScene load: () throws -> [Diagnostic]) -> [Diagnostic] {
        do {
            return try load()
        } catch {
            guard let shader = files.sources[name].flatMap(LooseShader.init) else { return Diagnostic(error).all }
            do { return try shader.compile(files: files, options: options).diagnostics } catch {
                return Diagnostic(error).all
            }
        }
    }
}

extension [Violation] {
    /// Errors first, if there are too many for all to be shown.
    fileprivate var diagnostics: [Diagnostic] {
        let shown = count > Limits.errors ? filter(\.isRefused) + filter { !$0.isRefused } : self
        return shown.prefix(Limits.errors).map(\.diagnostic)
    }

    /// For a command that draws the scene all the same.
    var warnings: [Diagnostic] {
        let most = 5
        let first = prefix(most).map { Diagnostic($0.code, $0.message, at: $0.place, severity: .warning) }
        guard count > most else { return first }
        let rest = "\(count - most) more things are forbidden; `twinshade check` lists them"
        return first + [Diagnostic(self[most].code, rest, at: SourcePlace(self[most].place.file), severity: .note)]
    }
}

extension Diagnostic {
    /// The window goes on showing the picture, whatever is wrong with its sound pass.
    package static func soundSkipped(for error: any Error) -> Diagnostic {
        Diagnostic(
            .soundSkipped, "the sound pass is skipped: " + Diagnostic(error).message, at: Diagnostic(error).place,
            severity: .warning)
    }
}
