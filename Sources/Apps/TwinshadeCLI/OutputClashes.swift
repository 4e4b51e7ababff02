import Diagnostics
import Platform
import Recording

extension Arguments {
    /// Refuses, before any work, a command line on which one output would replace another, or an input.
    /// `files` are the outputs besides the dumps and the `picture`, which a recording gives with its number of frames.
    func refuseClashes(
        among files: [String?] = [], picture: (output: Output, frames: Int?)? = nil, reading inputs: [String]
    ) throws {
        let outputs = try (files.compactMap(\.self) + dumpPaths()).filter {
            !Files.isSpecial($0) || isStandardOutput($0)
        }
        let streams = (outputs + [picture?.output.path ?? ""]).count(where: isStandardOutput)
        if streams + (has(.json) ? 1 : 0) > 1 {
            throw Diagnostic(.usage, "only one output, --json included, can go to standard output")
        }
        let read = Set(inputs.filter(Files.exists).map(Files.canonical))
        var written: Set<String> = []
        for path in outputs where !isStandardOutput(path) {
            let target = Files.canonical(path)
            if read.contains(target) { throw Diagnostic.wouldLose(path) }
            guard !written.insert(target).inserted || picture?.output.writes(path, frames: picture?.frames) == true
            else { continue }
            throw Diagnostic(
                .badOutput, "two outputs name this file, and one would be lost; choose another name",
                at: SourcePlace(path))
        }
    }
}
