import Diagnostics
import Glibc

/// A file that appears whole, on `commit`, or not at all. Until then it is a hidden neighbour of its destination.
package final class PendingFile {
    private let path: String
    private let destination: String
    private var temporary: String?
    private var descriptor: Int32 = -1

    package init(_ path: String) throws {
        self.path = path
        destination = Files.resolved(path) ?? path
        guard !Files.isFolder(path), !path.hasSuffix("/") else {
            throw Diagnostic("unwritable", "cannot write: it is a folder", at: SourcePlace(path))
        }
        if Files.isSpecial(path) {
            // Renaming over /dev/null or a pipe would destroy it.
            descriptor = open(path, O_WRONLY | O_CLOEXEC)
        } else {
            let folder = Path.folder(of: destination)
            try Files.createFolders(folder)
            let name = Path.join(folder, ".twinshade-\(String(UInt64.random(in: 0 ... .max), radix: 36)).part")
            descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0o666)
            if descriptor >= 0 { temporary = name }
        }
        if descriptor < 0 { throw failure }
    }

    package func write(_ bytes: UnsafeRawBufferPointer) throws {
        var sent = 0
        while sent < bytes.count {
            let count = Glibc.write(descriptor, bytes.baseAddress! + sent, bytes.count - sent)
            if count < 0, errno != EINTR { throw failure }
            sent += max(count, 0)
        }
    }

    package func commit() throws {
        let status = close(descriptor)
        descriptor = -1
        if status != 0 { throw failure }
        if let temporary, rename(temporary, destination) != 0 { throw failure }
        temporary = nil
    }

    deinit {
        if descriptor >= 0 { close(descriptor) }
        if let temporary { unlink(temporary) }
    }

    private var failure: Diagnostic {
        Diagnostic(errno == ENOSPC ? "disk-full" : "unwritable", "cannot write: \(Files.reason)", at: SourcePlace(path))
    }
}
