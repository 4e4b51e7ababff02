extension Parser {
    /// GLSL 4.50, section 5.1. A higher number binds more tightly.
    private static let precedence: [String: Int] = [
        "||": 1, "^^": 2, "&&": 3, "|": 4, "^": 5, "&": 6, "==": 7, "!=": 7, "<": 8, ">": 8, "<=": 8, ">=": 8, "<<": 9,
        ">>": 9, "+": 10, "-": 10, "*": 11, "/": 11, "%": 11,
    ]
    private static let assignments: Set<String> = ["=", "+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "^=", "|="]
    private static let prefixes: Set<String> = ["+", "-", "!", "~", "++", "--"]

    mutating func expression() {
        let start = mark
        assignment()
        while next == "," {
            let key = advance()
            assignment()
            finish(.binary, from: start, key: key)
        }
    }

    /// An expression with no comma outside brackets.
    mutating func assignment() {
        guard enterLevel() else { return }
        defer { leaveLevel() }
        let start = mark
        binary(above: 0)
        if next == "?" {
            let key = advance()
            expression()
            expect(":")
            assignment()
            finish(.conditional, from: start, key: key)
        } else if Self.assignments.contains(next) {
            let key = advance()
            assignment()
            finish(.assignment, from: start, key: key)
        }
    }

    private mutating func binary(above floor: Int) {
        let start = mark
        unary()
        while let level = Self.precedence[next], level > floor {
            let key = advance()
            guard enterLevel() else { return finish(.binary, from: start, key: key) }
            binary(above: level)
            leaveLevel()
            finish(.binary, from: start, key: key)
        }
    }

    private mutating func unary() {
        var operators: [Mark] = []
        while !isAtEnd, tokens[position].kind == .symbol, Self.prefixes.contains(next) {
            operators.append(mark)
            advance()
        }
        postfix()
        for start in operators.reversed() { finish(.prefix, from: start) }
    }

    private mutating func postfix() {
        let start = mark
        primary()
        while true {
            switch next {
            case "[":
                let key = advance()
                expression()
                expect("]")
                finish(.index, from: start, key: key)
            case ".":
                var key = advance()
                if isWord(at: position) { key = advance() } else { report(expected: "a member's name") }
                let isMethod = take("(")
                if isMethod { expect(")") }
                finish(isMethod ? .method : .member, from: start, key: key)
            case "++", "--": finish(.postfix, from: start, key: advance())
            default: return
            }
        }
    }

    private mutating func primary() {
        let start = mark
        if !isAtEnd, tokens[position].kind == .number || next == "true" || next == "false" {
            advance()
            finish(.literal, from: start)
        } else if take("(") {
            expression()
            expect(")")
            finish(.parenthesized, from: start)
        } else if startsCall {
            advance()
            arraySizes()
            expect("(")
            if next == "void", tokens[text: position + 1] == ")" { advance() }
            if next != ")" { repeat { assignment() } while take(",") }
            expect(")")
            finish(.call, from: start)
        } else {
            operandName()
        }
    }

    mutating func operandName() {
        let start = mark
        guard isName(at: position), !startsFunctionDefinition else {
            report(expected: "an expression")
            return finish(.missing, from: start)
        }
        advance()
        finish(.name, from: start)
    }

    /// As `f(` and `float[3](` do.
    private var startsCall: Bool { afterType(at: position).map { tokens[text: $0] == "(" } ?? false }
}
