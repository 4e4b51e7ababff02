import Diagnostics
import SceneModel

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
            [changing([0: builtIn == .acosh ? "max($0, 1.0)" : "clamp($0, -0.9999999, 0.9999999)"])]
        case .atanOrigin: [changing([1: "#0 + 1e-20"])]
        case .normalizeZero: [calling("normalizeOrZero"), changing([0: "#0 + 1e-15"]), changing([0: "#0 - 1e-15"])]
        case .clampReversed: [replacing(with: "min(max($0, $1), $2)")]
        case .smoothstepEqualEdges, .smoothstepReversed: smoothstepFixes
        case .tanhOverflow: [changing([0: "clamp($0, -20.0, 20.0)"])]
        case .roundAtHalf: [advised(Fix([renaming(to: "roundEven")])), replacing(with: "floor(#0 + 0.5)")]
        case .constantZeroDivisor: finiteFixes(isOverflow: false)
        case .fetchOutOfRange: [calling("texelFetchOrZero")]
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
        guard let exponent = constants[node.argument(1)].flatMap({ Int(exactly: $0) }) else { return rest }
        let effect: Fix.Effect = products[exponent] == nil ? .local : .asDrivers
        let natural =
            exponent % 2 == 0 ? changing([0: "abs($0)"], effect: effect) : replacing(with: signed, effect: effect)
        return [natural, products[exponent].flatMap { replacing(with: $0, effect: effect) }] + rest
    }

    private var smoothstepFixes: [Fix?] {
        let isAlwaysEqual =
            constants[node.argument(0)] != nil && constants[node.argument(0)] == constants[node.argument(1)]
        return [isAlwaysEqual ? replacing(with: "step($0, $2)") : nil, calling("smoothstepAnyEdges")]
    }

    /// Desktop drivers make the change first, so the operand that makes it moves to the front.
    private var orderFixes: [Fix?] {
        guard let conflict = model.sideEffects.conflicts.first(where: { $0.read == node }), let type,
            let whole = site(conflict.writer.parent), let changed = self.type(of: conflict.writer)
        else { return [] }
        let isSwappable =
            [.add, .multiply].contains(whole.node.binaryOperator)
            && whole.node.children.allSatisfy { self.type(of: $0)?.columns == 1 }
        let swapped = isSwappable ? whole.replacing(with: "#1 \(whole.node.text) #0", effect: .asDrivers) : nil
        var helpers = Helpers(at: self)
        let identity = helpers.add("valueNow", taking: [.value(type)])
        let early = helpers.added(to: identity.flatMap { replacing(with: "\($0)($0)", from: [node]) })
        return [swapped, whole.hoisting(conflict.writer, as: changed), early]
    }

    /// Only where nothing between the operand and its statement decides whether it runs, and where all that it
    /// passes on its way there is indifferent to it.
    private func hoisting(_ operand: SyntaxNode, as type: ValueType) -> Fix? {
        guard let statement = node.statement, statement.parent?.kind == .block, !statement.kind.isLoop,
            !node.lineage.prefix(while: { $0 != statement }).contains(where: {
                $0.kind == .conditional || [.and, .or, .comma].contains($0.operator)
            }),
            let span = span(of: operand)
        else { return nil }
        let passed = statement.descendants.filter { $0.kind.isExpression && $0.id < node.subtree.lowerBound }
        guard passed.allSatisfy({ model.sideEffects.commutes($0, with: operand, in: model) }) else { return nil }
        let name = model.freeName("changed")
        return Fix(
            [inserting("\(type) \(name) = \(span.text);", before: statement), TextEdit(span, name)], effect: .asDrivers)
    }
}
