import Diagnostics

/// A folder that writes must stay inside, because their names, and the links on their way, may be a stranger's.
package struct OutputFolder: Sendable {
    package let path: String
    private let followsLinks: Bool

    /// With `followsLinks`, the user has vouched for the links in it.
    package init(_ path: String, followsLinks: Bool = false) {
        self.path = path
        self.followsLinks = followsLinks
    }

    package func write(_ bytes: [UInt8], to file: String) throws {
        try check(file)
        try Files.write(bytes, to: file)
    }

    /// A file outside is left alone.
    package func remove(_ file: String) {
        if (try? check(file)) != nil { Files.remove(file) }
    }

    /// A link may lead elsewhere in the folder, but not to another kind of file, such as a source or a device.
    package func check(_ file: String) throws {
        guard !followsLinks else { return }
        let target = Files.canonical(file)
        let isSameKind = Path.fileExtension(of: target) == Path.fileExtension(of: file) && !Files.isSpecial(target)
        if isSameKind, Path.isInside(target, folder: Files.canonical(path)) { return }
        throw Diagnostic(
            .outsideFolder,
            "nothing is written here, because it leads to \(target); if that is on purpose, add --follow-links",
            at: SourcePlace(file))
    }
}
