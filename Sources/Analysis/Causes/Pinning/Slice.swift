import SceneModel

/// Finds the expressions that a value is computed from, by the names that they use. The order of statements is ignored.
struct Slice {
    private let model: SemanticModel
    /// By the id of a variable's declaration: its initialiser, assignments to it, and calls that write to it.
    private var writes: [Int: [SyntaxNode]] = [:]

    init(_ model: SemanticModel) {
        self.model = model
        for node in model.tree.allNodes {
            if node.kind == .declarator, let value = node.initializer { writes[node.id, default: []].append(value) }
            for symbol in model.changedOperands(of: node).compactMap({ $0.rootName.flatMap(model.symbol) }) {
                writes[symbol.node.id, default: []].append(node)
            }
        }
    }

    /// The nearest first. Unless it `crossesCalls`, it keeps to the functions that the seeds are in.
    func nodes(feeding seeds: [SyntaxNode], crossesCalls: Bool) -> [SyntaxNode] {
        var found: [SyntaxNode] = []
        var seen: Set<Int> = []
        var work: ArraySlice<SyntaxNode> = seeds[...]
        while let next = work.popFirst() {
            for node in next.descendants.reversed() where seen.insert(node.id).inserted {
                found.append(node)
                work += sources(of: node).filter { crossesCalls || $0.function == node.function }
            }
        }
        return found
    }

    private func sources(of node: SyntaxNode) -> [SyntaxNode] {
        guard let symbol = model.symbol(of: node) else { return [] }
        if node.kind == .call {
            return model.callGraph.definitions(calledBy: node).flatMap { function in
                function.descendants.filter { $0.jump == .return }.compactMap(\.value)
                    + function.children(.parameter).flatMap { writes[$0.id] ?? [] }
            }
        }
        guard node.kind == .name else { return [] }
        // A later write matters only in a loop, or to a global.
        let isRepeated = symbol.kind == .global || node.lineage.contains(where: \.kind.isLoop)
        let written: [SyntaxNode] = (writes[symbol.node.id] ?? []).filter { isRepeated || $0.id < node.id }
        guard symbol.kind == .parameter, let function = symbol.node.function,
            let position = function.children(.parameter).firstIndex(of: symbol.node)
        else { return written }
        return written + model.callGraph.calls(to: function).compactMap { $0.argument(position) }
    }
}
