import Diagnostics

/// A way in which Twinshade runs a shader, or rewrites one.
package enum Arithmetic: String, CaseIterable, Sendable {
    /// The CPU engine's own. Its results and the next one's are in stored goldens, so they cannot change.
    case engine
    case exact
    /// The engine, computing what that vendor's GPUs do. Each has a `GPUModel`.
    case nvidia

    /// Those that `--as` offers.
    package static let ofGPUs: [Arithmetic] = [.nvidia]

    /// One of those, by the name that a user wrote.
    package init(ofGPU name: String) throws {
        guard let found = Self.ofGPUs.first(where: { $0.rawValue == name.lowercased() }) else {
            throw Diagnostic.unknown(.unknownChoice, name, among: Self.ofGPUs.map(\.rawValue))
        }
        self = found
    }
}

/// An operation that GLSL leaves undefined, and to which each arithmetic gives some result. The translator, the exact
/// library and the fixes read this table where they have a choice, and a test holds them all to every row.
package enum UndefinedOperation: CaseIterable, Sendable {
    case unsignedQuotientByZero, signedQuotientByZero, remainderByZero, negativeRemainder
    case longShift, conversionAboveRange, negativeAsUnsigned, negativeIndex, zeroToTheZero, angleOfOrigin

    package enum Result: Equatable, Sendable {
        /// As an unsigned number, −1 has all its bits set.
        case number(Int32)
        case notANumber
        /// A remainder with the divisor's sign; what the bits of signed numbers give as unsigned ones.
        case signOfDivisor, ofTheBits
        case countModulo32
        /// The nearest or the highest value that is in range.
        case nearest, highest
    }

    private var row: (engine: Result, exact: Result, nvidia: Result) {
        switch self {
        case .unsignedQuotientByZero, .remainderByZero: (.number(-1), .number(0), .number(-1))
        case .signedQuotientByZero: (.number(0), .number(0), .number(-1))
        case .negativeRemainder: (.signOfDivisor, .ofTheBits, .ofTheBits)
        case .longShift: (.countModulo32, .countModulo32, .countModulo32)
        case .conversionAboveRange: (.nearest, .nearest, .nearest)
        case .negativeAsUnsigned: (.ofTheBits, .nearest, .nearest)
        case .negativeIndex: (.highest, .nearest, .highest)
        case .zeroToTheZero: (.notANumber, .number(1), .notANumber)
        case .angleOfOrigin: (.number(0), .number(0), .number(0))
        }
    }

    package func result(in arithmetic: Arithmetic) -> Result {
        switch arithmetic {
        case .engine: row.engine
        case .exact: row.exact
        case .nvidia: row.nvidia
        }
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
