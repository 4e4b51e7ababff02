import Diagnostics
import Glibc
import Synchronization

/// Another program, with a pipe from its standard output or to its standard input. No shell interprets its arguments.
package final class Subprocess {
    package enum Ending: Equatable, CustomStringConvertible {
        case exited(status: Int32)
        case killed(signal: Int32)
        /// Something else in this process collected its status, or killed the shell that watched it.
        case unknown

        package var description: String {
            switch self {
            case .exited(let status): "it ended with status \(status)"
            case .killed(let signal): "it was killed by signal \(signal)"
            case .unknown: "it ended, and its exit status was lost"
            }
        }
    }

    /// Where SIGCHLD is ignored the kernel discards a child's status, and a handler may collect it before we do. The
    /// disposition belongs to the host, so then a shell is the program's parent, and tells us its status.
    private static let watcher = ["/bin/sh", "-c", #"exec 4>&2 2>/dev/null; (exec "$@" 2>&4 4>&-); echo $? >&3"#, "sh"]
    private static let watcherReport: Int32 = 3

    /// Also that of its process group.
    private var id: pid_t = 0
    private var ending: Ending?
    private var output: Int32 = -1
    /// Where the status arrives, if a shell watches the program.
    private var report: Int32?
    /// A file rather than a pipe, so that the program can never block on it.
    private let errors = tmpfile()

    package init(_ command: [String], takesInput: Bool = false) throws {
        let missing = Diagnostic(.missingProgram, "\(command[0]) is needed for this file, and is not installed")
        var actions = posix_spawn_file_actions_t()
        posix_spawn_file_actions_init(&actions)
        defer { posix_spawn_file_actions_destroy(&actions) }
        var theirEnds: [Int32] = []
        defer { for end in theirEnds { close(end) } }
        func connect(to descriptor: Int32) throws -> Int32 {
            var ends: [Int32] = [0, 0]
            guard socketpair(AF_UNIX, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0, &ends) == 0 else {
                throw Diagnostic(.missingProgram, "cannot start \(command[0]): \(Files.reason)")
            }
            theirEnds.append(ends[1])
            posix_spawn_file_actions_adddup2(&actions, ends[1], descriptor)
            return ends[0]
        }
        posix_spawn_file_actions_addopen(&actions, takesInput ? STDOUT_FILENO : STDIN_FILENO, "/dev/null", O_RDWR, 0)
        output = try connect(to: takesInput ? STDIN_FILENO : STDOUT_FILENO)
        if let errors { posix_spawn_file_actions_adddup2(&actions, fileno(errors), STDERR_FILENO) }
        if !Self.canWaitForChildren {
            guard Self.isInstalled(command[0]) else { throw missing }
            report = try connect(to: Self.watcherReport)
        }
        guard let started = Self.spawn(report == nil ? command : Self.watcher + command, &actions) else {
            throw missing
        }
        id = started
    }

    deinit {
        if id != 0, ending == nil { stop() }
        if output >= 0 { close(output) }
        if let report { close(report) }
        if let errors { fclose(errors) }
    }

    /// False if the program has gone.
    package func write(_ pieces: [UnsafeRawBufferPointer]) -> Bool {
        sendAll(pieces) { vectors, count in
            var message = msghdr()
            message.msg_iov = vectors
            message.msg_iovlen = count
            return sendmsg(output, &message, Int32(MSG_NOSIGNAL))
        }
    }

    /// Returns how many bytes came. They fill the buffer, except at the end of the output.
    package func read(into buffer: UnsafeMutableRawBufferPointer) -> Int {
        var filled = 0
        while filled < buffer.count {
            let got = Glibc.read(output, buffer.baseAddress! + filled, buffer.count - filled)
            if got == 0 || (got < 0 && errno != EINTR) { break }
            filled += max(got, 0)
        }
        return filled
    }

    /// Fewer bytes come back only at the end of the output.
    package func read(_ count: Int) -> [UInt8] {
        [UInt8](unsafeUninitializedCapacity: count) { buffer, filled in
            filled = read(into: UnsafeMutableRawBufferPointer(start: buffer.baseAddress, count: count))
        }
    }

    /// What it has sent, once it has sent anything. Empty at the end of the output, and nil if the time runs out.
    package func readAvailable(waitingUpTo seconds: Double) -> [UInt8]? {
        var event = pollfd(fd: output, events: Int16(POLLIN), revents: 0)
        var ready: Int32
        repeat { ready = poll(&event, 1, Int32(1000 * seconds)) } while ready < 0 && errno == EINTR
        guard ready > 0 else { return nil }
        return [UInt8](unsafeUninitializedCapacity: 1 << 18) { buffer, filled in
            filled = max(0, Glibc.read(output, buffer.baseAddress, 1 << 18))
        }
    }

    /// Nil if there is more than `limit`.
    package func readToEnd(limit: Int) -> [UInt8]? {
        var bytes: [UInt8] = []
        while case let part = read(1 << 20), !part.isEmpty {
            bytes += part
            if bytes.count > limit { return nil }
        }
        return bytes
    }

    /// Ends its input and waits for it.
    package func wait() -> Ending {
        if let ending { return ending }
        shutdown(output, Int32(SHUT_WR))
        let reported = report.map(Self.ending(reportedOn:))
        let collected = collect()
        ending = reported ?? collected
        return reported ?? collected
    }

    /// Waits for it. Nil if its status is 0, whatever it said; otherwise its last words and how it ended.
    package func complaint() -> String? {
        let ending = wait()
        if ending == .exited(status: 0) { return nil }
        return errorLines.last.map { "\($0) (\(ending))" } ?? ending.description
    }

    /// What it has written to standard error. The middle of a long text is left out.
    package var errorLines: [String] {
        var status = stat()
        guard let errors, fstat(fileno(errors), &status) == 0 else { return [] }
        let size: Int = status.st_size
        let kept = 1 << 15
        let parts: [Range<Int>] = size <= 2 * kept ? [0..<size] : [0..<kept, size - kept..<size]
        return parts.flatMap { part -> [String] in
            var text = [UInt8](repeating: 0, count: part.count)
            let count = pread(fileno(errors), &text, part.count, part.lowerBound)
            let lines = text.prefix(max(count, 0)).split(separator: UInt8(ascii: "\n"))
            return lines.map { String(decoding: $0.prefix(1000), as: UTF8.self).trimmed }.filter { !$0.isEmpty }
        }
    }

    /// Returns when the program is dead.
    private func stop() {
        if let report {
            // A watcher that has spoken or gone may be reaped already, and its number may be another's.
            var event = pollfd(fd: report, events: Int16(POLLIN), revents: 0)
            if poll(&event, 1, 0) != 1 { kill(-id, SIGKILL) }
        } else {
            kill(-id, SIGKILL)
        }
        _ = wait()
    }

    private func collect() -> Ending {
        var status: Int32 = 0
        while waitpid(id, &status, 0) < 0 {
            if errno != EINTR { return .unknown }
        }
        return status & 127 == 0 ? .exited(status: status >> 8) : .killed(signal: status & 127)
    }

    /// The program holds the other end too, so with no report this returns only when both it and the shell are dead.
    private static func ending(reportedOn report: Int32) -> Ending {
        var text = [UInt8](repeating: 0, count: 8)
        var count: Int
        repeat { count = Glibc.read(report, &text, 8) } while count < 0 && errno == EINTR
        guard let status = Int32(String(decoding: text.prefix(max(count, 0)), as: UTF8.self).trimmed) else {
            return .unknown
        }
        // A shell adds 128 to a signal's number. ffmpeg's own statuses lie above these.
        return (129..<160).contains(status) ? .killed(signal: status - 128) : .exited(status: status)
    }

    private static var canWaitForChildren: Bool {
        var action = sigaction()
        sigaction(SIGCHLD, nil, &action)
        return action.__sigaction_handler.sa_handler == nil && action.sa_flags & SA_NOCLDWAIT == 0
    }

    package static func isInstalled(_ program: String) -> Bool {
        let folders = (Machine.variable("PATH") ?? "/bin:/usr/bin").split(
            separator: ":", omittingEmptySubsequences: false)
        let paths = program.contains("/") ? [program] : folders.map { Path.join(String($0), program) }
        return paths.contains { access($0.systemText, X_OK) == 0 && !Files.isFolder($0) }
    }

    private static func spawn(_ command: [String], _ actions: inout posix_spawn_file_actions_t) -> pid_t? {
        var attributes = posix_spawnattr_t()
        posix_spawnattr_init(&attributes)
        defer { posix_spawnattr_destroy(&attributes) }
        var signals = sigset_t()
        posix_spawnattr_setsigmask(&attributes, &signals)
        // An ignored signal is inherited, and the program may have children of its own.
        sigaddset(&signals, SIGCHLD)
        posix_spawnattr_setsigdefault(&attributes, &signals)
        // In a group of its own, it does not get the terminal's Ctrl-C: we decide how it ends.
        posix_spawnattr_setflags(
            &attributes, Int16(POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF))
        let arguments = command.map { strdup($0.systemText) } + [nil]
        defer { for text in arguments { free(text) } }
        var id: pid_t = 0
        return posix_spawnp(&id, command[0], &actions, &attributes, arguments, environ) == 0 ? id : nil
    }
}

extension Subprocess {
    private static let detachedCount = Atomic(0)

    /// Whether one is still running.
    package static var hasDetached: Bool { detachedCount.load(ordering: .relaxed) > 0 }

    /// Starts a program that shares this one's terminal, and may outlive it.
    package static func detach(_ command: [String]) throws {
        let arguments = command.map { strdup($0.systemText) } + [nil]
        defer { for argument in arguments { free(argument) } }
        var id: pid_t = 0
        guard posix_spawnp(&id, command[0], nil, nil, arguments, environ) == 0 else {
            throw Diagnostic(.missingProgram, "cannot start \(command[0])")
        }
        detachedCount.add(1, ordering: .relaxed)
        Machine.startThread { [id] in
            waitpid(id, nil, 0)
            detachedCount.subtract(1, ordering: .relaxed)
        }
    }
}
