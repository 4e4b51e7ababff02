import Diagnostics

/// Numbers as people type them, before any type is known.
package enum TypedValue {
    package enum Form: Sendable { case list, constructor, colour }

    package static func read(_ text: String) -> (values: [Double], form: Form)? {
        var body = Substring(text.trimmed)
        if body.hasPrefix("#") { return colour(hex: body.dropFirst()).map { ($0, .colour) } }
        var form = Form.list
        if let open = body.firstIndex(of: "("), body.hasSuffix(")"), ValueType(glsl: body[..<open].trimmed) != nil {
            body = body[open...]
            form = .constructor
        }
        if let first = body.first, let last = body.last, ["()", "[]", "{}"].contains("\(first)\(last)") {
            body = body.dropFirst().dropLast()
        }
        let words =
            body.contains(",")
            ? body.split(separator: ",", omittingEmptySubsequences: false) : body.split(whereSeparator: \.isWhitespace)
        let values = words.compactMap { number($0.trimmed) }
        return values.count == words.count && !values.isEmpty ? (values, form) : nil
    }

    /// A finite number, perhaps with a GLSL suffix or a typographer's minus; or a truth value.
    package static func number(_ word: String) -> Double? {
        var word = word.lowercased().replacing("\u{2212}", with: "-")
        if ["true", "on", "yes"].contains(word) { return 1 }
        if ["false", "off", "no"].contains(word) { return 0 }
        if word.hasSuffix("u") || (word.hasSuffix("f") && !word.contains("x")) { word.removeLast() }
        return Double(word).flatMap { $0.isFinite ? $0 : nil }
    }

    private static func colour(hex: Substring) -> [Double]? {
        let digits = hex.compactMap(\.hexDigitValue)
        guard digits.count == hex.count else { return nil }
        if digits.count == 3 || digits.count == 4 { return digits.map { Double($0) / 15 } }
        guard digits.count == 6 || digits.count == 8 else { return nil }
        return stride(from: 0, to: digits.count, by: 2).map { (index: Int) -> Double in
            let byte: Int = 16 * digits[index] + digits[index + 1]
            return Double(byte) / 255
        }
    }
}
