import Diagnostics

/// The files that count as a scene's own: its git checkout, or else its folder, and whatever the user has named.
///
/// A scene may be a stranger's, and can name any path. Of the files outside its project only shaders may be quoted in a
/// message, or go into something that the user will pass on.
package struct Project: Sendable {
    /// `h` and `inc` are not among them, since other languages keep their keys and passwords in such files.
    private static let shaderExtensions: Set<String> = [
        "glsl", "frag", "vert", "comp", "geom", "tesc", "tese", "fs", "vs", "gs", "fsh", "vsh", "gsh", "glsli", "glslh",
        "glslinc", "glslf", "glslv", "shader",
    ]

    private var own: ReadScope

    /// `folder` is nil for a scene that has none, such as a built-in one.
    package init(around folder: String?) {
        own = ReadScope(folder: folder.map(Self.root))
    }

    /// The checkout that holds a folder, or else the folder itself.
    package static func root(of folder: String) -> String { checkout(holding: folder) ?? folder }

    /// The top of the nearest git checkout. A home folder that is kept in git is not one project, and does not count.
    package static func checkout(holding folder: String) -> String? {
        let home = Machine.variable("HOME").map(Files.canonical)
        return sequence(first: Files.canonical(folder), next: Path.folder)
            .prefix { $0 != "/" && $0 != home }
            .first { Files.exists(Path.join($0, ".git")) }
    }

    /// For a file or a folder that the user named.
    package mutating func allow(_ path: String) { own.allow(path) }

    package func contains(_ path: String) -> Bool { own.contains(path) }

    /// For a file whose text a message may quote. `otherNames` are the endings of Twinshade's own formats, which may
    /// also be read from outside. The message is the same whether the file exists or not.
    package func checkQuotable(_ path: String, otherNames: [String] = []) throws {
        let target = Files.canonical(path)
        if Self.isShader(target) || otherNames.contains(where: target.hasSuffix) || contains(target) { return }
        throw Diagnostic(
            .outsideFolder,
            "\(path) is outside the scene's project and has no shader's extension, such as .glsl; "
                + "to read it, name its folder with -I or --allow")
    }

    /// For a file that would go into an export, a copy, a golden or a report.
    package func checkShareable(_ path: String) throws {
        let target = Files.canonical(path)
        if Self.isShader(target) || contains(target) { return }
        throw Diagnostic(
            .outsideFolder,
            "\(path) is outside the scene's project, so it goes into no export, copy, golden or report; "
                + "if it should, name it or its folder, as in --allow \(target.shellQuoted)")
    }

    /// The path's links have been followed, since a link may have any name.
    package static func isShader(_ target: String) -> Bool { shaderExtensions.contains(Path.fileExtension(of: target)) }
}
