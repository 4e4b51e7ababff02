import SceneModel

/// An operation whose rounding a fix can spell out.
struct Pin {
    enum Category: CaseIterable {
        case arithmetic, waves, roots, lookups
    }

    let site: Site
    let category: Category
    /// Of a lookup.
    private(set) var sampling: Sampling?

    var spot: Spot { Spot(site.span) }

    /// `samplings` are those of the pass's samplers.
    init?(_ node: SyntaxNode, in model: SemanticModel, samplings: [String: Sampling], context: FixContext) {
        guard model.type(of: node).value?.scalar == .float, model.type(of: node).value?.columns == 1,
            let category = Self.category(of: node, in: model),
            context.hasIntegers || [.arithmetic, .waves].contains(category),
            !node.keyToken.span.file.isHostText, node.function != nil,
            // GLSL ES 1.00 takes no call in the heading of a loop.
            !node.lineage.contains(where: { $0.parent?.kind == .forLoop && $0.parent?.body != $0 }),
            let site = Site(node, in: model, context: context), !site.layout.hasDirective(in: site.span.range),
            site.hasFixedTypes, node.children.allSatisfy({ site.span(of: $0) != nil })
        else { return nil }
        // Arithmetic is written anew, perhaps in another order.
        if category == .arithmetic, !site.comments.isEmpty || !node.children.allSatisfy(site.canRepeat) { return nil }
        self.site = site
        self.category = category
        guard category == .lookups else { return }
        // A sampler that is a function's parameter is known only if all that it may be are alike.
        let common: Sampling? = samplings.values.first.flatMap { one in
            samplings.values.allSatisfy { $0 == one } ? one : nil
        }
        sampling = samplings[node.argument(0)?.text ?? ""] ?? common
        guard let sampling, !sampling.isNearest, [.clamp, .repeat].contains(sampling.wrap),
            sampling.wraps[1] == sampling.wrap,
            node.argument(0).map(model.type) == .opaque("sampler2D"), site.span.text.hasSuffix(")")
        else { return nil }
    }

    private static func category(of node: SyntaxNode, in model: SemanticModel) -> Category? {
        if node.kind == .binary || node.kind == .assignment {
            return node.operator?.isArithmetic == true ? .arithmetic : nil
        }
        return switch model.builtIn(calledBy: node) {
        case .dot, .mix, .mod: .arithmetic
        case .sin, .cos, .tan, .asin, .acos: .waves
        case .sqrt, .inversesqrt, .length, .distance, .normalize: .roots
        case .texture, .textureLod: .lookups
        default: nil
        }
    }
}
