import Foundation
import Pixels

/// Why a test is not taken.
struct Skip: Error {
    let reason: String

    init(_ reason: String) { self.reason = reason }
}

/// A .shader_test file that needs nothing but two shaders, rectangles and probes.
struct ShaderTest {
    struct Probe {
        /// Pixels of `ShaderTest.window`, from the bottom left.
        var columns: Range<Int>
        var rows: Range<Int>
        /// Three or four channels.
        var colour: [Float]
        var tolerance: [Float]
    }

    enum Step {
        case uniform(name: String, values: [Double])
        case clear(Colour)
        /// Left, right, bottom and top.
        case ortho([Double])
        /// The corner's x and y, the width and the height, as `gl_Vertex` has them.
        case draw([Double])
        case probe(Probe)
    }

    /// The side of piglit's window, in pixels.
    static let window = 250

    private(set) var version = 110
    /// Nil where the fixed-function stage is meant.
    private(set) var vertex: String?
    private(set) var fragment = ""
    private(set) var steps: [Step] = []
    private var clearColour = Colour.zero
    private var tolerance = [Float](repeating: 0.01, count: 4)

    init(name: String, text: String) throws(Skip) {
        if name.split(separator: "-").prefix(2).contains(where: { ["vs", "gs"].contains($0) }), !name.contains("fs-") {
            throw Skip("tests another stage")
        }
        var sections: [String: [Substring]] = [:]
        var section = ""
        for line in text.split(separator: "\n", omittingEmptySubsequences: false) {
            if line.hasPrefix("[") {
                section = String(line.dropFirst().prefix { $0 != "]" })
                guard sections.updateValue([], forKey: section) == nil else { throw Skip("links several shaders") }
            } else if !section.isEmpty {
                sections[section]?.append(line)
            }
        }
        let known = ["require", "vertex shader", "vertex shader passthrough", "fragment shader", "test"]
        if let other = sections.keys.sorted().first(where: { !known.contains($0) }) { throw Skip("has [\(other)]") }
        guard let fragmentLines = sections["fragment shader"] else { throw Skip("has no fragment shader") }
        fragment = fragmentLines.joined(separator: "\n")
        vertex = sections["vertex shader"]?.joined(separator: "\n")
        if sections["vertex shader passthrough"] != nil { vertex = "void main() { gl_Position = gl_Vertex; }" }
        if (fragment + (vertex ?? "")).contains("sampler") { throw Skip("uses textures") }
        for line in sections["require"] ?? [] { try require(Self.words(of: line)) }
        for line in sections["test"] ?? [] { try read(Self.words(of: line)) }
        guard steps.contains(where: { if case .probe = $0 { true } else { false } }) else {
            throw Skip("probes nothing")
        }
    }

    private static func words(of line: Substring) -> [String] {
        line.prefix { $0 != "#" }.split { $0.isWhitespace || "(),;".contains($0) }.map(String.init)
    }

    private mutating func require(_ words: [String]) throws(Skip) {
        guard let subject = words.first, subject != "GL", !subject.hasPrefix("GL_MAX_") else { return }
        // These are written to exhaust a compiler's memory, and here the driver shares our process.
        if subject == "rlimit" { throw Skip("needs a memory limit") }
        guard subject == "GLSL", let number = ["1.10": 110, "1.20": 120, "1.30": 130][words.last ?? ""] else {
            throw Skip("requires \(subject == "GLSL" ? "another GLSL" : "an extension or a window size")")
        }
        version = number
    }

    private mutating func read(_ words: [String]) throws(Skip) {
        guard let verb = words.first else { return }
        if verb == "uniform", words.count > 3 {
            let isFloat = ["float", "vec", "mat"].contains(where: words[1].hasPrefix)
            return steps.append(
                .uniform(name: words[2], values: words[3...].compactMap { Self.number($0, isFloat: isFloat) }))
        }
        let command = words.prefix { Double($0) == nil }.joined(separator: " ")
        let numbers = words.compactMap { Self.number($0, isFloat: false) }
        let channels = command.hasSuffix("rgba") ? 4 : 3
        let side = Double(Self.window)
        func probe(_ box: [Double], colourAt start: Int) {
            let (x, y) = (Int(box[0]), Int(box[1]))
            let colour = numbers.dropFirst(start).prefix(channels).map(Float.init)
            steps.append(
                .probe(
                    Probe(columns: x..<x + Int(box[2]), rows: y..<y + Int(box[3]), colour: colour, tolerance: tolerance)
                ))
        }
        switch (command, numbers.count) {
        case ("clear color", 4): clearColour = Colour(numbers.map(Float.init))
        case ("clear", 0): steps.append(.clear(clearColour))
        case ("tolerance", 4): tolerance = numbers.map(Float.init)
        case ("ortho", 0): steps.append(.ortho([0, side, 0, side]))
        case ("ortho", 4): steps.append(.ortho(numbers))
        case ("draw rect", 4): steps.append(.draw(numbers))
        case ("draw rect ortho", 4):
            steps.append(.draw(numbers.enumerated().map { 2 * $1 / side - ($0 < 2 ? 1 : 0) }))
        case ("probe rgb", 5...), ("probe rgba", 6...): probe(numbers[..<2] + [1, 1], colourAt: 2)
        case ("probe all rgb", 3...), ("probe all rgba", 4...): probe([0, 0, side, side], colourAt: 0)
        case ("probe rect rgb", 7...), ("probe rect rgba", 8...): probe(numbers, colourAt: 4)
        case ("relative probe rgb", 5...), ("relative probe rgba", 6...):
            probe(numbers[..<2].map { min($0 * side, side - 1) } + [1, 1], colourAt: 2)
        case ("relative probe rect rgb", 7...), ("relative probe rect rgba", 8...):
            probe(numbers[..<4].map { $0 * side }, colourAt: 4)
        case ("link success", 0): break
        default: throw Skip("uses '\(words.prefix(verb == "draw" || verb == "probe" ? 2 : 1).joined(separator: " "))'")
        }
    }

    /// A float may be written as its bits, in hexadecimal.
    private static func number(_ word: String, isFloat: Bool) -> Double? {
        if word.hasPrefix("0x"), let bits = UInt32(word.dropFirst(2), radix: 16) {
            return isFloat ? Double(Float(bitPattern: bits)) : Double(bits)
        }
        return Double(word) ?? Double(word.dropLast())
    }
}
