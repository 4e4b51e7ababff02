/// What a GL driver or a browser says of a shader that it refuses.
package enum DriverLog {
    package struct Entry: Equatable {
        package let line: Int?
        package let column: Int?
        package let reason: String
    }

    /// Mesa writes `0:12(5): error: …`, NVIDIA `0(12) : error C1008: …`, others `ERROR: 0:12: …`. In each, the second
    /// number is the line. If no line speaks of an error, the first stands for them all.
    package static func errors(in log: String) -> [Entry] {
        let lines: [Substring] = log.split { $0.isNewline || $0 == "\0" }
        let errors: [Substring] = lines.filter { $0.lowercased().contains("error") }
        return (errors.isEmpty ? Array(lines.prefix(1)) : errors).map { entry in
            let text: Substring = entry.trimmingPrefix("ERROR: ")
            let position: Substring = text.prefix { $0.isNumber || "(): ".contains($0) }
            let numbers: [Int] = position.split { !$0.isNumber }.compactMap { Int($0) }
            let reason: Substring = text[position.endIndex...].trimmingPrefix("preprocessor ").trimmingPrefix("error")
            return Entry(
                line: numbers.dropFirst().first, column: numbers.dropFirst(2).first,
                reason: reason.drop { $0 == ":" }.trimmed)
        }
    }
}
