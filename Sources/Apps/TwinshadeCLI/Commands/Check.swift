import Diagnostics
import JSON
import SceneLoading
import SceneModel

extension Subcommand {
    static let check = Subcommand(
        name: "check", operands: "FILE…", summary: "Compile shaders or scenes without drawing them",
        details:
            "It needs no GL driver, and takes vertex and compute shaders too. Every file is checked; the exit status is 2 if any fails.",
        options: [.targets] + Option.scene + Option.headless,
        examples: ["waves.frag", "shaders/*.frag my-scene", "waves.frag --target webgl1,phone"]
    ) { arguments in
        let targets = try arguments.targets()
        let results = try arguments.operands.map { name in
            let each = try targets.map { try arguments.request(for: name, on: $0).diagnostics() }
            let refusing = zip(targets, each).filter { $1.contains { $0.severity == .error } }.map(\.0.rawValue)
            let diagnostics = each.flatMap(\.self).uniqued
            diagnostics.forEach(Console.report)
            return (name: name, refusing: refusing, diagnostics: diagnostics)
        }
        let isOK = results.allSatisfy(\.refusing.isEmpty)
        let lines = results.map { name, refusing, _ in
            let failure = targets == [.desktop] ? "failed" : "failed for " + refusing.joined(separator: ", ")
            return "\(name): \(refusing.isEmpty ? "ok" : failure)"
        }
        let files = results.map { name, refusing, diagnostics -> JSON in
            [
                "file": name, "ok": refusing.isEmpty, "diagnostics": diagnostics,
                "refused_by": arguments.has(.targets) ? refusing : nil,
            ]
        }
        arguments.print(lines.joined(separator: "\n"), json: ["ok": isOK, "files": files])
        return isOK ? .success : .failure
    }
}
