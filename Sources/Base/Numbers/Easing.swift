import Glibc

/// The usual family of curves from (0, 0) to (1, 1).
package struct Easing: Hashable, Sendable, CaseIterable, RawRepresentable {
    private enum Shape: String, CaseIterable {
        case linear, sine, quad, cubic, quart, quint, expo, circ, back, elastic, bounce
    }
    private enum Ends: String, CaseIterable { case `in`, out, inOut = "in-out" }

    package static let linear = Easing(shape: .linear, ends: .in)
    package static let allCases =
        [linear]
        + Shape.allCases.dropFirst().flatMap { shape in
            Ends.allCases.map { Easing(shape: shape, ends: $0) }
        }

    private let shape: Shape
    private let ends: Ends

    private init(shape: Shape, ends: Ends) { (self.shape, self.ends) = (shape, ends) }

    package init?(rawValue name: String) {
        guard let found = Self.allCases.first(where: { $0.rawValue == name }) else { return nil }
        self = found
    }

    package var rawValue: String { shape == .linear ? shape.rawValue : "\(shape.rawValue)-\(ends.rawValue)" }

    package func callAsFunction(_ t: Double) -> Double {
        guard t > 0, t < 1 else { return t >= 1 ? 1 : 0 }
        switch ends {
        case .in: return easeIn(t)
        case .out: return 1 - easeIn(1 - t)
        case .inOut: return t < 0.5 ? easeIn(2 * t) / 2 : 1 - easeIn(2 - 2 * t) / 2
        }
    }

    private func easeIn(_ t: Double) -> Double {
        switch shape {
        case .linear: t
        case .sine: 1 - cos(t * .pi / 2)
        case .quad: pow(t, 2)
        case .cubic: pow(t, 3)
        case .quart: pow(t, 4)
        case .quint: pow(t, 5)
        case .expo: exp2(10 * (t - 1))
        case .circ: 1 - (1 - t * t).squareRoot()
        case .back: pow(t, 3) - t * sin(t * .pi)
        case .elastic: sin(6.5 * .pi * t) * exp2(10 * (t - 1))
        case .bounce: 1 - Self.bounceOut(1 - t)
        }
    }

    private static func bounceOut(_ t: Double) -> Double {
        let terms: SIMD3<Double> =
            t < 4 / 11
            ? SIMD3(121, 0, 0) / 16
            : t < 8 / 11
                ? SIMD3(363, -396, 136) / 40
                : t < 9 / 10 ? SIMD3(21780, -35442, 16061) / 1805 : SIMD3(270, -513, 268) / 25
        return (terms * SIMD3(t * t, t, 1)).sum()
    }
}
