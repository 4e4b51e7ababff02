import Foundation
import Platform

/// A running program whose output goes to files, so that it can never block on a pipe.
package final class Child {
    package struct Outcome {
        package let status: Int32
        package let output: String
        package let errors: String
        package let seconds: Double
        package let cpuSeconds: Double
        package let peakMegabytes: Double
    }

    /// The product, built beside whatever is running.
    package static let twinshade = Path.join(Path.folder(of: Files.resolved("/proc/self/exe") ?? ""), "twinshade")

    private let logs: Folder
    private let start = Machine.now
    private var id: pid_t = 0

    /// `environment` adds to this process's own.
    package init(_ command: [String], in folder: Folder? = nil, environment: [String: String] = [:]) throws {
        logs = try Folder(["out": "", "err": ""])
        var actions = posix_spawn_file_actions_t()
        var attributes = posix_spawnattr_t()
        var noSignals = sigset_t()
        posix_spawn_file_actions_init(&actions)
        defer { posix_spawn_file_actions_destroy(&actions) }
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, logs["out"], O_WRONLY, 0)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, logs["err"], O_WRONLY, 0)
        // Dispatch's threads block signals, and a child would inherit that.
        posix_spawnattr_init(&attributes)
        posix_spawnattr_setsigmask(&attributes, &noSignals)
        posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETSIGMASK))
        let words = ["env", "-C", folder?.path ?? "."] + environment.map { "\($0)=\($1)" } + command
        let arguments = words.map { strdup($0) } + [nil]
        let variables = ProcessInfo.processInfo.environment.map { strdup("\($0)=\($1)") } + [nil]
        defer { for text in arguments + variables { free(text) } }
        guard posix_spawnp(&id, "env", &actions, &attributes, arguments, variables) == 0 else {
            throw HarnessFailure("cannot start \(command[0])")
        }
    }

    deinit {
        guard id != 0 else { return }
        kill(id, SIGKILL)
        waitpid(id, nil, 0)
    }

    package var errorsSoFar: String { (try? logs.text("err")) ?? "" }

    /// While it runs: its processor time so far, and its resident memory now.
    package func usage() throws -> (cpuSeconds: Double, megabytes: Double) {
        let text = String(
            decoding: try FileHandle(forReadingFrom: URL(filePath: "/proc/\(id)/stat")).readToEnd() ?? Data(),
            as: UTF8.self)
        let fields = text.split(separator: ")").last!.split(separator: " ").map { Double($0) ?? 0 }
        return (
            (fields[11] + fields[12]) / Double(sysconf(Int32(_SC_CLK_TCK))), fields[21] * Double(getpagesize()) / 1e6
        )
    }

    /// The processes that its first thread has started.
    package var children: [pid_t] {
        let bytes = try? FileHandle(forReadingFrom: URL(filePath: "/proc/\(id)/task/\(id)/children")).readToEnd()
        return String(decoding: bytes ?? Data(), as: UTF8.self).split(separator: " ").compactMap { pid_t($0) }
    }

    package func send(_ signal: Int32) { if id != 0 { kill(id, signal) } }

    /// A death by signal is reported as 128 plus its number.
    @discardableResult
    package func wait() throws -> Outcome {
        var status: Int32 = 0
        var usage = rusage()
        while wait4(id, &status, 0, &usage) < 0, errno == EINTR {}
        id = 0
        let cpu = [usage.ru_utime, usage.ru_stime].reduce(0) { $0 + Double($1.tv_sec) + Double($1.tv_usec) / 1e6 }
        return Outcome(
            status: status & 127 == 0 ? status >> 8 : 128 + status & 127, output: try logs.text("out"),
            errors: errorsSoFar,
            seconds: Machine.now - start, cpuSeconds: cpu, peakMegabytes: Double(usage.ru_maxrss) * 1024 / 1e6)
    }
}
