import Diagnostics
import Dialects
import GLSLVersions
import SceneModel

extension SceneRequest {
    /// All that loading it has to say, with what its target or its `#version` refuses as errors. A shader that cannot be
    /// drawn is judged by itself, and with its partners.
    package func diagnostics() -> [Diagnostic] {
        let files = SceneNames.newFiles()
        var request: SceneRequest = self
        request.options.validates = true
        return diagnostics(files: files) {
            let scene = try Scene(allowingSoundAlone: request, files: files)
            let softened = scene.imported.violations.warnings
            _ = try Soundtrack(of: scene)
            return scene.warnings.filter { !softened.contains($0) && $0.code != .staysZero }
                + scene.imported.codeDiagnostics
        }
    }

    /// The same for its text alone, which is quick however large its inputs are.
    package func sourceDiagnostics(files: SourceFiles) -> [Diagnostic] {
        restrict(files)
        var hasSoundPass = false
        func check(_ given: ImportOptions) -> [Diagnostic] {
            var options: ImportOptions = given
            options.validates = true
            return diagnostics(files: files) {
                let imported = try ImportedScene(path: name, files: files, options: options)
                hasSoundPass = imported.hasSoundPass
                return imported.warnings.filter { $0.code != .staysZero } + imported.codeDiagnostics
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
            var options: ImportOptions = options
            options.validates = true
            guard let source = files.sources[name], let shader = LoneShader(source, files: files, options: options)
            else {
                return Diagnostic(error).all
            }
            do { return try shader.diagnostics(after: Diagnostic(error)).uniqued } catch {
                return Diagnostic(error).all
            }
        }
    }
}

extension [Violation] {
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
