import Diagnostics
import Media

/// HTML in which an interpolated string is always escaped, so that a page cannot forget to do it.
package struct Markup: ExpressibleByStringInterpolation {
    package struct StringInterpolation: StringInterpolationProtocol {
        var text = ""

        package init(literalCapacity: Int, interpolationCount: Int) {}

        package mutating func appendLiteral(_ literal: String) { text += literal }
        package mutating func appendInterpolation(_ number: Int) { text += String(number) }
        package mutating func appendInterpolation(_ parts: [Markup]) { for part in parts { text += part.text } }
        package mutating func appendInterpolation(markup: Markup?) { text += markup?.text ?? "" }
        package mutating func appendInterpolation(if condition: Bool, _ markup: Markup) {
            text += condition ? markup.text : ""
        }
        package mutating func appendInterpolation(png: [UInt8]) { text += "data:image/png;base64," + base64(png) }

        /// Only for the page's own style sheet and script.
        package mutating func appendInterpolation(unescaped code: String) { text += code }

        /// By scalar, because a combining mark after `<` makes a `Character` that is not `<`.
        package mutating func appendInterpolation(_ string: String) {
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

    package let text: String

    package init(stringLiteral: String) { text = stringLiteral }
    package init(stringInterpolation: StringInterpolation) { text = stringInterpolation.text }
}
