/// A way in which Twinshade runs a shader, or rewrites one.
package enum Arithmetic: CaseIterable, Sendable {
    /// The CPU engine's own. Its results and the next one's are in stored goldens, so they cannot change.
    case engine
    case exact
    /// What `fix` writes into the source.
    case fixed
}

/// An operation that GLSL leaves undefined, and to which each arithmetic gives some result. The translator, the exact
/// library and the fixes read this table where they have a choice, and a test holds them all to every row.
package enum UndefinedOperation: CaseIterable, Sendable {
    case unsignedQuotientByZero, signedQuotientByZero, remainderByZero, negativeRemainder
    case longShift, conversionAboveRange, negativeIndex, zeroToTheZero, angleOfOrigin

    package enum Result: Equatable, Sendable {
        /// As an unsigned number, −1 has all its bits set.
        case number(Int32)
        case notANumber
        /// A remainder with the divisor's sign, or that of the operands' bits as unsigned numbers.
        case signOfDivisor, ofTheBits
        case countModulo32
        /// The nearest or the highest value that is in range.
        case nearest, highest
    }

    private var row: (engine: Result, exact: Result, fixed: Result) {
        switch self {
        case .unsignedQuotientByZero, .remainderByZero: (.number(-1), .number(0), .number(-1))
        case .signedQuotientByZero: (.number(0), .number(0), .number(0))
        case .negativeRemainder: (.signOfDivisor, .ofTheBits, .ofTheBits)
        case .longShift: (.countModulo32, .countModulo32, .countModulo32)
        case .conversionAboveRange: (.nearest, .nearest, .nearest)
        case .negativeIndex: (.highest, .nearest, .nearest)
        case .zeroToTheZero: (.notANumber, .number(1), .number(1))
        case .angleOfOrigin: (.number(0), .number(0), .number(0))
        }
    }

    package func result(in arithmetic: Arithmetic) -> Result {
        arithmetic == .engine ? row.engine : arithmetic == .exact ? row.exact : row.fixed
    }

    /// For a row whose results are all numbers.
    package func number(in arithmetic: Arithmetic) -> Int32 {
        guard case .number(let number) = result(in: arithmetic) else { preconditionFailure("\(self) gives no number") }
        return number
    }
}

extension Arithmetic {
    /// The table's numbers, as the files of helpers name them.
    package var macros: [String: String] {
        let rows: [String: UndefinedOperation] = [
            "UNSIGNED_QUOTIENT_BY_ZERO": .unsignedQuotientByZero, "SIGNED_QUOTIENT_BY_ZERO": .signedQuotientByZero,
            "REMAINDER_BY_ZERO": .remainderByZero,
        ]
        return rows.mapValues { "\($0.number(in: self))" }
    }
}
