import Pixels
import SceneModel

/// twigl's modes. "Classic" is a whole shader. In "geek" the uniforms have one letter, in "geeker" they go undeclared, and in "geekest" so may
/// `main`, with a library of helpers.
struct TwiglDialect {
    private static let uniforms = [
        "r": "vec2", "m": "vec2", "t": "float", "f": "float", "s": "float", "b": "sampler2D", "b0": "sampler2D",
        "b1": "sampler2D",
    ]

    /// What the classic mode calls them.
    private static let shortNames = [
        "resolution": "r", "mouse": "m", "time": "t", "frame": "f", "sound": "s", "backbuffer": "b",
        "backbuffer0": "b0", "backbuffer1": "b1",
    ]
    /// Those of them that GLSL Sandbox does not have too.
    private static let ownNames = ["frame", "sound", "backbuffer0", "backbuffer1"]

    let importer: Importer

    static func claims(_ source: SourceFile, _ code: Outline) -> Bool { isShortForm(code) || isClassic(source, code) }

    /// The classic mode shares its names with GLSL Sandbox. It is told apart by a name or an `out` that only twigl allows, or
    /// by starting as twigl's own template does.
    private static func isClassic(_ source: SourceFile, _ code: Outline) -> Bool {
        let names = code.uniforms.map(\.name)
        let hasOnlyItsUniforms = code.uniforms.allSatisfy { uniforms[shortNames[$0.name] ?? ""] == $0.type.description }
        guard hasOnlyItsUniforms, code.interfaceNames == Set(names),
            names.contains("resolution") || names.contains("time"),
            !code.definitions(of: "main").isEmpty, !code.directives.contains("include")
        else { return false }
        if ownNames.contains(where: names.contains) { return true }
        // The site adds the version itself.
        guard !code.directives.contains("version") else { return false }
        let start = "precision highp float ; uniform vec2 resolution ;".split(separator: " ").map(String.init)
        return code.hasOutputs || source.firstTokens(start.count).map(\.text) == start
    }

    private static func isShortForm(_ code: Outline) -> Bool {
        guard code.uniforms.allSatisfy({ uniforms[$0.name] == $0.type.description }),
            !code.directives.contains("include")
        else { return false }
        guard code.definitions(of: "main").isEmpty else {
            return code.uniforms.contains { $0.name == "r" } || (code.usesUndeclared("r") && code.uniforms.isEmpty)
        }
        let hasPlace = !code.words.isDisjoint(with: ["FC", "gl_FragCoord"])
        return hasPlace && !code.words.isDisjoint(with: ["o", "o0", "gl_FragColor"]) && !code.hasFunctions
            && !code.words.contains("mainImage")
    }

    func read(_ source: SourceFile) throws {
        importer.host = (.es300, ["texture2D"])
        let hasMain = !SyntaxTree(outlineOf: source).definitions(of: "main").isEmpty
        let code = try importer.preprocess(
            source.host(hasMain ? "" : "void main() {"), source, source.host(hasMain ? "" : "}"),
            defines: ["GL_ES": "1", "__VERSION__": "300", "FC": "gl_FragCoord"])
        let written = SemanticModel(code.tree)
        let outputs = ["o", "o0", "o1"].filter { written.undeclared[$0] != nil }
        var head = Importer.highPrecision
        head += Self.uniforms.sorted { $0.key < $1.key }.filter { written.undeclared[$0.key] != nil }.map {
            "uniform \($1) \($0);"
        }.joined()
        head += outputs.map { "layout(location = \($0 == "o1" ? 1 : 0)) out vec4 \($0);" }.joined()
        head += TwiglLibrary.code(for: Set(code.output.map(\.text)).subtracting(written.globalNames))
        // A browser starts every variable and output at zero, and these shaders count on it.
        var rewrite = Rewrite(written, file: source.name)
        rewrite.declare(head)
        try rewrite.zeroUnsetVariables(.marked)
        let colours = outputs + written.globals(qualifiedBy: "out").map(\.name)
        rewrite.wrapMain(before: (colours.isEmpty ? ["gl_FragColor"] : colours).map { "\($0) = vec4(0);" }.joined())
        try addPasses(
            for: importer.compile(rewrite.tokens, stage: .fragment, file: source.name),
            hasTwoTargets: colours.count > 1)
    }

    /// It draws floats, which are the next frame's back buffer, and shows the first target without alpha.
    private func addPasses(for fragment: Shader, hasTwoTargets: Bool) throws {
        let targets = hasTwoTargets ? ["b0", "b1"] : ["b0"]
        importer.graph.images += targets.map { ImageResource($0, format: .rgba32f) }
        var drawing = Drawing(target: targets[0])
        drawing.moreTargets = Array(targets.dropFirst())
        // It clears each frame, which shows where a pixel is discarded.
        if fragment.source.tree.tokens.mentions("discard") { drawing.clear = Colour(0, 0, 0, 1) }
        var pass = try importer.fullScreenPass("main", running: fragment, drawing: drawing)
        for sampler in pass.program.samplers where sampler.isUsed {
            let name = Self.shortNames[sampler.name] ?? sampler.name
            if let image = name == "b" ? "b0" : targets.first(where: { $0 == name }) {
                pass.reads[sampler.name] = Read(.thisFrame(image))
            }
        }
        importer.bindInputs(of: &pass, sampling: Sampling())
        // It counts a frame before it draws it, so the first is 1.
        let frame = UniformSource.computed([.host(.frame) + .number(1)])
        let sources: [String: UniformSource] = [
            "r": .resolution, "m": .pointerFromZeroToOne, "t": .host(.time), "f": frame,
        ]
        try importer.add(pass) { sources[Self.shortNames[$0.name] ?? $0.name] }
        try importer.show(targets[0], opaque: true, file: fragment.source.file)
    }
}
