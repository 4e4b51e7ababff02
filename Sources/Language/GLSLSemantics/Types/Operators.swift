import Diagnostics
import GLSLSyntax

extension Operator {
    /// On two numbers or truths, before the result is cut to its type. Nil if it is no such operator.
    func applied(to a: Double, _ b: Double) -> Double? {
        func truth(_ holds: Bool) -> Double { holds ? 1 : 0 }
        func bitwise(_ operation: (Int, Int) -> Int) -> Double? {
            Int(exactly: a).flatMap { left in Int(exactly: b).map { Double(operation(left, $0)) } }
        }
        return switch self {
        case .add: a + b
        case .subtract: a - b
        case .multiply: a * b
        case .divide: a / b
        case .remainder: a.truncatingRemainder(dividingBy: b)
        case .shiftLeft: bitwise(&<<)
        case .shiftRight: bitwise(&>>)
        case .bitAnd, .and: bitwise(&)
        case .bitOr, .or: bitwise(|)
        case .bitXor, .xor: bitwise(^)
        case .less: truth(a < b)
        case .greater: truth(a > b)
        case .atMost: truth(a <= b)
        case .atLeast: truth(a >= b)
        case .equal: truth(a == b)
        case .notEqual: truth(a != b)
        default: nil
        }
    }

    /// Why it is undefined on these two integers, if it is.
    func hazard(onIntegers a: Double, _ b: Double) -> Hazard? {
        switch self {
        case .divide where b == 0, .remainder where b == 0: .integerDivisionByZero
        case .divide where a == -0x1p31 && b == -1: .integerDivisionOverflow
        case .remainder where a < 0 || b < 0: .remainderNegative
        case _ where isShift && !(0...31).contains(b): .shiftOutOfRange
        default: nil
        }
    }
}

/// The types that operators give (GLSL 4.50, section 5.9). Nil means that the operands do not fit.
enum Operators {
    static func binary(_ symbol: Operator, _ left: GLSLType, _ right: GLSLType) -> GLSLType? {
        switch symbol {
        case .comma, .assign: return right
        case .equal, .notEqual: return left.converts(to: right) || right.converts(to: left) ? .bool : nil
        case .and, .or, .xor: return left.converts(to: .bool) && right.converts(to: .bool) ? .bool : nil
        case .less, .greater, .atMost, .atLeast:
            let areNumbers = [left, right].allSatisfy { $0.converts(to: .value(ValueType(.double))) }
            return areNumbers ? .bool : nil
        default:
            guard [left, right].allSatisfy({ isNumeric($0, needsIntegers: symbol.needsIntegers) }) else { return nil }
            guard let a = left.value, let b = right.value else { return .unknown }
            if symbol.isShift { return b.rows == 1 || b.rows == a.rows ? left : nil }
            return arithmetic(symbol, a, b).map(GLSLType.value)
        }
    }

    /// Whatever `x` is, `x *= vec2(1)` needs it to be a vector, and `f *= x` for a float needs a scalar.
    static func assignment(_ symbol: Operator, _ target: GLSLType, _ source: GLSLType) -> GLSLType? {
        binary(symbol, target, source)?.converts(to: target) == true ? target : nil
    }

    static func unary(_ symbol: Operator, _ operand: GLSLType) -> GLSLType? {
        if symbol == .not { return operand.converts(to: .bool) ? .bool : nil }
        return isNumeric(operand, needsIntegers: symbol.needsIntegers) ? operand : nil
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

    /// Of letters that `swizzle` has taken.
    static func positions(ofSwizzle letters: String) -> [Int] {
        letters.compactMap { letter in ["xrs", "ygt", "zbp", "waq"].firstIndex { $0.contains(letter) } }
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

    private static func arithmetic(_ symbol: Operator, _ a: ValueType, _ b: ValueType) -> ValueType? {
        guard let scalar = a.scalar.unified(with: b.scalar) else { return nil }
        if a.rows == 1 { return ValueType(scalar, rows: b.rows, columns: b.columns) }
        if b.rows == 1 { return ValueType(scalar, rows: a.rows, columns: a.columns) }
        if symbol == .multiply, a.columns > 1 {
            return a.columns == b.rows ? ValueType(scalar, rows: a.rows, columns: b.columns) : nil
        }
        if symbol == .multiply, b.columns > 1 { return a.rows == b.rows ? ValueType(scalar, rows: b.columns) : nil }
        return a.rows == b.rows && a.columns == b.columns ? ValueType(scalar, rows: a.rows, columns: a.columns) : nil
    }
}
