import Diagnostics
import Glibc
import Platform
import Shims

/// A program that has been started with the preloaded library. It shares Twinshade's terminal, and may outlive it.
final class ProgramHost: Host {
    /// For a program to end by itself, once it has been asked to.
    private static let graceSeconds: Double = 1

    /// Only its owner can enter it, and so reach the socket there.
    private let folder: ScratchFolder
    private let listener: Int32
    private let settings: ShimSettings
    private var process: pid_t = 0
    private var status: Int32?
    private var connections: [Int: Connection] = [:]
    private var connectionCount: Int = 0
    private let key: CaptureKey?

    init(_ command: [String], settings: ShimSettings, keepsOutputClean: Bool) throws {
        guard Subprocess.isInstalled(command[0]) else {
            let hint: String =
                Files.exists(command[0]) && !command[0].contains("/")
                ? "; for the file here, write ./\(command[0])" : ""
            throw Diagnostic(.missingProgram, "there is no program '\(command[0])' that may be run" + hint)
        }
        self.settings = settings
        folder = try ScratchFolder()
        listener = try Self.listen(in: folder.path)
        key = settings.waitsForKey ? CaptureKey() : nil
        func adding(_ value: String, to name: String) -> String {
            ([value] + [Machine.variable(name)].compactMap(\.self)).joined(separator: ":")
        }
        let variables: [String: String?] = [
            "LD_PRELOAD": adding(try Self.library(in: folder.path), to: "LD_PRELOAD"), "TWINSHADE_ATTACH": folder.path,
            "TWINSHADE_ATTACH_STEP": settings.stepPicoseconds.map(String.init),
            // AddressSanitizer would refuse to run unless it is the first library.
            "ASAN_OPTIONS": adding("verify_asan_link_order=0", to: "ASAN_OPTIONS"),
        ]
        process = try Self.start(command, with: variables.compactMapValues(\.self), keepsOutputClean: keepsOutputClean)
    }

    deinit { close(listener) }

    /// What to press or send for a capture.
    var keyAdvice: String? { key?.advice }

    func receive() throws -> [HostEvent] {
        // Whatever a program said before it ended is then in its socket already.
        let ending: Int32? = collect()
        var waits: [pollfd] = [pollfd(fd: listener, events: Int16(POLLIN), revents: 0)] + connections.values.map(\.wait)
        poll(&waits, nfds_t(waits.count), Int32(1000 * ShimSettings.waitSeconds))
        accept()
        var events: [HostEvent] = key?.wasPressed == true ? [.key] : []
        for (shim, connection) in connections.sorted(by: { $0.key < $1.key }) {
            connection.flush()
            events += try connection.receive().map { .message($0, payload: $1, shim: shim) }
            guard connection.isClosed else { continue }
            connections[shim] = nil
            events.append(.closed(shim: shim))
        }
        // A launcher may end while the program that it started draws on.
        if let ending, connections.isEmpty { events.append(.ended(status: ending)) }
        return events
    }

    func send(_ words: [String], to shim: Int) { connections[shim]?.send(words) }

    func end() {
        func signal(_ number: Int32) {
            for id in Set(connections.values.map(\.process) + (status == nil ? [process] : [])) { kill(id, number) }
        }
        signal(SIGTERM)
        let deadline: Double = Machine.now + Self.graceSeconds
        // Its sockets stay open, since their closing tells that it has gone.
        while Machine.now < deadline, collect() == nil || !connections.isEmpty { _ = try? receive() }
        signal(SIGKILL)
        if status == nil { waitpid(process, nil, 0) }
        status = status ?? 0
        connections = [:]
    }

    /// Its exit status as a shell gives it, once it has ended.
    private func collect() -> Int32? {
        var raw: Int32 = 0
        if status == nil, waitpid(process, &raw, WNOHANG) == process {
            status = raw & 127 == 0 ? raw >> 8 : 128 + raw & 127
        }
        return status
    }

    private func accept() {
        guard case let descriptor = Glibc.accept(listener, nil, nil), descriptor >= 0 else { return }
        let connection = Connection(descriptor)
        for command in settings.commands + [["go"]] { connection.send(command) }
        connectionCount += 1
        connections[connectionCount] = connection
    }

    // MARK: Starting

    private static func listen(in folder: String) throws -> Int32 {
        let listener: Int32 = socket(
            AF_UNIX, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue | SOCK_NONBLOCK.rawValue), 0)
        // A socket's path must be short, and the folder's may not be.
        let opened: Int32 = open(folder.systemText, O_RDONLY | O_CLOEXEC)
        defer { close(opened) }
        var address = sockaddr_un()
        address.sun_family = sa_family_t(AF_UNIX)
        withUnsafeMutableBytes(of: &address.sun_path) { $0.copyBytes(from: "/proc/self/fd/\(opened)/socket".utf8) }
        let isBound: Bool = withUnsafeBytes(of: address) {
            bind(listener, $0.baseAddress!.assumingMemoryBound(to: sockaddr.self), socklen_t($0.count)) == 0
        }
        guard isBound, Glibc.listen(listener, SOMAXCONN) == 0 else {
            throw Diagnostic(.cannotAttach, "cannot make a socket: \(Files.reason)", at: SourcePlace(folder))
        }
        return listener
    }

    /// The installed library, or else a copy of the one in this executable.
    private static func library(in folder: String) throws -> String {
        let prefix: String = Path.folder(of: Path.folder(of: Files.canonical("/proc/self/exe")))
        let (installed, copy) = (
            Path.join(prefix, "lib/twinshade/" + Shims.libraryName), Path.join(folder, Shims.libraryName)
        )
        // The loader splits LD_PRELOAD at spaces and colons.
        func canPreload(_ path: String) -> Bool { !path.contains { $0 == " " || $0 == ":" } }
        if Files.exists(installed), canPreload(installed) { return installed }
        guard canPreload(copy) else {
            throw Diagnostic(
                .cannotAttach, "no library can be preloaded from a path with a space or a colon; set TMPDIR to another")
        }
        try Files.write(Shims.library, to: copy)
        return copy
    }

    private static func start(_ command: [String], with variables: [String: String], keepsOutputClean: Bool) throws
        -> pid_t
    {
        var actions = posix_spawn_file_actions_t()
        var attributes = posix_spawnattr_t()
        posix_spawn_file_actions_init(&actions)
        posix_spawnattr_init(&attributes)
        defer { posix_spawn_file_actions_destroy(&actions) }
        if keepsOutputClean { posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO) }
        // Twinshade ignores these, and the program would inherit that.
        var signals = sigset_t()
        for number in [SIGPIPE, SIGXFSZ] { sigaddset(&signals, number) }
        posix_spawnattr_setsigdefault(&attributes, &signals)
        posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETSIGDEF))
        signal(SIGCHLD, SIG_DFL)
        let inherited: [String] = sequence(first: environ) { $0 + 1 }.lazy.map(\.pointee).prefix { $0 != nil }.map {
            String(systemText: $0!)
        }
        let settings: [String] =
            inherited.filter { variables[String($0.prefix { $0 != "=" })] == nil } + variables.map { "\($0)=\($1)" }
        let (arguments, environment) = (command.map { strdup($0.systemText) }, settings.map { strdup($0.systemText) })
        defer { for text in arguments + environment { free(text) } }
        var id: pid_t = 0
        errno = posix_spawnp(&id, arguments[0]!, &actions, &attributes, arguments + [nil], environment + [nil])
        guard errno == 0 else { throw Diagnostic(.missingProgram, "cannot start \(command[0]): \(Files.reason)") }
        return id
    }
}
