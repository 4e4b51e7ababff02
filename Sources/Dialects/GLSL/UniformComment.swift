import Diagnostics
import SceneModel

/// What a comment beside a uniform says about it: `uniform float gain; // = 0.5 in 0..2`.
/// A default may also follow one name of several: `uniform float a /* = 1 */, b /* = 2 */;`.
struct UniformComment {
    var defaultText: String?
    private var range: ClosedRange<Double>?
    /// What follows the value and the range: `log`, `colour`, or `of a|b|c` for choices.
    private var hints: [Substring] = []

    init(for name: String, on line: Substring) {
        var comment = line.firstRange(of: "//").map { line[$0.upperBound...] } ?? ""
        for open in line.ranges(of: "/*") {
            let before = line[..<open.lowerBound].trimmed
            let owner = before.split { !($0.isLetter || $0.isNumber || $0 == "_") }.last
            guard owner == name[...] || before.hasSuffix(";") else { continue }
            let rest = line[open.upperBound...]
            comment = rest[..<(rest.firstRange(of: "*/")?.lowerBound ?? rest.endIndex)]
        }
        comment = comment[..<(comment.firstRange(of: "//")?.lowerBound ?? comment.endIndex)].prefix { $0 != ";" }
        if let keyword = comment.firstRange(of: " of "), comment[keyword.upperBound...].contains("|") {
            hints = ["of"] + comment[keyword.upperBound...].split(separator: "|")
            comment = comment[..<keyword.lowerBound]
        } else if let last = comment.split(separator: " ").last, ["log", "colour", "color"].contains(last) {
            hints = [last]
            comment = comment[..<last.startIndex]
        }
        if let keyword = comment.firstRange(of: " in ") {
            let ends = comment[keyword.upperBound...].split(separator: "..").compactMap {
                TypedValue.number($0.trimmed)
            }
            if ends.count == 2, ends[0] <= ends[1] { range = ends[0]...ends[1] }
            comment = comment[..<keyword.lowerBound]
        }
        if comment.trimmed.hasPrefix("=") { defaultText = comment.trimmed.dropFirst().trimmed }
    }

    /// All but the default.
    func describe(_ parameter: inout Parameter) {
        parameter.range = range
        if hints.first == "of", parameter.type.components == 1 {
            parameter.choices = hints.dropFirst().enumerated().map { ($1.trimmed, Double($0)) }
        }
        if hints == ["log"] { parameter.isLogarithmic = true }
        if hints.first?.hasPrefix("colo") == true || defaultText?.hasPrefix("#") == true {
            parameter.isColour = [.vector(3), .vector(4)].contains(parameter.type)
        }
    }
}
