import Diagnostics
import SceneModel

/// A fragment shader for Flutter. An app sets its uniforms by position, so here the usual ones are known by their names.
struct FlutterDialect {
    private static let header = "flutter/runtime_effect.glsl"

    /// Flutter counts from the top left.
    private static let head = """
        uniform float ts_height;
        vec4 ts_FragCoord() { return vec4(gl_FragCoord.x, ts_height - gl_FragCoord.y, gl_FragCoord.zw); }
        vec2 FlutterFragCoord() { return ts_FragCoord().xy; }
        """

    let importer: Importer

    /// Its header may be named only in an include.
    static func isWanted(by files: SourceFiles) -> Bool { files.missingIncludes.contains(header) }

    func read(_ source: SourceFile) throws {
        var code = importer.preprocessor(defines: [:])
        code.suppliedIncludes = [Self.header]
        try code.read([source])
        let model = SemanticModel(code.tree)
        var rewrite = Rewrite(model, file: source.name)
        rewrite.declare(Importer.highPrecision + Self.head)
        rewrite.replace(variable: "gl_FragCoord", with: "ts_FragCoord()")
        // Flutter works in premultiplied alpha, and Twinshade in straight.
        let colour = model.globals(qualifiedBy: "out").first?.name ?? "gl_FragColor"
        rewrite.wrapMain(after: "if (\(colour).a > 0.0) \(colour).rgb /= min(\(colour).a, 1.0);")
        let fragment = try importer.compile(rewrite.tokens, stage: .fragment, file: source.name)
        var pass = try importer.fullScreenPass("main", running: fragment)
        // As `setImageSampler` has it by default: FilterQuality.none, and clamped.
        importer.bindInputs(of: &pass, sampling: Sampling(filter: .nearest))
        for index in importer.graph.inputs.indices {
            importer.graph.inputs[index].isUpright = false
            importer.graph.inputs[index].isPremultiplied = true
        }
        try importer.add(pass, host: hostUniform)
        guessDefaults(in: source)
    }

    private func guessDefaults(in source: SourceFile) {
        var guessed: [Parameter] = []
        for (index, parameter) in importer.graph.parameters.enumerated()
        where !hasDefault(parameter.name) && parameter.type.arrayLength == nil
            && !parameter.defaultValue.contains(where: { $0 != 0 })
        {
            let isProgress = parameter.type == .float && parameter.name.lowercased().hasSuffix("progress")
            let value = isProgress ? [0.5] : guessedValue(of: parameter.name, type: parameter.type, after: guessed)
            importer.graph.parameters[index].defaultValue = parameter.clamped(value)
            guessed.append(importer.graph.parameters[index])
        }
        guard !guessed.isEmpty else { return }
        let list = guessed.map { "\($0.name) = \($0.text(of: $0.defaultValue))" }.joined(separator: "; ")
        importer.warn(
            .inferred, "guessed \(list); change them with --set", at: SourcePlace(source.name), severity: .note)
    }

    private func hasDefault(_ name: String) -> Bool {
        let declarator = importer.declarations[name]
        return declarator?.initializer != nil
            || UniformComment((declarator?.trailingComment?.text ?? "")[...]).defaultText != nil
    }

    /// One whose comment gives it a default is a parameter.
    private func hostUniform(_ uniform: ShaderInterface.Variable) -> UniformSource? {
        if uniform.name == "ts_height" { return .host(.height) }
        guard !hasDefault(uniform.name), uniform.type.arrayLength == nil,
            uniform.type.columns == 1
        else { return nil }
        let name = uniform.name.lowercased().filter { $0 != "_" }
        func isNamed(_ words: String...) -> Bool {
            words.contains { ["", "u", "i"].contains(String(name.dropLast($0.count))) && name.hasSuffix($0) }
        }
        switch uniform.type.rows {
        case 1 where isNamed("time"): return .host(.time)
        case 1 where isNamed("frame"): return .host(.frame)
        case 1 where isNamed("width"): return .host(.width)
        case 1 where isNamed("height"): return .host(.height)
        case 2...3 where isNamed("size", "resolution"): return .resolution
        case 2...4 where isNamed("mouse", "pointer", "touch"):
            return .computed([.host(.pointerX), .host(.height) - .host(.pointerY)])
        default: return nil
        }
    }
}
