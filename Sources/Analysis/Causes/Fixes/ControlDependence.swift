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
                work += [condition].compactMap(\.self) + jumps(passingBy: inner) + model.callGraph.calls(to: inner)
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
            if whole.kind == .function { work += model.callGraph.calls(to: whole) } else { found.append(whole) }
        }
        return found
    }

    private static func condition(deciding node: SyntaxNode) -> SyntaxNode? {
        guard let parent = node.parent, parent.kind != .switchStatement, parent.loopStart != node else { return nil }
        let condition = parent.operator?.shortCircuits == true ? parent.left : parent.condition
        // A loop's condition decides whether it is tested again.
        return condition?.kind.isExpression == true && (condition != node || parent.kind.isLoop) ? condition : nil
    }

    /// Those that may take a pixel past a node: any in the loop around it, and any in the statements before it.
    private func jumps(passingBy node: SyntaxNode) -> [SyntaxNode] {
        guard let parent = node.parent else { return [] }
        if parent.kind.isLoop, parent.loopStart != node {
            return parent.body.map(Self.jumps(leaving:))?.filter { $0.jump != .continue } ?? []
        }
        return parent.kind == .block ? parent.children.filter { $0.id < node.id }.flatMap(Self.jumps(leaving:)) : []
    }

    private static func jumps(leaving statement: SyntaxNode) -> [SyntaxNode] {
        statement.descendants.filter { jump in
            guard jump.kind == .jump else { return false }
            guard jump.jump == .break || jump.jump == .continue else { return true }
            let target = jump.lineage.first { $0.kind.isLoop || ($0.kind == .switchStatement && jump.jump == .break) }
            return target.map { !statement.subtree.contains($0.id) } ?? false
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
                $0.target?.rootName.flatMap(model.symbol)?.node == symbol.node
            }
            return isUniform(start)
                && writes.allSatisfy {
                    $0.parent == loop && $0.right?.descendants.contains { $0.kind == .name } != true
                }
        }
    }
}
