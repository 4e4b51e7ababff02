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
        case .declaration where isLegacyRedeclaration(node): rewriter.remove(node)
        case .name: visit(name: node)
        case .call where node.text == "ftransform" && model.symbol(of: node) == nil:
            rewriter.replace(node, with: "(\(legacy("ModelViewProjectionMatrix") ?? "") * \(legacy("Vertex") ?? ""))")
        case .call where node.text.hasPrefix("shadow") && model.symbol(of: node) == nil:
            guard let modern = BuiltIn.olderLookups["texture" + node.text.dropFirst("shadow".count)] else { break }
            rewriter.replace(token: node.key, with: modern.rawValue)
            if !node.text.hasSuffix("EXT") { rewriter.wrap(node, "vec4(vec3(", "), 1.0)") }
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
        case "varying" where stage.takesPrimitives: rewriter.remove(node)
        case "varying": rewriter.replace(node, with: stage == .vertex ? "out" : "in")
        // The default layout of a block is each driver's own, and providers, dumps and the engine need one that is known.
        case "buffer": head.insert("layout(std430) buffer;")
        case "layout":
            removeVulkanWords(from: node)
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
            guard let element = node.parent, let index = model.constants[element.index].flatMap({ Int(exactly: $0) })
            else { break }
            guard index > 0 else { return useColourOutput(for: element) }
            head.insert("layout(location = \(index)) out vec4 \(Naming.legacyPrefix)FragData\(index);")
            rewriter.replace(element, with: "\(Naming.legacyPrefix)FragData\(index)")
        case "gl_TexCoord":
            guard let element = node.parent, let index = model.constants[element.index],
                let name = legacy("TexCoord" + index.compact)
            else { break }
            rewriter.replace(element, with: name)
        case "gl_VertexIndex": rewriter.replace(node, with: "gl_VertexID")
        case "gl_InstanceIndex": rewriter.replace(node, with: "gl_InstanceID")
        // No pass is one of several draws in a call.
        case "gl_DrawID": rewriter.replace(node, with: "0")
        case "gl_FragDepthEXT": rewriter.replace(node, with: "gl_FragDepth")
        // SPIR-V has no such uniform, and no pass changes the range.
        case "gl_DepthRange":
            head.insert("struct ts_DepthRange { float near, far, diff; };")
            rewriter.replace(node, with: "ts_DepthRange(0.0, 1.0, 1.0)")
        // Nothing is multisampled.
        case "gl_SamplePosition": rewriter.replace(node, with: "vec2(0.5)")
        case "gl_NumSamples": rewriter.replace(node, with: "1")
        default:
            guard BuiltInVariables.contains(node.text), let name = legacy(String(node.text.dropFirst(3))) else { break }
            // The fixed stages clamp a vertex's colour.
            rewriter.replace(
                node, with: stage == .fragment && name.hasSuffix("Color") ? "clamp(\(name), 0.0, 1.0)" : name)
        }
    }

    private mutating func legacy(_ name: String) -> String? {
        guard let (new, declaration) = LegacyNames.replacement(for: name, in: stage) else { return nil }
        head.insert(declaration)
        return new
    }

    private func isLegacyRedeclaration(_ node: SyntaxNode) -> Bool {
        guard node.parent?.kind == .unit, let name = node.children(.declarator).first?.text,
            BuiltInVariables.contains(name)
        else { return false }
        return LegacyNames.replacement(for: String(name.dropFirst(3)), in: stage) != nil
    }

    /// Passes bind by name, so a set means nothing, and push constants are a block like any other.
    private mutating func removeVulkanWords(from layout: SyntaxNode) {
        let items: [String] = layout.tokens.dropFirst(2).dropLast().split { $0.text == "," }.map {
            $0.map(\.text).joined(separator: " ")
        }
        guard items.contains(where: { $0 == "push_constant" || $0.hasPrefix("set =") || $0.hasPrefix("constant_id =") })
        else { return }
        let kept: [String] = items.filter {
            !["push_constant", "set", "binding", "constant_id"].contains($0.prefix { $0 != " " })
        }
        rewriter.replace(layout, with: kept.isEmpty ? "" : "layout(\(kept.joined(separator: ", ")))")
    }

    private mutating func useColourOutput(for node: SyntaxNode) {
        head.insert("out vec4 \(Naming.colourOutput);")
        rewriter.replace(node, with: Naming.colourOutput)
    }
}
