import Diagnostics
import JSON
import SceneLoading

private let from = Option("from", "SCENE", help: "the scene to copy (a starter shader)")

extension Subcommand {
    static let new = Subcommand(
        name: "new", operands: "DIR", summary: "Make an editable scene folder",
        options: [from, .media, .include, .allow, .confine, .confineTo, .json],
        examples: ["mine", "my-julia --from julia", "clouds --from shadertoy-export.json"]
    ) { arguments in
        let folder = arguments.operands[0]
        let copy = try arguments[from].map { try SceneCopy(of: Scene(arguments.request(for: $0))) } ?? SceneCopy()
        try copy.write(to: folder)
        copy.warnings.forEach(Console.report)
        let names = copy.files.keys.sorted()
        let path = SceneNames.builtInNames.contains(folder) ? "./" + folder : folder
        arguments.print(
            "wrote \(names.joined(separator: ", ")) in \(folder)\nnext: twinshade run \(path.shellQuoted)",
            json: ["folder": folder, "files": names])
        return .success
    }
}
