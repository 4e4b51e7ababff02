/// Edits to a shader after its import. Its text has a space or a line break between every two tokens.
extension ShaderSource {
    /// By line, with the directives at the top left whole.
    package var words: [[Substring]] {
        text.split(separator: "\n").map { $0.first == "#" ? [$0] : $0.split(separator: " ") }
    }

    /// Every line stays where it was. `head` goes before the first line of code and `tail` after the last.
    package func rewritten(_ words: [[Substring]], head: String, tail: String = "") -> ShaderSource {
        var lines = words.map { $0.joined(separator: " ") }
        let first = lines.firstIndex { $0.first != "#" } ?? 0
        lines[first] = head + " " + lines[first]
        return ShaderSource(stage: stage, text: lines.joined(separator: "\n") + " " + tail + "\n", origins: origins)
    }
}
