import Diagnostics
import Glibc

/// New bytes for one of a user's own files.
package struct Replacement {
    /// As messages name it.
    let path: String
    let old: [UInt8]
    let new: [UInt8]

    package init(_ path: String, from old: [UInt8], to new: [UInt8]) {
        self.path = path
        self.old = old
        self.new = new
    }

    /// Makes them all or none. Nothing is written if a file is read-only, or no longer holds its old bytes.
    package static func make(_ all: [Replacement]) throws {
        let pending: [PendingFile?] = try all.map { try $0.prepared() }
        for file in all where try Files.read(file.path, limit: Limits.sourceBytes) != file.old {
            throw Diagnostic(
                .changedMeanwhile,
                "the file has changed since it was read, or has bytes that are not text; nothing was written",
                at: SourcePlace(file.path))
        }
        for (index, file) in all.enumerated() {
            do {
                try pending[index]?.commit() ?? file.overwrite(with: file.new)
            } catch {
                for begun in all[...index] { try? begun.overwrite(with: begun.old) }
                throw error
            }
        }
    }

    /// Nil for a file that has other names too, which a rename would part from it.
    private func prepared() throws -> PendingFile? {
        // The mode counts too, since root may write anything.
        guard let status = Files.status(path), status.st_mode & 0o222 != 0, access(path.systemText, W_OK) == 0 else {
            throw Diagnostic(.unwritable, "the file is read-only, or gone; nothing was written", at: SourcePlace(path))
        }
        guard status.st_nlink == 1 else { return nil }
        let output = try PendingFile(path)
        try new.withUnsafeBytes(output.write)
        return output
    }

    private func overwrite(with bytes: [UInt8]) throws {
        let file: Int32 = open(path.systemText, O_WRONLY | O_CLOEXEC)
        let isWritten = bytes.withUnsafeBytes { sendAll([$0]) { writev(file, $0, Int32($1)) } }
        let isWhole = isWritten && ftruncate(file, bytes.count) == 0
        let reason: String = Files.reason
        guard close(file) == 0, isWhole else {
            throw Diagnostic(.unwritable, "cannot write: \(reason); no file was changed", at: SourcePlace(path))
        }
    }
}
