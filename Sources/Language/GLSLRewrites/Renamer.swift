import GLSLSemantics
import GLSLSyntax

/// Renames what an author was free to declare, and GLSL 4.50, glslang or Twinshade has another use for.
struct Renamer {
    private static let taken: Set<String> = {
        // 4.50 or NVIDIA reserves these, and never uses them.
        let reserved = """
            char active asm cast class common enum extern external filter fixed goto half inline input interface long \
            namespace noinline output partition public resource short sizeof static superp template this typedef union \
            unsigned using packed subroutine fvec2 fvec3 fvec4 hvec2 hvec3 hvec4
            """
        // Older versions leave these free.
        let keywords = """
            buffer centroid coherent flat noperspective patch precise readonly restrict sample shared smooth volatile \
            writeonly highp mediump lowp precision invariant layout
            """
        // glslang gives these names to its own temporaries.
        let temporaries = "param indexable dummyReturn"
        return Set([reserved, keywords, temporaries].flatMap { $0.split(separator: " ").map(String.init) })
    }()

    private let model: SemanticModel
    /// Renamed wherever they stand.
    private var names: Set<String> = []
    /// Renamed only where the author wrote them, because an importer may have the same name.
    private var authorsHostNames: Set<String> = []
    /// By the node that declares them: those that share their name with something built in, which keeps it.
    private var symbols: Set<Int> = []

    init(_ model: SemanticModel) {
        self.model = model
        let usesOlderLookups = model.tree.nodes(.call).contains { BuiltIn.olderLookups[$0.text] != nil }
        for symbol in model.symbols where symbol.node.kind != .parameter || symbol.node.isNamed {
            let name = symbol.name
            if Self.taken.contains(name) || name.hasSuffix(Naming.renamedSuffix) {
                names.insert(name)
            } else if name.hasPrefix(Naming.hostPrefix) {
                if model.tree.tokens[symbol.node.key].isAuthors { authorsHostNames.insert(name) }
            } else if GLSLType(builtIn: name) != nil {
                symbols.insert(symbol.node.id)
            } else if symbol.kind == .function ? clashes(symbol, usesOlderLookups: usesOlderLookups) : name == "texture"
            {
                symbols.insert(symbol.node.id)
            }
        }
    }

    /// Whether an author's function has the parameters of a built-in one, or a name that lookups are about to be given.
    private func clashes(_ function: Symbol, usesOlderLookups: Bool) -> Bool {
        guard let builtIn = BuiltIn(named: function.name) else { return false }
        if builtIn.kind == .noise || BuiltIn.olderLookups[function.name] != nil { return true }
        if usesOlderLookups, BuiltIn.olderLookups.values.contains(builtIn) { return true }
        return builtIn.overloads.contains { $0.parameters == model.partTypes(of: function) }
    }

    func apply(to rewriter: inout Rewriter) {
        guard !names.isEmpty || !authorsHostNames.isEmpty || !symbols.isEmpty else { return }
        for node in model.tree.allNodes where isRenamed(node) {
            rewriter.replace(token: node.key, with: node.text + Naming.renamedSuffix)
        }
    }

    private func isRenamed(_ node: SyntaxNode) -> Bool {
        switch node.kind {
        case .parameter: if !node.isNamed { return false }
        case .name, .call, .member, .typeName, .declarator, .function, .structure, .interfaceBlock: break
        default: return false
        }
        if authorsHostNames.contains(node.text) {
            // A rewrite may name the author's variable too.
            let token = model.tree.tokens[node.key]
            let isAuthorsSymbol = model.symbol(of: node).map { model.tree.tokens[$0.node.key].isAuthors } ?? false
            return token.isAuthors || (isAuthorsSymbol && !token.span.file.isHostText)
        }
        return names.contains(node.text) || model.symbol(of: node).map { symbols.contains($0.node.id) } == true
    }
}
