/// A change to a tree, which can be made to its tokens or to its author's text.
package enum SyntaxEdit: Sendable {
    case replace(tokens: Range<Int>, with: String)
    case wrap(SyntaxNode, before: String, after: String)

    package static func replace(token index: Int, with text: String) -> Self {
        .replace(tokens: index..<index + 1, with: text)
    }
    package static func remove(_ node: SyntaxNode) -> Self { .replace(tokens: node.tokenRange, with: "") }
}

/// Edits to a tree's tokens, which take effect together. New text is blamed on the token that it stands beside.
package struct Rewriter {
    package let tree: SyntaxTree
    private var before: [Int: [Token]] = [:]
    private var after: [Int: [Token]] = [:]
    private var replacements: [Int: [Token]] = [:]
    /// By node, outermost first.
    private var wrappers: [Int: [(before: String, after: String)]] = [:]

    package init(_ tree: SyntaxTree) { self.tree = tree }

    package var isEmpty: Bool { before.isEmpty && after.isEmpty && replacements.isEmpty && wrappers.isEmpty }

    package mutating func apply(_ edits: [SyntaxEdit]) {
        for edit in edits {
            switch edit {
            case .wrap(let node, let before, let after): wrap(node, before, after)
            case .replace(let range, let text):
                for index in range { replace(token: index, with: index == range.lowerBound ? text : "") }
            }
        }
    }

    package mutating func replace(token index: Int, with text: String) {
        replacements[index] = text.isEmpty ? [] : tree.tokens[index].replaced(by: text)
    }

    package mutating func replace(_ node: SyntaxNode, with text: String) {
        apply([.replace(tokens: node.tokenRange, with: text)])
    }
    package mutating func remove(_ node: SyntaxNode) { replace(node, with: "") }

    /// Wrappers nest as their nodes do, in whatever order they are asked for. Of two on one node, the first is outside.
    package mutating func wrap(_ node: SyntaxNode, _ before: String, _ after: String) {
        if !node.tokenRange.isEmpty { wrappers[node.id, default: []].append((before, after)) }
    }

    package mutating func wrap(_ node: SyntaxNode, in function: String) { wrap(node, function + "(", ")") }

    package mutating func insert(_ text: String, before node: SyntaxNode) {
        guard let first = node.tokens.first else { return }
        before[node.tokenRange.lowerBound, default: []] += first.replaced(by: text)
    }

    package mutating func insert(_ text: String, after node: SyntaxNode) {
        guard let last = node.tokens.last else { return }
        insert(last.replaced(by: text), afterToken: node.tokenRange.upperBound - 1)
    }

    package mutating func insert(_ tokens: [Token], afterToken index: Int) { after[index, default: []] += tokens }

    /// With the wrappers as insertions, inside the others.
    private var flattened: Rewriter {
        var flat = self
        for (id, layers) in wrappers.sorted(by: { $0.key > $1.key }) {
            let range = tree[id].tokenRange
            for layer in layers {
                flat.insert(layer.before, before: tree[id])
                let closing = tree.tokens[range.upperBound - 1].replaced(by: layer.after)
                flat.after[range.upperBound - 1, default: []].insert(contentsOf: closing, at: 0)
            }
        }
        return flat
    }

    /// For each of `tokens`, the index of the token that it was, or nil for a new one.
    package var origins: [Int?] {
        let flat = flattened
        return tree.tokens.indices.flatMap { index in
            func new(_ tokens: [Token]?) -> [Int?] { Array(repeating: nil, count: tokens?.count ?? 0) }
            return new(flat.before[index]) + (replacements[index].map(new) ?? [index]) + new(flat.after[index])
        }
    }

    package var tokens: [Token] {
        let flat = flattened
        var isEdited = [Bool](repeating: false, count: tree.tokens.count)
        for index in [flat.before.keys, flat.after.keys, replacements.keys].joined() { isEdited[index] = true }
        var result: [Token] = []
        result.reserveCapacity(tree.tokens.count)
        for (index, token) in tree.tokens.enumerated() {
            if isEdited[index] {
                result += (flat.before[index] ?? []) + (replacements[index] ?? [token]) + (flat.after[index] ?? [])
            } else {
                result.append(token)
            }
        }
        return result
    }
}
