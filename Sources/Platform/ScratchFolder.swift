import Diagnostics
import Glibc

/// A new folder among the temporary files, which goes away with this object. It may hold files, but no folders.
package final class ScratchFolder {
    package let path: String

    package init() throws {
        let parent = Machine.variable("TMPDIR") ?? "/tmp"
        var template = Array(Path.join(parent, "twinshade-XXXXXX").utf8CString)
        guard mkdtemp(&template) != nil else {
            throw Diagnostic("unwritable", "cannot create a folder: \(Files.reason)", at: SourcePlace(parent))
        }
        path = String(decoding: template.dropLast().map(UInt8.init(bitPattern:)), as: UTF8.self)
    }

    deinit {
        for name in Files.names(in: path) { unlink(Path.join(path, name)) }
        rmdir(path)
    }
}
