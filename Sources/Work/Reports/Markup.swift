import Diagnostics

/// HTML in which an interpolated string is always escaped, so that a page cannot forget to do it.
struct Markup: ExpressibleByStringInterpolation {
    struct StringInterpolation: StringInterpolationProtocol {
        var text = ""

        init(literalCapacity: Int, interpolationCount: Int) {}

        mutating func appendLiteral(_ literal: String) { text += literal }
        mutating func appendInterpolation(_ number: Int) { text += String(number) }
        mutating func appendInterpolation(_ parts: [Markup]) { for part in parts { text += part.text } }
        mutating func appendInterpolation(markup: Markup?) { text += markup?.text ?? "" }
        mutating func appendInterpolation(if condition: Bool, _ markup: Markup) { text += condition ? markup.text : "" }
        mutating func appendInterpolation(png: [UInt8]) { text += "data:image/png;base64," + base64(png) }

        /// Only for the page's own style sheet and script.
        mutating func appendInterpolation(unescaped code: String) { text += code }

        /// By scalar, because a combining mark after `<` makes a `Character` that is not `<`.
        mutating func appendInterpolation(_ string: String) {
            for scalar in string.readable.unicodeScalars {
                switch scalar {
                case "&": text += "&amp;"
                case "<": text += "&lt;"
                case ">": text += "&gt;"
                case "\"": text += "&quot;"
                case "'": text += "&#39;"
                // Controls are invisible, and directional overrides make source read as something that it is not.
                case "\0"..."\u{8}", "\u{B}"..."\u{1F}", "\u{7F}"..."\u{9F}", "\u{202A}"..."\u{202E}",
                    "\u{2066}"..."\u{2069}":
                    text += "\u{FFFD}"
                default: text.unicodeScalars.append(scalar)
                }
            }
        }
    }

    let text: String

    init(stringLiteral: String) { text = stringLiteral }
    init(stringInterpolation: StringInterpolation) { text = stringInterpolation.text }
}
