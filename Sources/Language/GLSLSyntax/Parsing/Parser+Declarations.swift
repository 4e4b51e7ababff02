extension Parser {
    static let qualifierWords: Set<String> = [
        "const", "in", "out", "inout", "uniform", "attribute", "varying", "buffer", "shared", "centroid", "sample",
        "patch", "flat", "smooth", "noperspective", "invariant", "precise", "highp", "mediump", "lowp", "coherent",
        "volatile", "restrict", "readonly", "writeonly",
    ]
    static let statementWords: Set<String> = [
        "if", "else", "for", "while", "do", "switch", "case", "default", "return", "break", "continue", "discard",
        "struct",
    ]

    mutating func unit() {
        let start = mark
        while !isAtEnd {
            let item = mark
            if take(";") {
                finish(.empty, from: item)
            } else if isName(at: position) || next == "struct" {
                isRecovering = false
                declaration()
            } else {
                skipToken(expected: "a declaration or a function")
            }
        }
        finish(.unit, from: start)
    }

    func isName(at index: Int) -> Bool { isWord(at: index) && !Self.statementWords.contains(tokens[index].text) }

    private func isQualifier(followingAnother: Bool) -> Bool {
        if next == "layout" { return tokens[text: position + 1] == "(" }
        guard isWord(at: position + 1) || (followingAnother && tokens[text: position + 1] == ";") else { return false }
        return Self.qualifierWords.contains(next) && !structureNames.contains(next)
    }

    /// The token after a type's name and array sizes, if those are at `index`.
    func afterType(at index: Int) -> Int? {
        guard isName(at: index) else { return nil }
        var end = index + 1
        // More dimensions than this are not looked through, which keeps the time linear.
        for _ in 0..<32 where tokens[text: end] == "[" {
            guard let after = afterBrackets(at: end) else { return nil }
            end = after
        }
        return end
    }

    var startsDeclaration: Bool {
        next == "struct" || isQualifier(followingAnother: false) || afterType(at: position).map(isName) == true
    }

    var startsFunctionDefinition: Bool {
        guard let name = afterType(at: position), isName(at: name), tokens[text: name + 1] == "(" else { return false }
        return afterBrackets(at: name + 1).map { tokens[text: $0] == "{" } ?? false
    }

    /// Also a function. The declaration that a loop may have as its condition has no semicolon.
    mutating func declaration(hasSemicolon: Bool = true) {
        let start = mark
        if next == "precision", isWord(at: position + 1), isWord(at: position + 2) {
            for _ in 0..<3 { advance() }
            endStatement()
            return finish(.precision, from: start)
        }
        let isQualified = qualifiers()
        if isQualified, isName(at: position), [";", ","].contains(tokens[text: position + 1]) {
            repeat { operandName() } while take(",")
        } else if !isQualified || next != ";" {
            typeSpecifier(mayBeBlock: isQualified)
            if isName(at: position), tokens[text: position + 1] == "(" { return function(from: start) }
            // GLSL lets a comma follow the type: `struct Ray { … }, ray;`.
            if next != ";", next != "," { declarator() }
            while take(",") { declarator() }
        }
        if hasSemicolon { endStatement() }
        finish(.declaration, from: start, key: position - 1)
    }

    /// Returns whether there were any.
    @discardableResult
    private mutating func qualifiers() -> Bool {
        let first = position
        while isQualifier(followingAnother: position > first) {
            let start = mark
            if tokens[advance()].text == "layout" { layoutArguments() }
            finish(.qualifier, from: start)
        }
        return position > first
    }

    private mutating func layoutArguments() {
        expect("(")
        repeat {
            if isWord(at: position) { advance() } else { report(expected: "a layout qualifier") }
            if take("=") { assignment() }
        } while take(",")
        expect(")")
    }

    private mutating func typeSpecifier(mayBeBlock: Bool) {
        let start = mark
        if take("struct") {
            let key = isName(at: position) ? advance() : start.token
            structureNames.insert(tokens[key].text)
            members()
            arraySizes()
            return finish(.structure, from: start, key: key)
        }
        guard isName(at: position) else { return report(expected: "a type") }
        advance()
        if mayBeBlock, next == "{" {
            members()
            return finish(.interfaceBlock, from: start)
        }
        arraySizes()
        finish(.typeName, from: start)
    }

    private mutating func members() {
        guard take("{") else { return report(expected: "'{'") }
        guard enterLevel() else { return }
        while !isAtEnd, next != "}", !startsFunctionDefinition {
            if isName(at: position) || next == "struct" { declaration() } else { skipToken(expected: "a member") }
        }
        leaveLevel()
        expect("}")
    }

    mutating func arraySizes() {
        while next == "[" {
            let start = mark
            advance()
            if next != "]" { expression() }
            expect("]")
            finish(.arraySize, from: start)
        }
    }

    private mutating func declarator() {
        guard isName(at: position) else { return report(expected: "a name") }
        let start = mark
        advance()
        arraySizes()
        if take("=") { initializer() }
        finish(.declarator, from: start)
    }

    private mutating func initializer() {
        guard next == "{" else { return assignment() }
        let start = mark
        guard enterLevel() else { return }
        advance()
        repeat { if next != "}" { initializer() } } while take(",")
        leaveLevel()
        expect("}")
        finish(.initializerList, from: start)
    }

    private mutating func function(from start: Mark) {
        let name = advance()
        advance()
        if next == "void", tokens[text: position + 1] == ")" { advance() }
        if next != ")" { repeat { parameter() } while take(",") }
        expect(")")
        if isRecovering {
            let junk = mark
            while !isAtEnd, !["{", "}", ";"].contains(next) { advance() }
            if position > junk.token { finish(.skipped, from: junk) }
        }
        if next == "{" { block() } else { endStatement() }
        finish(.function, from: start, key: name)
    }

    private mutating func parameter() {
        let start = mark
        qualifiers()
        var key = position
        typeSpecifier(mayBeBlock: false)
        if isName(at: position) { key = advance() }
        arraySizes()
        if position > start.token { finish(.parameter, from: start, key: min(key, position - 1)) }
    }
}
