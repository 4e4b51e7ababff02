import Diagnostics
import JSON
import Platform
import Reports

/// Results for people, scripts and CI systems. A user's text stays text in each.
extension GoldenResult: JSONConvertible {
    private var explanation: String { message + (report.map { "; see \($0)" } ?? "") }

    private var setAsideText: String {
        setAside == 0 ? "" : "\(setAside) pixels set aside" + (coverage.map { "; checked \($0.summary)" } ?? "")
    }

    package var line: String {
        let parts = [
            outcome == .error ? "\(place): \(message)" : explanation,
            setAsideText,
        ].filter { !$0.isEmpty }
        return outcome.rawValue.padded(to: 9) + test.name + (parts.isEmpty ? "" : ": " + parts.joined(separator: "; "))
    }

    package var json: JSON {
        [
            "name": test.name, "outcome": outcome.rawValue, "message": message.isEmpty ? nil : message,
            "file": place.file, "line": place.line,
            "set_aside": setAside, "checked": coverage, "report": report, "picture": newPicture, "seconds": seconds,
            "renderer": renderer?.name,
            "software": renderer?.isSoftware,
        ]
    }

    /// A workflow command of GitHub Actions, for a case that did not pass.
    package var annotation: String? {
        guard outcome == .failed || outcome == .error else { return nil }
        return GitHubAnnotation(.error, explanation, title: test.name, at: place.wholeLine).line
    }

    fileprivate func testCase(in suite: String) -> String {
        let inner =
            switch outcome {
            case .failed: "<failure message=\(quoted(explanation))/>"
            case .error: "<error message=\(quoted("\(place): \(message)"))/>"
            case .skipped: "<skipped message=\(quoted(message))/>"
            case .passed, .updated: setAside > 0 ? "<system-out>\(setAsideText)</system-out>" : ""
            }
        return
            "<testcase classname=\(quoted(suite)) name=\(quoted(test.name)) file=\(quoted(Path.fromCheckout(place.file))) time=\"\(seconds.fixed(3))\">\(inner)</testcase>"
    }
}

extension [GoldenResult] {
    package func count(of outcome: GoldenResult.Outcome) -> Int { count { $0.outcome == outcome } }

    package func junit(named name: String) -> String {
        let counts =
            "tests=\"\(count)\" failures=\"\(count(of: .failed))\" errors=\"\(count(of: .error))\" skipped=\"\(count(of: .skipped))\""
        return """
            <?xml version="1.0" encoding="UTF-8"?>
            <testsuites>
              <testsuite name=\(quoted(name)) \(counts) time="\(map(\.seconds).reduce(0, +).fixed(3))">
            \(map { "    " + $0.testCase(in: name) }.joined(separator: "\n"))
              </testsuite>
            </testsuites>

            """
    }
}

private func quoted(_ text: String) -> String {
    "\""
        + text.printable.unicodeScalars.map { "&<>\"\t".unicodeScalars.contains($0) ? "&#\($0.value);" : String($0) }
        .joined() + "\""
}
