import Diagnostics
import Media
import Platform

/// Where frames go, and as what.
package struct Output: Sendable {
    /// A file, a pattern with a place for the frame number, or `-` for standard output.
    package let path: String
    package let format: OutputFormat
    /// For JPEG, H.264 and VP9: from 1 to 100.
    package var quality = 90
    /// For a recording's PNG frames: smaller files, made more slowly. A still always has it.
    package var packsTightly = false

    package init(_ path: String, format: OutputFormat) { (self.path, self.format) = (path, format) }

    func refuseToReplaceFile(of scene: Scene) throws {
        guard let target = Files.resolved(path), scene.files.paths.contains(where: { Files.resolved($0) == target })
        else { return }
        throw Diagnostic(
            "bad-output", "the scene reads this file, and it would be lost; choose another name", at: SourcePlace(path))
    }
}
