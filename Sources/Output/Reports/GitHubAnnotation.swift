import Diagnostics
import Platform

/// A workflow command of GitHub Actions, which shows a message beside a line of a change.
package struct GitHubAnnotation {
    package let line: String

    package init(_ severity: Diagnostic.Severity, _ message: String, title: String, at place: SourcePlace) {
        var properties = [("file", Path.fromCheckout(place.file)), ("line", String(max(1, place.line)))]
        if let extent = place.extent, extent.endLine == place.line {
            properties += [("col", String(extent.column)), ("endColumn", String(extent.endColumn))]
        }
        properties.append(("title", title))
        let list = properties.map { "\($0)=\(Self.escaped($1, special: "%:,"))" }.joined(separator: ",")
        line = "::\(severity == .note ? "notice" : severity.rawValue) \(list)::\(Self.escaped(message, special: "%"))"
    }

    private static func escaped(_ text: String, special: String) -> String {
        text.printable.unicodeScalars.map { scalar in
            special.unicodeScalars.contains(scalar)
                ? "%" + String(scalar.value, radix: 16, uppercase: true) : String(scalar)
        }.joined()
    }
}

extension Diagnostic {
    /// A pass inside an export, such as `a.json#image`, is no file that another program can open. Its place becomes that
    /// of the export, and goes into the message.
    package var inFileOnDisk: Diagnostic {
        guard let place, !Files.exists(place.file), let mark = place.file.lastIndex(of: "#") else { return self }
        let message = "\(place.file[mark...].dropFirst()), line \(place.line): \(message)"
        return Diagnostic(code, message, at: SourcePlace(String(place.file[..<mark])), severity: severity)
    }

    package var annotation: String {
        let shown = inFileOnDisk
        return GitHubAnnotation(severity, shown.message, title: code.rawValue, at: shown.place ?? SourcePlace("")).line
    }
}
