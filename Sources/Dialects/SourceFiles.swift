import Diagnostics
import Platform

/// Every file that a scene reads goes through here, so that a reload knows what to watch, even after a failure.
package final class SourceFiles {
    /// Files on disk with their stamps when they were read; nil for one that was missing.
    package private(set) var dependencies: [String: Files.Stamp?] = [:]
    /// Every path that was read, embedded ones too.
    package private(set) var paths: Set<String> = []
    /// Shader text by the name that diagnostics give it.
    package private(set) var texts: [String: String] = [:]
    private let embedded: (String) -> [UInt8]?

    /// `embedded` is asked for each path before the disk is.
    package init(embedded: @escaping (String) -> [UInt8]? = { _ in nil }) { self.embedded = embedded }

    package func exists(_ path: String) -> Bool {
        if embedded(path) != nil { return true }
        note(path)
        return Files.exists(path) && !Files.isFolder(path)
    }

    package func bytes(_ path: String, limit: Int) throws -> [UInt8] {
        paths.insert(path)
        if let bytes = embedded(path) { return bytes }
        note(path)
        return try Files.read(path, limit: limit)
    }

    /// For a file that another program will read. Returns the path, once it is known to be a regular file.
    package func streamed(_ path: String) throws -> String {
        paths.insert(path)
        note(path)
        _ = try head(of: path, count: 0)
        return path
    }

    package func head(of path: String, count: Int) throws -> [UInt8] {
        try embedded(path) ?? Files.read(path, limit: .max, stoppingAfter: count)
    }

    /// The line as the author wrote it.
    package func line(at place: SourcePlace) -> Substring? {
        texts[place.file]?.lines.dropFirst(max(0, place.line - 1)).first
    }

    func text(_ path: String) throws -> SourceText {
        if let text = texts[path] { return SourceText(text, name: path) }
        return register(try String(savedText: bytes(path, limit: Limits.sourceBytes), from: path), as: path)
    }

    /// For text that is not a file of its own.
    func register(_ text: String, as name: String) -> SourceText {
        texts[name] = text
        return SourceText(text, name: name)
    }

    /// A path written in `file`, with its `..` folded away where that leads to the same file.
    func resolve(_ written: String, from file: String) -> String {
        let path = Path.join(Path.folder(of: file), written.replacing("\\", with: "/"))
        let tidy = Path.normalized(path)
        return !Files.exists(path) || Files.resolved(tidy) == Files.resolved(path) ? tidy : path
    }

    private func note(_ path: String) {
        if dependencies[path] == nil { dependencies[path] = .some(Files.stamp(path)) }
    }
}

struct SourceText {
    var text: String
    var name: String
    /// Text that an importer adds has no lines of its own: its errors go to the author's file as a whole.
    var isHostText = false

    init(_ text: String, name: String) {
        self.text = text
        self.name = name
    }

    /// Importer's text that goes with this file.
    func host(_ text: String) -> SourceText {
        var source = SourceText(text, name: name)
        source.isHostText = true
        return source
    }
}
