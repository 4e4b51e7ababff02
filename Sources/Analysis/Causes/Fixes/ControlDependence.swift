import SceneModel

/// The conditions that decide whether a pixel comes to a piece of code, in its function and in all that call it.
struct ControlDependence {
    private let model: SemanticModel
    private var visited: Set<Int> = []
    /// Without those that are plainly the same for every pixel.
    private(set) var conditions: [SyntaxNode] = []

    init(of node: SyntaxNode, in model: SemanticModel) {
        self.model = model
        var work = [node]
        while let next = work.popLast() {
            for inner in next.lineage where visited.insert(inner.id).inserted {
                let condition = Self.condition(deciding: inner)
                if let condition, !conditions.contains(condition), !isUniform(condition) {
                    conditions.append(condition)
                }
                work += [condition].compactMap(\.self) + jumps(passingBy: inner) + calls(of: inner)
            }
        }
    }

    /// The smallest statements after which the pixels that a condition has parted are together again.
    func statementsRejoining(_ condition: SyntaxNode) -> [SyntaxNode] {
        var found: [SyntaxNode] = []
        var seen: Set<Int> = []
        var work = [condition]
        while let next = work.popLast() {
            let whole = next.lineage.first {
                $0.kind == .function || ($0.kind.isStatement && $0.kind != .block && Self.jumps(leaving: $0).isEmpty)
            }
            guard let whole, seen.insert(whole.id).inserted else { continue }
            if whole.kind == .function { work += calls(of: whole) } else { found.append(whole) }
        }
        return found
    }

    private static func condition(deciding node: SyntaxNode) -> SyntaxNode? {
        guard let parent = node.parent else { return nil }
        let condition: SyntaxNode? =
            switch parent.kind {
            case .ifStatement, .conditional: parent[0] == node ? nil : parent[0]
            case .binary where parent.text == "&&" || parent.text == "||": parent[0] == node ? nil : parent[0]
            case .forLoop: parent[0] == node ? nil : parent[1]
            case .whileLoop: parent[0]
            case .doLoop: parent[1]
            default: nil
            }
        return condition?.kind.isExpression == true ? condition : nil
    }

    /// Those that may take a pixel past a node: any in the loop around it, and any in the statements before it.
    private func jumps(passingBy node: SyntaxNode) -> [SyntaxNode] {
        guard let parent = node.parent else { return [] }
        if parent.kind.isLoop, parent.kind != .forLoop || parent[0] != node {
            return parent.body.map(Self.jumps(leaving:))?.filter { $0.text != "continue" } ?? []
        }
        return parent.kind == .block ? parent.children.filter { $0.id < node.id }.flatMap(Self.jumps(leaving:)) : []
    }

    private static func jumps(leaving statement: SyntaxNode) -> [SyntaxNode] {
        statement.descendants.filter { jump in
            guard jump.kind == .jump else { return false }
            guard jump.text == "break" || jump.text == "continue" else { return true }
            let target = jump.lineage.first { $0.kind.isLoop || ($0.kind == .switchStatement && jump.text == "break") }
            return target.map { !statement.subtree.contains($0.id) } ?? false
        }
    }

    private func calls(of node: SyntaxNode) -> [SyntaxNode] {
        guard node.kind == .function, let function = model.symbol(of: node) else { return [] }
        let types = function.parts.map { model.symbols[$0].type }
        return model.tree.nodes(.call).filter { call in
            call.text == node.text && model.symbol(of: call)?.parts.map { model.symbols[$0].type } == types
        }
    }

    /// It names only constants, uniforms, and the counters of loops that start from those.
    private func isUniform(_ expression: SyntaxNode) -> Bool {
        expression.descendants.allSatisfy { node in
            guard let symbol = model.symbol(of: node) else { return node.kind != .name }
            if node.kind != .name { return node.kind != .call }
            if symbol.kind != .parameter, symbol.isQualified(by: "const", "uniform") { return true }
            guard let loop = symbol.node.parent?.parent, loop.kind == .forLoop, let start = symbol.node.initializer
            else { return false }
            let writes = loop.descendants.filter {
                $0.isWrite && $0[0]?.rootName.flatMap(model.symbol)?.node == symbol.node
            }
            return isUniform(start)
                && writes.allSatisfy { $0.parent == loop && $0[1]?.descendants.contains { $0.kind == .name } != true }
        }
    }
}
