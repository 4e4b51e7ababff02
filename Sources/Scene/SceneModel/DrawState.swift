import Pixels

/// The fixed-function stages, in GL's terms.
package struct DrawState: Hashable, Sendable {
    package enum Test: String, CaseIterable, Sendable {
        case always, never, less, equal, greater
        case lessOrEqual = "less-or-equal"
        case greaterOrEqual = "greater-or-equal"
        case notEqual = "not-equal"

        package func holds(_ new: Float, _ stored: Float) -> Bool {
            switch self {
            case .always: true
            case .never: false
            case .less: new < stored
            case .lessOrEqual: new <= stored
            case .equal: new == stored
            case .notEqual: new != stored
            case .greater: new > stored
            case .greaterOrEqual: new >= stored
            }
        }
    }

    package enum Cull: String, CaseIterable, Sendable { case none, back, front }
    /// The way that the corners of a front face run.
    package enum Winding: String, CaseIterable, Sendable { case anticlockwise, clockwise }
    /// What is drawn of a triangle.
    package enum Fill: String, CaseIterable, Sendable { case solid, lines, points }

    package enum StencilWrite: String, CaseIterable, Sendable {
        case keep, replace, increment, invert, zero, decrement
        case incrementWrap = "increment-wrap"
        case decrementWrap = "decrement-wrap"
    }

    package struct Stencil: Hashable, Sendable {
        /// Compares `stencilValue` with the stored value.
        package var test = Test.always
        /// What happens to the stored value where both tests pass, where this one fails, and where only the depth's does.
        package var write = StencilWrite.keep
        package var onFail = StencilWrite.keep
        package var onDepthFail = StencilWrite.keep
        package var readMask: UInt8 = .max
        package var writeMask: UInt8 = .max

        package init() {}
    }

    /// A bit for each channel that is written, from red up.
    package static let allChannels: UInt8 = 15

    package var cull = Cull.none
    package var front = Winding.anticlockwise
    package var fill = Fill.solid
    package var blend = Blend.replace
    /// For the targets from the second on. Any that is left out takes `blend`.
    package var moreBlends: [Blend] = []
    package var blendColour = Colour.zero
    package var writesColour = true
    /// For each target. Any that is left out takes the first.
    package var colourMasks: [UInt8] = []
    package var depthTest = Test.less
    package var writesDepth = true
    package var depthRange = SIMD2<Float>(0, 1)
    /// Whether depths are clamped, in place of clipping at the near and far planes.
    package var clampsDepth = false
    /// The factor of a triangle's slope, and the units.
    package var polygonOffset = SIMD2<Float>.zero
    package var stencil = Stencil()
    /// For back faces, if they differ.
    package var backStencil: Stencil?
    package var stencilValue: UInt8 = 0

    package init() {}

    package func blend(of target: Int) -> Blend {
        target > 0 && target <= moreBlends.count ? moreBlends[target - 1] : blend
    }

    package func colourMask(of target: Int) -> UInt8 {
        !writesColour ? 0 : target < colourMasks.count ? colourMasks[target] : colourMasks.first ?? Self.allChannels
    }

    /// Whether it has no more than culling, a named blend, a depth test, and a stencil that changes where both tests pass.
    package var isBasic: Bool {
        var basic = DrawState()
        (basic.cull, basic.blend, basic.writesColour) = (cull, blend, writesColour)
        (basic.depthTest, basic.writesDepth, basic.stencilValue) = (depthTest, writesDepth, stencilValue)
        (basic.stencil.test, basic.stencil.write) = (stencil.test, stencil.write)
        return basic == self && blend.name != nil && [.keep, .replace, .increment, .invert].contains(stencil.write)
    }
}

/// How a fragment's colour, the source, meets the one in the target, the destination.
package struct Blend: Hashable, Sendable {
    package enum Factor: String, CaseIterable, Sendable {
        case zero, one
        case sourceColour = "src-color"
        case oneMinusSourceColour = "one-minus-src-color"
        case sourceAlpha = "src-alpha"
        case oneMinusSourceAlpha = "one-minus-src-alpha"
        case destinationColour = "dst-color"
        case oneMinusDestinationColour = "one-minus-dst-color"
        case destinationAlpha = "dst-alpha"
        case oneMinusDestinationAlpha = "one-minus-dst-alpha"
        case constantColour = "constant-color"
        case oneMinusConstantColour = "one-minus-constant-color"
        case constantAlpha = "constant-alpha"
        case oneMinusConstantAlpha = "one-minus-constant-alpha"
        case saturatedAlpha = "src-alpha-saturate"
        /// These take the output that has `index = 1`.
        case secondColour = "src1-color"
        case oneMinusSecondColour = "one-minus-src1-color"
        case secondAlpha = "src1-alpha"
        case oneMinusSecondAlpha = "one-minus-src1-alpha"
    }

    package enum Equation: String, CaseIterable, Sendable {
        case add, subtract, min, max
        case reverseSubtract = "reverse-subtract"
    }

    package struct Rule: Hashable, Sendable {
        package var source: Factor
        package var destination: Factor
        package var equation: Equation

        package init(_ source: Factor, _ destination: Factor, _ equation: Equation = .add) {
            self.source = source
            self.destination = destination
            self.equation = equation
        }
    }

    package static let replace = Blend(Rule(.one, .zero))
    package static let alpha = Blend(Rule(.sourceAlpha, .oneMinusSourceAlpha), alpha: Rule(.one, .oneMinusSourceAlpha))
    package static let sourceAlpha = Blend(Rule(.sourceAlpha, .oneMinusSourceAlpha))
    package static let premultiplied = Blend(Rule(.one, .oneMinusSourceAlpha))
    package static let add = Blend(Rule(.one, .one))
    package static let named: KeyValuePairs<String, Blend> = [
        "replace": replace, "alpha": alpha, "source-alpha": sourceAlpha, "premultiplied": premultiplied, "add": add,
    ]

    package let forColour: Rule
    package let forAlpha: Rule

    package init(_ colour: Rule, alpha: Rule? = nil) {
        forColour = colour
        forAlpha = alpha ?? colour
    }

    package var name: String? { Self.named.first { $0.value == self }?.key }

    package var usesSecondOutput: Bool {
        [forColour, forAlpha].contains { ($0.source.rawValue + $0.destination.rawValue).contains("src1") }
    }
}
