/// Edits to a tree's tokens, which take effect together. New text is blamed on the token that it stands beside.
package struct Rewriter {
    package let tree: SyntaxTree
    private var before: [Int: [Token]] = [:]
    private var after: [Int: [Token]] = [:]
    private var replacements: [Int: [Token]] = [:]

    package init(_ tree: SyntaxTree) { self.tree = tree }

    package var isEmpty: Bool { before.isEmpty && after.isEmpty && replacements.isEmpty }

    package mutating func replace(token index: Int, with text: String) {
        replacements[index] = tree.tokens[index].replaced(by: text)
    }

    package mutating func replace(_ node: SyntaxNode, with text: String) {
        for index in node.tokenRange { replacements[index] = [] }
        if !node.tokenRange.isEmpty { replace(token: node.tokenRange.lowerBound, with: text) }
    }

    package mutating func remove(_ node: SyntaxNode) { replace(node, with: "") }

    package mutating func insert(_ text: String, before node: SyntaxNode) {
        guard let first = node.tokens.first else { return }
        before[node.tokenRange.lowerBound, default: []] += first.replaced(by: text)
    }

    package mutating func insert(_ text: String, after node: SyntaxNode) {
        guard let last = node.tokens.last else { return }
        insert(last.replaced(by: text), afterToken: node.tokenRange.upperBound - 1)
    }

    package mutating func insert(_ tokens: [Token], afterToken index: Int) { after[index, default: []] += tokens }

    /// For each of `tokens`, the index of the token that it was, or nil for a new one.
    package var origins: [Int?] {
        tree.tokens.indices.flatMap { index in
            func new(_ tokens: [Token]?) -> [Int?] { Array(repeating: nil, count: tokens?.count ?? 0) }
            return new(before[index]) + (replacements[index].map(new) ?? [index]) + new(after[index])
        }
    }

    package var tokens: [Token] {
        var isEdited = [Bool](repeating: false, count: tree.tokens.count)
        for index in [before.keys, after.keys, replacements.keys].joined() { isEdited[index] = true }
        var result: [Token] = []
        result.reserveCapacity(tree.tokens.count)
        for (index, token) in tree.tokens.enumerated() {
            if isEdited[index] {
                result += (before[index] ?? []) + (replacements[index] ?? [token]) + (after[index] ?? [])
            } else {
                result.append(token)
            }
        }
        return result
    }
}
