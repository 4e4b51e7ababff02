import Diagnostics
import SceneModel
import ShaderIR

/// The operations on constants alone whose results are undefined. Each compiler folds them in its own way.
struct FoldedHazards {
    private let model: SemanticModel
    private let constants: Constants

    init(_ model: SemanticModel) {
        self.model = model
        constants = Constants(model)
    }

    var marks: [MarkedShader.Mark] { undefinedOperations + subnormalFactors }

    /// A compiler may keep such a constant until it has met a large one, or flush it at once.
    private var subnormalFactors: [MarkedShader.Mark] {
        (model.tree.nodes(.literal) + model.tree.nodes(.binary)).compactMap { node in
            guard model.type(of: node) == .value(.float), constants[node] == 0 else { return nil }
            let operands = constants.operands(of: node)?.first ?? []
            let isLost =
                node.kind == .literal
                ? Double(node.text.prefix { $0 != "f" && $0 != "F" }) ?? 0 != 0
                : ["*", "/"].contains(node.text) && !operands.contains(0)
            let user = node.lineage.dropFirst().first { $0.kind != .parenthesized }
            guard isLost, ["*", "/", "*=", "/="].contains(user?.text) else { return nil }
            let message = "this constant is below 1.2e-38, so a GPU may flush it to 0 before it is multiplied"
            return MarkedShader.Mark(node: node, hazard: .subnormalBits, message: message)
        }
    }

    private var undefinedOperations: [MarkedShader.Mark] {
        (model.tree.nodes(.call) + model.tree.nodes(.binary)).compactMap { node in
            guard model.symbol(of: node) == nil, let components = constants.operands(of: node) else { return nil }
            for operands in components {
                guard let hazard = hazard(of: node, on: operands, among: components) else { continue }
                let shown = operands.dropFirst(hazard == .clampReversed ? 1 : 0).map {
                    $0.rounded() == $0 ? $0.compact : $0.significant(6)
                }
                let message = hazard.wording.problem.replacing("$a", with: shown[0])
                    .replacing("$b", with: shown.dropFirst().first ?? "")
                return MarkedShader.Mark(node: node, hazard: hazard, message: message)
            }
            return nil
        }
    }

    private func hazard(of node: SyntaxNode, on v: [Double], among components: [[Double]]) -> Hazard? {
        guard let scalar = model.type(of: node).value?.scalar else { return nil }
        if node.kind == .binary { return scalar.isReal ? nil : Self.hazard(ofInteger: node.text, v[0], v[1]) }
        if ValueType(glsl: node.text) != nil { return isOutOfRange(node, v, for: scalar) ? .conversionOutOfRange : nil }
        let x = v[0]
        return switch (node.text, v.count) {
        case ("pow", 2) where x < 0: .powNegativeBase
        case ("pow", 2) where x == 0 && v[1] <= 0: .powZeroBase
        case ("sqrt", 1) where x < 0: .sqrtNegative
        case ("inversesqrt", 1) where x <= 0: .inversesqrtDomain
        case ("log", 1) where x <= 0, ("log2", 1) where x <= 0: .logDomain
        case ("asin", 1) where abs(x) > 1, ("acos", 1) where abs(x) > 1: .asinDomain
        case ("acosh", 1) where x < 1, ("atanh", 1) where abs(x) >= 1: .hyperbolicDomain
        case ("atan", 2) where x == 0 && v[1] == 0: .atanOrigin
        case ("normalize", 1) where components.allSatisfy({ $0[0] == 0 }): .normalizeZero
        case ("clamp", 3) where v[1] > v[2]: .clampReversed
        case ("smoothstep", 3) where x == v[1]: .smoothstepEqualEdges
        case ("tanh", 1) where abs(x) > 44: .tanhOverflow
        case ("round", 1) where x - x.rounded(.down) == 0.5: .roundAtHalf
        case ("intBitsToFloat", 1) where x > 0 && x < 0x1p23, ("uintBitsToFloat", 1) where x > 0 && x < 0x1p23:
            .subnormalBits
        default: nil
        }
    }

    private static func hazard(ofInteger symbol: String, _ a: Double, _ b: Double) -> Hazard? {
        switch symbol {
        case "/" where b == 0, "%" where b == 0: .integerDivisionByZero
        case "/" where a == -0x1p31 && b == -1: .integerDivisionOverflow
        case "%" where a < 0 || b < 0: .remainderNegative
        case "<<" where b < 0 || b > 31, ">>" where b < 0 || b > 31: .shiftOutOfRange
        default: nil
        }
    }

    private func isOutOfRange(_ constructor: SyntaxNode, _ values: [Double], for scalar: ValueType.Scalar) -> Bool {
        guard scalar == .int || scalar == .uint else { return false }
        return zip(constructor.children, values).contains { argument, value in
            let whole = value.rounded(.towardZero)
            let fits = scalar == .int ? Int32(exactly: whole) != nil : UInt32(exactly: whole) != nil
            return model.type(of: argument).value?.scalar.isReal == true && !fits
        }
    }
}
