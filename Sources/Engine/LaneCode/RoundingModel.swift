import Pixels
import ShaderIR

/// One way of rounding that GLSL allows. A trial's number is decoded into it once, and means nothing after that.
package struct RoundingModel: Sendable {
    /// What becomes of the argument of sin and cos.
    package enum AngleReduction: Sendable {
        case exact
        /// A float32 count of turns, rounded to nearest or towards zero.
        case nearestTurns, truncatedTurns
    }

    /// The first trials only move results. Later ones take on `DriverVariation`s too.
    package static let basicTrials = 4
    /// The trials that predict. To explain a difference that has been seen, anything that GLSL allows will do; these keep to
    /// what drivers are likely to do.
    package static let likelyTrials = (1...basicTrials).map(-)
    /// Rounds every operation to nearest.
    package static let exact = RoundingModel(trial: 0)

    /// Whether results move within their bounds at all.
    package let perturbs: Bool
    /// Only those sums and products move that a compiler could fuse or reassociate, and filters err by their usual
    /// amount, not their greatest.
    package let isLikely: Bool
    /// The share of its bound by which a result moves at most. Drivers seldom come near the bounds.
    package let errorScale: Float
    /// Decides which way each result moves.
    package let seed: UInt32
    /// Products are fused with sums, and `mix` has one product.
    package let contracts: Bool
    package let angleReduction: AngleReduction
    /// Where the shader leaves the choice open.
    package let prefersCoarseDerivatives: Bool
    /// Float images are filtered with float weights, rather than with 8 bits between texels.
    package let usesFloatWeights: Bool
    /// A lookup in an 8-bit image gives 8 bits.
    package let answersInBytes: Bool
    /// The other triangle owns the pixel centres on a shared edge.
    package let flipsFillRule: Bool
    /// Filtering 8-bit images errs mostly upwards (+1), mostly downwards (−1) or evenly (0).
    package let filterLean: Float
    /// So does making their mipmaps.
    package let mipmapLean: Float
    /// In ulps: how the reciprocal of a small whole number errs. With 0 it errs as any other does.
    package let reciprocalLean: Int32
    /// How far the level of detail may be off, in levels.
    package let mipLevelError: Float

    package var driver = DriverHabits()

    /// Samples lie in the other pattern, lines end where they are told to, and a point is cut off rather than dropped.
    package var rasterisesOtherwise: Bool { flipsFillRule && !isLikely }

    /// Another trial for the same driver.
    package func inTrial(_ trial: Int) -> RoundingModel {
        var model = RoundingModel(trial: trial)
        model.driver = driver
        return model
    }

    /// The numbers that arithmetic needs. Compiled code reads them as it runs, and so serves many trials.
    package enum Setting: Int, CaseIterable { case seed, scale, reciprocalLean, zeroSign, trigonometryError }

    package func bits(of setting: Setting) -> UInt32 {
        switch setting {
        case .seed: seed &* 0x9E37_79B9
        case .scale: (errorScale * 0x1p-31).bitPattern
        case .reciprocalLean: UInt32(bitPattern: reciprocalLean)
        case .zeroSign: !isLikely && seed % 2 == 0 ? 0x8000_0000 : 0
        case .trigonometryError: driver.trigonometryError.bitPattern
        }
    }

    /// Desktop drivers take the fine derivative when they may choose; later trials try the other.
    package func isCoarse(_ control: Derivative.Control) -> Bool {
        control == .coarse || driver.hasOnlyCoarseDerivatives || (control == .either && prefersCoarseDerivatives)
    }

    /// Trial 0 is `exact`.
    package init(trial signed: Int) {
        let trial = abs(signed)
        isLikely = signed < 0
        errorScale = isLikely ? 0.7 : 1
        let isBasic = trial <= Self.basicTrials
        func sign(_ variation: DriverVariation) -> Float { isBasic ? 0 : variation.sign(in: UInt32(trial)) }
        perturbs = trial != 0
        seed = UInt32(trial)
        contracts = sign(.contraction) != 0
        angleReduction = sign(.turns) == 0 ? .exact : sign(.turns) > 0 ? .nearestTurns : .truncatedTurns
        prefersCoarseDerivatives = sign(.coarseDerivatives) != 0
        usesFloatWeights = sign(.floatWeights) != 0
        answersInBytes = sign(.byteAnswers) != 0
        flipsFillRule = trial % 2 == 1
        filterLean = sign(.filterLean)
        mipmapLean = sign(.mipmapLean)
        reciprocalLean = trial == 1 ? -1 : trial == 2 ? 1 : 0
        mipLevelError = trial == 0 ? 0 : isLikely ? 0.08 : isBasic ? 0.15 : 0.5
    }
}

/// A way of computing that differs from one driver to the next, and that a trial either takes throughout or leaves.
private enum DriverVariation: UInt32 {
    case contraction, turns, coarseDerivatives, floatWeights, byteAnswers, filterLean, mipmapLean

    /// 0 in half of the trials, and otherwise +1 or −1.
    func sign(in trial: UInt32) -> Float {
        let mixed = (trial &* 8 &+ rawValue) &* 0x9E37_79B9
        let choice = ((mixed ^ mixed >> 15) &* 0x85EB_CA6B) >> 30
        return choice < 2 ? 0 : choice == 2 ? 1 : -1
    }
}
