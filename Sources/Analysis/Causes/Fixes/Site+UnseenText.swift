import SceneModel

/// What an edit may count on, though only one set of macros and one scene have been parsed.
extension Site {
    static let tangled = "its text is cut across by a macro or an #if"
    static let changingTypes = "its types may be others in another branch of an #if, or in another scene"

    var layout: FileLayout { context.layout(of: span.file) }

    /// Whether it lies in a macro that text which has not been parsed may use.
    var hasUnseenUses: Bool {
        guard let innermost = node.keyToken.expansion else { return false }
        return sequence(first: innermost, next: \.parent).contains {
            context.hasUnseenUses(of: $0.name, from: span.file)
        }
    }

    /// In a macro, an operator's operands depend on how tightly each argument binds.
    var standsAlone: Bool {
        guard layout.isBalanced(span.range) else { return false }
        guard node.kind.isExpression else { return true }
        guard node.tree.isSpeltAlone(node.tokenRange, beside: node.keyToken) else { return false }
        guard node.keyToken.expansion != nil, node.operator != nil else { return true }
        let endsInArgument = [node.tokens.first, node.tokens.last].contains { $0?.expansion == nil }
        if endsInArgument, hasUnseenUses { return false }
        return context.uses(ofMacroAt: node).allSatisfy { use, _ in
            use.spelling(beside: use.keyToken)?.range == span.range
                && ([use] + use.children).allSatisfy { use.tree.isSpeltAlone($0.tokenRange, beside: use.keyToken) }
        }
    }

    /// Whether a part may be evaluated twice, or not at all. In a macro's body that must hold wherever the macro is used.
    func canRepeat(_ part: SyntaxNode) -> Bool {
        guard model.sideEffects.isPure(part) else { return false }
        guard node.keyToken.expansion != nil else { return true }
        return !hasUnseenUses
            && context.uses(ofMacroAt: node).allSatisfy { $0.node.children.allSatisfy($0.model.sideEffects.isPure) }
    }

    /// A constant that no macro, branch or other scene can change.
    func settledValue(of part: SyntaxNode?) -> Double? { part.map(isSettled) == true ? constants[part] : nil }

    func isSettled(_ part: SyntaxNode) -> Bool { isSettled(part, in: node.keyToken.expansion) }

    private func isSettled(_ part: SyntaxNode, in macro: MacroExpansion?) -> Bool {
        // A named constant is as likely to be edited as a macro is, so only numbers count.
        part.tokens.allSatisfy { $0.expansion === macro } && !part.descendants.contains { $0.kind == .name }
            && constants.components(of: part) != nil
    }

    /// Whether its operands have these types wherever its text is compiled.
    var hasFixedTypes: Bool {
        guard !hasUnseenUses else { return false }
        if node.keyToken.expansion != nil {
            let own: [GLSLType] = node.children.map(model.type)
            guard context.uses(ofMacroAt: node).allSatisfy({ $0.node.children.map($0.model.type) == own }) else {
                return false
            }
        }
        return !node.kind.isExpression || node.descendants.allSatisfy(hasFixedType)
    }

    private func hasFixedType(_ part: SyntaxNode) -> Bool {
        // A macro that stands for a number is taken to keep its type.
        if let macro = part.keyToken.expansion, macro !== node.keyToken.expansion, part.kind != .literal,
            !part.keyToken.span.file.isHostText, context.idleWords.contains(macro.name),
            part.kind == .call || part.kind == .name,
            !context.layout(of: part.keyToken.span.file).branches(at: part.keyToken.span.range.lowerBound).isEmpty
        {
            return false
        }
        guard let symbol = model.symbol(of: part), case let declared = symbol.node.keyToken.siteSpan,
            !declared.file.isHostText
        else { return true }
        let declaration: SyntaxNode? = symbol.node.kind == .declarator ? symbol.node.parent : symbol.node
        if let type = declaration?.typeSpecifier?.keyToken, let macro = type.expansion,
            macro !== symbol.node.keyToken.expansion,
            !type.span.file.isHostText, context.isShared(span.file) || context.idleWords.contains(macro.name)
        {
            return false
        }
        let here: Span = node.keyToken.siteSpan
        guard declared.file.name == here.file.name || !context.isShared(here.file) else { return false }
        let layout: FileLayout = context.layout(of: declared.file)
        let isAlwaysThere =
            declared.file.name == here.file.name
            ? layout.isCompiled(declared.range.lowerBound, with: here.range.lowerBound)
            : layout.branches(at: declared.range.lowerBound).isEmpty
        return isAlwaysThere || !context.idleWords.contains(Naming.authorsName(symbol.name))
    }

    /// For a fix that names a type.
    func needingFixedTypes(_ fix: Fix?) -> Fix? {
        fix == nil || hasFixedTypes ? fix : Fix(blockedBy: Self.changingTypes)
    }
}
