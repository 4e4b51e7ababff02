import Platform

extension Path {
    /// As a code host names a file: from the top of the checkout, wherever the command was run. A file that is in no
    /// checkout keeps the path that was given.
    package static func fromCheckout(_ path: String) -> String {
        guard Files.exists(path) else { return normalized(path) }
        let file = Files.canonical(path)
        // The working folder's comes first, so that a file in a submodule is named from the top of the whole checkout.
        var roots = [".", folder(of: file)].compactMap(Project.checkout)
        if let workspace = Machine.variable("GITHUB_WORKSPACE").map(Files.canonical), isInside(file, folder: workspace)
        {
            roots = roots.filter { isInside($0, folder: workspace) } + [workspace]
        }
        guard let root = roots.first(where: { isInside(file, folder: $0) }) else { return normalized(path) }
        return components(of: file).dropFirst(components(of: root).count).joined(separator: "/")
    }
}
