import Diagnostics

/// The syntax of preprocessed GLSL of any version. Any tokens have a tree, with the mistakes listed beside it.
///
/// Nodes lie in one array, children before their parents, so that no pass needs recursion however deep the tree is.
package final class SyntaxTree: Sendable {
    struct Record {
        let kind: SyntaxKind
        let `operator`: Operator?
        let tokens: Range<Int32>
        let key: Int32
        /// Into `childLists`.
        let children: Range<Int32>
        /// The first node of its subtree, which runs from there to itself.
        let firstDescendant: Int32
        var parent: Int32 = -1
    }

    package let tokens: [Token]
    package let errors: [SyntaxError]
    let records: [Record]
    let childLists: [Int32]
    /// What the preprocessor used up: directives, branches that were not taken, and macro calls.
    let consumed: [Span]

    package init(_ tokens: [Token], consumed: [Span] = []) {
        var parser = Parser(tokens)
        parser.unit()
        self.tokens = tokens
        self.consumed = consumed
        errors = parser.errors
        records = parser.records
        childLists = parser.childLists
    }

    /// The shape of a file before preprocessing: its directives are left out, and every branch of an `#if` is in.
    package convenience init(outlineOf file: SourceFile) {
        self.init(Array(file.tokens.lines.filter { $0.first?.text != "#" }.joined()))
    }

    package var nodeCount: Int { records.count }
    package var root: SyntaxNode { self[records.count - 1] }
    package subscript(id: Int) -> SyntaxNode { SyntaxNode(tree: self, id: id) }

    /// In the order in which they end.
    package func nodes(_ kind: SyntaxKind) -> [SyntaxNode] {
        records.indices.filter { records[$0].kind == kind }.map { self[$0] }
    }

    /// The functions of this name that have a body.
    package func definitions(of name: String) -> [SyntaxNode] {
        root.children.filter { $0.kind == .function && $0.text == name && $0.body != nil }
    }

    package var main: SyntaxNode? { definitions(of: "main").first }
    /// Children first.
    package var allNodes: some RandomAccessCollection<SyntaxNode> { records.indices.lazy.map { self[$0] } }

    /// Calls `enter` before a node's children and `leave` after them, in the order of the text.
    package func walk(enter: (SyntaxNode) -> Void, leave: (SyntaxNode) -> Void) {
        var stack = [(id: records.count - 1, visited: 0)]
        enter(root)
        while let (id, visited) = stack.popLast() {
            guard visited < records[id].children.count else {
                leave(self[id])
                continue
            }
            let child = Int(childLists[Int(records[id].children.lowerBound) + visited])
            stack.append((id, visited + 1))
            stack.append((child, 0))
            enter(self[child])
        }
    }

    /// For each token, the innermost node that holds it.
    package func owners() -> [Int] {
        var owners: [Int] = []
        var open: [Int] = []
        func fill(upTo end: Int) { owners += repeatElement(open.last ?? 0, count: max(0, end - owners.count)) }
        walk { node in
            fill(upTo: node.tokenRange.lowerBound)
            open.append(node.id)
        } leave: { node in
            fill(upTo: node.tokenRange.upperBound)
            open.removeLast()
        }
        return owners
    }
}

package struct SyntaxError: Sendable {
    /// The token at which the parser could not go on. It may be one past the last.
    package let position: Int
    package let diagnostic: Diagnostic
    /// What to insert there to fix it, where that is plain.
    package let missingText: String?
}
