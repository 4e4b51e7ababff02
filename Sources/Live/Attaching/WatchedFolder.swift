import Diagnostics
import GLSLOrigins
import Glibc
import Platform

/// The text files under the user's folders, any of which a shader may have come from.
final class WatchedFolder {
    /// Of the kernel's watches, which all of a user's programs share.
    private static let mostFolders: Int = 2000
    private static let mostOpenings: Int = 64
    /// A file that has none of these, and that the program has not opened, is not searched.
    private static let signsOfGLSL: [String] = ["vec2", "vec3", "vec4", "gl_"]

    private struct Entry {
        /// As it was when the program started, and as it is.
        let first: OriginFile
        var latest: OriginFile
        var stamp: Files.Stamp?
    }

    private var entries: [String: Entry] = [:]
    /// The nearest first.
    private var paths: [String] = []
    /// Those that have been opened since the program started, each with its places among all openings.
    private var opened: [String: ArraySlice<Int>] = [:]
    private var openings: Int = 0
    private var folders: [Int32: String] = [:]
    private let notices: Int32 = inotify_init1(Int32(IN_NONBLOCK | IN_CLOEXEC))
    private(set) var warning: Diagnostic?

    /// Read before the program starts, so that what it opens can be told from what is only alike.
    init(_ roots: [String]) {
        var waiting: ArraySlice<String> = roots.map(Path.normalized)[...]
        var (listed, budget, count): ([String], Int, Int) = ([], Limits.watchedBytes, 0)
        while let folder = waiting.popFirst() {
            listed.append(folder)
            for name in Files.names(in: folder) where !name.hasPrefix(".") && name != "node_modules" {
                let path: String = Path.join(folder, name)
                count += 1
                if !Files.isFolder(path) {
                    budget -= add(path, isOpened: false)
                } else if !Files.isLink(path), !Self.isCapture(path) {
                    waiting.append(path)
                }
            }
            guard budget < 0 || count > Limits.searchedFiles, let next = waiting.first else { continue }
            warn("there are too many files to search them all", from: next)
            break
        }
        if warning == nil, listed.count > Self.mostFolders {
            warn("there are too many folders to see which files the program opens", from: listed[Self.mostFolders])
        }
        for folder in listed.prefix(Self.mostFolders) {
            folders[inotify_add_watch(notices, (folder.isEmpty ? "." : folder).systemText, UInt32(IN_OPEN))] = folder
        }
    }

    deinit { close(notices) }

    private func warn(_ problem: String, from folder: String) {
        let message: String = problem + ", from this folder on; name the shaders' folder with --watch"
        warning = Diagnostic(.cannotWatch, message, at: SourcePlace(folder), severity: .warning)
    }

    /// Shaders, and the other files that some shader came from, with their stamps when they were last read.
    func stamps(including origins: Set<String>) -> [String: Files.Stamp?] {
        entries.filter { $0.value.latest.isShader || origins.contains($0.key) }.mapValues(\.stamp)
    }

    func latest(_ path: String) -> OriginFile? { entries[path]?.latest }

    /// Reads again those of these files that have changed. One that is missing for the moment stays as it was.
    func refresh(_ paths: some Sequence<String>) -> [(old: OriginFile, new: Result<OriginFile, any Error>)] {
        paths.sorted().compactMap { path in
            guard case let stamp = Files.stamp(path), let old = entries[path], stamp != old.stamp else { return nil }
            entries[path]?.stamp = stamp
            guard stamp != nil else { return nil }
            let new = Result { try OriginFile(saved: Files.read(path, limit: Limits.sourceBytes), path: path) }
            guard case .success(let file) = new else { return (old.latest, new) }
            entries[path]?.latest = file
            return file.bytes == old.latest.bytes ? nil : (old.latest, new)
        }
    }

    /// Of two files that are the same, it takes the one with the earliest opening that no earlier shader accounts for.
    func trace(_ text: [UInt8]) -> TracedShader {
        noteOpenedFiles()
        func rank(_ path: String) -> Int { opened[path]?.first ?? .max }
        let candidates = paths.sorted { rank($0) < rank($1) }.flatMap { path -> [(file: OriginFile, wasOpened: Bool)] in
            guard let entry = entries[path] else { return [] }
            return ([entry.latest] + (entry.first === entry.latest ? [] : [entry.first])).map {
                ($0, opened[path] != nil)
            }
        }
        let shader = TracedShader(text, among: candidates)
        for path in Set(shader.excerpts.map(\.path)) { _ = opened[path]?.popFirst() }
        return shader
    }

    /// Those that the program has opened, which it may have done to read them anew.
    var openedPaths: [String] { Array(opened.keys) }

    /// Returns how many bytes were read.
    @discardableResult
    private func add(_ path: String, isOpened: Bool) -> Int {
        let (stamp, headBytes) = (Files.stamp(path), 512)
        guard entries[path] == nil,
            let head = try? Files.read(path, limit: Limits.watchedFileBytes, stoppingAfter: headBytes),
            !head.contains(0) || Project.isShader(path),
            let bytes = try? Files.read(path, limit: Limits.watchedFileBytes)
        else { return 0 }
        let isShort: Bool = bytes.count < 1 << 16
        let mayBeGLSL: Bool =
            Project.isShader(path) || (isOpened && isShort)
            || Self.signsOfGLSL.contains { bytes.firstIndex(ofText: $0) != nil }
        if mayBeGLSL, let file = try? OriginFile(saved: bytes, path: path) {
            entries[path] = Entry(first: file, latest: file, stamp: stamp)
            paths.append(path)
        }
        return bytes.count
    }

    private func noteOpenedFiles() {
        for event in FileWatcher.events(from: notices) where event.mask & UInt32(IN_ISDIR) == 0 && !event.name.isEmpty {
            guard let path = folders[event.watch].map({ Path.join($0, event.name) }) else { continue }
            if opened[path] == nil { add(path, isOpened: true) }
            openings += 1
            // A program may open a file for ever, as it plays it.
            if opened[path]?.count ?? 0 < Self.mostOpenings { opened[path, default: []].append(openings) }
        }
    }

    /// A capture has copies of the very shaders that are looked for.
    private static func isCapture(_ folder: String) -> Bool {
        (try? Files.read(Path.join(folder, "scene.json"), limit: .max, stoppingAfter: 256))?.firstIndex(
            ofText: "\"capture\"") != nil
    }
}
