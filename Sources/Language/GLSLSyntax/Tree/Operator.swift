/// What an operator does. A compound assignment, such as `+=`, has the operator of its arithmetic.
package enum Operator: String, Sendable {
    case add = "+", subtract = "-", multiply = "*", divide = "/", remainder = "%"
    case shiftLeft = "<<", shiftRight = ">>", bitAnd = "&", bitOr = "|", bitXor = "^", bitNot = "~"
    case less = "<", greater = ">", atMost = "<=", atLeast = ">=", equal = "==", notEqual = "!="
    case and = "&&", or = "||", xor = "^^", not = "!"
    case negate = "unary -", plus = "unary +", increment = "++", decrement = "--"
    case assign = "=", comma = ","

    /// Of a node of this kind whose key token has this text.
    init?(_ text: String, in kind: SyntaxKind) {
        switch kind {
        case .prefix where text == "-" || text == "+": self = text == "-" ? .negate : .plus
        case .assignment where text != "=": self.init(rawValue: String(text.dropLast()))
        case .prefix, .postfix, .binary, .assignment: self.init(rawValue: text)
        default: return nil
        }
    }

    /// The four that take floats too.
    package var isArithmetic: Bool { [.add, .subtract, .multiply, .divide].contains(self) }
    package var isShift: Bool { self == .shiftLeft || self == .shiftRight }
    package var needsIntegers: Bool { isShift || [.remainder, .bitAnd, .bitOr, .bitXor, .bitNot].contains(self) }
    package var isOrdering: Bool { [.less, .greater, .atMost, .atLeast].contains(self) }
    package var isEquality: Bool { self == .equal || self == .notEqual }
    package var isComparison: Bool { isOrdering || isEquality }
    /// Whether its left operand decides if the right one is evaluated.
    package var shortCircuits: Bool { self == .and || self == .or }
}
