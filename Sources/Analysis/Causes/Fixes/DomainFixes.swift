import Diagnostics
import SceneModel

/// Fixes for an operation that is given a value outside its domain.
extension Site {
    /// No GPU need keep a smaller number than this, so a floor of it changes no result that is defined.
    private static let leastNormal = "1.1754944e-38"
    /// What may stand for a NaN, the likeliest first: the first outlasts a sum, as a NaN does, and is stored as 0 too.
    static let standIns: [(text: String, number: NaNFlow.Number)] = [("-1e9", .low), ("1e9", .high), ("0.0", .zero)]

    func fixes(for hazard: Hazard) -> [Fix] { candidates(for: hazard).compactMap(\.self) }

    private func candidates(for hazard: Hazard) -> [Fix?] {
        switch hazard {
        case .powNegativeBase: powFixes
        case .powZeroBase: standingIn() + [calling("powOr", otherwise: "1.0", kind: .standIn)]
        case .sqrtNegative: standingIn(zeroBy: "max($0, 0.0)") + [nearest("abs($0)")]
        case .inversesqrtDomain, .logDomain: standingIn() + [nearest("max($0, \(Self.leastNormal))")]
        case .asinDomain: standingIn() + [nearest("clamp($0, -1.0, 1.0)")]
        case .hyperbolicDomain:
            standingIn() + [nearest(builtIn == .acosh ? "max($0, 1.0)" : "clamp($0, -0.99999994, 0.99999994)")]
        case .atanOrigin: [calling("atanOr", otherwise: "0.0")]
        case .normalizeZero: [calling("normalizeOrZero", kind: .standIn)] + standingIn().prefix(2)
        case .clampReversed: clampFixes
        case .smoothstepEqualEdges, .smoothstepReversed: [calling("smoothstepAnyEdges")]
        case .tanhOverflow: [changing([0: "clamp($0, -20.0, 20.0)"])]
        case .roundAtHalf:
            [advised(Fix([renaming(to: "roundEven")])), replacing(with: "floor(#0 + 0.5)", kind: .changesValues)]
        case .constantZeroDivisor: finiteFixes(isOverflow: false)
        case .fetchOutOfRange: [calling("texelFetchOrZero")]
        case .derivativeInDivergentFlow: derivativeFixes
        case .operandOrder: orderFixes
        case .samplerIndex: [samplerChoiceFix]
        default: integerFixes(for: hazard)
        }
    }

    /// A lookup for each element, with a constant index.
    private var samplerChoiceFix: Fix? {
        guard builtIn != nil, let sampler = node.argument(0), let array = sampler.operand, let index = sampler.index,
            let length = model.type(of: array).indexCount, model.sideEffects.isPure(index)
        else { return nil }
        let rest: [SyntaxNode] = Array(node.arguments.dropFirst())
        let suffix: String = type(of: index)?.scalar == .uint ? "u" : ""
        let lookups: [String] = (0..<length).map { element in
            "\(node.text)($0[\(element)]\(rest.indices.map { ", $\($0 + 2)" }.joined()))"
        }
        let tests: [String] = lookups.dropLast().enumerated().map { "#1 == \($0)\(suffix) ? \($1) : " }
        return replacing(with: "(\(tests.joined())\(lookups[length - 1]))", from: [array, index] + rest)
    }

    /// In `clamp(0.0, 1.0, x)` the author has mixed up the order, and what a compiler folds that to is not known.
    private var clampFixes: [Fix?] {
        let isMixedUp = constants[node.argument(0)] != nil && constants[node.argument(1)] != nil
        let orders: [String] =
            (isMixedUp ? ["clamp($2, $0, $1)"] : []) + ["max(min($0, $2), $1)", "min(max($0, $1), $2)"]
        return orders.map { replacing(with: $0, kind: isMixedUp ? .changesValues : .exact) }
    }

    private func nearest(_ template: String) -> Fix? { changing([0: template], kind: .standIn) }

    /// Calls of the function's twin that gives a number outside the domain. Those that the code is known to treat as it
    /// does a NaN come first, and those that it is known not to are unsafe. `template` gives 0 with no new function.
    private func standingIn(_ twin: String? = nil, zeroBy template: String? = nil) -> [Fix?] {
        let judged = Self.standIns.map {
            (text: $0.text, number: $0.number, verdict: NaNFlow(of: $0.number, at: self).verdict)
        }
        let isPlain = judged.contains { $0.number == .zero && $0.verdict == .alike }
        return (isPlain ? judged.reversed() : judged).sorted { $0.verdict < $1.verdict }.map { text, number, verdict in
            let plain: Fix? = number == .zero ? template.flatMap(nearest) : nil
            return (plain ?? calling(twin ?? node.text + "Or", otherwise: text))?.ofKind(
                verdict == .unlike ? .changesValues : .standIn)
        }
    }

    private var powFixes: [Fix?] {
        let exponent: Double? = settledValue(of: node.argument(1))
        let anySign: Fix? = calling("powOfAnySignOr", otherwise: "0.0", kind: .standIn)
        // Compilers multiply these out.
        if exponent == 2 { return [changing([0: "abs($0)"])] }
        if [-1, 1, 3].contains(exponent) { return [replacing(with: "(sign($0) * pow(abs($0), $1))") ?? anySign] }
        let mayBeSuch = exponent == nil && (constants[node.argument(1)] != nil || node.keyToken.expansion != nil)
        if mayBeSuch { return standingIn("powOfAnySignOr") + [nearest("abs($0)")?.ofKind(.changesValues)] }
        // An exponent that is a parameter may be a constant once the function has been inlined.
        return standingIn(zeroBy: exponent ?? 0 > 0 ? "max($0, 0.0)" : nil) + (exponent == nil ? [anySign] : []) + [
            nearest("abs($0)")
        ]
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
