/// The types that operators give (GLSL 4.50, section 5.9). Nil means that the operands do not fit.
enum Operators {
    static func binary(_ symbol: String, _ left: GLSLType, _ right: GLSLType) -> GLSLType? {
        switch symbol {
        case ",": return right
        case "==", "!=": return left.converts(to: right) || right.converts(to: left) ? .bool : nil
        case "&&", "||", "^^": return left.converts(to: .bool) && right.converts(to: .bool) ? .bool : nil
        case "<", ">", "<=", ">=":
            let areNumbers = [left, right].allSatisfy { $0.converts(to: .value(ValueType(.double))) }
            return areNumbers ? .bool : nil
        default:
            let needsIntegers = !["+", "-", "*", "/"].contains(symbol)
            guard [left, right].allSatisfy({ isNumeric($0, needsIntegers: needsIntegers) }) else { return nil }
            guard let a = left.value, let b = right.value else { return .unknown }
            if symbol == "<<" || symbol == ">>" { return b.rows == 1 || b.rows == a.rows ? left : nil }
            return arithmetic(symbol, a, b).map(GLSLType.value)
        }
    }

    static func assignment(_ symbol: String, _ target: GLSLType, _ source: GLSLType) -> GLSLType? {
        guard let value = symbol == "=" ? source : binary(String(symbol.dropLast()), target, source) else { return nil }
        // Whatever `x` is, `x *= vec2(1)` needs it to be a vector, and `f *= x` for a float needs a scalar.
        return value.converts(to: target) ? target : nil
    }

    static func unary(_ symbol: String, _ operand: GLSLType) -> GLSLType? {
        if symbol == "!" { return operand.converts(to: .bool) ? .bool : nil }
        return isNumeric(operand, needsIntegers: symbol == "~") ? operand : nil
    }

    static func conditional(_ test: GLSLType, _ a: GLSLType, _ b: GLSLType) -> GLSLType? {
        guard test.converts(to: .bool) else { return nil }
        if a == .unknown || b == .unknown { return a == .unknown ? b : a }
        return a.converts(to: b) ? b : b.converts(to: a) ? a : nil
    }

    static func index(_ base: GLSLType, _ index: GLSLType) -> GLSLType? {
        guard index.converts(to: .value(ValueType(.uint))) else { return nil }
        switch base {
        case .unknown: return .unknown
        case .array(let element, _): return element
        case .value(let type) where type.rows > 1:
            return .value(ValueType(type.scalar, rows: type.columns > 1 ? type.rows : 1))
        default: return nil
        }
    }

    static func swizzle(_ letters: String, of type: ValueType) -> GLSLType? {
        let isValid = ["xyzw", "rgba", "stpq"].contains { set in
            letters.utf8.allSatisfy(set.utf8.prefix(type.rows).contains)
        }
        guard isValid, type.columns == 1, (1...4).contains(letters.utf8.count) else { return nil }
        return .value(ValueType(type.scalar, rows: letters.utf8.count))
    }

    /// Whether these arguments make a scalar, a vector or a matrix (section 5.4.2).
    static func construct(_ type: ValueType, from arguments: [GLSLType]) -> Bool {
        let values = arguments.compactMap(\.value)
        let unknowns = arguments.count { $0 == .unknown }
        guard values.count + unknowns == arguments.count, let last = arguments.last else { return false }
        let least = values.reduce(unknowns) { $0 + $1.components }
        if arguments.count == 1, least == 1 || (type.columns > 1 && values[0].columns > 1) { return true }
        let isEveryArgumentUsed = least - (last.value?.components ?? 1) < type.components
        return isEveryArgumentUsed && (unknowns > 0 || least >= type.components)
    }

    private static func isNumeric(_ type: GLSLType, needsIntegers: Bool) -> Bool {
        guard let scalar = type.value?.scalar else { return type == .unknown }
        return scalar != .bool && !(needsIntegers && scalar.isReal)
    }

    private static func arithmetic(_ symbol: String, _ a: ValueType, _ b: ValueType) -> ValueType? {
        guard let scalar = a.scalar.unified(with: b.scalar) else { return nil }
        if a.rows == 1 { return ValueType(scalar, rows: b.rows, columns: b.columns) }
        if b.rows == 1 { return ValueType(scalar, rows: a.rows, columns: a.columns) }
        if symbol == "*", a.columns > 1 {
            return a.columns == b.rows ? ValueType(scalar, rows: a.rows, columns: b.columns) : nil
        }
        if symbol == "*", b.columns > 1 { return a.rows == b.rows ? ValueType(scalar, rows: b.columns) : nil }
        return a.rows == b.rows && a.columns == b.columns ? ValueType(scalar, rows: a.rows, columns: a.columns) : nil
    }
}
