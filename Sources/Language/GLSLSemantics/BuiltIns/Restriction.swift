import Diagnostics
import GLSLSyntax

/// Arguments for which a built-in function is undefined. It is data, so that it can be tested on constants here, and
/// compiled into a check by the CPU engine.
package struct Restriction: Sendable {
    package enum Term: ExpressibleByIntegerLiteral, Sendable {
        /// The first three arguments.
        case x, y, z
        /// `abs` and `fract` of the first.
        case magnitude, fraction
        case number(Double)

        package init(integerLiteral value: Int) { self = .number(Double(value)) }

        /// Of the argument that it is made from.
        package var position: Int? {
            switch self {
            case .x, .magnitude, .fraction: 0
            case .y: 1
            case .z: 2
            case .number: nil
            }
        }
    }

    package struct Condition: Sendable {
        package let left: Term
        /// `less`, `atMost` or `equal`.
        package let relation: Operator
        package let right: Term

        static func less(_ a: Term, _ b: Term) -> Self { Self(left: a, relation: .less, right: b) }
        static func atMost(_ a: Term, _ b: Term) -> Self { Self(left: a, relation: .atMost, right: b) }
        static func equal(_ a: Term, _ b: Term) -> Self { Self(left: a, relation: .equal, right: b) }

        /// Nil if it needs an argument that is not known.
        package func holds(for arguments: [Double?]) -> Bool? {
            func value(_ term: Term) -> Double? {
                let argument: Double? = term.position.flatMap { $0 < arguments.count ? arguments[$0] : nil }
                switch term {
                case .number(let number): return number
                case .magnitude: return argument?.magnitude
                case .fraction: return argument.map { $0 - $0.rounded(.down) }
                default: return argument
                }
            }
            guard let a = value(left), let b = value(right) else { return nil }
            return relation.applied(to: a, b) == 1
        }
    }

    package let hazard: Hazard
    /// The result is undefined if all hold.
    package let conditions: [Condition]
    /// The first argument that it is about. A message shows that one and the next.
    package let position: Int
    /// Whether `x` stands for the squared length of the whole argument, and not for each component.
    package let isOfLength: Bool

    init(_ hazard: Hazard, _ conditions: Condition..., isOfLength: Bool = false) {
        self.hazard = hazard
        self.conditions = conditions
        self.isOfLength = isOfLength
        position = conditions.flatMap { [$0.left.position, $0.right.position] }.compactMap(\.self).min() ?? 0
    }

    static let beyondOne = Self(.asinDomain, .less(1, .magnitude))
    static let atOrigin = Self(.atanOrigin, .equal(.x, 0), .equal(.y, 0))
    static let negativeBase = Self(.powNegativeBase, .less(.x, 0))
    static let zeroBase = Self(.powZeroBase, .equal(.x, 0), .atMost(.y, 0))
    static let reversedBounds = Self(.clampReversed, .less(.z, .y))
    static let equalEdges = Self(.smoothstepEqualEdges, .equal(.x, .y))
    static let reversedEdges = Self(.smoothstepReversed, .less(.y, .x))
    static let halfway = Self(.roundAtHalf, .equal(.fraction, .number(0.5)))
    static let zeroLength = Self(.normalizeZero, .equal(.x, 0), isOfLength: true)
    /// Some drivers work it out from e²ˣ, which is then no float.
    static let overflowsTanh = Self(.tanhOverflow, .less(44, .magnitude))
    static let subnormal = Self(.subnormalBits, .less(0, .x), .less(.x, .number(0x1p23)))
}
