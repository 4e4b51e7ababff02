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

    /// Whether it is a pipe or a device, from which nothing can be taken back.
    var isStream: Bool { path == "-" || path == "/dev/stdout" || Files.isSpecial(path) }

    /// Whether it writes this file, by any of its names. `frames` is nil for a single picture.
    package func writes(_ file: String, frames: Int?) -> Bool {
        let target = Files.canonical(file)
        guard let frames, format.isStill, let pattern = try? FramePattern(path) else {
            return Files.canonical(path) == target
        }
        // A frame's number is among the digits of its path.
        let runs = (target + "/" + file).utf8.split { !(48...57).contains($0) }.map(Array.init)
        let numbers = runs.flatMap { run in
            run.indices.flatMap { start in
                (1...8).compactMap { Int(String(decoding: run[start...].prefix($0), as: UTF8.self)) }
            }
        }
        return Set(numbers).contains { $0 < frames && Files.canonical(pattern.path(frame: $0)) == target }
    }

    package func refuseToReplace(_ inputs: some Sequence<String>, frames: Int?) throws {
        guard let lost = inputs.first(where: { Files.exists($0) && writes($0, frames: frames) }) else { return }
        throw Diagnostic.wouldLose(lost)
    }
}

extension Diagnostic {
    package static func wouldLose(_ input: String) -> Diagnostic {
        Diagnostic(
            .badOutput, "the job reads this file, and it would be lost; choose another name", at: SourcePlace(input))
    }
}
