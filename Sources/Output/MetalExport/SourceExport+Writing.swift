import Diagnostics
import Media
import Platform
import Recording

extension SourceExport {
    /// Lists what the last export wrote, as a hash and a path on each line. Only those files may be replaced,
    /// and only while they have that hash.
    private static let record = ".twinshade-export"

    /// Replaces an earlier export and leaves every other file alone. Nothing changes until all has been written.
    package func write(to folder: String, sparing inputs: [String]) throws {
        guard !Files.exists(folder) || Files.isFolder(folder) else {
            throw Diagnostic(.badOutput, "this export is a folder, and a file is in its way", at: SourcePlace(folder))
        }
        let output = OutputFolder(folder)
        let read = Set(inputs.filter(Files.exists).map(Files.canonical))
        let earlier = try Self.earlierFiles(in: folder)
        let names = files.keys.sorted()
        for name in names + [Self.record] {
            let path = Path.join(folder, name)
            guard !read.contains(Files.canonical(path)) else { throw Diagnostic.wouldLose(path) }
            guard (try? output.check(path)) != nil else {
                throw Diagnostic(
                    .outsideFolder, "nothing is written here, because it leads to \(Files.canonical(path))",
                    at: SourcePlace(path))
            }
            guard name != Self.record, Files.exists(path) else { continue }
            guard let written = earlier[name] else {
                throw Diagnostic(
                    .exists, "the last export did not write this file, and it would be lost; choose another folder",
                    at: SourcePlace(path))
            }
            guard [written, Self.hash(files[name]!)].contains(Self.hash(ofFile: path)) else {
                let message =
                    "this file has been edited since it was exported, and the edit would be lost; "
                    + "move or delete it, or choose another folder"
                throw Diagnostic(.exists, message, at: SourcePlace(path))
            }
        }
        let list = names.map { "\(Self.hash(files[$0]!)) \($0)\n" }.joined()
        let pending = try ([(Self.record, Array(list.utf8))] + names.map { ($0, files[$0]!) }).map { name, bytes in
            let file = try PendingFile(Path.join(folder, name))
            try bytes.withUnsafeBytes { try file.write($0) }
            return file
        }
        for file in pending { try file.commit() }
        // A source that is left over would still be compiled. One that has been edited since is the user's.
        for (name, hash) in earlier where files[name] == nil {
            let path = Path.join(folder, name)
            guard (try? output.check(path)) != nil, !read.contains(Files.canonical(path)) else { continue }
            if Self.hash(ofFile: path) == hash { output.remove(path) }
        }
    }

    /// Hashes by path.
    private static func earlierFiles(in folder: String) throws -> [String: String] {
        let path = Path.join(folder, record)
        guard Files.exists(path), !Files.isSpecial(path) else { return [:] }
        let entries = try Files.text(path).lines.compactMap { String($0).splitting(at: " ") }
        return Dictionary(entries.map { ($0.after, $0.before) }) { first, _ in first }
    }

    private static func hash(ofFile path: String) -> String? {
        (try? Files.read(path, limit: Limits.imageFileBytes)).map(hash)
    }

    private static func hash(_ bytes: [UInt8]) -> String { Fingerprint().adding(bytes).description }
}
