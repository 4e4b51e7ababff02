import Diagnostics
import SceneModel

/// What a comment beside a uniform says about it: `uniform float gain; // = 0.5 in 0..2`.
/// A default may also follow one name of several: `uniform float a /* = 1 */, b /* = 2 */;`.
struct UniformComment {
    private(set) var defaultText: String?
    /// What looked like a range and is not one.
    private(set) var badRange: String?
    private var range: ClosedRange<Double>?
    private var choices: [String] = []
    /// The words after the value and the range, in lower case.
    private var hints: [String] = []

    init(_ comment: Substring) {
        let remark = comment.firstRange(of: "//")?.lowerBound ?? comment.endIndex
        var words = comment[..<remark].prefix { $0 != ";" }.split(whereSeparator: \.isWhitespace).map(String.init)
        let hasDefault = words.first?.hasPrefix("=") == true
        if let keyword = words.lastIndex(where: { $0.lowercased() == "of" }), words[keyword...].joined().contains("|") {
            choices = words[(keyword + 1)...].joined(separator: " ").split(separator: "|").map(\.trimmed)
            words.removeSubrange(keyword...)
        }
        while let last = words.last?.lowercased(), ["log", "logarithmic", "colour", "color"].contains(last) {
            hints.append(last)
            words.removeLast()
        }
        let keywords = words.indices.filter { words[$0].lowercased() == "in" }
        for keyword in keywords where range == nil {
            let text = words[(keyword + 1)...].joined(separator: " ")
            if let written = WrittenRange(text) {
                range = written.range
                hints += written.rest.lowercased().split { !$0.isLetter }.map(String.init)
            }
            // Without a default, "in" may be mere prose.
            let isMeant = text.contains(where: \.isNumber) && (hasDefault || text.contains(".."))
            badRange = range == nil && isMeant ? text : nil
        }
        if hasDefault {
            defaultText = words[..<(keywords.first ?? words.count)].joined(separator: " ").dropFirst().trimmed
        }
    }

    /// All but the default.
    func describe(_ parameter: inout Parameter) {
        parameter.range = range
        if parameter.type.components == 1 { parameter.choices = choices.enumerated().map { ($1, Double($0)) } }
        if hints.contains("log") || hints.contains("logarithmic") { parameter.isLogarithmic = true }
        if hints.contains("colour") || hints.contains("color") || defaultText?.hasPrefix("#") == true {
            parameter.isColour = [.vector(3), .vector(4)].contains(parameter.type)
        }
    }
}
