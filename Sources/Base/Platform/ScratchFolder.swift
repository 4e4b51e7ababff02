import Diagnostics
import Glibc

/// A new folder among the temporary files, which goes away with this object. It may hold files, but no folders.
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

    deinit {
        for name in Files.names(in: path) { Files.remove(Path.join(path, name)) }
        rmdir(path.systemText)
    }
}
