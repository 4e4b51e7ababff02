import Diagnostics
import Numbers

/// A GLSL scalar, vector or matrix, or an array of one. Its values are flat lists, matrices by column.
package struct ValueType: Hashable, Sendable, CustomStringConvertible {
    package enum Scalar: String, CaseIterable, Sendable {
        case float, double, int, uint, bool

        var prefix: String { self == .float ? "" : String(rawValue.prefix(1)) }
        package var isReal: Bool { self == .float || self == .double }
    }

    package var scalar: Scalar
    package var rows: Int
    package var columns: Int
    package var arrayLength: Int?

    package init(_ scalar: Scalar, rows: Int = 1, columns: Int = 1, arrayLength: Int? = nil) {
        self.scalar = scalar
        self.rows = rows
        self.columns = columns
        self.arrayLength = arrayLength
    }

    package init?(glsl name: String) {
        guard let type = Self.byName[name] else { return nil }
        self = type
    }

    package static let float = ValueType(.float)
    package static func vector(_ rows: Int) -> ValueType { ValueType(.float, rows: rows) }

    package var components: Int { rows * columns * (arrayLength ?? 1) }

    package var description: String {
        let element =
            columns > 1
            ? "\(scalar.prefix)mat\(columns)" + (rows == columns ? "" : "x\(rows)")
            : rows > 1 ? "\(scalar.prefix)vec\(rows)" : scalar.rawValue
        return element + (arrayLength.map { "[\($0)]" } ?? "")
    }

    private static let byName: [String: ValueType] = {
        var types: [String: ValueType] = [:]
        for scalar in Scalar.allCases {
            for rows in 1...4 {
                for columns in 1...(scalar.isReal && rows > 1 ? 4 : 1) {
                    let type = ValueType(scalar, rows: rows, columns: columns)
                    types[type.description] = type
                    if columns > 1 { types["\(scalar.prefix)mat\(columns)x\(rows)"] = type }
                }
            }
        }
        return types
    }()
}

/// A value that the user can tune.
package struct Parameter: Sendable {
    package var name: String
    package var type: ValueType
    package var defaultValue: [Double]
    /// Applies to each component.
    package var range: ClosedRange<Double>?
    package var choices: [(name: String, value: Double)] = []
    package var summary: String?
    /// A double whose value goes on, after its nearest `Double`, with all its digits: see `LongDecimal.packed`.
    package var isDecimal = false
    /// Whether equal ratios look like equal steps, to sliders and keyframes.
    package var isLogarithmic: Bool
    package var isColour: Bool
    /// Whether a simulation must begin again when it changes.
    package var restarts = false

    package init(_ name: String, type: ValueType, default value: [Double]? = nil) {
        self.name = name
        self.type = type
        defaultValue = value ?? Array(repeating: 0, count: type.components)
        let word = name.lowercased()
        isLogarithmic = word.hasSuffix("zoom") && type.components == 1
        isColour =
            [.vector(3), .vector(4)].contains(type) && ["color", "colour", "tint"].contains { word.contains($0) }
    }

    /// Whether a value, perhaps of an earlier version of the parameter, has the right shape for this one.
    package func accepts(_ value: [Double]) -> Bool {
        isDecimal ? LongDecimal(packed: value) != nil : value.count == type.components
    }

    package var typeName: String { isDecimal ? "decimal" : type.description }

    package func clamped(_ value: [Double]) -> [Double] {
        guard let range else { return value }
        if isDecimal {
            // A decimal too large for a double counts as the largest one, so a range that ends there is open.
            let end = min(max(value[0], range.lowerBound), range.upperBound)
            return end == value[0] ? value : LongDecimal(end).packed
        }
        return value.map { min(max($0, range.lowerBound), range.upperBound) }
    }

    /// Text that `parse` reads back as the same value.
    package func text(of value: [Double]) -> String {
        if isDecimal, let decimal = LongDecimal(packed: value) { return decimal.description }
        if let choice = choices.first(where: { [$0.value] == value }) { return choice.name }
        return value.map { type.scalar == .bool ? "\($0 != 0)" : $0.compact }.joined(separator: ",")
    }

    /// Reads a value as people type it: `0.3,0.21`, `vec2(1, 2)`, `#ff8800`, `true`, or a choice by name.
    package func parse(_ text: String) throws -> [Double] {
        let text = text.trimmed
        if let choice = choices.first(where: { $0.name.lowercased() == text.lowercased() }) { return [choice.value] }
        if !choices.isEmpty, !choices.contains(where: { $0.value == Double(text) }) {
            throw Diagnostic.unknown("choice", text, among: choices.map(\.name))
        }
        func mistake(_ reason: String) -> Diagnostic {
            Diagnostic("bad-value", "'\(text.prefix(80))' does not fit \(typeName) \(name): \(reason)")
        }
        if isDecimal {
            guard let decimal = LongDecimal(text) else {
                throw mistake(
                    "write one decimal number, with at most \(LongDecimal.mostDigits) digits and an exponent no larger")
            }
            return decimal.packed
        }
        guard case (var values, let form)? = TypedValue.read(text) else {
            throw mistake(type.scalar == .bool ? "write true or false" : "write finite numbers, separated by commas")
        }
        if form == .colour, values.count == 3, type.components == 4 { values.append(1) }
        if form == .constructor, values.count == 1, type.arrayLength == nil {
            // As in GLSL, one argument fills a vector, or the diagonal of a matrix.
            let fill = values[0]
            values = (0..<type.components).map { type.columns == 1 || $0 % type.rows == $0 / type.rows ? fill : 0 }
        }
        guard values.count == type.components else {
            let hint = values.count == 2 * type.components ? " (the decimal mark is a point)" : ""
            throw mistake(
                "it takes \(type.components) value\(type.components == 1 ? "" : "s"), not \(values.count)\(hint)")
        }
        if let reason = type.objection(to: values) { throw mistake(reason) }
        return values
    }
}

extension ValueType {
    /// Why this type cannot hold these components, if it cannot.
    package func objection(to values: [Double]) -> String? {
        switch scalar {
        case .double: nil
        case .float: values.allSatisfy { Float($0).isFinite } ? nil : "it is too large for a float"
        case .int: values.allSatisfy { Int32(exactly: $0) != nil } ? nil : "it takes whole 32-bit numbers"
        case .uint: values.allSatisfy { UInt32(exactly: $0) != nil } ? nil : "it takes whole 32-bit numbers from 0"
        case .bool: values.allSatisfy { $0 == 0 || $0 == 1 } ? nil : "write true or false"
        }
    }
}

extension ValueType.Scalar {
    /// The 32 bits that a shader sees for this value. Integers are cut toward zero.
    package func word(_ value: Double) -> UInt32 {
        switch self {
        case .float, .double: Float(value).bitPattern
        case .bool: value != 0 ? 1 : 0
        case .int, .uint: value.magnitude < 1e18 ? UInt32(truncatingIfNeeded: Int64(value)) : 0
        }
    }
}
