import Diagnostics
import JSON
import Platform

/// Diagnostics as a SARIF 2.1.0 log, which code-scanning services read.
package struct SARIF {
    package let json: JSON

    /// An error means that a scene could not be examined.
    package init(_ diagnostics: [Diagnostic], version: String) {
        let rules = Set(diagnostics.map(\.code.rawValue)).sorted().map { ["id": $0] as JSON }
        let driver: JSON = ["name": "Twinshade", "version": version, "rules": rules]
        let run: JSON = [
            "tool": ["driver": driver] as JSON,
            "invocations": [["executionSuccessful": !diagnostics.contains { $0.severity == .error }] as JSON],
            "columnKind": "unicodeCodePoints",
            "results": diagnostics.map { Self.result($0.inFileOnDisk) },
        ]
        json = ["$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]]
    }

    private static func result(_ diagnostic: Diagnostic) -> JSON {
        // In a message, square brackets make a link and braces a placeholder.
        let text = diagnostic.message.printable.replacing("[", with: "\\[").replacing("]", with: "\\]")
            .replacing("{", with: "{{").replacing("}", with: "}}")
        return [
            "ruleId": diagnostic.code.rawValue, "level": diagnostic.severity.rawValue,
            "message": ["text": text] as JSON,
            "locations": diagnostic.place.map { [location($0)] },
            "relatedLocations": diagnostic.place.flatMap {
                $0.macros.isEmpty ? nil : $0.macros.map { location($0.place) }
            },
        ]
    }

    private static func location(_ place: SourcePlace) -> JSON {
        let region: JSON = [
            "startLine": max(1, place.line), "startColumn": place.extent?.column, "endLine": place.extent?.endLine,
            "endColumn": place.extent?.endColumn,
        ]
        return ["physicalLocation": ["artifactLocation": ["uri": uri(place.file)] as JSON, "region": region] as JSON]
    }

    private static func uri(_ path: String) -> String {
        let shown = Path.fromCheckout(path)
        return (Path.isAbsolute(shown) ? "file://" : "") + Path.escaping(shown)
    }
}
