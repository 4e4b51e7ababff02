import SceneModel

/// A GL Transition: `vec4 transition(vec2 uv)`, from the input `from` to the input `to`.
struct TransitionDialect {
    /// Each picture is cropped to cover the frame.
    private static let head = """
        uniform sampler2D ts_from, ts_to; uniform float ts_ratio; in vec2 ts_uv;
        vec4 ts_cover(sampler2D image, vec2 uv) {
            vec2 size = vec2(textureSize(image, 0));
            float stretch = ts_ratio * size.y / size.x;
            return textureLod(image, 0.5 + (uv - 0.5) * min(vec2(stretch, 1.0 / stretch), 1.0), 0.0);
        }
        vec4 getFromColor(vec2 uv) { return ts_cover(ts_from, uv); }
        vec4 getToColor(vec2 uv) { return ts_cover(ts_to, uv); }
        """

    let importer: Importer

    func read(_ source: SourceFile) throws {
        let code = try importer.preprocess(source, defines: Importer.esDefines)
        let declared = SemanticModel(code.tree).globalNames
        let head =
            Importer.highPrecision + Self.head
            + ["progress", "ratio"].filter { !declared.contains($0) }.map { "uniform float \($0);" }.joined()
        let tokens =
            source.host(head).tokens + code.output
            + source.host("void main() { gl_FragColor = transition(ts_uv); }").tokens
        let fragment = try importer.compile(tokens, stage: .fragment, file: source.name, directives: code.directives)
        var pass = try importer.fullScreenPass("main", running: fragment)
        for (index, name) in ["from", "to"].enumerated() {
            importer.graph.inputs.append(Input(name, source: .standIn(.photo(variant: index))))
            pass.reads["ts_" + name] = Read(.input(name))
        }
        var duration = Parameter(
            declared.contains("duration") ? "transition_duration" : "duration", type: .float, default: [1])
        (duration.range, duration.summary) = (1e-6...1e9, "Seconds; a recording sets it to its own length")
        importer.graph.parameters.append(duration)
        importer.graph.durationParameter = duration.name
        importer.bindInputs(of: &pass, sampling: Sampling())
        try importer.add(pass) { uniform in
            switch uniform.name {
            case "progress":
                .computed([
                    .apply(.clamp, [.host(.time) / .parameter(duration.name, component: 0), .number(0), .number(1)])
                ])
            case "ratio", "ts_ratio": .computed([.host(.width) / .host(.height)])
            default: nil
            }
        }
    }
}
