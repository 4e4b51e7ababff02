import Diagnostics

/// Paths as text. Nothing here touches the disk.
///
/// The system splits a path at the byte `/`, so this works on scalars: a `Character` may join a slash to its neighbour.
package enum Path {
    package static func isAbsolute(_ path: String) -> Bool { path.unicodeScalars.first == "/" }

    package static func components(of path: String) -> [String] {
        path.unicodeScalars.split(separator: "/").map(String.init)
    }

    /// Empty for a bare name.
    package static func folder(of path: String) -> String {
        let scalars = withoutFinalSlash(path).unicodeScalars
        guard let slash = scalars.lastIndex(of: "/") else { return "" }
        return slash == scalars.startIndex ? "/" : String(scalars[..<slash])
    }

    package static func name(of path: String) -> String { components(of: path).last ?? path }

    /// In lower case, without the dot.
    package static func fileExtension(of path: String) -> String {
        let name = name(of: path).unicodeScalars
        return name.lastIndex(of: ".").map { String(name[$0...].dropFirst()).lowercased() } ?? ""
    }

    package static func stem(of path: String) -> String {
        let name = name(of: path).unicodeScalars
        return String(name[..<(name.lastIndex(of: ".") ?? name.endIndex)])
    }

    /// `path` as seen from `folder`.
    package static func join(_ folder: String, _ path: String) -> String {
        if isAbsolute(path) || folder.isEmpty { return path }
        return (folder == "/" ? "" : withoutFinalSlash(folder)) + "/" + path
    }

    /// With `.` and `..` folded away, which is the same file only where no folder is a link.
    package static func normalized(_ path: String) -> String {
        var parts: [String] = []
        for part in components(of: path) where part != "." {
            if part == "..", let last = parts.last, last != ".." { parts.removeLast() } else { parts.append(part) }
        }
        return (isAbsolute(path) ? "/" : "") + parts.joined(separator: "/")
    }

    /// Whether `path` is `folder` or lies under it, byte for byte. Both are absolute and normalized.
    package static func isInside(_ path: String, folder: String) -> Bool {
        components(of: path).starts(with: components(of: folder)) { $0.utf8.elementsEqual($1.utf8) }
    }

    /// As a URI spells it.
    package static func escaping(_ path: String) -> String {
        let bytes = path.systemText.dropLast().map(UInt8.init(bitPattern:))
        return bytes.map { byte in
            let character = Character(Unicode.Scalar(byte))
            let isPlain = character.isASCII && (character.isLetter || character.isNumber || "/-._~".contains(character))
            return isPlain ? String(character) : (byte < 16 ? "%0" : "%") + String(byte, radix: 16, uppercase: true)
        }.joined()
    }

    package static func unescaping(_ written: String) -> String {
        let pieces = written.utf8.split(separator: UInt8(ascii: "%"), omittingEmptySubsequences: false)
        let rest = pieces.dropFirst().flatMap { piece in
            UInt8(String(decoding: piece.prefix(2), as: UTF8.self), radix: 16).map { [$0] + piece.dropFirst(2) } ?? [
                UInt8(ascii: "%")
            ] + piece
        }
        return String(systemBytes: pieces[0] + rest)
    }

    private static func withoutFinalSlash(_ path: String) -> String {
        var scalars = path.unicodeScalars
        while scalars.count > 1, scalars.last == "/" { scalars.removeLast() }
        return String(scalars)
    }
}
