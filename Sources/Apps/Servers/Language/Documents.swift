import Diagnostics
import JSON
import Platform
import SceneModel

/// The editor's names for files, and what it has been told of each. Paths are canonical.
struct Documents {
    var open: [String: (uri: String, version: Int?)] = [:]
    /// The text of open JSON files that are no scenes, such as presets, which a rename may have to edit.
    var data: [String: [UInt8]] = [:]
    /// As text, with the version that they were for.
    var published: [String: String] = [:]

    /// A document that has no file yet gets a path at which there is none.
    static func path(of uri: String) -> String {
        guard let rest = uri.splitting(at: ":"), rest.before.lowercased() == "file" else {
            return "/untitled/" + uri.map { $0.isLetter || $0.isNumber || $0 == "." ? $0 : "-" }
        }
        let path = rest.after.hasPrefix("//") ? rest.after.dropFirst(2).drop { $0 != "/" } : rest.after[...]
        return Files.canonical(Path.unescaping(String(path)))
    }

    func uri(of name: String) -> String {
        let path = Files.canonical(name)
        return open[path]?.uri ?? Self.uri(ofFile: path)
    }

    static func uri(ofFile path: String) -> String { "file://" + Path.escaping(path) }

    func location(of span: Span) -> JSON { ["uri": uri(of: span.file.name), "range": span] }

    /// A workspace edit.
    func changes(_ edits: [(span: Span, text: String)]) -> JSON {
        let byFile = Dictionary(grouping: edits) { uri(of: $0.span.file.name) }.sorted { $0.key < $1.key }
        return [
            "changes": JSON(
                .object(
                    byFile.map { uri, edits in (uri, edits.map { ["range": $0.span, "newText": $0.text] as JSON }.json)
                    }))
        ]
    }
}

extension TextPosition: JSONConvertible {
    package var json: JSON { ["line": line, "character": character] }

    init(_ json: JSON) throws {
        try self.init(line: json.required("line").asInt(), character: json.required("character").asInt())
    }
}

/// As a range.
extension Span: JSONConvertible {
    package var json: JSON {
        ["start": file.position(at: range.lowerBound), "end": file.position(at: range.upperBound)]
    }
}

extension [UInt8] {
    func range(_ json: JSON) throws -> Range<Int> {
        let start = offset(of: try TextPosition(json.required("start")))
        return try start..<Swift.max(start, offset(of: TextPosition(json.required("end"))))
    }
}
