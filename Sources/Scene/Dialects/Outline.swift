import SceneModel

/// What a file declares and mentions, before it is known which macros its host would define.
struct Outline {
    private(set) var words: Set<String>
    /// The word after each `#`, or after `#pragma`.
    let directives: [String]
    private let macros: [String]
    /// The file with every branch of each `#if`; and, where that does not tell enough, the file preprocessed.
    private var models: [SemanticModel]

    init(_ source: SourceFile, files: SourceFiles) {
        let lines = source.directiveLines
        words = Set(source.tokens.map(\.text))
        directives = lines.map { $0[text: $0[text: 0] == "pragma" ? 1 : 0] }
        macros = lines.filter { $0[text: 0] == "define" }.map { $0[text: 1] }
        models = [SemanticModel(SyntaxTree(outlineOf: source))]
        guard definitions(of: "main").isEmpty else { return }
        // The entry point may be in an include, or be made by a macro.
        var preprocessor = Preprocessor(files: files) { _ in true }
        preprocessor.run(source)
        words.formUnion(preprocessor.output.lazy.map(\.text))
        models.append(SemanticModel(preprocessor.tree))
    }

    /// With the names of macros.
    var globalNames: Set<String> { models.reduce(Set(macros)) { $0.union($1.globalNames) } }

    /// The names of uniforms and varyings.
    var interfaceNames: Set<String> {
        Set(models.flatMap { $0.globals(qualifiedBy: "uniform", "varying", "in") }.map(\.name))
    }

    var uniforms: [Symbol] { models[0].globals(qualifiedBy: "uniform") }
    var hasOutputs: Bool { !models[0].globals(qualifiedBy: "out").isEmpty }

    var hasFunctions: Bool {
        models[0].tree.root.children.contains {
            $0.kind == .function && $0.body != nil && $0.typeSpecifier.flatMap { GLSLType(builtIn: $0.text) } != nil
        }
    }

    func usesUndeclared(_ name: String) -> Bool { models[0].undeclared[name] != nil }

    func definitions(of function: String) -> [SyntaxNode] { models.flatMap { $0.tree.definitions(of: function) } }
}
