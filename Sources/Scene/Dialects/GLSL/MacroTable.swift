import Diagnostics

/// Macro definitions and their expansion, by the rules of C.
struct MacroTable {
    private struct Macro {
        /// Nil for a macro that takes no brackets.
        var parameters: [String]?
        var body: [Token]
    }

    private enum Item {
        case token(Token)
        /// The end of this macro's expansion: from here it may be expanded again.
        case end(String)
    }

    private var macros: [String: Macro] = [:]
    private var active: Set<String> = []
    private var tokensLeft = Limits.shaderTokens

    func isDefined(_ name: String) -> Bool { macros[name] != nil }

    mutating func undefine(_ name: String) { macros[name] = nil }

    mutating func define(_ name: String, as text: String) {
        macros[name] = Macro(body: SourceText(text, name: "").tokens)
    }

    /// From the tokens after `#define`.
    mutating func define(_ line: [Token]) throws {
        guard line.first?.kind == .word else { throw Diagnostic(.preprocessor, "#define needs a name") }
        guard line[text: 1] == "(", !line[1].followsSpace else {
            macros[line[0].text] = Macro(body: Array(line.dropFirst()))
            return
        }
        guard let close = line.firstIndex(where: { $0.text == ")" }) else {
            throw Diagnostic(.preprocessor, "the parameters of macro '\(line[0].text)' have no ')'")
        }
        macros[line[0].text] = Macro(
            parameters: line[2..<close].map(\.text).filter { $0 != "," }, body: Array(line[(close + 1)...]))
    }

    mutating func expand(_ tokens: [Token], inCondition: Bool = false, depth: Int = 0) throws -> [Token] {
        guard depth < Limits.nesting else {
            throw Diagnostic(
                .tooDeep, "macro arguments nest more than \(Limits.nesting) deep", at: tokens.first?.place)
        }
        var stack = tokens.reversed().map(Item.token)
        var result: [Token] = []
        try spend(tokens.count, at: tokens.first?.place)
        while var token = next(from: &stack) {
            if inCondition, token.text == "defined" {
                var name = next(from: &stack)
                if name?.text == "(" { (name, _) = (next(from: &stack), next(from: &stack)) }
                result += token.replaced(by: isDefined(name?.text ?? "") ? "1" : "0")
            } else if token.text == "__LINE__" {
                result += token.replaced(by: "\(token.place.line)")
            } else if token.kind == .word, !token.isSpent, let macro = macros[token.text],
                macro.parameters == nil || upcoming(in: stack)?.text == "("
            {
                let arguments =
                    try macro.parameters.map { try self.arguments(of: token, count: $0.count, from: &stack) } ?? []
                let body = try substitute(
                    arguments, into: macro, at: token.place, inCondition: inCondition, depth: depth)
                try spend(body.count + 1, at: token.place)
                active.insert(token.text)
                stack.append(.end(token.text))
                stack += body.reversed().map(Item.token)
            } else {
                token.startsLine = false
                result.append(token)
            }
        }
        return result
    }

    private mutating func spend(_ count: Int, at place: SourcePlace?) throws {
        tokensLeft -= count
        if tokensLeft < 0 {
            throw Diagnostic(
                .tooLarge, "includes and macros expand to more than \(Limits.shaderTokens) tokens", at: place)
        }
    }

    private mutating func next(from stack: inout [Item]) -> Token? {
        while let item = stack.popLast() {
            switch item {
            case .end(let name): active.remove(name)
            case .token(var token):
                if token.kind == .word, !active.isEmpty, active.contains(token.text) { token.isSpent = true }
                return token
            }
        }
        return nil
    }

    private func upcoming(in stack: [Item]) -> Token? {
        for case .token(let token) in stack.reversed() { return token }
        return nil
    }

    private mutating func arguments(of name: Token, count: Int, from stack: inout [Item]) throws -> [[Token]] {
        var arguments: [[Token]] = [[]]
        var depth = 0
        _ = next(from: &stack)
        while let token = next(from: &stack) {
            if depth == 0, token.text == ")" {
                if arguments.count == count || (count == 0 && arguments.count == 1 && arguments[0].isEmpty) {
                    return arguments
                }
                throw Diagnostic(
                    .preprocessor, "macro '\(name.text)' takes \(count) arguments, not \(arguments.count)",
                    at: name.place)
            }
            depth += token.text == "(" ? 1 : token.text == ")" ? -1 : 0
            if depth == 0, token.text == "," {
                arguments.append([])
            } else {
                arguments[arguments.count - 1].append(token)
            }
        }
        throw Diagnostic(.preprocessor, "the arguments of macro '\(name.text)' have no ')'", at: name.place)
    }

    private mutating func substitute(
        _ arguments: [[Token]], into macro: Macro, at place: SourcePlace, inCondition: Bool, depth: Int
    ) throws -> [Token] {
        var expanded = [[Token]?](repeating: nil, count: arguments.count)
        var result: [Token] = []
        var canJoin = false
        for (index, token) in macro.body.enumerated() where token.text != "##" {
            let joinsLeft = macro.body[text: index - 1] == "##"
            var piece = [Token(text: token.text, kind: token.kind, place: place)]
            if token.kind == .word, let parameter = macro.parameters?.firstIndex(of: token.text) {
                if joinsLeft || macro.body[text: index + 1] == "##" {
                    piece = arguments[parameter]
                } else {
                    piece =
                        try expanded[parameter]
                        ?? expand(arguments[parameter], inCondition: inCondition, depth: depth + 1)
                    expanded[parameter] = piece
                }
            }
            if joinsLeft, canJoin, let first = piece.first, let left = result.popLast() {
                let joined = left.text + first.text
                try spend(joined.utf8.count, at: place)
                piece.replaceSubrange(0...0, with: left.replaced(by: joined))
            }
            canJoin = !piece.isEmpty || (joinsLeft && canJoin)
            result += piece
            if result.count > tokensLeft { try spend(result.count, at: place) }
        }
        return result
    }
}
