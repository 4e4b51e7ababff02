import Diagnostics

package protocol JSONConvertible {
    var json: JSON { get }
}

extension JSON: JSONConvertible { package var json: JSON { self } }
extension Bool: JSONConvertible { package var json: JSON { JSON(.bool(self)) } }
extension Int: JSONConvertible { package var json: JSON { JSON(.number(Double(self))) } }
extension Double: JSONConvertible { package var json: JSON { JSON(.number(self)) } }
extension String: JSONConvertible { package var json: JSON { JSON(.string(self)) } }
extension Array: JSONConvertible where Element: JSONConvertible { package var json: JSON { JSON(.array(map(\.json))) } }

extension Diagnostic: JSONConvertible {
    package var json: JSON {
        let head: JSON = ["severity": severity.rawValue, "code": code.rawValue]
        return head.adding(place?.json).adding(["message": message, "further": further.isEmpty ? nil : further])
    }
}

extension SourcePlace: JSONConvertible {
    package var json: JSON {
        let uses = macros.map { (["name": $0.name] as JSON).adding($0.place.json) }
        return [
            "file": file, "line": line, "column": extent?.column, "end_line": extent?.endLine,
            "end_column": extent?.endColumn, "macros": uses.isEmpty ? nil : uses,
        ]
    }
}

extension JSON {
    /// An object with the members of both.
    package func adding(_ other: JSON?) -> JSON { JSON(.object((members ?? []) + (other?.members ?? []))) }
}

extension JSON: ExpressibleByDictionaryLiteral {
    /// Members whose value is nil are left out. JSON has only null for NaN and the infinities, so a member that holds
    /// one is followed by `NAME_text`, which spells its numbers out.
    package init(dictionaryLiteral members: (String, (any JSONConvertible)?)...) {
        var written: [(key: String, value: JSON)] = []
        for case (let key, let value?) in members {
            let json = value.json
            written.append((key, json))
            let numbers = json.asList().compactMap(\.number)
            guard !numbers.allSatisfy(\.isFinite) else { continue }
            let texts = numbers.map { $0.isNaN ? "nan" : $0.compact }
            written.append((key + "_text", json.array == nil ? texts[0].json : texts.json))
        }
        self.init(.object(written))
    }

    /// Indented, with whatever fits on one line left on one line.
    package func text(indent: String = "") -> String {
        func bracket(_ open: String, _ parts: [String], _ close: String) -> String {
            let line = open + parts.joined(separator: ", ") + close
            if line.utf8.count + indent.count <= 90, !line.utf8.contains(10) { return line }
            return "\(open)\n" + parts.map { "\(indent)  \($0)" }.joined(separator: ",\n") + "\n\(indent)\(close)"
        }
        switch value {
        case .null: return "null"
        case .bool(let bool): return "\(bool)"
        case .number(let number): return number.isFinite ? number.compact : "null"
        case .string(let string): return Self.quoted(string)
        case .array(let array): return bracket("[", array.map { $0.text(indent: indent + "  ") }, "]")
        case .object(let members):
            return bracket("{", members.map { "\(Self.quoted($0.key)): \($0.value.text(indent: indent + "  "))" }, "}")
        }
    }

    /// On one line, for another program.
    package var compactText: String {
        var text = ""
        append(to: &text)
        return text
    }

    private func append(to text: inout String) {
        switch value {
        case .array(let array):
            text += "["
            for (index, element) in array.enumerated() {
                if index > 0 { text += "," }
                element.append(to: &text)
            }
            text += "]"
        case .object(let members):
            text += "{"
            for (index, member) in members.enumerated() {
                text += (index > 0 ? "," : "") + Self.quoted(member.key) + ":"
                member.value.append(to: &text)
            }
            text += "}"
        default: text += self.text()
        }
    }

    private static func quoted(_ string: String) -> String {
        if string.utf8.allSatisfy({ $0 >= 32 && $0 < 127 && $0 != 34 && $0 != 92 }) { return "\"" + string + "\"" }
        var text = "\""
        for scalar in string.readable.unicodeScalars {
            switch scalar {
            case "\"", "\\": text += "\\\(scalar)"
            case "\n": text += "\\n"
            case "\r": text += "\\r"
            case "\t": text += "\\t"
            case "\0"..<" ": text += (scalar.value < 16 ? "\\u000" : "\\u00") + String(scalar.value, radix: 16)
            default: text.unicodeScalars.append(scalar)
            }
        }
        return text + "\""
    }
}
