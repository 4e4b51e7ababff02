// Coded messages with places in the author's own files. This target neither prints nor exits.

package struct Diagnostic: Error, Hashable, Sendable, CustomStringConvertible {
    package enum Severity: String, Sendable { case error, warning, note }

    package var severity: Severity
    package var code: Code
    package var message: String
    package var place: SourcePlace?
    /// The other errors of the same attempt, where one has been thrown for them all.
    package private(set) var further: [Diagnostic] = []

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
        var placed = self
        placed.place = self.place ?? place
        return placed
    }

    /// The first error, carrying the rest. Nil if there are none.
    package init?(all errors: [Diagnostic]) {
        let distinct = errors.flatMap(\.all).uniqued
        guard let first = distinct.first else { return nil }
        self = first
        further = Array(distinct.dropFirst())
    }

    /// Itself and the further ones, each alone.
    package var all: [Diagnostic] { [Diagnostic(code, message, at: place, severity: severity)] + further }

    /// Each error with its source lines.
    package var annotated: String {
        all.flatMap { [$0.description] + ($0.place?.excerpt ?? []) }.joined(separator: "\n")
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
