import GLSLVersions
import SceneModel

/// One round of remedies, as edits to tokens.
struct ESRewriter {
    var rewrite: Rewrite
    var selectors: Set<String> = []

    private var model: SemanticModel { rewrite.model }

    static func canFix(_ violation: Violation) -> Bool {
        guard let remedy = violation.remedy, let node = violation.node else { return false }
        guard case .select = remedy else { return true }
        // A function is given both values, so neither may change anything.
        let model = violation.written.model
        guard case .structure(let id, _) = model.type(of: node), model.symbols[id].node.function == nil else {
            return false
        }
        return node.children.dropFirst().allSatisfy(model.sideEffects.isPure)
    }

    /// Initialisers move last and together, since their order counts.
    mutating func fix(_ violations: [Violation]) {
        let others = violations.filter { if case .initialiseInMain = $0.remedy { false } else { true } }
        if others.isEmpty { moveInitialisers(of: violations.compactMap(\.node)) }
        let removed = others.compactMap { if case .remove = $0.remedy { $0.node?.initializer?.subtree } else { nil } }
        for violation in others {
            guard let node = violation.node, !removed.contains(where: { $0.contains(node.id) }) else { continue }
            switch violation.remedy {
            case .rename: rename(node)
            case .select: select(node)
            case .remove where node.kind == .declarator: rewrite.edits.apply(node.replacingInitializer(with: ""))
            default:
                let edits = violation.edits { rewrite.add($0) }
                rewrite.edits.apply(edits ?? [])
            }
        }
    }

    private mutating func rename(_ declaration: SyntaxNode) {
        let name = declaration.text
        let new = ESCode.name(for: name) == name ? name + "_own" : ESCode.name(for: name)
        for node in model.tree.allNodes where node.text == name && model.symbol(of: node)?.name == name {
            rewrite.edits.replace(token: node.key, with: new)
        }
    }

    private mutating func select(_ node: SyntaxNode) {
        guard case .structure(let id, let type) = model.type(of: node), let second = node.whenTrue,
            let declaration = model.symbols[id].node.lineage.first(where: { $0.parent?.kind == .unit })
        else { return }
        let name = Naming.hostPrefix + "select_" + type
        if selectors.insert(name).inserted, !model.declaresCallable(name) {
            rewrite.edits.insert(
                "\(type) \(name)(bool test, \(type) a, \(type) b) { if (test) return a; return b; }", after: declaration
            )
        }
        rewrite.edits.replace(token: node.key, with: ",")
        rewrite.edits.replace(token: second.tokenRange.upperBound, with: ",")
        rewrite.edits.wrap(node, in: name)
    }

    private mutating func moveInitialisers(of declarators: [SyntaxNode]) {
        var statements: [Token] = []
        for declarator in declarators {
            guard let value = declarator.initializer else { continue }
            statements += [declarator.keyToken] + declarator.keyToken.replaced(by: "=") + value.tokens
            statements += value.tokens.last?.replaced(by: ";") ?? []
            rewrite.edits.apply(declarator.replacingInitializer(with: ""))
        }
        rewrite.wrapMain(before: statements)
    }
}
