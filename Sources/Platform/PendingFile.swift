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

    /// With `isSoleWriter` the hidden name follows from the path, so a job that is run again replaces what a killed one left.
    package init(_ path: String, isSoleWriter: Bool = false) throws {
        self.path = path
        destination = Files.resolved(path) ?? path
        guard !Files.isFolder(path), !path.hasSuffix("/") else {
            throw Diagnostic("unwritable", "cannot write: it is a folder", at: SourcePlace(path))
        }
        if path == "-" || path == "/dev/stdout" {
            descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)
        } else if Files.isSpecial(path) {
            // Renaming over /dev/null or a pipe would destroy it.
            descriptor = open(path, O_WRONLY | O_CLOEXEC)
        } else {
            let folder = Path.folder(of: destination)
            try Files.createFolders(folder)
            let tag = isSoleWriter ? Path.name(of: destination) : String(UInt64.random(in: 0 ... .max), radix: 36)
            let name = Path.join(folder, ".twinshade-\(tag).part")
            if isSoleWriter { unlink(name) }
            descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0o666)
            if descriptor >= 0 { temporary = name }
            Self.replace(nil, with: temporary)
        }
        if descriptor < 0 { throw failure }
    }

    package func write(_ bytes: UnsafeRawBufferPointer) throws { try write([bytes]) }

    package func write(_ pieces: [UnsafeRawBufferPointer]) throws {
        if !sendAll(pieces, { writev(descriptor, $0, Int32($1)) }) { throw failure }
    }

    /// `other` takes the place of the path that it was opened for.
    package func commit(as other: String? = nil) throws {
        if close(exchange(&descriptor, with: -1)) != 0 { throw failure }
        if let temporary, rename(temporary, other ?? destination) != 0 { throw failure }
        temporary = nil
    }

    deinit {
        if descriptor >= 0 { close(descriptor) }
        if let temporary { unlink(temporary) }
        Self.replace(temporary, with: nil)
    }

    /// For a process that must end without unwinding.
    package static func discardAll() { unfinished.withLock { for path in $0 { unlink(path) } } }

    private static func replace(_ old: String?, with new: String?) {
        unfinished.withLock { paths in
            if let old { paths.remove(old) }
            if let new { paths.insert(new) }
        }
    }

    private var failure: Diagnostic {
        Diagnostic(
            [ENOSPC, EDQUOT].contains(errno) ? "disk-full" : "unwritable", "cannot write: \(Files.reason)",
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
