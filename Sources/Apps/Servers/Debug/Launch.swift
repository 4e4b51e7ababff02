import Compare
import Diagnostics
import JSON
import Pixels
import Platform
import SceneLoading
import SceneModel
import Sessions
import Workspaces

/// Loads the scene that a `launch` request names, and records one run of a shader in it.
final class Launch {
    let stopsOnEntry: Bool
    let isDebugging: Bool
    private let program: String
    private let settings: EditorSettings
    private let session: Session
    private var pass: String?
    private var subject: TraceSubject?
    private var hasAsked = false

    /// `path` reads the client's name for a file.
    init(_ arguments: JSON, path: (String) -> String, wake: @escaping @Sendable () -> Void) throws {
        let named = try path(arguments.required("program").asString())
        let folder = try path(arguments["cwd"]?.asString() ?? "")
        program = SceneNames.builtInNames.contains(named) ? named : Files.canonical(Path.join(folder, named))
        settings = try EditorSettings(size: SceneNames.size(of: program) ?? PixelSize(1280, 720)).merging(
            arguments, from: folder)
        stopsOnEntry = try arguments["stopOnEntry"]?.asBool() ?? false
        isDebugging = try arguments["noDebug"]?.asBool() != true
        pass = try arguments["pass"]?.asString()
        let subjects: [TraceSubject?] = try [
            settings.pixel.map { .pixel(x: $0.x, y: $0.y) }, arguments["vertex"].map { .vertex(try $0.asInt()) },
            arguments["invocation"].map {
                .invocation(SIMD3((try $0.asWholeNumbers(1...3, like: "[x, y, z]") + [0, 0]).prefix(3)))
            },
        ]
        guard subjects.count(where: { $0 != nil }) <= 1 else {
            throw Diagnostic(.usage, "give only one of pixel, vertex and invocation")
        }
        subject = subjects.compactMap(\.self).first
        var options = Session.Options(start: Timeline(size: settings.size)[0])
        options.draws = false
        session = try Session(options, backends: HeadlessBackends(.cpu), wake: wake)
        let isFile = Files.exists(program) && !Files.isFolder(program) && Path.isAbsolute(program)
        session.send(
            .open(settings.request(for: isFile ? SceneFinder(settings: settings).scene(of: program) : program)))
        session.send(.setPaused(true))
        session.send(.seek(seconds: settings.time))
    }

    func close() { session.close(waitingUpTo: 0) }

    /// For the user: what is being debugged.
    var title: String {
        switch subject {
        case .pixel(let x, let y): "pixel \(x),\(y)"
        case .vertex(let number): "vertex \(number)"
        case .invocation(let id): "invocation \(id.written)"
        case nil: "shader"
        }
    }

    /// Nil until it has been recorded.
    func execution() throws -> Execution? {
        session.update()
        let snapshot = session.snapshot
        if let error = snapshot.status.error ?? snapshot.status.frameError ?? snapshot.analyses.execution?.error {
            throw error
        }
        if !hasAsked, let scene = snapshot.scene, snapshot.status.time == settings.time {
            hasAsked = true
            chooseRun(in: scene)
            session.send(.debug(subject!, pass: pass))
            session.send(.analyse([.execution]))
        }
        return snapshot.analyses.execution?.value
    }

    /// What the request leaves open follows from the file that it names: the last shader that has code from it.
    private func chooseRun(in scene: Scene) {
        let names = Set(scene.files.sources.keys.filter { Files.canonical($0) == program })
        let stage: ShaderStage? = subject.map {
            if case .vertex = $0 { .vertex } else if case .invocation = $0 { .compute } else { .fragment }
        }
        let shaders = scene.graph.passes.filter { pass == nil || $0.name == pass }.flatMap { pass in
            pass.program.shaders.map { (pass.name, $0.source) }
        }
        let own = shaders.last { _, source in
            (stage ?? source.stage) == source.stage
                && source.tree.tokens.contains { $0.isAuthors && names.contains($0.siteSpan.file.name) }
        }
        pass = own?.0 ?? pass
        switch (own ?? shaders.last)?.1.stage {
        case .vertex: subject = subject ?? .vertex(0)
        case .compute: subject = subject ?? .invocation(.zero)
        default: subject = subject ?? .pixel(x: settings.size.width / 2, y: settings.size.height / 2)
        }
    }
}
