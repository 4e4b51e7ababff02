import GLSLVersions
import SceneModel

/// One round of remedies, as edits to tokens.
struct ESRewriter {
    private let model: SemanticModel
    private let violations: [Violation]
    private var edits: Rewriter
    /// By node, outermost first: text on each side of it.
    private var wrappers: [Int: [(before: String, after: String)]] = [:]
    /// What must be defined before the code.
    private(set) var functions: [String] = []
    private var selectors: Set<String> = []

    init(_ model: SemanticModel, violations: [Violation]) {
        self.model = model
        self.violations = violations
        edits = Rewriter(model.tree)
    }

    static func canFix(_ violation: Violation) -> Bool {
        guard let remedy = violation.remedy, let node = violation.node else { return false }
        guard case .select = remedy else { return true }
        // A function is given both values, so neither may change anything.
        let model = violation.written.model
        guard case .structure(let id, _) = model.type(of: node), model.symbols[id].node.function == nil else {
            return false
        }
        return node.children.dropFirst().allSatisfy(SideEffects(model).isPure)
    }

    /// Initialisers move last and together, since their order counts.
    mutating func rewriter() -> Rewriter {
        let others = violations.filter { if case .initialiseInMain = $0.remedy { false } else { true } }
        if others.isEmpty { moveInitialisers(of: violations.compactMap(\.node)) }
        let removed = others.compactMap { if case .remove = $0.remedy { $0.node?.initializer?.subtree } else { nil } }
        for violation in others {
            guard let node = violation.node, let remedy = violation.remedy else { continue }
            if !removed.contains(where: { $0.contains(node.id) }) { fix(node, by: remedy) }
        }
        var result = edits
        model.tree.walk { node in
            for wrapper in wrappers[node.id] ?? [] { result.insert(wrapper.before, before: node) }
        } leave: { node in
            for wrapper in (wrappers[node.id] ?? []).reversed() { result.insert(wrapper.after, after: node) }
        }
        return result
    }

    private mutating func wrap(_ node: SyntaxNode, in function: String) {
        wrappers[node.id, default: []].append((function + "(", ")"))
    }

    private mutating func fix(_ node: SyntaxNode, by remedy: Violation.Remedy) {
        switch remedy {
        case .convert(let type):
            if let literal = node.asLiteral(of: type) {
                edits.replace(node, with: literal)
            } else {
                wrap(node, in: type.description)
            }
        case .dropConst: node.parent?.qualifiers.filter { $0.text == "const" }.forEach { edits.remove($0) }
        case .respell(let text): edits.replace(token: node.key, with: text)
        case .remove where node.kind == .qualifier: edits.remove(node)
        case .remove: removeInitialiser(of: node)
        case .rename: rename(node)
        case .emulate(let emulation):
            functions += emulation.functions.map { "\($0.result) \(emulation.name)(\($0.parameters)) { \($0.body) }" }
            edits.replace(token: node.key, with: emulation.name)
        case .useConstructor:
            let last = node.tokenRange.upperBound - 1
            edits.replace(token: node.key, with: "\(model.listType(of: node))(")
            if model.tree.tokens[text: last - 1] == "," { edits.replace(token: last - 1, with: "") }
            edits.replace(token: last, with: ")")
        case .spread:
            edits.replace(token: node.key - 1, with: "")
            edits.replace(token: node.key, with: "")
            wrap(node, in: model.type(of: node).description)
        case .select: select(node)
        default: break
        }
    }

    private mutating func rename(_ declaration: SyntaxNode) {
        let name = declaration.text
        let new = ESCode.name(for: name) == name ? name + "_own" : ESCode.name(for: name)
        for id in 0..<model.tree.nodeCount
        where model.tree[id].text == name && model.symbol(of: model.tree[id])?.name == name {
            edits.replace(token: model.tree[id].key, with: new)
        }
    }

    private mutating func select(_ node: SyntaxNode) {
        guard case .structure(let id, let type) = model.type(of: node), let second = node[1],
            let declaration = model.symbols[id].node.lineage.first(where: { $0.parent?.kind == .unit })
        else { return }
        let name = Naming.hostPrefix + "select_" + type
        if selectors.insert(name).inserted, !model.declaresCallable(name) {
            edits.insert(
                "\(type) \(name)(bool test, \(type) a, \(type) b) { if (test) return a; return b; }", after: declaration
            )
        }
        edits.replace(token: node.key, with: ",")
        edits.replace(token: second.tokenRange.upperBound, with: ",")
        wrap(node, in: name)
    }

    /// An array that took its length from the initialiser is given it.
    private mutating func removeInitialiser(of declarator: SyntaxNode) {
        guard let value = declarator.initializer else { return }
        for index in value.tokenRange.lowerBound - 1..<value.tokenRange.upperBound {
            edits.replace(token: index, with: "")
        }
        let sizes = declarator.children(.arraySize) + (declarator.parent?.typeSpecifier?.children(.arraySize) ?? [])
        for size in sizes where size[0] == nil { edits.replace(token: size.key, with: "[\(value.arguments.count)") }
    }

    private mutating func moveInitialisers(of declarators: [SyntaxNode]) {
        guard let main = model.tree.definitions(of: "main").first, let body = main.body else { return }
        var statements: [Token] = []
        for declarator in declarators {
            guard let value = declarator.initializer else { continue }
            statements += [declarator.keyToken] + declarator.keyToken.replaced(by: "=") + value.tokens
            statements += value.tokens.last?.replaced(by: ";") ?? []
            removeInitialiser(of: declarator)
        }
        guard declarators.contains(where: { $0.key > main.key }) else {
            return edits.insert(statements, afterToken: body.key)
        }
        let name = Naming.hostPrefix + "initialise"
        edits.insert("void \(name)();", before: main)
        edits.insert(body.keyToken.replaced(by: "\(name)();"), afterToken: body.key)
        let definition = body.keyToken.replaced(by: "void \(name)() {") + statements + body.keyToken.replaced(by: "}")
        edits.insert(definition, afterToken: model.tree.tokens.count - 1)
    }
}
