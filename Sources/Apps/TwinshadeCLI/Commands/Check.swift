import Diagnostics
import Dialects
import JSON
import Platform
import SceneLoading
import SceneModel

extension Subcommand {
    static let check = Subcommand(
        name: "check", operands: "FILE…", summary: "Compile shaders or scenes without drawing them",
        details:
            """
            It needs no GL driver. It takes folders and shaders of any stage, and links the stages that share a name.
            Every file is checked; the exit status is 2 if any fails.
            """,
        options: [.targets] + Option.scene + Option.headless,
        examples: ["waves.frag", "shaders/ my-scene", "waves.frag --target webgl1,phone"]
    ) { arguments in
        let targets = try arguments.targets()
        let list = try SceneList(arguments.operands, ofAnyStage: true)
        let requests = try list.entries.map { entry in
            try targets.map { try arguments.request(for: entry.name, on: $0) }
        }
        let includes = IncludeDetector(among: requests.map { $0[0] })
        let found: [[[Diagnostic]]] = parallelMap(count: requests.count, grain: 1) {
            requests[$0].map { $0.diagnostics() }
        }
        var reported: Set<Diagnostic> = []
        let results = zip(list.entries, found).compactMap {
            entry, each -> (name: String, refusing: [String], diagnostics: [Diagnostic])? in
            let refusing = zip(targets, each).filter { $1.contains { $0.severity == .error } }.map(\.0.rawValue)
            let diagnostics = each.flatMap(\.self).uniqued
            if entry.wasFound, StageName(entry.name)?.partners(where: Files.exists).isEmpty != false,
                let error = diagnostics.first(where: { $0.severity == .error }),
                includes.isInclude(entry.name, failingWith: error)
            {
                return nil
            }
            diagnostics.filter { reported.insert($0).inserted }.forEach(Console.report)
            return (entry.name, refusing, diagnostics)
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
