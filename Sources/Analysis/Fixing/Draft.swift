// Tries fixes on a copy of the author's text, proves each on the engine, and writes those that hold.
import Diagnostics
import Dialects
import Platform
import SceneLoading
import SceneModel

/// Edits to a scene's files that have not been written.
package struct Draft: Sendable {
    private struct File {
        let path: String
        let saved: [UInt8]
        var edited: [UInt8]
    }

    /// By canonical path.
    private var files: [String: File] = [:]
    /// By the names that diagnostics use. A pass inside an export is a text, but not a file.
    private var texts: [String: (original: SourceFile, edited: SourceFile)] = [:]
    /// The edits of each fix, oldest first.
    private var history: [Patch] = []

    private let unsaved: @Sendable (String) -> [UInt8]?

    /// `unsaved` gives the text of a file that an editor holds. A draft of such a file cannot be written.
    package init(over unsaved: @escaping @Sendable (String) -> [UInt8]? = { _ in nil }) { self.unsaved = unsaved }

    package var isEmpty: Bool { history.isEmpty }
    package var paths: [String] { files.values.map(\.path).sorted() }

    package var diffs: [UnifiedDiff] {
        texts.sorted { $0.key < $1.key }.map { UnifiedDiff(name: $0, from: $1.original.bytes, to: $1.edited.bytes) }
    }

    /// Of whole files, in UTF-8, even where the edits lie inside an export's strings.
    package func fileDiffs() throws -> [UnifiedDiff] {
        try files.values.sorted { $0.path < $1.path }.map { file in
            let texts = try [file.saved, file.edited].map { try SourceFile(saved: $0, name: file.path).bytes }
            return UnifiedDiff(name: file.path, from: texts[0], to: texts[1])
        }
    }

    /// The scene as it would be with these edits.
    package func load(_ request: SceneRequest, isLenient: Bool = false) throws -> Scene {
        try Scene(request, files: newFiles(), isLenient: isLenient)
    }

    /// They read these edits in place of the disk.
    func newFiles() -> SourceFiles {
        SceneNames.newFiles { [files, unsaved] in
            (files.isEmpty ? nil : files[Files.canonical($0)]?.edited) ?? unsaved($0)
        }
    }

    /// Grows with each patch.
    var version: Int { history.count }

    /// The file on disk that holds a text of the scene.
    static func container(of text: SourceFile, in scene: Scene) -> SourceFile {
        let isInsideExport = !scene.files.paths.contains(text.name)
        return isInsideExport ? scene.files.sources[scene.imported.file] ?? text : text
    }

    /// `scene` is the one that this draft loads, and that the edits were made for.
    func applying(_ edits: Patch, to scene: Scene) throws -> Draft {
        var draft = self
        var byContainer: [String: (file: SourceFile, changes: [(Range<Int>, String)])] = [:]
        for (text, changes) in edits.byFile {
            let new = SourceFile(String(decoding: text.bytes.replacing(changes), as: UTF8.self), name: text.name)
            draft.texts[text.name] = (texts[text.name]?.original ?? text, new)
            let container = Self.container(of: text, in: scene)
            let literal = try container === text ? nil : ShadertoyJSON.literal(of: text.name, in: container)
            byContainer[container.name, default: (container, [])].changes += changes.map {
                literal?.edit($0, to: $1) ?? ($0, $1)
            }
        }
        for (file, changes) in byContainer.values {
            func encoded(_ text: [UInt8]) -> [UInt8] { file.encoding.encode(String(decoding: text, as: UTF8.self)) }
            let key = Files.canonical(file.name)
            let edited = encoded(file.bytes.replacing(changes.sorted { $0.0.lowerBound < $1.0.lowerBound }))
            draft.files[key] = File(path: file.name, saved: files[key]?.saved ?? encoded(file.bytes), edited: edited)
        }
        draft.history.append(edits)
        return draft
    }

    /// The line of the saved text that a place in the edited text comes from.
    package func originalPlace(of place: SourcePlace) -> SourcePlace {
        guard let (original, current) = texts[place.file] else { return place }
        guard let line = current.bytes(ofLine: place.line) else { return place }
        let offset: Int = originalOffset(of: max(line.startIndex, line.endIndex - 1), in: place.file)
        return SourcePlace(place.file, line: original.line(at: offset))
    }

    func originalOffset(of offset: Int, in file: String) -> Int {
        history.reversed().reduce(offset) { $1.origin(of: $0, in: file).range.lowerBound }
    }

    /// All the files or none.
    package func write() throws { try Replacement.make(replacements(from: \.saved, to: \.edited)) }

    /// Takes back `write`.
    package func undo() throws { try Replacement.make(replacements(from: \.edited, to: \.saved)) }

    private func replacements(from old: KeyPath<File, [UInt8]>, to new: KeyPath<File, [UInt8]>) -> [Replacement] {
        files.values.sorted { $0.path < $1.path }.map {
            Replacement($0.path, from: $0[keyPath: old], to: $0[keyPath: new])
        }
    }
}

extension [UInt8] {
    /// The changes are in order, and do not overlap.
    fileprivate func replacing(_ changes: [(Range<Int>, String)]) -> [UInt8] {
        var result = self
        for (range, text) in changes.reversed() { result.replaceSubrange(range, with: text.utf8) }
        return result
    }
}
