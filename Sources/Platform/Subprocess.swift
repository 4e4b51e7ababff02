import Diagnostics
import Glibc

/// Another program, started without a shell, with a pipe from its standard output or to its standard input.
package final class Subprocess {
    private var id: pid_t = 0
    private let output: Int32
    /// A file rather than a pipe, so that the program can never block on it.
    private let errors = tmpfile()

    package init(_ command: [String], takesInput: Bool = false) throws {
        var ends: [Int32] = [0, 0]
        guard socketpair(AF_UNIX, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0, &ends) == 0 else {
            throw Diagnostic("missing-program", "cannot start \(command[0]): \(Files.reason)")
        }
        output = ends[0]
        defer { close(ends[1]) }
        var actions = posix_spawn_file_actions_t()
        posix_spawn_file_actions_init(&actions)
        defer { posix_spawn_file_actions_destroy(&actions) }
        posix_spawn_file_actions_addopen(&actions, takesInput ? STDOUT_FILENO : STDIN_FILENO, "/dev/null", O_RDWR, 0)
        posix_spawn_file_actions_adddup2(&actions, ends[1], takesInput ? STDIN_FILENO : STDOUT_FILENO)
        // In a group of its own, it does not get the terminal's Ctrl-C: we decide how it ends.
        var (attributes, noSignals) = (posix_spawnattr_t(), sigset_t())
        posix_spawnattr_init(&attributes)
        defer { posix_spawnattr_destroy(&attributes) }
        posix_spawnattr_setsigmask(&attributes, &noSignals)
        posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK))
        if let errors { posix_spawn_file_actions_adddup2(&actions, fileno(errors), STDERR_FILENO) }
        let arguments = command.map { strdup($0) } + [nil]
        defer { for text in arguments { free(text) } }
        guard posix_spawnp(&id, command[0], &actions, &attributes, arguments, environ) == 0 else {
            id = 0
            throw Diagnostic("missing-program", "\(command[0]) is needed for this file, and is not installed")
        }
    }

    deinit {
        if id != 0 { kill(id, SIGKILL) }
        _ = complaint()
        close(output)
        if let errors { fclose(errors) }
    }

    /// False if the program has gone.
    package func write(_ pieces: [UnsafeRawBufferPointer]) -> Bool {
        sendAll(pieces) { vectors, count in
            var message = msghdr()
            (message.msg_iov, message.msg_iovlen) = (vectors, count)
            return sendmsg(output, &message, Int32(MSG_NOSIGNAL))
        }
    }

    /// Fewer bytes come back only at the end of the output.
    package func read(_ count: Int) -> [UInt8] {
        [UInt8](unsafeUninitializedCapacity: count) { buffer, filled in
            while filled < count {
                let got = Glibc.read(output, buffer.baseAddress! + filled, count - filled)
                if got == 0 || (got < 0 && errno != EINTR) { break }
                filled += max(got, 0)
            }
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

    /// Ends its input and waits for it. Returns the first line of what the program said on standard error, or that it failed.
    package func complaint() -> String? {
        var status: Int32 = 0
        shutdown(output, Int32(SHUT_WR))
        while id != 0, waitpid(id, &status, 0) < 0, errno == EINTR {}
        id = 0
        var text = [UInt8](repeating: 0, count: 400)
        let count = errors.map { pread(fileno($0), &text, text.count, 0) } ?? 0
        return count > 0
            ? String(decoding: text.prefix(count).prefix { $0 != 10 }, as: UTF8.self)
            : status == 0
                ? nil
                : status & 127 != 0 ? "it was killed by signal \(status & 127)" : "it ended with status \(status >> 8)"
    }
}
