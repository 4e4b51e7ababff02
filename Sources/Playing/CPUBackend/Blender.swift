import Pixels
import SceneModel

/// Blending, as OpenGL 4.5 defines it in section 17.3.8.
struct Blender {
    private let rules: Blend
    private let constant: Colour
    /// Whether the target holds numbers from 0 to 1, and so every operand is clamped to that.
    private let clamps: Bool

    /// Nil if nothing is blended.
    init?(_ rules: Blend, constant: Colour, clamps: Bool) {
        guard rules != .replace else { return nil }
        self.rules = rules
        self.constant = constant
        self.clamps = clamps
    }

    var weighsByAlpha: Bool { rules.forColour.source == .sourceAlpha }

    func blend(_ fragment: Fragment, over old: Colour, _ oldTaint: ChannelTaints) -> (Colour, ChannelTaints) {
        let new: Colour = limited(fragment.colour)
        func value(of factor: Blend.Factor) -> (share: Colour, taint: ChannelTaints) {
            func whole(_ colour: Colour, _ taint: ChannelTaints = .zero) -> (Colour, ChannelTaints) { (colour, taint) }
            func alpha(_ colour: Colour, _ taint: ChannelTaints = .zero) -> (Colour, ChannelTaints) {
                (Colour(repeating: colour.w), ChannelTaints(repeating: taint.w))
            }
            switch factor {
            case .zero: return whole(.zero)
            case .one: return whole(.one)
            case .sourceColour: return whole(new, fragment.taint)
            case .oneMinusSourceColour: return whole(1 - new, fragment.taint)
            case .sourceAlpha: return alpha(new, fragment.taint)
            case .oneMinusSourceAlpha: return alpha(1 - new, fragment.taint)
            case .destinationColour: return whole(old, oldTaint)
            case .oneMinusDestinationColour: return whole(1 - old, oldTaint)
            case .destinationAlpha: return alpha(old, oldTaint)
            case .oneMinusDestinationAlpha: return alpha(1 - old, oldTaint)
            case .constantColour: return whole(limited(constant))
            case .oneMinusConstantColour: return whole(1 - limited(constant))
            case .constantAlpha: return alpha(limited(constant))
            case .oneMinusConstantAlpha: return alpha(1 - limited(constant))
            case .secondColour: return whole(limited(fragment.secondColour))
            case .oneMinusSecondColour: return whole(1 - limited(fragment.secondColour))
            case .secondAlpha: return alpha(limited(fragment.secondColour))
            case .oneMinusSecondAlpha: return alpha(1 - limited(fragment.secondColour))
            case .saturatedAlpha:
                return (
                    Colour(SIMD3(repeating: min(new.w, 1 - old.w)), 1),
                    ChannelTaints(repeating: fragment.taint.w | oldTaint.w)
                )
            }
        }
        func result(of rule: Blend.Rule) -> (colour: Colour, taint: ChannelTaints) {
            if rule.equation == .min { return (pointwiseMin(new, old), fragment.taint | oldTaint) }
            if rule.equation == .max { return (pointwiseMax(new, old), fragment.taint | oldTaint) }
            let (source, destination) = (value(of: rule.source), value(of: rule.destination))
            // A factor of `zero` drops even a NaN.
            let first: Colour = rule.source == .zero ? .zero : new * source.share
            let second: Colour = rule.destination == .zero ? .zero : old * destination.share
            let hidden = destination.share .== 0
            let taint: ChannelTaints =
                (rule.source == .zero ? .zero : fragment.taint) | oldTaint.replacing(with: 0, where: hidden)
            let colour: Colour =
                rule.equation == .add ? first + second : rule.equation == .subtract ? first - second : second - first
            return (colour, taint | source.taint | destination.taint)
        }
        var (colour, taint) = result(of: rules.forColour)
        guard rules.forAlpha != rules.forColour else { return (colour, taint) }
        let other = result(of: rules.forAlpha)
        (colour.w, taint.w) = (other.colour.w, other.taint.w)
        return (colour, taint)
    }

    private func limited(_ colour: Colour) -> Colour {
        clamps ? colour.clamped(lowerBound: .zero, upperBound: .one) : colour
    }
}
