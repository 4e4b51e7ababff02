import Diagnostics
import SceneModel
import ShaderIR

/// Fixes for an operation that is given a value outside its domain.
extension Site {
    func fixes(for hazard: Hazard) -> [Fix] { candidates(for: hazard).compactMap(\.self) }

    private func candidates(for hazard: Hazard) -> [Fix?] {
        switch hazard {
        case .powNegativeBase: powFixes
        case .powZeroBase: [changing([0: "max($0, 1e-20)"])]
        case .sqrtNegative:
            [changing([0: "max($0, 0.0)"]), changing([0: "abs($0)"])] + outOfRangeStandIns("sqrt(max($0, 0.0))")
        case .inversesqrtDomain: [changing([0: "max($0, 1e-20)"]), changing([0: "max(abs($0), 1e-20)"])]
        case .logDomain:
            [changing([0: "max($0, 1e-20)"]), changing([0: "max(abs($0), 1e-20)"])]
                + outOfRangeStandIns("\(node.text)(max($0, 1e-37))")
        case .asinDomain:
            [changing([0: "clamp($0, -1.0, 1.0)"])]
                + outOfRangeStandIns("\(node.text)(clamp($0, -1.0, 1.0))", insideFrom: "abs($0)", to: literal("1.0"))
        case .hyperbolicDomain:
            [changing([0: node.text == "acosh" ? "max($0, 1.0)" : "clamp($0, -0.9999999, 0.9999999)"])]
        case .atanOrigin: [changing([1: "#0 + 1e-20"])]
        case .normalizeZero:
            [
                calling(
                    "normalizeOrZero", ["vector"], "return vector * inversesqrt(max(dot(vector, vector), 1e-36));",
                    comment: "normalize() of a zero vector is undefined."),
                changing([0: "#0 + 1e-15"]), changing([0: "#0 - 1e-15"]),
            ]
        case .clampReversed: [replacing(with: "min(max($0, $1), $2)")]
        case .smoothstepEqualEdges, .smoothstepReversed: smoothstepFixes
        case .tanhOverflow: [changing([0: "clamp($0, -20.0, 20.0)"])]
        case .roundAtHalf: [renaming(to: "roundEven"), replacing(with: "floor(#0 + 0.5)")]
        case .constantZeroDivisor: finiteFixes(isOverflow: false)
        case .fetchOutOfRange: [fetchFix]
        case .derivativeInDivergentFlow: derivativeFixes
        case .operandOrder: orderFixes
        default: integerFixes(for: hazard)
        }
    }

    /// A number in the node's own type.
    func literal(_ number: String) -> String { type.map { $0.rows == 1 ? number : "\($0)(\(number))" } ?? number }

    /// A NaN fails every test and is lost in `min` and `max`, and code may count on that. So may a value far out of range.
    /// It is chosen, and not added: a compiler that reassociates a sum would lose the good values in it.
    private func outOfRangeStandIns(_ guarded: String, insideFrom least: String = "0.0", to most: String = "#0")
        -> [Fix?]
    {
        guard type?.rows == 1 else {
            let side = "sign(step(\(least), \(most)) - 0.5)"
            return ["min(\(guarded), 1e9 * \(side))", "max(\(guarded), -1e9 * \(side))"].map { replacing(with: $0) }
        }
        return ["-1e9", "1e9"].map { replacing(with: "(\(least) <= \(most) ? \(guarded) : \($0))") }
    }

    private var powFixes: [Fix?] {
        let signed = "(sign($0) * pow(abs($0), $1))"
        let general = [changing([0: "max($0, 0.0)"]), changing([0: "abs($0)"]), changing([0: "max($0, 1e-20)"])]
        let rest = general + [replacing(with: signed)] + outOfRangeStandIns("pow(abs($0), $1)")
        let products = [1: "($0)", 2: "(#0 * #0)", 3: "(#0 * #0 * #0)", 4: "((#0 * #0) * (#0 * #0))"]
        guard let exponent = constants[node[1]].flatMap({ Int(exactly: $0) }) else { return rest }
        let effect: Fix.Effect = products[exponent] == nil ? .local : .asDrivers
        let natural =
            exponent % 2 == 0 ? changing([0: "abs($0)"], effect: effect) : replacing(with: signed, effect: effect)
        return [natural, products[exponent].flatMap { replacing(with: $0, effect: effect) }] + rest
    }

    private var smoothstepFixes: [Fix?] {
        let body =
            "$T share = clamp((value - from) / (to - from + 1e-30), 0.0, 1.0);\nreturn share * share * (3.0 - 2.0 * share);"
        let isAlwaysEqual = constants[node[0]] != nil && constants[node[0]] == constants[node[1]]
        return [
            isAlwaysEqual ? replacing(with: "step($0, $2)") : nil,
            calling(
                "smoothstepAnyEdges", ["from", "to", "value"], body,
                comment: "smoothstep() is undefined unless its edges rise."),
        ]
    }

    /// Desktop drivers and WebGL 2 all give zero.
    private var fetchFix: Fix? {
        guard let position = type(of: node[1]) else { return nil }
        let body = """
            bool isInside = all(greaterThanEqual(texel, \(position)(0))) && all(lessThan(texel, textureSize(image, level)));
            return isInside ? texelFetch(image, texel, level) : vec4(0);
            """
        return calling(
            "texelFetchOrZero", ["image", "texel", "level"], body,
            comment: "texelFetch() outside the image is undefined.")
    }

    /// Desktop drivers make the change first, so the operand that makes it moves to the front.
    private var orderFixes: [Fix?] {
        guard let conflict = SideEffects(model).conflicts.first(where: { $0.read == node }), let type,
            let whole = site(conflict.writer.parent), let changed = self.type(of: conflict.writer)
        else { return [] }
        let isSwappable =
            whole.node.kind == .binary && ["+", "*"].contains(whole.node.text)
            && whole.node.children.allSatisfy { self.type(of: $0)?.columns == 1 }
        let swapped = isSwappable ? whole.replacing(with: "#1 \(whole.node.text) #0", effect: .asDrivers) : nil
        var helpers = Helpers(at: self)
        let identity = helpers.add(
            "valueNow", "\(type)", "\(type) value", "return value;",
            comment: "Reads a variable before the operands after it can change it.")
        let early = helpers.added(to: replacing(with: "\(identity)($0)", from: [node]))
        return [swapped, whole.hoisting(conflict.writer, as: changed), early]
    }

    /// Only where nothing between the operand and its statement decides whether it runs.
    private func hoisting(_ operand: SyntaxNode, as type: ValueType) -> Fix? {
        guard let statement = node.statement, statement.parent?.kind == .block, !statement.kind.isLoop,
            !node.lineage.prefix(while: { $0 != statement }).contains(where: {
                ["?", "&&", "||", ","].contains($0.text)
            }),
            let span = span(of: operand)
        else { return nil }
        let name = freeName("changed")
        return Fix(
            [inserting("\(type) \(name) = \(span.text);", before: statement), TextEdit(span, name)], effect: .asDrivers)
    }

    func freeName(_ base: String) -> String {
        let taken = Set(model.symbols.map(\.name))
        return (1...).lazy.map { $0 == 1 ? base : base + String($0) }.first { !taken.contains($0) } ?? base
    }
}
