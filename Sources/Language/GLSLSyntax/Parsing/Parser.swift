import Diagnostics

/// Recursive descent that never fails and never goes back, so its time is linear in the number of tokens.
///
/// It needs no table of types, because in GLSL two names in a row always begin a declaration. Qualifiers are known by
/// their place, since older versions let authors use many of them as names.
struct Parser {
    /// Where a node begins.
    struct Mark {
        let token: Int
        let finished: Int
        let records: Int
    }

    let tokens: [Token]
    private(set) var position = 0
    private(set) var records: [SyntaxTree.Record] = []
    private(set) var childLists: [Int32] = []
    private(set) var errors: [SyntaxError] = []
    /// One mistake is enough for a statement: the rest would be its echo.
    var isRecovering = false
    var structureNames: Set<String> = []

    /// The nodes that have no parent yet.
    private var finished: [Int32] = []
    /// For each `(` and `[`, where it closes, or −1.
    private var closers: [Int32]
    private var depth = 0
    private var hasGivenUp = false

    init(_ tokens: [Token]) {
        self.tokens = tokens
        closers = Array(repeating: -1, count: tokens.count)
        var open: [Int] = []
        for index in tokens.indices where tokens[index].kind == .symbol {
            switch tokens[index].text {
            case "(", "[": open.append(index)
            case ")", "]": if let opener = open.popLast() { closers[opener] = Int32(index) }
            default: break
            }
        }
    }

    // MARK: Tokens

    var isAtEnd: Bool { position >= tokens.count }
    var next: String { tokens[text: position] }

    func isWord(at index: Int) -> Bool { index < tokens.count && tokens[index].kind == .word }

    /// The token after the brackets that open at `index`.
    func afterBrackets(at index: Int) -> Int? { closers[index] < 0 ? nil : Int(closers[index]) + 1 }

    @discardableResult
    mutating func advance() -> Int {
        guard !isAtEnd else { return position }
        position += 1
        return position - 1
    }

    mutating func take(_ text: String) -> Bool {
        guard next == text else { return false }
        position += 1
        return true
    }

    mutating func expect(_ text: String) { if !take(text) { report(expected: "'\(text)'") } }

    // MARK: Nodes

    var mark: Mark { Mark(token: position, finished: finished.count, records: records.count) }

    /// Makes a node of all that has been parsed since `start`.
    mutating func finish(_ kind: SyntaxKind, from start: Mark, key: Int? = nil) {
        let id = Int32(records.count)
        let firstChild = Int32(childLists.count)
        for child in finished[start.finished...] {
            records[Int(child)].parent = id
            childLists.append(child)
        }
        finished.removeLast(finished.count - start.finished)
        finished.append(id)
        records.append(
            SyntaxTree.Record(
                kind: kind, operator: Operator(tokens[text: key ?? start.token], in: kind),
                tokens: Int32(start.token)..<Int32(position), key: Int32(key ?? start.token),
                children: firstChild..<Int32(childLists.count), firstDescendant: Int32(start.records)))
    }

    /// Past the limit, the rest of the text is skipped. Each call that returns true needs a `leaveLevel`.
    mutating func enterLevel() -> Bool {
        guard depth >= Limits.syntaxNesting else {
            depth += 1
            return true
        }
        if !hasGivenUp {
            let message = "statements and brackets nest more than \(Limits.syntaxNesting) deep"
            let error = Diagnostic(.tooDeep, message, at: tokens[min(position, tokens.count - 1)].place)
            errors.append(SyntaxError(position: position, diagnostic: error, missingText: nil))
        }
        hasGivenUp = true
        let start = mark
        position = tokens.count
        finish(.skipped, from: start)
        return false
    }

    mutating func leaveLevel() { depth -= 1 }

    // MARK: Mistakes

    mutating func report(expected: String, missingText: String? = nil) {
        guard !isRecovering, !hasGivenUp, errors.count < Limits.errors else { return }
        isRecovering = true
        // An importer's text follows the author's, and to the author that is the end of the file.
        let hasEnded = isAtEnd || tokens[position].siteSpan.file.isHostText
        // A rewrite may have renamed what the author wrote.
        let written = !hasEnded && tokens[position].isSynthetic ? tokens[position].span.text : next
        let found = hasEnded ? "but the text ends" : "found '\(written.prefix(40))'"
        let nearest = hasEnded || missingText != nil ? max(0, position - 1) : position
        let blamed = tokens[...nearest].lastIndex { !$0.siteSpan.file.isHostText } ?? nearest
        let error = Diagnostic(.compile, "syntax error: expected \(expected), \(found)", at: tokens[blamed].place)
        errors.append(SyntaxError(position: position, diagnostic: error, missingText: missingText))
    }

    /// Takes the semicolon, or else skips to where the next statement most likely begins.
    mutating func endStatement() {
        defer { isRecovering = false }
        if take(";") { return }
        let seemsForgotten = isAtEnd || next == "}" || (startsNewLine && isWord(at: position))
        if seemsForgotten, !isRecovering { return report(expected: "';'", missingText: ";") }
        report(expected: "';'")
        let start = mark
        var braces = 0
        while !isAtEnd, !(braces == 0 && (next == "}" || next == ";")), !startsFunctionDefinition {
            braces += next == "{" ? 1 : next == "}" ? -1 : 0
            if tokens[advance()].text == "}", braces == 0 { break }
        }
        if position > start.token { finish(.skipped, from: start) }
        _ = take(";")
    }

    /// For a token with which nothing can begin.
    mutating func skipToken(expected: String) {
        report(expected: expected)
        let start = mark
        advance()
        finish(.skipped, from: start)
    }

    private var startsNewLine: Bool {
        guard position > 0, !isAtEnd else { return false }
        let (before, here) = (tokens[position - 1].siteSpan, tokens[position].siteSpan)
        return before.file !== here.file || before.line != here.line
    }
}
