import Compare
import Diagnostics
import Dialects
import GLSLNavigation
import Platform
import SceneLoading
import SceneModel
import Sessions
import Synchronization

/// What can be said of a scene's text without running it.
package struct SourceCheck: Sendable {
    package let index: CodeIndex
    let diagnostics: [Diagnostic]
    /// Whether it has compiled, as a whole scene.
    let canRun: Bool
    /// What the targets forbid. `fix` may fix these.
    let violations: [Finding]
    /// By canonical path.
    package let files: [String: SourceFile]
    /// By the names that diagnostics use.
    private let sources: [String: SourceFile]
    private let stamps: [String: Files.Stamp?]

    init(of name: String, settings: EditorSettings, store: FileStore, willCheck: () throws -> Void) throws {
        let parsed = Mutex<[(SemanticModel, Dialect)]>([])
        var request = settings.request(for: name)
        request.options.didParse = { model, dialect in parsed.withLock { $0.append((model, dialect)) } }
        let read = store.sourceFiles(for: request)
        var found = request.sourceDiagnostics(files: read)
        var (models, dialect) = parsed.withLock {
            ($0.map(\.0).filter { $0.tree.tokens.contains(where: \.isAuthors) }, $0.first?.1)
        }
        var targets = Dictionary(found.map { ($0, settings.targets[0]) }) { $1 }
        for target in settings.targets.dropFirst() {
            try willCheck()
            found += settings.request(for: name, on: target).sourceDiagnostics(files: store.sourceFiles(for: request))
            targets.merge(found.map { ($0, target) }) { first, _ in first }
        }
        let shaders = read.sources.values.filter { Path.fileExtension(of: $0.name) != "json" }
        // An importer stops at a mistake in a directive, and an editor must go on.
        if models.isEmpty
            || found.contains(where: { [.preprocessor, .missingInclude, .unknownDirective].contains($0.code) })
        {
            models += shaders.map { source in
                var preprocessor = Preprocessor(files: read, defines: request.options.defines)
                preprocessor.run(source)
                return SemanticModel(preprocessor.tree)
            }
            dialect = dialect ?? read.sources[name].map { Dialect(of: $0, files: read) }
        }
        let grammar: Set<Diagnostic.Code> = [
            .implicitConversion, .indexNotConstant, .loopForm, .missingFeature, .noPrecision, .notConstant,
            .reservedName, .targetLimit, .wrongVersion, .blockLayout, .removedName,
        ]
        index = CodeIndex(models: models, files: shaders, vocabulary: (dialect ?? .plain).vocabulary)
        // A file that nothing uses yet may be meant as an include.
        diagnostics = found.uniqued.filter {
            $0.code != .noEntryPoint || $0.place?.file != name || Path.fileExtension(of: name) == "json"
        }
        violations = diagnostics.filter { grammar.contains($0.code) }.map { refusal in
            var finding = Finding(refusal)
            finding.targets = [targets[refusal]!]
            return finding
        }
        canRun =
            !found.contains { $0.severity == .error && !grammar.contains($0.code) }
            && !found.contains { $0.code == .cannotDraw || $0.code == .noEntryPoint }
            && read.sources[name].map {
                Path.fileExtension(of: name) == "json" || dialect == .retroarch || ShaderStage(of: $0) == .fragment
            } != false
        sources = read.sources
        files = Dictionary(read.sources.map { (Files.canonical($0), $1) }) { $1 }
        stamps = read.dependencies
    }

    /// Whether a file that it has read from the disk, or looked for there, has changed.
    var isOutdated: Bool { stamps.contains { !Files.isFolder($0) && Files.stamp($0) != $1 } }

    package func refusal(for violation: Finding) -> Diagnostic? {
        diagnostics.first { $0.place == violation.place && $0.code == violation.code }
    }

    func reads(_ path: String) -> Bool { files[path] != nil || stamps.keys.contains { Files.canonical($0) == path } }

    /// In a file that an editor can open, even for code inside an export's string. Nil if that is not a text of the scene.
    package func span(of place: SourcePlace) -> Span? {
        guard let span = sources[place.file]?.span(of: place) else { return nil }
        guard let container = sources.values.first(where: { place.file.hasPrefix($0.name + "#") }),
            let literal = try? ShadertoyJSON.literal(of: place.file, in: container)
        else { return span }
        return Span(container, literal.edit(span.range, to: "").0)
    }
}
