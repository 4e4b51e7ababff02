/// A node's children by name. Each is nil for a kind of node that has no such part.
extension SyntaxNode {
    package enum Jump: String, Sendable { case `break`, `continue`, discard, `return` }

    private func child(_ index: Int, if kinds: SyntaxKind...) -> SyntaxNode? {
        kinds.contains(kind) && self[index]?.kind != .empty ? self[index] : nil
    }

    // MARK: Declarations

    /// Of a function, a parameter or a declaration.
    package var typeSpecifier: SyntaxNode? {
        let node = self[qualifiers.count]
        return node?.kind == .typeName || node?.kind == .structure || node?.kind == .interfaceBlock ? node : nil
    }

    package var qualifiers: [SyntaxNode] {
        var found: [SyntaxNode] = []
        while let next = self[found.count], next.kind == .qualifier { found.append(next) }
        return found
    }

    package func isQualified(by words: String...) -> Bool { qualifiers.contains { words.contains($0.text) } }
    /// Of a declarator.
    package var initializer: SyntaxNode? { self[childCount - 1].flatMap { $0.kind.isExpression ? $0 : nil } }
    /// Whether a parameter or a structure has a name.
    package var isNamed: Bool { kind == .structure ? text != "struct" : key != typeSpecifier?.key }
    package var isMain: Bool { kind == .function && text == "main" }

    // MARK: Statements

    /// Of a function, a loop or a switch.
    package var body: SyntaxNode? {
        let node = self[kind == .doLoop ? 0 : childCount - 1]
        return kind == .function && node?.kind != .block ? nil : node
    }

    /// Of an `if`, a `?:` or a loop, or the selector of a switch.
    package var condition: SyntaxNode? {
        child(0, if: .ifStatement, .conditional, .whileLoop, .switchStatement) ?? child(1, if: .forLoop, .doLoop)
    }

    package var whenTrue: SyntaxNode? { child(1, if: .ifStatement, .conditional) }
    package var whenFalse: SyntaxNode? { child(2, if: .ifStatement, .conditional) }
    package var loopStart: SyntaxNode? { child(0, if: .forLoop) }
    package var loopStep: SyntaxNode? { child(2, if: .forLoop) }
    /// The expression of a `return`, a `case`, an array's size, or a statement that is only that.
    package var value: SyntaxNode? { child(0, if: .jump, .caseLabel, .arraySize, .expressionStatement) }
    package var jump: Jump? { kind == .jump ? Jump(rawValue: text) : nil }
    /// Whether a function's last statement is a `return`.
    package var endsInReturn: Bool { body?.children.last?.jump == .return }

    // MARK: Expressions

    /// Not that of an assignment.
    package var binaryOperator: Operator? { kind == .binary ? self.operator : nil }
    package var left: SyntaxNode? { child(0, if: .binary, .assignment) }
    package var right: SyntaxNode? { child(1, if: .binary, .assignment) }
    /// Of a unary operator or a pair of brackets, or what a member or an element is taken from.
    package var operand: SyntaxNode? { child(0, if: .prefix, .postfix, .parenthesized, .member, .method, .index) }
    package var index: SyntaxNode? { child(1, if: .index) }
    /// Of a call, or the operands of an operator.
    package var arguments: [SyntaxNode] { children.filter(\.kind.isExpression) }
    package func argument(_ position: Int) -> SyntaxNode? { arguments.dropFirst(position).first }

    package var isWrite: Bool { kind == .assignment || self.operator == .increment || self.operator == .decrement }
    /// What an assignment, a `++` or a `--` changes.
    package var target: SyntaxNode? { isWrite ? self[0] : nil }

    /// The variable's name in an expression such as `a.b[i].c`.
    package var rootName: SyntaxNode? {
        var node: SyntaxNode? = self
        while node?.kind == .member || node?.kind == .index || node?.kind == .parenthesized { node = node?[0] }
        return node?.kind == .name ? node : nil
    }

    /// The expression or statement that uses its value, past any brackets.
    package var user: SyntaxNode? { lineage.dropFirst().first { $0.kind != .parenthesized } }
}
