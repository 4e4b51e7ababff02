import Diagnostics
import JSON
import SceneLoading

extension Subcommand {
    static let list = Subcommand(
        name: "list", operands: "", summary: "List the built-in scenes", options: [.json], examples: ["", "--json"]
    ) { arguments in
        let scenes = SceneNames.builtInNames.map { (name: $0, summary: SceneNames.summary(ofBuiltIn: $0)) }
        arguments.print(
            scenes.map { $0.name.padded(to: 14) + $0.summary }.joined(separator: "\n"),
            json: ["scenes": scenes.map { ["name": $0.name, "summary": $0.summary] as JSON }])
        return .success
    }
}
