import Diagnostics
import Glibc
import Synchronization

/// A file that appears whole, on `commit`, or not at all. Until then it is a hidden neighbour of its destination.
package final class PendingFile {
    /// Nil for standard output (`-`), a pipe or a device, which are written directly.
    package private(set) var temporary: String? {
        didSet { Self.replace(oldValue, with: temporary) }
    }
    private static let unfinished = Mutex<Set<String>>([])
    private let path: String
    private let destination: String
    private var descriptor: Int32 = -1

    package init(_ path: String) throws {
        self.path = path
        destination = Files.canonical(path)
        guard !Files.isFolder(path), path.unicodeScalars.last != "/" else {
            throw Diagnostic(.unwritable, "cannot write: it is a folder", at: SourcePlace(path))
        }
        if path == "-" || path == "/dev/stdout" {
            descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)
        } else if Files.isSpecial(path) {
            // Renaming over /dev/null or a pipe would destroy it.
            descriptor = open(path.systemText, O_WRONLY | O_CLOEXEC)
        } else {
            try Files.createFolders(Path.folder(of: Files.resolved(path) ?? path))
            createTemporary()
        }
        if descriptor < 0 { throw failure }
    }

    /// It is locked for as long as it is wanted, which tells it from one that a killed job left.
    private func createTemporary() {
        // What replaces a private file is private from the start.
        let mode: mode_t = Files.exists(destination) ? 0o600 : 0o666
        while temporary == nil {
            let tag = String(UInt64.random(in: 0 ... .max), radix: 36)
            let name = Path.join(Path.folder(of: destination), "\(Self.localPrefix)\(tag).part")
            descriptor = open(name.systemText, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)
            guard descriptor >= 0 else { return }
            flock(descriptor, LOCK_EX)
            // Another job may have taken it for abandoned in the moment before it was locked.
            if Files.exists(name) { temporary = name } else { close(descriptor) }
        }
    }

    private static let prefix = ".twinshade-"
    private static let localPrefix: String = {
        var host = [CChar](repeating: 0, count: 65)
        gethostname(&host, host.count - 1)
        return prefix + String(systemText: host).filter { $0.isLetter || $0.isNumber } + "-"
    }()

    /// Removes what killed jobs left in a folder. Locks may not reach between machines, so another's get an hour.
    package static func removeAbandoned(in folder: String) {
        for name in Files.names(in: folder) where name.hasPrefix(prefix) && name.hasSuffix(".part") {
            let path = Path.join(folder, name)
            let age = time(nil) - (Files.stamp(path)?.seconds ?? 0)
            guard name.hasPrefix(localPrefix) || age > 3600 else { continue }
            let file = open(path.systemText, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)
            guard file >= 0 else { continue }
            if flock(file, LOCK_EX | LOCK_NB) == 0 { Files.remove(path) }
            close(file)
        }
    }

    package func write(_ bytes: UnsafeRawBufferPointer) throws { try write([bytes]) }

    package func write(_ pieces: [UnsafeRawBufferPointer]) throws {
        if !sendAll(pieces, { writev(descriptor, $0, Int32($1)) }) { throw failure }
    }

    /// `other` takes the place of the path that it was opened for.
    package func commit(as other: String? = nil) throws {
        if temporary != nil, let old = Files.status(destination) {
            // Only root may give a file away, and anyone may choose among their own groups.
            if fchown(descriptor, old.st_uid, old.st_gid) != 0 { _ = fchown(descriptor, .max, old.st_gid) }
            fchmod(descriptor, old.st_mode & 0o777)
        }
        // Closing is where a network file system reports a failed write. The copy holds the lock until the rename.
        let lock = fcntl(descriptor, F_DUPFD_CLOEXEC, 3)
        if close(exchange(&descriptor, with: lock)) != 0 { throw failure }
        if let temporary, rename(temporary.systemText, (other ?? destination).systemText) != 0 { throw failure }
        temporary = nil
        close(exchange(&descriptor, with: -1))
    }

    deinit {
        if let temporary { Files.remove(temporary) }
        if descriptor >= 0 { close(descriptor) }
        Self.replace(temporary, with: nil)
    }

    /// For a process that must end without unwinding.
    package static func discardAll() { unfinished.withLock { $0.forEach(Files.remove) } }

    private static func replace(_ old: String?, with new: String?) {
        unfinished.withLock { paths in
            if let old { paths.remove(old) }
            if let new { paths.insert(new) }
        }
    }

    private var failure: Diagnostic {
        Diagnostic(
            [ENOSPC, EDQUOT].contains(errno) ? .diskFull : .unwritable, "cannot write: \(Files.reason)",
            at: SourcePlace(path))
    }
}

/// Calls a gathering write until it has taken every piece. After a failure, `errno` says why.
func sendAll(_ pieces: [UnsafeRawBufferPointer], _ send: (UnsafeMutablePointer<iovec>, Int) -> Int) -> Bool {
    var vectors = pieces.filter { !$0.isEmpty }.map {
        iovec(iov_base: UnsafeMutableRawPointer(mutating: $0.baseAddress), iov_len: $0.count)
    }
    var first = 0
    while first < vectors.count {
        var sent = vectors.withUnsafeMutableBufferPointer { send($0.baseAddress! + first, min($0.count - first, 1024)) }
        if sent < 0, errno != EINTR { return false }
        while sent > 0 {
            let taken = min(sent, vectors[first].iov_len)
            vectors[first] = iovec(iov_base: vectors[first].iov_base + taken, iov_len: vectors[first].iov_len - taken)
            sent -= taken
            if vectors[first].iov_len == 0 { first += 1 }
        }
    }
    return true
}
