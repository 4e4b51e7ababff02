/// One guess at how a GPU has computed some code. Which is right is found by drawing.
package struct PinningStyle: Hashable, Sendable {
    package enum Sine: Sendable {
        /// The GPU's own table, which needs integers.
        case table
        /// The GPU's reduction to turns, and then a polynomial.
        case turns
        /// The true sine, as a compiler folds it and a software driver computes it.
        case accurate
    }

    package enum Reciprocal: Sendable {
        /// The GPU's own table, which needs integers.
        case table
        /// Each driver's own. They agree on most whole numbers.
        case native
        case nearest
    }

    /// Whether a product and the sum that uses it are rounded once.
    var fuses = true
    /// Whether constant factors and terms are gathered, as `CompilerModel` describes.
    var gathersConstants = true
    /// Whether a dot product starts from its last component.
    var sumsBackwards = false
    var sine = Sine.table
    var reciprocal = Reciprocal.table

    /// The likeliest for a GPU first.
    package static let all: [PinningStyle] = [
        PinningStyle(), PinningStyle(gathersConstants: false), PinningStyle(fuses: false),
        PinningStyle(sine: .accurate),
    ]

    /// What drivers that compile for a processor do.
    package static let ofSoftware: [PinningStyle] = [false, true].map {
        PinningStyle(fuses: false, gathersConstants: false, sumsBackwards: $0, sine: .accurate, reciprocal: .nearest)
    }

    /// The shortest that all drivers follow, whatever the picture was.
    package static let anySteady = PinningStyle(
        fuses: false, gathersConstants: false, sine: .turns, reciprocal: .nearest)

    /// Each makes a style shorter or quicker, and may make it wrong.
    package enum Saving: CaseIterable, Sendable { case sineTable, divisionTable, fusing }

    package func saving(_ savings: [Saving]) -> PinningStyle {
        var style = self
        if savings.contains(.sineTable), sine == .table { style.sine = .turns }
        if savings.contains(.divisionTable), reciprocal == .table { style.reciprocal = .native }
        if savings.contains(.fusing) { style.fuses = false }
        return style
    }
}
