// Coded messages with places in the author's own files. This target neither prints nor exits.

/// A line in a file that the author can open. Line 0 stands for the file as a whole.
package struct SourcePlace: Hashable, Sendable, Comparable, CustomStringConvertible {
    package var file: String
    package var line: Int

    package init(_ file: String, line: Int = 0) {
        self.file = file
        self.line = line
    }

    package var description: String { line > 0 ? "\(file):\(line)" : file }

    package static func < (a: Self, b: Self) -> Bool { (a.file, a.line) < (b.file, b.line) }
}

package struct Diagnostic: Error, Hashable, Sendable, CustomStringConvertible {
    package enum Severity: String, Sendable { case error, warning, note }

    package var severity: Severity
    package var code: Code
    package var message: String
    package var place: SourcePlace?

    package init(_ code: Code, _ message: String, at place: SourcePlace? = nil, severity: Severity = .error) {
        self.severity = severity
        self.code = code
        self.message = message
        self.place = place
    }

    package init(_ error: any Error) {
        self = error as? Diagnostic ?? Diagnostic(.internalError, "\(error)")
    }

    /// The same message at `place`, unless it already has a place of its own.
    package func placed(at place: SourcePlace?) -> Diagnostic {
        Diagnostic(code, message, at: self.place ?? place, severity: severity)
    }

    package var description: String {
        "\(place?.description ?? "twinshade"): \(severity.rawValue): \(message) [\(code)]".printable
    }
}

extension Diagnostic {
    /// What a callback throws to give up work that is no longer wanted.
    package static let cancelled = Diagnostic(.cancelled, "the work was given up")

    /// "no input 'progres'; did you mean 'progress'?", or the list of names when none is close.
    package static func unknown(
        _ code: Code, _ name: String, among names: some Sequence<String>, at place: SourcePlace? = nil
    ) -> Diagnostic {
        let names = Set(names).sorted()
        let kind = code.rawValue.split(separator: "-").dropFirst().joined(separator: " ")
        var message = "no \(kind) '\(name)'"
        if let close = name.closest(among: names) {
            message += "; did you mean '\(close)'?"
        } else if names.isEmpty {
            message += "; there are none"
        } else {
            message += "; choose from " + names.prefix(20).joined(separator: ", ") + (names.count > 20 ? ", …" : "")
        }
        return Diagnostic(code, message, at: place)
    }
}

extension Error {
    package var isCancellation: Bool { (self as? Diagnostic)?.code == .cancelled }
}

/// Runs `body`, giving `place` to any error that comes without one.
package func placing<T>(at place: SourcePlace?, _ body: () throws -> T) throws -> T {
    do { return try body() } catch { throw Diagnostic(error).placed(at: place) }
}
