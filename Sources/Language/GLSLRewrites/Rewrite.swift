// Rewrites shaders: to GLSL 4.50, and by passes and helper functions that any client may combine. This target knows no
// dialect, no compiler and no back end.
import GLSLSemantics
import GLSLSyntax

/// Changes to one shader, which take effect together. Its extensions are the shared passes.
///
/// The result has declarations, helper functions, the edited code, more declarations, and any new `main`, in that order.
package struct Rewrite {
    package let model: SemanticModel
    package var edits: Rewriter

    private let file: String
    private var head: [Token] = []
    private var helpers: [String] = []
    private var helpersAdded: Set<Helper> = []
    private var tail: [Token] = []
    /// The statements of a new `main`.
    private var mainBody: [Token]?

    /// `file` is blamed for what is added.
    package init(_ model: SemanticModel, file: String) {
        self.model = model
        self.file = file
        edits = Rewriter(model.tree)
    }

    package var tree: SyntaxTree { model.tree }
    package var isEmpty: Bool { edits.isEmpty && head.isEmpty && helpers.isEmpty && tail.isEmpty && mainBody == nil }

    package var tokens: [Token] {
        let main = mainBody.map { host("void main() {") + $0 + host("}") } ?? []
        return head + host(helpers.joined(separator: "\n")) + edits.tokens + tail + main
    }

    func host(_ text: String) -> [Token] { text.isEmpty ? [] : SourceFile(text, name: file, isHostText: true).tokens }

    /// Before the code.
    package mutating func declare(_ text: String) { head += host(text) }
    package mutating func declare(_ tokens: [Token]) { head += tokens }
    /// After the code, where only a new `main` can see it.
    package mutating func declareAtEnd(_ text: String) { tail += host(text) }

    // MARK: Helper functions

    /// Adds a helper with all that it needs, each once, and returns its name.
    @discardableResult
    package mutating func add(_ helper: Helper) -> String {
        if helpersAdded.contains(helper) { return helper.name }
        for needed in helper.withDependencies
        where helpersAdded.insert(needed).inserted && !needed.isDeclared(in: model) {
            helpers.append(needed.code)
        }
        return helper.name
    }

    /// For a function with too many forms to keep in a library. It may call the helpers that were added before it.
    package mutating func add(function text: String) { if !helpers.contains(text) { helpers.append(text) } }

    /// Calls a helper in place of a built-in function, if the library has one for that overload. Returns whether it has.
    @discardableResult
    package mutating func redirect(_ call: SyntaxNode, to library: HelperLibrary, as name: String? = nil) -> Bool {
        guard let builtIn = model.builtIn(calledBy: call),
            let parameters = model.builtInSignature(of: call)?.parameters,
            let helper = library.helper(name ?? builtIn.rawValue, taking: parameters)
        else { return false }
        let function = add(helper)
        edits.replace(token: call.key, with: function)
        return true
    }

    // MARK: The entry point

    /// Runs statements before and after `main`, or all that has been put round it so far. `before` may end in `if (…)`.
    /// A shader with no `main` is left without one.
    package mutating func wrapMain(before: String = "", after: String = "") {
        wrapMain(before: host(before), after: after)
    }

    package mutating func wrapMain(before: [Token], after: String = "") {
        guard let body = mainBody ?? renameMain().map({ host("\($0)();") }) else { return }
        mainBody = before + body + host(after)
    }

    /// Makes these statements the entry point. Any `main` stays, under another name.
    package mutating func replaceMain(with statements: [Token]) {
        if mainBody == nil { renameMain() }
        mainBody = statements
    }

    package mutating func replaceMain(with statements: String) { replaceMain(with: host(statements)) }

    /// Returns the new name, or nil if there is no `main`.
    @discardableResult
    private mutating func renameMain() -> String? {
        guard let main = tree.main else { return nil }
        let name = model.freeName(Naming.hostPrefix + "main")
        let uses = tree.root.children.filter(\.isMain) + tree.nodes(.call).filter { $0.text == main.text }
        for use in uses { edits.replace(token: use.key, with: name) }
        return name
    }
}

extension SemanticModel {
    /// `base`, with a number if something has that name.
    package func freeName(_ base: String) -> String {
        let taken = Set(symbols.map(\.name))
        return (1...).lazy.map { $0 == 1 ? base : base + String($0) }.first { !taken.contains($0) } ?? base
    }
}

extension Rewriter {
    /// Takes `const` from each declaration that holds one of these nodes, or names a constant that has lost it.
    package mutating func demoteConstants(holding changed: Set<Int>, in model: SemanticModel) {
        var demoted: Set<Int> = []
        for declaration in changed.isEmpty ? [] : tree.nodes(.declaration) {
            guard let qualifier = declaration.qualifiers.first(where: { $0.text == "const" }) else { continue }
            let isChanged = declaration.subtree.contains { id in
                changed.contains(id) || model.symbol(of: tree[id]).map { demoted.contains($0.node.id) } == true
            }
            guard isChanged else { continue }
            remove(qualifier)
            demoted.formUnion(declaration.children(.declarator).map(\.id))
        }
    }
}
