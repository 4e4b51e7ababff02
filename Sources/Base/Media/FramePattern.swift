import Diagnostics
import Platform

/// A path with a place for the frame number, such as `frames/%05d.png`. It never reaches printf.
package struct FramePattern: Sendable {
    private let prefix: String
    private let suffix: String
    private let digits: Int

    package init(_ pattern: String) throws {
        var parts = [""]
        var digits = 0
        var rest = pattern[...]
        while let character = rest.popFirst() {
            let width = rest.prefix { $0.isASCII && $0.isNumber }
            if character == "%", width.count < 3, rest.dropFirst(width.count).first == "d" {
                digits = Int(width) ?? 0
                rest = rest.dropFirst(width.count + 1)
                parts.append("")
            } else {
                if character == "%", rest.first == "%" { rest.removeFirst() }
                parts[parts.count - 1].append(character)
            }
        }
        guard parts.count == 2 else {
            throw Diagnostic(
                .badOutput, "'\(pattern)' needs exactly one place for the frame number, as in 'frames/%05d.png'")
        }
        (prefix, suffix, self.digits) = (parts[0], parts[1], digits)
    }

    /// The files that there are, in the order of their numbers.
    package var existingPaths: [String] { existingFrames.map(path) }

    package var existingFrames: [Int] {
        let start = Path.name(of: prefix + "0").dropLast()
        let numbers = Files.names(in: Path.folder(of: prefix + "0")).compactMap { name in
            name.hasPrefix(start) ? Int(name.dropFirst(start.count).prefix { $0.isASCII && $0.isNumber }) : nil
        }
        return Set(numbers).sorted().filter { Files.exists(path(frame: $0)) }
    }

    package func path(frame: Int) -> String {
        let number = String(frame)
        return prefix + String(repeating: "0", count: max(0, digits - number.count)) + number + suffix
    }
}
