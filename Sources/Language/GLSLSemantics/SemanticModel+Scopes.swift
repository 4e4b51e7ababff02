import GLSLSyntax

extension Symbol {
    /// The block, loop or function outside which its name means nothing. Nil for a member of a structure.
    package var scope: SyntaxNode? {
        if kind == .member {
            let block = node.parent?.parent
            return block?.kind == .interfaceBlock && block?.parent?.children(.declarator).isEmpty == true
                ? node.tree.root : nil
        }
        return node.parent?.lineage.first {
            [.block, .forLoop, .whileLoop, .ifStatement, .function, .unit].contains($0.kind)
        }
    }
}

extension SemanticModel {
    /// What may be named at a token, in the order of the text. Of variables that share a name, only the innermost.
    package func symbolsInScope(atToken index: Int) -> [Symbol] {
        var names: Set<String> = []
        return symbols.reversed().filter { symbol in
            let isDeclared =
                symbol.kind == .function ? symbol.node.key < index : symbol.node.tokenRange.upperBound <= index
            guard isDeclared, symbol.node.kind != .parameter || symbol.node.isNamed, let scope = symbol.scope,
                scope.kind == .unit || scope.tokenRange.contains(index)
            else { return false }
            return symbol.kind == .function ? !names.contains(symbol.name) : names.insert(symbol.name).inserted
        }.reversed()
    }
}
