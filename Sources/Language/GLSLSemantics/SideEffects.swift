import GLSLSyntax

/// Which variables each expression changes, by itself or through the functions that it calls.
package struct SideEffects {
    /// An operand that a later operand of the same operator or call changes. Some compilers read it before the change
    /// and some after.
    package struct Conflict {
        /// Such as `s` or `hit.position`.
        package let read: SyntaxNode
        package let writer: SyntaxNode
    }

    private let model: SemanticModel
    /// By node: the ids of the declarators and parameters that it changes.
    private var written: [Set<Int>]
    /// By name, for all overloads together.
    private var globalsWritten: [String: Set<Int>] = [:]

    package init(_ model: SemanticModel) {
        self.model = model
        written = Array(repeating: [], count: model.tree.nodeCount)
        for id in written.indices {
            let node = model.tree[id]
            if node.kind.isExpression { written[id] = variablesWritten(by: node) }
            guard node.kind == .function else { continue }
            let variables = node.subtree.reduce(into: Set<Int>()) { $0.formUnion(written[$1]) }
            globalsWritten[node.text, default: []].formUnion(variables.filter { !node.subtree.contains($0) })
        }
    }

    package func isPure(_ node: SyntaxNode) -> Bool { written[node.id].isEmpty }

    /// The arguments that a call passes as `out` or `inout`.
    package func outArguments(of call: SyntaxNode) -> [SyntaxNode] {
        guard call.kind == .call, let function = model.symbol(of: call), function.kind == .function else { return [] }
        let pairs = zip(call.arguments, function.parts.map { model.symbols[$0] })
        return pairs.filter { $1.isQualified(by: "out", "inout") }.map(\.0)
    }

    package var conflicts: [Conflict] {
        written.indices.filter { !written[$0].isEmpty }.flatMap { conflicts(among: operands(of: model.tree[$0])) }
    }

    private func variablesWritten(by node: SyntaxNode) -> Set<Int> {
        let targets = node.isWrite ? node.children.prefix(1) : outArguments(of: node)[...]
        let own = Set(targets.compactMap(variable)).union(node.kind == .call ? globalsWritten[node.text] ?? [] : [])
        return node.children.reduce(own) { $0.union(written[$1.id]) }
    }

    private func variable(of path: SyntaxNode) -> Int? { path.rootName.flatMap(model.symbol)?.node.id }

    /// Those that are evaluated with nothing to order them.
    private func operands(of node: SyntaxNode) -> [SyntaxNode] {
        if node.kind == .binary, ![",", "&&", "||"].contains(node.text) { return node.children }
        guard node.kind == .call else { return [] }
        let outs = outArguments(of: node)
        return node.arguments.filter { !outs.contains($0) }
    }

    private func conflicts(among operands: [SyntaxNode]) -> [Conflict] {
        guard let last = operands.lastIndex(where: { !isPure($0) }) else { return [] }
        return (0..<last).flatMap { index in
            pendingReads(in: operands[index]).compactMap { read in
                guard let variable = variable(of: read) else { return nil }
                let writer = operands[(index + 1)...].first { written[$0.id].contains(variable) }
                return writer.map { Conflict(read: read, writer: $0) }
            }
        }
    }

    /// A call takes its arguments at once on every compiler. Other reads may wait until their value is wanted.
    private func pendingReads(in operand: SyntaxNode) -> [SyntaxNode] {
        var reads: [SyntaxNode] = []
        var work = [operand]
        while let node = work.popLast() {
            if node.rootName != nil, node.kind != .parenthesized {
                reads.append(node)
            } else if node.kind == .call {
                if let type = ValueType(glsl: node.text), type.components == 1 { work += node.arguments }
            } else if !node.isWrite, node.kind != .conditional {
                work += node.text == "," ? node.children.suffix(1) : node.children[...]
            }
        }
        return reads
    }
}
