import Diagnostics

/// The places that a confined scene may read from.
package struct ReadScope: Sendable {
    private let folder: String
    private var allowed: [String]

    package init(folder: String) {
        self.folder = Files.canonical(folder)
        allowed = [self.folder]
    }

    /// For a file or a folder that the user named.
    package mutating func allow(_ path: String) { allowed.append(Files.canonical(path)) }

    package func contains(_ path: String) -> Bool {
        let target = Files.canonical(path)
        return allowed.contains { Path.isInside(target, folder: $0) }
    }

    /// The message is the same whether the file exists or not.
    package func check(_ path: String) throws {
        if contains(path) { return }
        throw Diagnostic(
            .outsideFolder, "\(path) leads outside \(folder), which --confine forbids; --confine-to DIR allows more")
    }
}
