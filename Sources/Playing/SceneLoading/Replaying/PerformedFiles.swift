import Diagnostics
import JSON
import Media
import Platform
import SceneModel

/// The fingerprints of a scene's files as they were performed, which tell whether a replay has the same ones.
package struct PerformedFiles: Sendable {
    /// A picture, a video or a sound is known by its size and this much of its start, so that a reload does not wait.
    private static let headBytes = 1 << 20

    /// By name: each version in turn, with the moment from which it played.
    private var versions: [String: [(at: Double, fingerprint: String)]] = [:]

    /// The value of a line's `files`.
    package static func json(of scene: Scene) -> JSON {
        let prints = fingerprints(of: scene.files, around: scene.imported.file)
        return JSON(.object(prints.map { ($0.name, $0.fingerprint.json) }))
    }

    /// Names start from the scene's folder, so that a log moves with its scene and tells nothing of the disk.
    private static func fingerprints(of files: SourceFiles, around main: String, except log: String? = nil) -> [(
        name: String, path: String, fingerprint: String
    )] {
        func components(_ path: String) -> [String] { Path.components(of: Files.canonical(path)) }
        let home: [String] = components(main).dropLast()
        return files.paths.sorted().filter { $0 != log }.compactMap { path in
            var fingerprint = Fingerprint()
            if let source = files.sources[path] {
                fingerprint = fingerprint.adding(source.text)
            } else if let head = try? files.head(of: path, count: headBytes) {
                fingerprint = fingerprint.adding(head).adding("\(Files.size(path) ?? 0)")
            } else {
                return nil
            }
            let parts: [String] = components(path)
            let shared: Int = zip(parts, home).prefix { $0 == $1 }.count
            let name: [String] = shared == home.count ? Array(parts[shared...]) : [".."] + parts.suffix(1)
            return (name.joined(separator: "/"), path, fingerprint.description)
        }
    }

    mutating func read(_ json: JSON, at clock: Double) throws {
        for (name, fingerprint) in try json.asMembers() {
            versions[name, default: []].append((clock, try fingerprint.asString()))
        }
    }

    /// A log that has no fingerprints gives none. `main` is the scene's own file.
    func warnings(for files: SourceFiles, around main: String, log: String) -> [Diagnostic] {
        guard !versions.isEmpty else { return [] }
        let now = Self.fingerprints(of: files, around: main, except: log)
        return now.compactMap { name, path, fingerprint in
            let namesakes: [String] = now.filter { $0.name == name }.map(\.fingerprint)
            let message: String
            if versions.values.contains(where: { $0.contains { $0.fingerprint == fingerprint } }) {
                guard let other = versions[name]?.first(where: { !namesakes.contains($0.fingerprint) }) else {
                    return nil
                }
                message = "another version of this file was performed from \(other.at.significant(6)) s"
            } else if versions[name] != nil || path == main {
                message = "this is not the file that was performed"
            } else {
                return nil
            }
            return Diagnostic(
                .performanceStale, message + ", so the replay may look different", at: SourcePlace(path),
                severity: .warning)
        }
    }
}
