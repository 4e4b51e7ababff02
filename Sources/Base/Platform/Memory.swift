import Diagnostics
import Glibc

/// How much memory this process may have. Swift cannot recover from a failed allocation, so large jobs ask first.
package enum Memory {
    /// The least of the machine's memory, the process's limits and its control groups'.
    package static let allowance: Int = {
        let machine = sysconf(Int32(_SC_PHYS_PAGES)) * sysconf(Int32(_SC_PAGESIZE))
        let limits = [RLIMIT_AS, RLIMIT_DATA].map { resource in
            var limit = rlimit()
            getrlimit(__rlimit_resource_t(resource.rawValue), &limit)
            return Int(clamping: limit.rlim_cur)
        }
        return (limits + controlGroupLimits).reduce(machine, min)
    }()

    /// Libraries, threads' stacks and a driver take about this much before any picture exists.
    private static let overhead = 768 << 20

    package static func require(
        _ bytes: Int, for purpose: @autoclosure () -> String, advice: String = "choose a smaller size"
    ) throws {
        guard bytes > max(allowance - overhead, allowance / 2) else { return }
        throw Diagnostic(
            .tooLarge,
            "\(purpose()) needs about \(bytes >> 20) MiB of memory, and this process may use \(allowance >> 20) in all; "
                + advice)
    }

    private static var controlGroupLimits: [Int] {
        let groups = systemFile("/proc/self/cgroup").lines.compactMap {
            line -> (root: String, path: String, file: String)? in
            let fields = line.split(separator: ":", maxSplits: 2, omittingEmptySubsequences: false).map(String.init)
            guard fields.count == 3 else { return nil }
            if fields[1].isEmpty { return ("/sys/fs/cgroup", fields[2], "memory.max") }
            return fields[1] == "memory" ? ("/sys/fs/cgroup/memory", fields[2], "memory.limit_in_bytes") : nil
        }
        return groups.flatMap { root, path, file in
            let names = Path.components(of: path)
            return (0...names.count).compactMap { depth in
                Int(systemFile(([root] + names.prefix(depth) + [file]).joined(separator: "/")).trimmed)
            }
        }
    }

    /// The kernel's files give no size beforehand.
    private static func systemFile(_ path: String) -> String {
        let file = open(path, O_RDONLY | O_CLOEXEC)
        guard file >= 0 else { return "" }
        defer { close(file) }
        var bytes = [UInt8](repeating: 0, count: 4096)
        let count = read(file, &bytes, bytes.count)
        return String(decoding: bytes.prefix(max(0, count)), as: UTF8.self)
    }
}
