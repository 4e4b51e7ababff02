import Diagnostics
import JSON
import SceneLoading

extension Subcommand {
    static let check = Subcommand(
        name: "check", operands: "FILE…", summary: "Compile shaders or scenes without drawing them",
        details:
            "It needs no GL driver, and takes vertex and compute shaders too. Every file is checked; the exit status is 2 if any fails.",
        options: Option.scene + Option.headless, examples: ["waves.frag", "shaders/*.frag my-scene"]
    ) { arguments in
        let results = try arguments.operands.map { name in
            let request = try arguments.request(for: name)
            let diagnostics = request.diagnostics()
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
