import Diagnostics
import Platform

/// Every file that a scene reads goes through here, so that a reload knows what to watch, even after a failure.
package final class SourceFiles {
    /// Files on disk with their stamps when they were read; nil for one that was missing.
    package private(set) var dependencies: [String: Files.Stamp?] = [:]
    /// Every path that was read, embedded ones too.
    package private(set) var paths: Set<String> = []
    /// By the names that diagnostics give them.
    package private(set) var sources: [String: SourceFile] = [:]
    /// As their `#include` lines spell them.
    package internal(set) var missingIncludes: Set<String> = []
    /// Nil if any file may be read.
    package var scope: ReadScope?
    /// Nil if no file is a stranger's, as for Twinshade's own code.
    package var project: Project?
    /// Whether what is read will go into an export, a golden or a report.
    package var areShared = false
    /// Where an include is looked for, in order, if it is not beside the file that names it.
    package var includeFolders: [String] = []
    private let embedded: (String) -> [UInt8]?

    /// `embedded` is asked for each path before the disk is.
    package init(embedded: @escaping (String) -> [UInt8]? = { _ in nil }) { self.embedded = embedded }

    /// A file outside the scope counts as there, so that reading it is refused and nothing is learnt of it.
    package func exists(_ path: String) -> Bool {
        if embedded(path) != nil || scope?.contains(path) == false { return true }
        note(path)
        return Files.exists(path) && !Files.isFolder(path)
    }

    package func bytes(_ path: String, limit: Int) throws -> [UInt8] {
        paths.insert(path)
        if let bytes = embedded(path) { return bytes }
        try checkAccess(to: path)
        note(path)
        return try Files.read(path, limit: limit)
    }

    /// For a file that a captured shader came from. It may lie outside the project, so the caller sees to what is shown of it.
    package func bytes(ofOrigin path: String) throws -> [UInt8] {
        let wereShared: Bool = exchange(&areShared, with: false)
        defer { areShared = wereShared }
        return try bytes(path, limit: Limits.sourceBytes)
    }

    /// For a file that another program will read. Returns the path, once it is known to be a regular file.
    package func streamed(_ path: String) throws -> String {
        paths.insert(path)
        note(path)
        _ = try head(of: path, count: 0)
        return path
    }

    package func head(of path: String, count: Int) throws -> [UInt8] {
        if let bytes = embedded(path) { return bytes }
        try checkAccess(to: path)
        return try Files.read(path, limit: .max, stoppingAfter: count)
    }

    package func checkAccess(to path: String) throws {
        try scope?.check(path)
        if areShared { try project?.checkShareable(path) }
    }

    /// The line as the author wrote it.
    package func line(at place: SourcePlace) -> String? {
        sources[place.file]?.bytes(ofLine: place.line).map { String(decoding: $0, as: UTF8.self) }
    }

    /// Text, which messages may quote.
    package func source(_ path: String) throws -> SourceFile {
        if let known = sources[path] { return known }
        try project?.checkQuotable(path, otherNames: ["/scene.json", ".recipe"])
        return try register(SourceFile(saved: bytes(path, limit: Limits.sourceBytes), name: path))
    }

    /// For text that is not a file of its own.
    package func register(_ source: SourceFile) -> SourceFile {
        sources[source.name] = source
        return source
    }

    /// A path written in `file`, with its `..` folded away where that leads to the same file.
    package func resolve(_ written: String, from file: String) -> String {
        let name = written.replacing("\\", with: "/")
        var path = Path.join(Path.folder(of: file), name)
        // A Latin-1 file has been decoded by now, while the name on disk still has its bytes.
        if !Files.exists(path), name.unicodeScalars.allSatisfy({ $0.value < 256 }) {
            let latin1 = Path.join(
                Path.folder(of: file), String(systemBytes: name.unicodeScalars.map { UInt8($0.value) }))
            if Files.exists(latin1) { path = latin1 }
        }
        let tidy = Path.normalized(path)
        return !Files.exists(path) || Files.resolved(tidy) == Files.resolved(path) ? tidy : path
    }

    private func note(_ path: String) {
        if dependencies[path] == nil { dependencies[path] = .some(Files.stamp(path)) }
    }
}
