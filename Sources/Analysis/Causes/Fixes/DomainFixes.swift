import Diagnostics
import SceneModel

/// Fixes for an operation that is given a value outside its domain.
extension Site {
    /// No GPU need keep a smaller number than this, so a floor of it changes no result that is defined.
    private static let leastNormal = "1.1754944e-38"
    /// A NaN is stored as 0, fails every test, and is lost in `min` and `max`. One of these may do the same.
    static let standIns = ["0.0", "-1e9", "1e9"]

    func fixes(for hazard: Hazard) -> [Fix] { candidates(for: hazard).compactMap(\.self) }

    private func candidates(for hazard: Hazard) -> [Fix?] {
        switch hazard {
        case .powNegativeBase: powFixes
        case .powZeroBase: guarded(by: [], orElse: Self.standIns + ["1.0"])
        case .sqrtNegative:
            guarded(by: ["max($0, 0.0)"], orElse: Self.standIns.dropFirst()) + guarded(by: ["abs($0)"], orElse: [])
        case .inversesqrtDomain, .logDomain: guarded(by: ["max($0, \(Self.leastNormal))"], orElse: Self.standIns)
        case .asinDomain: guarded(by: ["clamp($0, -1.0, 1.0)"], orElse: Self.standIns)
        case .hyperbolicDomain:
            guarded(
                by: [builtIn == .acosh ? "max($0, 1.0)" : "clamp($0, -0.99999994, 0.99999994)"], orElse: Self.standIns)
        case .atanOrigin: [calling("atanOr", otherwise: "0.0")]
        case .normalizeZero:
            [calling("normalizeOrZero", kind: .standIn)] + guarded(by: [], orElse: Self.standIns.dropFirst())
        case .clampReversed: ["max(min($0, $2), $1)", "min(max($0, $1), $2)"].map { replacing(with: $0) }
        case .smoothstepEqualEdges, .smoothstepReversed: [calling("smoothstepAnyEdges")]
        case .tanhOverflow: [changing([0: "clamp($0, -20.0, 20.0)"])]
        case .roundAtHalf:
            [advised(Fix([renaming(to: "roundEven")])), replacing(with: "floor(#0 + 0.5)", kind: .changesValues)]
        case .constantZeroDivisor: finiteFixes(isOverflow: false)
        case .fetchOutOfRange: [calling("texelFetchOrZero")]
        case .derivativeInDivergentFlow: derivativeFixes
        case .operandOrder: orderFixes
        default: integerFixes(for: hazard)
        }
    }

    /// The first argument brought into the domain, or else the call's twin that gives a number outside it.
    private func guarded(by templates: [String], orElse numbers: some Sequence<String>) -> [Fix?] {
        templates.map { changing([0: $0], kind: .standIn) }
            + numbers.map { calling(node.text + "Or", otherwise: $0, kind: .standIn) }
    }

    private var powFixes: [Fix?] {
        let signed = "(sign($0) * pow(abs($0), $1))"
        let exponent: Double? = settledValue(of: node.argument(1))
        let anySign = { (number: String) in calling("powOfAnySignOr", otherwise: number, kind: .standIn) }
        // Compilers multiply these out.
        if exponent == 2 { return [changing([0: "abs($0)"])] }
        if [-1, 1, 3].contains(exponent) { return [replacing(with: signed) ?? anySign("0.0")] }
        if exponent == nil, constants[node.argument(1)] != nil || node.keyToken.expansion != nil {
            return Self.standIns.map(anySign)
        }
        let floored: [String] = exponent ?? 0 > 0 ? ["max($0, 0.0)"] : []
        let plain: [Fix?] = guarded(by: floored, orElse: Self.standIns.dropFirst(floored.count))
        // An exponent that is a parameter may be a constant once the function has been inlined.
        return plain + (exponent == nil ? [anySign("0.0")] : []) + guarded(by: ["abs($0)"], orElse: [])
    }

    /// Desktop drivers make the change first, so the operand that makes it moves to the front.
    private var orderFixes: [Fix?] {
        guard let conflict = model.sideEffects.conflicts.first(where: { $0.read == node }), let type,
            let whole = site(conflict.writer.parent), let changed = self.type(of: conflict.writer)
        else { return [] }
        let isSwappable =
            [.add, .multiply].contains(whole.node.binaryOperator)
            && whole.node.children.allSatisfy { self.type(of: $0)?.columns == 1 }
        let swapped = isSwappable ? whole.replacing(with: "#1 \(whole.node.text) #0") : nil
        var helpers = Helpers(at: self)
        let identity = helpers.add("valueNow", taking: [.value(type)])
        let early = helpers.added(to: identity.flatMap { replacing(with: "\($0)($0)", from: [node]) })
        return [swapped, whole.needingFixedTypes(whole.hoisting(conflict.writer, as: changed)), early]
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
        let name = context.freeName("changed\(span.line)", in: span.file)
        return Fix(
            [inserting("\(type) \(name) = \(span.text);", before: statement), TextEdit(span, name)])
    }
}
