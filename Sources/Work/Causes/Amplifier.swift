import Diagnostics
import SceneModel
import ShaderVM

/// An expression that turns a rounding error into a visible change, and in what way.
struct Amplifier: Sendable {
    enum Kind: Sendable {
        case sineHash, hash
        /// `floor`, `fract`, `mod` and their like, at a value where they jump.
        case jump
        case threshold, lookup, largeAngle
        /// Ordinary arithmetic on an error that has been growing.
        case growth

        var isHash: Bool { self == .sineHash || self == .hash }
    }

    static let jumps: Set<String> = [
        "floor", "ceil", "fract", "mod", "trunc", "round", "roundEven", "modf", "int", "ivec2", "ivec3", "ivec4",
        "uint",
        "uvec2", "uvec3", "uvec4",
    ]
    private static let thresholds: Set<String> = [
        "<", ">", "<=", ">=", "==", "!=", "step", "smoothstep", "sign", "lessThan", "lessThanEqual", "greaterThan",
        "greaterThanEqual", "equal", "notEqual",
    ]

    let kind: Kind
    let node: SyntaxNode
    private let operands: [Double]

    init?(_ occurrence: HazardOccurrence) {
        guard let seen = occurrence.node else { return nil }
        operands = occurrence.operands
        let shapes = HashShapes(occurrence.source.model)
        if let hash = shapes.hash(around: seen, takesFractionOfLargeNumber: occurrence.operation == .subtract) {
            node = hash
            kind =
                (shapes.isHashFunction(hash.function) ? hash.function ?? hash : hash).descendants.contains(
                    where: HashShapes.isWave) ? .sineHash : .hash
            return
        }
        node = seen
        if occurrence.operation == .sample {
            kind = .lookup
        } else if Self.thresholds.contains(seen.text) {
            kind = .threshold
        } else if Self.jumps.contains(seen.text) {
            kind = .jump
        } else {
            kind = HashShapes.isWave(seen) && abs(operands.first ?? 0) > 1000 ? .largeAngle : .growth
        }
    }

    var message: String {
        let quote = node.quotation ?? "this expression"
        let example = operands.first?.significant(7) ?? "a value"
        return switch kind {
        case .sineHash: "this sine hash, \(quote), gives other numbers on each GPU"
        case .hash: "this hash, \(quote), is made of the last bits of a float, which differ between GPUs"
        case .jump: "\(quote) jumps at \(example), and rounding decides on which side a pixel falls"
        case .threshold: "\(quote) compares numbers so close that rounding decides"
        case .lookup: "\(quote) depends on how the driver filters, or on which side of a texel's edge it falls"
        case .largeAngle: "\(quote) has the angle \(example), of which little is left within one turn"
        case .growth:
            "\(quote) magnifies the rounding errors that have built up \(node.lineage.contains(where: \.kind.isLoop) ? "over the turns of its loop" : "before it")"
        }
    }

    var advice: String {
        switch kind {
        case .sineHash, .hash: "hash integers instead; `twinshade fix --rounding` writes such a hash"
        case .jump: "add a small offset, so that common values do not lie on the jump"
        case .threshold: "move the threshold a little, or soften it with smoothstep()"
        case .lookup: "look up at texel centres and mix those yourself; `twinshade fix --rounding` writes that"
        case .largeAngle: "take whole turns off the angle before it grows, such as with mod(iTime, 6.2831853)"
        case .growth: "keep the values small, or draw with --exact"
        }
    }
}
