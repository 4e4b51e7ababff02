// roundtrip FOLDER…: parses and checks every shader and Shadertoy export under the folders, and prints each back.
// It exits 1 unless every one gives its own bytes again.
import Diagnostics
import GLSLSemantics
import GLSLSyntax
import Glibc
import JSON
import Platform

@main
enum Roundtrip {
    struct Outcome {
        let path: String
        var sources = 0
        var bytes = 0
        var seconds = 0.0
        var isLossless = true
        var firstError: Diagnostic?
    }

    static func main() {
        let paths = CommandLine.arguments.dropFirst().flatMap(files)
        let outcomes = parallelMap(count: paths.count, grain: 8) { examine(paths[$0]) }
        for outcome in outcomes {
            if !outcome.isLossless { print("\(outcome.path): does not print back") }
            if let error = outcome.firstError { print(error) }
        }
        let megabytes = Double(outcomes.reduce(0) { $0 + $1.bytes }) / 1e6
        let seconds = outcomes.reduce(0) { $0 + $1.seconds }
        print(
            "\(outcomes.count) files, with \(outcomes.reduce(0) { $0 + $1.sources }) sources of \(megabytes.fixed(0)) MB"
        )
        print(
            "print back: \(outcomes.count(where: \.isLossless)); with an error: \(outcomes.count { $0.firstError != nil })"
        )
        if let slowest = outcomes.max(by: { $0.seconds < $1.seconds }) {
            print("\(seconds.fixed(0)) s in all, and at most \(slowest.seconds.fixed(2)) s, for \(slowest.path)")
        }
        exit(!outcomes.isEmpty && outcomes.allSatisfy(\.isLossless) ? 0 : 1)
    }

    static func files(under path: String) -> [String] {
        if Files.isFolder(path) { return Files.names(in: path).flatMap { files(under: Path.join(path, $0)) } }
        return ["json", "frag", "vert", "comp", "glsl", "fs", "vs", "fsh"].contains(Path.fileExtension(of: path))
            ? [path] : []
    }

    static func examine(_ path: String) -> Outcome {
        var outcome = Outcome(path: path)
        let start = Machine.now
        do {
            for unit in try units(in: path) {
                var preprocessor = Preprocessor(files: SourceFiles(), defines: ["GL_ES": "1", "HW_PERFORMANCE": "1"]) {
                    _ in true
                }
                for (source, _) in unit { preprocessor.run(source) }
                let tree = SemanticModel(preprocessor.tree).tree
                if !unit.allSatisfy({ tree.savedBytes(of: $0.source) == $0.saved }) { outcome.isLossless = false }
                outcome.firstError = outcome.firstError ?? preprocessor.errors.first ?? tree.errors.first?.diagnostic
                outcome.sources += 1
                outcome.bytes += unit[unit.count - 1].saved.count
            }
        } catch {
            outcome.isLossless = false
            outcome.firstError = Diagnostic(error)
        }
        outcome.seconds = Machine.now - start
        return outcome
    }

    /// The sources that are compiled together: a file, or a pass after any Common tab.
    static func units(in path: String) throws -> [[(source: SourceFile, saved: [UInt8])]] {
        guard Path.fileExtension(of: path) == "json" else {
            let bytes = try Files.read(path, limit: Limits.sourceBytes)
            return [[(try SourceFile(saved: bytes, name: path), bytes)]]
        }
        let root = try JSON(parsing: Files.text(path), at: SourcePlace(path))
        let passes = ((root["Shader"] ?? root)["renderpass"]?.array ?? []).map { pass in
            let code = pass["code"]?.string ?? ""
            let type = pass["type"]?.string ?? "image"
            return (isCommon: type == "common", code: (SourceFile(code, name: "\(path)#\(type)"), Array(code.utf8)))
        }
        let common = passes.filter(\.isCommon).map(\.code)
        return passes.map { $0.isCommon ? [$0.code] : common + [$0.code] }
    }
}
