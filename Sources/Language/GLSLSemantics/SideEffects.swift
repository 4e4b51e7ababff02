import GLSLSyntax

/// What each expression may change, by itself or through the functions that it calls. It errs towards a change.
package struct SideEffects: Sendable {
    /// An operand that a later operand of the same operator or call changes. Some compilers read it before the change
    /// and some after.
    package struct Conflict: Sendable {
        /// Such as `s` or `hit.position`.
        package let read: SyntaxNode
        package let writer: SyntaxNode
    }

    /// A variable, or a part of one.
    private struct Place: Hashable {
        /// Stands for what no expression reads: a discard, a barrier, or a store to an image that was passed in.
        static let elsewhere = Place(declaration: nil, path: [])

        /// The id of its declarator or parameter. Nil for a built-in variable, whose name then starts the path.
        let declaration: Int?
        /// Members and constant indices. Nil for an index that varies.
        let path: [String?]

        func overlaps(_ other: Place) -> Bool {
            self != .elsewhere && other != .elsewhere && declaration == other.declaration
                && zip(path, other.path).allSatisfy { $0 == nil || $1 == nil || $0 == $1 }
        }
    }

    /// By expression or function. One that changes nothing is left out.
    private var changes: [Int: Set<Place>] = [:]
    package private(set) var conflicts: [Conflict] = []

    init(_ model: SemanticModel) {
        let graph = model.callGraph
        for item in graph.withCallees(model.tree.root.children) {
            var all: Set<Place> = []
            for node in item.descendants {
                if node.jump == .discard { all.insert(.elsewhere) }
                guard node.kind.isExpression else { continue }
                let own = ownChanges(of: node, in: model).union(
                    graph.definitions(calledBy: node).flatMap { changes[$0.id] ?? [] })
                let whole = node.children.reduce(own) { $0.union(changes[$1.id] ?? []) }
                if !whole.isEmpty { changes[node.id] = whole }
                all.formUnion(own)
            }
            changes[item.id] = all.filter { !item.subtree.contains($0.declaration ?? -1) }
        }
        conflicts = changes.keys.sorted().flatMap {
            conflicts(among: Self.unorderedOperands(of: model.tree[$0], in: model), in: model)
        }
    }

    /// Whether an expression, or a call of a function, does nothing but give a value.
    package func isPure(_ node: SyntaxNode) -> Bool { changes[node.id]?.isEmpty ?? true }

    /// Whether one step of an expression, apart from its operands, gives the same before and after `writer`.
    package func commutes(_ step: SyntaxNode, with writer: SyntaxNode, in model: SemanticModel) -> Bool {
        guard isPure(step), model.callGraph.definitions(calledBy: step).isEmpty else { return false }
        return step.kind != .name
            || changes[writer.id]?.contains(where: Self.place(of: step, in: model).overlaps) != true
    }

    private func ownChanges(of node: SyntaxNode, in model: SemanticModel) -> Set<Place> {
        let operands = model.changedOperands(of: node)
        let isUnknown = model.symbol(of: node)?.kind == .function && model.callGraph.definitions(calledBy: node).isEmpty
        let isShared = [.memory, .atomic, .barrier].contains(model.builtIn(calledBy: node)?.kind)
        let reachesElsewhere = isUnknown || (isShared && (!operands.isEmpty || node.arguments.isEmpty))
        return Set(operands.map { Self.place(of: $0, in: model) } + (reachesElsewhere ? [.elsewhere] : []))
    }

    private static func place(of expression: SyntaxNode, in model: SemanticModel) -> Place {
        guard let name = expression.rootName else { return .elsewhere }
        let declaration = model.symbol(of: name)?.node.id
        var path: [String?] = declaration == nil ? [name.text] : []
        for step in name.lineage.dropFirst().prefix(while: { expression.subtree.contains($0.id) })
        where step.kind != .parenthesized {
            // A compiler may read or write a whole vector for one of its components.
            guard step.operand.flatMap({ model.type(of: $0).value }) == nil else { break }
            path.append(step.kind == .member ? step.text : model.constants[step.index]?.description)
        }
        return Place(declaration: declaration, path: path)
    }

    private static func unorderedOperands(of node: SyntaxNode, in model: SemanticModel) -> [SyntaxNode] {
        if let symbol = node.binaryOperator { return symbol == .comma || symbol.shortCircuits ? [] : node.children }
        if node.kind == .initializerList { return node.children }
        return model.arguments(of: node).filter { $1 == .in }.map(\.node)
    }

    private func conflicts(among operands: [SyntaxNode], in model: SemanticModel) -> [Conflict] {
        guard let last = operands.lastIndex(where: { !isPure($0) }) else { return [] }
        return (0..<last).flatMap { index in
            Self.pendingReads(in: operands[index], in: model).compactMap { read in
                let place = Self.place(of: read, in: model)
                let writer = operands[(index + 1)...].first { changes[$0.id]?.contains(where: place.overlaps) == true }
                return writer.map { Conflict(read: read, writer: $0) }
            }
        }
    }

    /// A call takes its arguments at once on every compiler. Other reads may wait until their value is wanted.
    private static func pendingReads(in operand: SyntaxNode, in model: SemanticModel) -> [SyntaxNode] {
        var reads: [SyntaxNode] = []
        var work = [operand]
        while let node = work.popLast() {
            if node.rootName != nil, node.kind != .parenthesized {
                reads.append(node)
            } else if node.kind == .call {
                if model.constructed(by: node)?.components == 1 { work += node.arguments }
            } else if !node.isWrite, node.kind != .conditional {
                work += node.operator == .comma ? node.children.suffix(1) : node.children[...]
            }
        }
        return reads
    }
}
