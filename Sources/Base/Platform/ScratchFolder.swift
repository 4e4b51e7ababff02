import Diagnostics
import Glibc

/// A new folder among the temporary files, which goes away with this object.
package final class ScratchFolder {
    package let path: String

    package init() throws {
        let parent = Machine.variable("TMPDIR") ?? "/tmp"
        var template = Path.join(parent, "twinshade-XXXXXX").systemText
        guard mkdtemp(&template) != nil else {
            throw Diagnostic(.unwritable, "cannot create a folder: \(Files.reason)", at: SourcePlace(parent))
        }
        path = String(systemText: template)
    }

    deinit { Self.remove(path) }

    /// A link is removed, and never followed.
    private static func remove(_ path: String) {
        guard unlink(path.systemText) != 0, errno == EISDIR else { return }
        for name in Files.names(in: path) { remove(Path.join(path, name)) }
        rmdir(path.systemText)
    }
}
