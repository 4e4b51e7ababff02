import Diagnostics

/// Macro definitions and their expansion, by the rules of C.
struct MacroTable {
    private struct Macro {
        /// By name, each one's position. Nil for a macro that takes no brackets.
        var parameters: [String: Int]?
        var arity = 0
        var body: [Token]
    }

    private enum Item {
        case token(Token)
        /// The end of this macro's expansion: from here it may be expanded again.
        case end(String)
    }

    /// Mistakes that expansion went on from. Only passing a limit throws.
    var errors: [Diagnostic] = []
    /// The calls that have been replaced by their expansions.
    private(set) var calls: [Span] = []

    private var macros: [String: Macro] = [:]
    private var active: Set<String> = []
    private var tokensLeft = Limits.shaderTokens

    func isDefined(_ name: String) -> Bool { macros[name] != nil }

    mutating func undefine(_ name: String) { macros[name] = nil }

    mutating func define(_ name: String, as text: String) {
        macros[name] = Macro(body: SourceFile(text, name: "", isHostText: true).tokens)
    }

    /// From the tokens after `#define`. Returns whether that changes a macro which the author has defined before.
    mutating func define(_ line: [Token]) throws -> Bool {
        guard line.first?.kind == .word else { throw Diagnostic(.preprocessor, "#define needs a name") }
        let old = macros[line[0].text]
        try store(line)
        guard let old, let new = macros[line[0].text], old.body.first?.isAuthors != false else { return false }
        return old.parameters != new.parameters || old.body.spelled != new.body.spelled
    }

    private mutating func store(_ line: [Token]) throws {
        guard line[text: 1] == "(", !line[1].followsSpace else {
            macros[line[0].text] = Macro(body: Array(line.dropFirst()))
            return
        }
        guard let close = line.firstIndex(where: { $0.text == ")" }) else {
            throw Diagnostic(.preprocessor, "the parameters of macro '\(line[0].text)' have no ')'")
        }
        let names = line[2..<close].map(\.text).filter { $0 != "," }
        macros[line[0].text] = Macro(
            parameters: Dictionary(zip(names, 0...)) { first, _ in first }, arity: names.count,
            body: Array(line[(close + 1)...]))
    }

    mutating func expand(_ tokens: [Token], inCondition: Bool = false, depth: Int = 0) throws -> [Token] {
        guard depth < Limits.nesting else {
            throw Diagnostic(
                .tooDeep, "macro arguments nest more than \(Limits.nesting) deep", at: tokens.first?.place)
        }
        guard let first = tokens.first else { return [] }
        try spend(tokens.count, at: first)
        var stack = tokens.reversed().map(Item.token)
        var result: [Token] = []
        while var token = next(from: &stack) {
            token.startsLine = false
            if token.kind != .word {
                result.append(token)
            } else if inCondition, token.text == "defined" {
                result += token.replaced(by: isDefined(operandOfDefined(from: &stack)) ? "1" : "0")
            } else if token.text == "__LINE__" {
                result += token.replaced(by: "\(token.siteSpan.line)")
            } else if !token.isSpent, let macro = macros[token.text], macro.parameters == nil || opensCall(stack) {
                result += try replace(token, by: macro, on: &stack, inCondition: inCondition, depth: depth)
            } else {
                result.append(token)
            }
        }
        return result
    }

    /// Puts the expansion on the stack. A call that is wrong is returned as it stands.
    private mutating func replace(_ name: Token, by macro: Macro, on stack: inout [Item], inCondition: Bool, depth: Int)
        throws -> [Token]
    {
        var call = [name]
        var arguments: [[Token]] = []
        if macro.parameters != nil {
            guard let found = self.arguments(of: &call, count: macro.arity, from: &stack) else { return call }
            arguments = found
        }
        let expansion = MacroExpansion(name: name, last: call[call.count - 1])
        if name.expansion == nil || call[call.count - 1].expansion == nil { calls.append(expansion.outermostCall) }
        let body = try substitute(
            arguments, into: macro, for: expansion, at: name, inCondition: inCondition, depth: depth)
        try spend(body.count + 1, at: name)
        active.insert(name.text)
        stack.append(.end(name.text))
        stack += body.reversed().map(Item.token)
        return []
    }

    private mutating func spend(_ count: Int, at token: Token) throws {
        tokensLeft -= count
        guard tokensLeft < 0 else { return }
        throw Diagnostic(
            .tooLarge, "includes and macros expand to more than \(Limits.shaderTokens) tokens",
            at: token.siteSpan.place)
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

    private mutating func operandOfDefined(from stack: inout [Item]) -> String {
        let first = next(from: &stack)?.text ?? ""
        guard first == "(" else { return first }
        let name = next(from: &stack)?.text ?? ""
        _ = next(from: &stack)
        return name
    }

    private func opensCall(_ stack: [Item]) -> Bool {
        for case .token(let token) in stack.reversed() { return token.text == "(" }
        return false
    }

    /// Moves the brackets and what is between them from the stack to the end of `call`.
    private mutating func arguments(of call: inout [Token], count: Int, from stack: inout [Item]) -> [[Token]]? {
        var arguments: [[Token]] = [[]]
        var depth = 0
        var problem = "the arguments of macro '\(call[0].text)' have no ')'"
        while let token = next(from: &stack) {
            call.append(token)
            depth += token.text == "(" ? 1 : token.text == ")" ? -1 : 0
            if depth == 0 {
                if arguments.count == count || (count == 0 && arguments.count == 1 && arguments[0].isEmpty) {
                    return arguments
                }
                problem = "macro '\(call[0].text)' takes \(count) arguments, not \(arguments.count)"
                break
            }
            if depth == 1, token.text == "," {
                arguments.append([])
            } else if call.count > 2 {
                arguments[arguments.count - 1].append(token)
            }
        }
        errors.append(Diagnostic(.preprocessor, problem, at: call[0].place))
        return nil
    }

    private mutating func substitute(
        _ arguments: [[Token]], into macro: Macro, for expansion: MacroExpansion, at name: Token, inCondition: Bool,
        depth: Int
    ) throws -> [Token] {
        var expanded = [[Token]?](repeating: nil, count: arguments.count)
        var result: [Token] = []
        var canJoin = false
        for (index, written) in macro.body.enumerated() where written.text != "##" {
            var token = written
            token.expansion = expansion
            token.followsSpace = true
            let joinsLeft = macro.body[text: index - 1] == "##"
            var piece = [token]
            if token.kind == .word, let parameter = macro.parameters?[token.text] {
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
                try spend(joined.utf8.count, at: name)
                piece.replaceSubrange(0...0, with: left.replaced(by: joined))
            }
            canJoin = !piece.isEmpty || (joinsLeft && canJoin)
            result += piece
            if result.count > tokensLeft { try spend(result.count, at: name) }
        }
        return result
    }
}
