import Diagnostics
import SceneModel
import ShaderVM

/// An expression that turns a rounding error into a visible change, and in what way.
struct Amplifier: Sendable {
    enum Kind: Sendable {
        case sineHash, hash
        /// The bits of a float, on their way into an integer hash.
        case floatBits
        /// A remainder or a sine of a number so large that only its last bits count.
        case hugeOperand
        /// `floor`, `fract`, `mod` and their like, at a value where they jump.
        case jump
        case threshold, lookup, largeAngle
        /// Ordinary arithmetic on an error that has been growing.
        case growth

        var isHash: Bool { [.sineHash, .hash, .floatBits, .hugeOperand].contains(self) }
    }

    private static let jumps: [BuiltIn?] = [.floor, .ceil, .fract, .mod, .trunc, .round, .roundEven, .modf]
    private static let thresholds: [BuiltIn?] = [.step, .smoothstep, .sign]
    /// From here on floats are a hundredth apart, or more.
    private static let hugeOperand = 1e5
    /// In radians. From here on, a float has under 17 bits left for the angle within one turn.
    private static let largeAngle = 1e3

    let kind: Kind
    let node: SyntaxNode
    private let operands: [Double]

    init?(_ occurrence: HazardOccurrence) {
        guard let seen = occurrence.node else { return nil }
        operands = occurrence.operands
        let model = occurrence.source.model
        let builtIn = model.builtIn(calledBy: seen)
        let shapes = HashShapes(model: model)
        if let call = Self.authorsCall(leadingTo: seen, in: model) {
            node = call
            kind = seen.operator?.isComparison == true ? .threshold : .growth
            return
        }
        if let hash = shapes.hash(around: seen, takesFractionOfLargeNumber: occurrence.operation == .subtract) {
            node = hash
            let whole = shapes.isHashFunction(hash.function) ? hash.function ?? hash : hash
            kind = whole.descendants.contains(where: shapes.isWave) ? .sineHash : .hash
            return
        }
        if let bits = shapes.floatBits(reaching: seen) {
            node = bits
            kind = .floatBits
            return
        }
        node = seen
        if shapes.isPeriodic(seen), abs(operands.first ?? 0) > Self.hugeOperand {
            kind = .hugeOperand
        } else if occurrence.operation == .sample {
            kind = .lookup
        } else if Self.thresholds.contains(builtIn) || builtIn?.kind == .comparison
            || seen.operator?.isComparison == true
        {
            kind = .threshold
        } else if Self.jumps.contains(builtIn) || [.int, .uint].contains(model.constructed(by: seen)?.scalar) {
            kind = .jump
        } else {
            kind = shapes.isWave(seen) && abs(operands.first ?? 0) > Self.largeAngle ? .largeAngle : .growth
        }
    }

    /// A function that `fix` has written out adds no error of its own, so the blame goes to a call that feeds it one.
    private static func authorsCall(leadingTo node: SyntaxNode, in model: SemanticModel) -> SyntaxNode? {
        guard Helpers.haveWritten(node.function) else { return nil }
        return model.callGraph.callsLeading(to: node).first { !Helpers.haveWritten($0.function) }
    }

    var message: String {
        let quote = node.quotation ?? "this expression"
        let example = operands.first?.significant(7) ?? "a value"
        return switch kind {
        case .sineHash: "this sine hash, \(quote), gives other numbers on each GPU"
        case .hash: "this hash, \(quote), is made of the last bits of a float, which differ between GPUs"
        case .floatBits: "\(quote) feeds a hash with the last bits of a float, which differ between GPUs"
        case .hugeOperand: "\(quote) is given a number so large that it works as a hash of its rounding errors"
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
        case .sineHash, .hash, .hugeOperand:
            "`twinshade fix --rounding` writes it out as one GPU computes it; or hash integers"
        case .floatBits: "`twinshade fix --rounding` makes those bits the same everywhere; or round them away"
        case .jump: "`twinshade fix --rounding` keeps each pixel on its side; or move common values off the jump"
        case .threshold: "`twinshade fix --rounding` keeps each pixel on its side; or soften it with smoothstep()"
        case .lookup: "`twinshade fix --rounding` writes the filter out"
        case .largeAngle: "`twinshade fix --rounding` writes the function out; or take whole turns off the angle early"
        case .growth: "try `twinshade fix --rounding`, keep the values small, or draw with --exact"
        }
    }
}
