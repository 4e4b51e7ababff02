import Diagnostics
import SceneModel

extension Scene {
    /// The values that differ from the scene's defaults, as `--set` takes them.
    package var settings: Presets.Values {
        let taken = Set(graph.parameters.map(\.name)).subtracting(imported.graph.parameters.map(\.name))
        return graph.parameters.filter { parameters[$0.name] != $0.defaultValue || taken.contains($0.name) }
            .filter { !Graph.isHidden($0.name) }.map { ($0.name, $0.text(of: parameters[$0.name]!)) }
    }

    /// A shell command that runs `verb` on this scene as it stands, at the timeline's first frame.
    package func command(_ verb: String, at timeline: Timeline, adding more: [String] = []) -> String {
        var words = [
            "twinshade", verb, request.name.hasPrefix("-") ? "./" + request.name : request.name, "--size",
            timeline.size.description,
        ]
        if timeline.start != 0 { words += ["--time", timeline.start.compact] }
        if timeline.fps != 60 { words += ["--fps", timeline.fps.compact] }
        words += settings.flatMap { ["--set", "\($0)=\($1)"] } + keyframes.arguments.flatMap { ["--key", $0] }
        words += request.options.inputs.flatMap { ["--input", "\($0)=\($1)"] }
        if let dialect = request.options.dialect { words += ["--dialect", dialect.rawValue] }
        if let folder = request.options.mediaFolder { words += ["--media", folder] }
        return (words + more).map(\.shellQuoted).joined(separator: " ")
    }
}
