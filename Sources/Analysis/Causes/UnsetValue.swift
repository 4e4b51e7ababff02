import SceneModel
import ShaderVM

/// The variable, parameter or function behind a value that is read before it is set.
struct UnsetValue: Sendable {
    /// A declarator, a parameter, or a function: one that may not return a value, or the entry point for an output.
    let declaration: SyntaxNode
    /// The declaration, or a `return` that comes before the value is set.
    let origin: SyntaxNode
    let model: SemanticModel
    /// Set for an output of the shader.
    let output: String?

    init?(_ occurrence: HazardOccurrence) {
        guard [.unsetVariable, .unsetOutput, .missingReturn].contains(occurrence.hazard) else { return nil }
        let model = occurrence.source.model
        let found: SyntaxNode?
        var output: String?
        switch occurrence.subject {
        case .function(let name): found = Self.function(named: name, near: occurrence.node, in: model)
        case .variable(let name) where occurrence.hazard == .unsetOutput: (found, output) = (model.tree.main, name)
        case .variable(let name):
            found = Self.variable(named: name, isParameter: false, near: occurrence.node, in: model)
        case .outParameter(let name):
            found = Self.variable(named: name, isParameter: true, near: occurrence.node, in: model)
        case .unnamed, .operation: found = nil
        }
        guard let found, !found.keyToken.span.file.isHostText else { return nil }
        self.model = model
        self.output = output
        declaration = found
        let variable = output ?? (found.kind == .parameter ? Naming.authorsName(found.text) : nil)
        origin = variable.flatMap { Self.earlyReturn(in: found.function, before: $0) } ?? found
    }

    func explanation(originLine line: Int) -> String {
        if origin.kind == .jump { return ": the return on line \(line) comes first" }
        if declaration.kind == .function { return output == nil ? "; it is declared on line \(line)" : "" }
        return
            "; it is declared on line \(line) \(declaration.kind == .parameter ? "as `out`, which starts with" : "with") no value"
    }

    private static func function(named name: String, near node: SyntaxNode?, in model: SemanticModel) -> SyntaxNode? {
        let overloads = model.tree.nodes(.function).filter { Naming.authorsName($0.text) == name && $0.body != nil }
        let open = overloads.filter { !$0.endsInReturn }
        return open.first { $0 == node?.function } ?? open.first
    }

    /// The name is that of a variable in the statement, or of an `out` parameter of a function that it calls.
    private static func variable(named name: String, isParameter: Bool, near node: SyntaxNode?, in model: SemanticModel)
        -> SyntaxNode?
    {
        func isUnset(_ symbol: Symbol) -> Bool {
            symbol.kind == .parameter
                ? symbol.isQualified(by: "out") && symbol.node.function?.body != nil
                : !isParameter && symbol.kind != .member
        }
        let named = model.symbols.filter { Naming.authorsName($0.name) == name && isUnset($0) }
        let scopes = node.map { Array($0.lineage) } ?? []
        for scope in scopes {
            let uses = scope.descendants
            let variable = named.first { symbol in
                uses.contains { $0.kind == .name && model.symbol(of: $0)?.node == symbol.node }
            }
            let parameter = named.first { symbol in
                symbol.kind == .parameter && uses.contains { $0.kind == .call && $0.text == symbol.node.function?.text }
            }
            // Passing a variable to an `out` parameter does not read it.
            if let found = isParameter ? parameter ?? variable : variable ?? parameter { return found.node }
        }
        return named.first?.node
    }

    private static func earlyReturn(in function: SyntaxNode?, before variable: String) -> SyntaxNode? {
        let nodes = function?.body?.descendants ?? []
        let writes = nodes.filter { node in
            guard let name = node.target?.rootName else { return false }
            return (name.keyToken.isAuthors || name.text == Naming.colourOutput)
                && Naming.authorsName(name.text) == variable
        }
        return nodes.first { jump in
            jump.jump == .return
                && !writes.contains { $0.id < jump.id && $0.statement?.parent?.subtree.contains(jump.id) == true }
        }
    }
}
