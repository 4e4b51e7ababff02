import Diagnostics
import SceneModel

/// A range as people write it: `0..2`, `0...2`, `0-2`, `0 to 2`, `[0, 2]` or `{0, 2}`.
struct WrittenRange {
    /// Three dots come first, so that `0...2` does not end at `.2`.
    private static let separators = ["...", "..=", "..<", "..", "…", "–", "—", " to ", "-"]
    private static let brackets: [Character: Character] = ["[": "]", "{": "}", "(": ")"]

    let range: ClosedRange<Double>
    /// The text after it.
    let rest: String

    init?(_ written: String) {
        let text = written.trimmed.lowercased()
        if let closer = text.first.flatMap({ Self.brackets[$0] }) {
            guard let end = text.firstIndex(where: { $0 == closer || $0 == ")" || $0 == "]" }),
                let range = Self.range(text[..<end].dropFirst(), separators: [","] + Self.separators)
            else { return nil }
            self.range = range
            rest = String(text[end...].dropFirst())
            return
        }
        // A range is one to three words. The most that make one are taken.
        let words = text.split(whereSeparator: \.isWhitespace)
        for count in [3, 2, 1] {
            var head = words.prefix(count).joined(separator: " ").prefix { $0 != "(" }
            if head.last == "," { head.removeLast() }
            guard let range = Self.range(head, separators: Self.separators) else { continue }
            rest = String(words.joined(separator: " ").dropFirst(head.count))
            // What goes on with a digit or an operator, as `0..1 000` and `0..2 * PI` do, has not been understood.
            if let next = rest.trimmed.first, next.isNumber || "*/^".contains(next) { return nil }
            self.range = range
            return
        }
        return nil
    }

    private static func range(_ text: Substring, separators: [String]) -> ClosedRange<Double>? {
        for separator in separators {
            for place in text.indices where text[place...].hasPrefix(separator) {
                guard let least = TypedValue.number(text[..<place].trimmed),
                    let greatest = TypedValue.number(text[place...].dropFirst(separator.count).trimmed)
                else { continue }
                return least <= greatest ? least...greatest : nil
            }
        }
        return nil
    }
}
