import GLSLSemantics
import GLSLSyntax

/// Rewrites preprocessed GLSL of any version, desktop or ES, as 4.50 core.
struct Modernizer {
    private let model: SemanticModel
    private let stage: ShaderStage
    private var rewriter: Rewriter
    /// Declarations that go before everything else.
    private var head: Set<String> = []

    static func tokens(of model: SemanticModel, stage: ShaderStage, file: String) -> [Token] {
        var modernizer = Modernizer(model: model, stage: stage, rewriter: Rewriter(model.tree))
        Renamer(model).apply(to: &modernizer.rewriter)
        for node in model.tree.allNodes { modernizer.visit(node) }
        // These are constant to a browser, but glslang does not fold them.
        let unfolded = model.tree.nodes(.call).filter { model.builtIn(calledBy: $0)?.kind == .bitCast }
        modernizer.rewriter.demoteConstants(holding: Set(unfolded.map(\.id)), in: model)
        let head = SourceFile(modernizer.head.sorted().joined(), name: file, isHostText: true)
        return head.tokens + modernizer.rewriter.tokens
    }

    private init(model: SemanticModel, stage: ShaderStage, rewriter: Rewriter) {
        self.model = model
        self.stage = stage
        self.rewriter = rewriter
    }

    private mutating func visit(_ node: SyntaxNode) {
        switch node.kind {
        case .precision: rewriter.remove(node)
        case .qualifier: visit(qualifier: node)
        case .declaration where stage == .fragment && node.typeSpecifier == nil && node.isQualified(by: "invariant"):
            rewriter.remove(node)
        case .name: visit(name: node)
        case .call where model.symbol(of: node) == nil:
            if let modern = BuiltIn.olderLookups[node.text] { rewriter.replace(token: node.key, with: modern.rawValue) }
        default: break
        }
    }

    private mutating func visit(qualifier node: SyntaxNode) {
        switch node.text {
        case "highp", "mediump", "lowp": rewriter.remove(node)
        // Older versions repeat the vertex shader's qualifier on the input, which 4.50 refuses.
        case "invariant" where stage == .fragment: rewriter.remove(node)
        case "attribute": rewriter.replace(node, with: "in")
        case "varying": rewriter.replace(node, with: stage == .vertex ? "out" : "in")
        // The default layout of a block is each driver's own, and providers, dumps and the engine need one that is known.
        case "buffer": head.insert("layout(std430) buffer;")
        case "layout":
            for index in node.tokenRange where ["shared", "packed"].contains(model.tree.tokens[index].text) {
                rewriter.replace(token: index, with: "std140")
            }
        default: break
        }
    }

    private mutating func visit(name node: SyntaxNode) {
        switch node.text {
        case "gl_FragColor": useColourOutput(for: node)
        case "gl_FragData":
            if let element = node.parent, model.constants[element.index] == 0 { useColourOutput(for: element) }
        case "gl_FragDepthEXT": rewriter.replace(node, with: "gl_FragDepth")
        // SPIR-V has no such uniform, and no pass changes the range.
        case "gl_DepthRange":
            head.insert("struct ts_DepthRange { float near, far, diff; };")
            rewriter.replace(node, with: "ts_DepthRange(0.0, 1.0, 1.0)")
        // Nothing is multisampled.
        case "gl_SamplePosition": rewriter.replace(node, with: "vec2(0.5)")
        case "gl_NumSamples": rewriter.replace(node, with: "1")
        default: break
        }
    }

    private mutating func useColourOutput(for node: SyntaxNode) {
        head.insert("out vec4 \(Naming.colourOutput);")
        rewriter.replace(node, with: Naming.colourOutput)
    }
}
