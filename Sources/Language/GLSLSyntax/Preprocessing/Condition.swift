import Diagnostics

/// The integer expression of an `#if`, after its macros have been expanded. A name that is left counts as 0.
struct Condition {
    private static let precedence: [String: Int] = [
        "||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "<": 7, ">": 7, "<=": 7, ">=": 7, "<<": 8, ">>": 8,
        "+": 9, "-": 9, "*": 10, "/": 10, "%": 10,
    ]

    private let tokens: [Token]
    private var index = 0
    /// Those that were needed for the result, and were no macro.
    private(set) var undefinedNames: [Token] = []

    init(_ tokens: [Token]) { self.tokens = tokens }

    mutating func value() throws -> Int {
        let value = try binary(above: 0, depth: 0)
        if index < tokens.count { throw mistake }
        return value
    }

    private var mistake: Diagnostic {
        Diagnostic(.preprocessor, "#if needs a whole-number expression, not '\(tokens.spelled.prefix(60))'")
    }

    private mutating func binary(above floor: Int, depth: Int) throws -> Int {
        var a = try unary(depth: depth + 1)
        while case let symbol = tokens[text: index], let level = Self.precedence[symbol], level > floor {
            index += 1
            let needed = undefinedNames
            let b = try binary(above: level, depth: depth + 1)
            if (symbol == "||" && a != 0) || (symbol == "&&" && a == 0) { undefinedNames = needed }
            switch symbol {
            case "||": a = a != 0 || b != 0 ? 1 : 0
            case "&&": a = a != 0 && b != 0 ? 1 : 0
            case "|": a |= b
            case "^": a ^= b
            case "&": a &= b
            case "==": a = a == b ? 1 : 0
            case "!=": a = a != b ? 1 : 0
            case "<": a = a < b ? 1 : 0
            case ">": a = a > b ? 1 : 0
            case "<=": a = a <= b ? 1 : 0
            case ">=": a = a >= b ? 1 : 0
            case "<<": a &<<= b
            case ">>": a &>>= b
            case "+": a &+= b
            case "-": a &-= b
            case "*": a &*= b
            case "/": a = a.dividedReportingOverflow(by: b).partialValue
            default: a = a.remainderReportingOverflow(dividingBy: b).partialValue
            }
        }
        return a
    }

    private mutating func unary(depth: Int) throws -> Int {
        guard index < tokens.count, depth < Limits.nesting else { throw mistake }
        let token = tokens[index]
        index += 1
        switch token.text {
        case "(":
            let inner = try binary(above: 0, depth: depth + 1)
            guard tokens[text: index] == ")" else { throw mistake }
            index += 1
            return inner
        case "!": return try unary(depth: depth + 1) == 0 ? 1 : 0
        case "~": return ~(try unary(depth: depth + 1))
        case "-": return 0 &- (try unary(depth: depth + 1))
        case "+": return try unary(depth: depth + 1)
        default:
            if token.kind == .word {
                undefinedNames.append(token)
                return token.text == "true" ? 1 : 0
            }
            guard let value = token.integer else { throw mistake }
            return value
        }
    }
}
