import Diagnostics
import Glibc

/// Arithmetic on host values, parameters and image sizes. Sizes, counts, conditions and uniforms are made of these.
package indirect enum Expression: Hashable, Sendable {
    case number(Double)
    case host(HostValue)
    case parameter(String, component: Int)
    /// The width (0), height (1) or depth (2) of an image or input.
    case extent(String, axis: Int)
    /// How many bits each channel of an image or input has.
    case channelBits(String)
    /// A number that the provider of a buffer gives with it.
    case provided(String, value: String)
    case apply(Operation, [Expression])

    /// Truth is 1 or 0.
    package enum Operation: String, CaseIterable, Sendable {
        case add = "+"
        case subtract = "-"
        case multiply = "*"
        case divide = "/"
        case equal = "=="
        case notEqual = "!="
        case less = "<"
        case lessOrEqual = "<="
        case greater = ">"
        case greaterOrEqual = ">="
        case and = "&&"
        case or = "||"
        case min, max, pow, mod, floor, ceil, round, abs, sqrt, log2, sin, cos, clamp
        /// select(condition, ifTrue, ifFalse)
        case select

        var arity: Int {
            switch self {
            case .floor, .ceil, .round, .abs, .sqrt, .log2, .sin, .cos: 1
            case .clamp, .select: 3
            default: 2
            }
        }

        func callAsFunction(_ x: [Double]) -> Double {
            switch self {
            case .add: x[0] + x[1]
            case .subtract: x[0] - x[1]
            case .multiply: x[0] * x[1]
            case .divide: x[0] / x[1]
            case .equal: x[0] == x[1] ? 1 : 0
            case .notEqual: x[0] != x[1] ? 1 : 0
            case .less: x[0] < x[1] ? 1 : 0
            case .lessOrEqual: x[0] <= x[1] ? 1 : 0
            case .greater: x[0] > x[1] ? 1 : 0
            case .greaterOrEqual: x[0] >= x[1] ? 1 : 0
            case .and: x[0] != 0 && x[1] != 0 ? 1 : 0
            case .or: x[0] != 0 || x[1] != 0 ? 1 : 0
            case .min: Swift.min(x[0], x[1])
            case .max: Swift.max(x[0], x[1])
            case .pow: Glibc.pow(x[0], x[1])
            case .mod: x[0] - x[1] * (x[0] / x[1]).rounded(.down)
            case .floor: x[0].rounded(.down)
            case .ceil: x[0].rounded(.up)
            case .round: x[0].rounded()
            case .abs: Swift.abs(x[0])
            case .sqrt: x[0].squareRoot()
            case .log2: Glibc.log2(x[0])
            case .sin: Glibc.sin(x[0])
            case .cos: Glibc.cos(x[0])
            case .clamp: Swift.min(Swift.max(x[0], x[1]), x[2])
            case .select: x[0] != 0 ? x[1] : x[2]
            }
        }
    }

    /// The host values, parameters and extents that it depends on.
    package var variables: [Expression] {
        switch self {
        case .number: []
        case .apply(_, let operands): operands.flatMap(\.variables)
        default: [self]
        }
    }

    package var terms: Int {
        if case .apply(_, let operands) = self { operands.reduce(1) { $0 + $1.terms } } else { 1 }
    }

    package func replacing(_ old: Expression, with new: Expression) -> Expression {
        guard case .apply(let operation, let operands) = self else { return self == old ? new : self }
        return .apply(operation, operands.map { $0.replacing(old, with: new) })
    }

    package static func + (a: Self, b: Self) -> Self { .apply(.add, [a, b]) }
    package static func - (a: Self, b: Self) -> Self { .apply(.subtract, [a, b]) }
    package static func * (a: Self, b: Self) -> Self { .apply(.multiply, [a, b]) }
    package static func / (a: Self, b: Self) -> Self { .apply(.divide, [a, b]) }
}

extension Expression: ExpressibleByIntegerLiteral {
    package init(integerLiteral value: Int) { self = .number(Double(value)) }
}

extension Expression: CustomStringConvertible {
    package var description: String {
        switch self {
        case .number(let number): number.compact
        case .host(let value): value.rawValue
        case .parameter(let name, let component): component == 0 ? name : "\(name).\(Array("xyzw")[component % 4])"
        case .extent(let name, let axis): "\(name).\(["width", "height", "depth"][axis])"
        case .channelBits(let name): "\(name).bits"
        case .provided(let buffer, let value): "\(buffer).\(value)"
        case .apply(let operation, let x):
            operation.rawValue.first!.isLetter
                ? "\(operation.rawValue)(\(x.map(\.description).joined(separator: ", ")))"
                : "(\(x[0]) \(operation.rawValue) \(x[1]))"
        }
    }
}
