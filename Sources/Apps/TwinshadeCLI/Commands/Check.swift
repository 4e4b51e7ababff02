import Diagnostics
import JSON
import SceneLoading

extension Subcommand {
    static let check = Subcommand(
        name: "check", operands: "FILE…", summary: "Compile shaders or scenes without drawing them",
        details: "It needs no GL driver. Every file is checked; the exit status is 2 if any fails.",
        options: Option.scene + Option.headless, examples: ["waves.frag", "shaders/*.frag my-scene"]
    ) { arguments in
        let results = try arguments.operands.map { name in
            let request = try arguments.request(for: name)
            var diagnostics: [Diagnostic]
            do { diagnostics = try Scene(request).warnings } catch { diagnostics = [Diagnostic(error)] }
            diagnostics.forEach(Console.report)
            return (name: name, isOK: !diagnostics.contains { $0.severity == .error }, diagnostics: diagnostics)
        }
        let isOK = results.allSatisfy(\.isOK)
        arguments.print(
            results.map { "\($0.name): \($0.isOK ? "ok" : "failed")" }.joined(separator: "\n"),
            json: [
                "ok": isOK,
                "files": results.map { ["file": $0.name, "ok": $0.isOK, "diagnostics": $0.diagnostics] as JSON },
            ])
        return isOK ? .success : .failure
    }
}
