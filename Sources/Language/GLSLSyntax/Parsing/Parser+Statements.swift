extension Parser {
    mutating func block() {
        let start = mark
        guard enterLevel() else { return }
        advance()
        isRecovering = false
        // Functions do not nest, so one that begins here shows that a brace is missing.
        while !isAtEnd, next != "}", !startsFunctionDefinition {
            let before = position
            statement()
            if position == before { skipToken(expected: "a statement") }
        }
        leaveLevel()
        if !take("}") { report(expected: "'}'", missingText: "}") }
        isRecovering = false
        finish(.block, from: start)
    }

    private mutating func statement() {
        if next == "{" { return block() }
        let start = mark
        guard enterLevel() else { return }
        defer { leaveLevel() }
        switch isWord(at: position) ? next : "" {
        case "if":
            advance()
            heading()
            statement()
            if take("else") { statement() }
            finish(.ifStatement, from: start)
        case "for": forLoop()
        case "while", "switch":
            let kind: SyntaxKind = tokens[advance()].text == "while" ? .whileLoop : .switchStatement
            heading()
            statement()
            finish(kind, from: start)
        case "do":
            advance()
            statement()
            expect("while")
            heading()
            endStatement()
            finish(.doLoop, from: start)
        case "case", "default":
            if tokens[advance()].text == "case" { expression() }
            expect(":")
            finish(.caseLabel, from: start)
        case "return", "break", "continue", "discard":
            if tokens[advance()].text == "return", next != ";" { expression() }
            endStatement()
            finish(.jump, from: start)
        case "else": skipToken(expected: "a statement")
        default: simpleStatement()
        }
    }

    private mutating func simpleStatement() {
        let start = mark
        if take(";") { return finish(.empty, from: start) }
        if startsFunctionDefinition {
            report(expected: "a statement")
            return finish(.empty, from: start)
        }
        if startsDeclaration { return declaration() }
        expression()
        endStatement()
        finish(.expressionStatement, from: start, key: max(start.token, position - 1))
    }

    /// A condition in round brackets.
    private mutating func heading() {
        expect("(")
        condition()
        closeHeading()
    }

    private mutating func condition() {
        if startsDeclaration, !startsFunctionDefinition { declaration(hasSemicolon: false) } else { expression() }
    }

    private mutating func closeHeading() {
        if take(")") { return }
        report(expected: "')'")
        let start = mark
        while !isAtEnd, !["{", "}", ";", ")"].contains(next) { advance() }
        if position > start.token { finish(.skipped, from: start) }
        _ = take(")")
    }

    private mutating func forLoop() {
        let start = mark
        advance()
        expect("(")
        simpleStatement()
        if next == ";" { finish(.empty, from: mark) } else { condition() }
        expect(";")
        if next == ")" { finish(.empty, from: mark) } else { expression() }
        closeHeading()
        statement()
        finish(.forLoop, from: start)
    }
}
