import Diagnostics

/// Files and folders that may be read. Links are followed before a path is tested.
package struct ReadScope: Sendable {
    private var allowed: [String]

    package init(folder: String?) { allowed = folder.map { [Files.canonical($0)] } ?? [] }

    /// For a file or a folder that the user named.
    package mutating func allow(_ path: String) { allowed.append(Files.canonical(path)) }

    /// Git's own folder is no part of a checkout: it may hold the token that the checkout was made with.
    package func contains(_ path: String) -> Bool {
        let target = Files.canonical(path)
        return allowed.contains { folder in
            Path.isInside(target, folder: folder)
                && !Path.components(of: target).dropFirst(Path.components(of: folder).count).contains(".git")
        }
    }

    /// For a confined scene. The message is the same whether the file exists or not.
    package func check(_ path: String) throws {
        if contains(path) { return }
        throw Diagnostic(
            .outsideFolder,
            "\(path) leads outside \(allowed.first ?? "the scene"), which --confine forbids; --confine-to DIR allows more"
        )
    }
}
