import SceneModel

/// Functions that stand for operators and for the built-ins on matrices. There are too many combinations of types to
/// keep them all in the library, so each is written when a shader first uses it.
struct OperatorFunctions {
    /// How the operands of an operator reach its function.
    enum Form: String {
        case plain = ""
        /// `a += b` as `a = f(b, a)`, which reads `a` after `b` has had its effects.
        case reversed = "Reversed"
        /// `a[i] += b` as `f(a[i], b)`, which works out the index once.
        case assigning = "Into"
    }

    private static let names = [
        "+": "add", "-": "subtract", "*": "multiply", "/": "over", "%": "modulo", "<": "less", ">": "greater",
        "<=": "atMost", ">=": "atLeast",
    ]

    private(set) var definitions: [String] = []
    private var known: Set<String> = []

    /// The name of the function for `left symbol right`. Both are of the scalar type in which the operator works.
    mutating func binary(_ symbol: String, _ left: ValueType, _ right: ValueType, result: ValueType, form: Form)
        -> String
    {
        let value = Self.value(of: symbol, left, right, result: result)
        let name = (Self.names[symbol] ?? "") + (left.scalar == .float ? "" : left.scalar.rawValue) + form.rawValue
        switch form {
        case .plain: return define(name, result, "\(left) a, \(right) b", "return \(value);")
        case .reversed: return define(name, result, "\(right) b, \(left) a", "return \(value);")
        case .assigning:
            return define(name, result, "inout \(left) a, \(right) b", "\(result) r = \(value); a = r; return r;")
        }
    }

    mutating func increment(_ symbol: String, _ type: ValueType, isPrefix: Bool) -> String {
        let name = (symbol == "++" ? "increment" : "decrement") + (isPrefix ? "First" : "")
        let body = "\(type) old = a, r = a \(symbol.prefix(1)) 1.0; a = r; return \(isPrefix ? "r" : "old");"
        return define(name, type, "inout \(type) a", body)
    }

    /// A function that gives its argument back, which makes every compiler read that at once.
    mutating func identity(_ type: ValueType) -> String {
        define("read" + type.description, type, "\(type) a", "return a;")
    }

    /// Nil unless it is a built-in that computes with matrices.
    mutating func matrixFunction(_ name: String, _ arguments: [ValueType], result: ValueType) -> String? {
        guard let first = arguments.first else { return nil }
        let all = Array(0..<first.rows)
        let body: String
        switch name {
        case "matrixCompMult": body = "return \(Self.columns(of: result) { "a[\($0)] * b[\($0)]" });"
        case "outerProduct": body = "return \(Self.columns(of: result) { "a * b[\($0)]" });"
        case "determinant": body = "return \(ValueType.determinant(columns: all, rows: all));"
        case "inverse":
            let cofactors = all.flatMap { column in
                all.map { row in
                    let minor = ValueType.determinant(
                        columns: all.filter { $0 != row }, rows: all.filter { $0 != column })
                    return ((row + column) % 2 == 0 ? "" : "-") + minor
                }
            }
            body = """
                float whole = \(ValueType.determinant(columns: all, rows: all));
                \(result) m = \(result)(\(cofactors.joined(separator: ", ")));
                return \(Self.columns(of: result) { "$divide(m[\($0)], vec\(result.rows)(whole))" });
                """
        default: return nil
        }
        let parameters = zip(arguments, ["a", "b"]).map { "\($0) \($1)" }
        return define(name, result, parameters.joined(separator: ", "), body)
    }

    private mutating func define(_ name: String, _ result: ValueType, _ parameters: String, _ body: String) -> String {
        let text = "\(result) $\(name)(\(parameters)) { \(body) }"
        if known.insert(text).inserted { definitions.append(text) }
        return Naming.exactPrefix + name
    }

    private static func value(of symbol: String, _ left: ValueType, _ right: ValueType, result: ValueType) -> String {
        if !left.scalar.isReal { return "$\(symbol == "/" ? "quotient" : "remainder")(\(result)(a), \(result)(b))" }
        if symbol == "*", left.columns > 1, right.rows > 1 {
            func product(_ vector: String) -> String {
                (0..<left.columns).map { "a[\($0)] * \(vector)[\($0)]" }.joined(separator: " + ")
            }
            return right.columns > 1 ? columns(of: result) { product("b[\($0)]") } : product("b")
        }
        if symbol == "*", left.rows > 1, right.columns > 1 {
            return "\(result)(\((0..<right.columns).map { "$dot(a, b[\($0)])" }.joined(separator: ", ")))"
        }
        guard symbol == "/" else { return "a \(symbol) b" }
        guard result.columns > 1 else { return "$divide(\(result)(a), \(result)(b))" }
        return columns(of: result) { column in
            let parts = [("a", left), ("b", right)].map {
                $1.columns > 1 ? "\($0)[\(column)]" : "vec\(result.rows)(\($0))"
            }
            return "$divide(\(parts[0]), \(parts[1]))"
        }
    }

    private static func columns(of matrix: ValueType, _ column: (Int) -> String) -> String {
        "\(matrix)(\((0..<matrix.columns).map(column).joined(separator: ", ")))"
    }
}
