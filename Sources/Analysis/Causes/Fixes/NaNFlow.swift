import SceneModel

/// Follows a NaN through the code, to see whether a number in its place would be treated alike whatever the input.
///
/// A NaN is stored as 0, fails every test, and is lost in `min` and `max`. The order of statements is mostly ignored.
struct NaNFlow {
    /// What has become of the number.
    enum Number: Hashable {
        case zero, low, high
        /// Far from 0, on a side that is not known.
        case huge
        case other

        fileprivate var negated: Number { self == .low ? .high : self == .high ? .low : self }
    }

    /// From the best to the worst.
    enum Verdict: Comparable {
        case alike
        /// Only drawing can tell.
        case unknown
        /// Some test would go the other way.
        case unlike
    }

    private struct Step: Hashable {
        let node: Int
        let number: Number
        /// Whether the node is sure to hold the number, and not another component or a later value.
        var isCertain = true
    }

    private let model: SemanticModel
    private let context: FixContext
    private var work: [Step] = []
    private(set) var verdict = Verdict.alike

    init(of number: Number, at site: Site) {
        model = site.model
        context = site.context
        verdict = site.hasUnseenUses || context.isShared(site.span.file) ? .unknown : .alike
        let others: [SyntaxNode] = context.uses(ofMacroAt: site.node).map(\.node).filter { $0.tree === site.node.tree }
        work = ([site.node] + others).map { Step(node: $0.id, number: number) }
        var seen: Set<Step> = []
        while let step = work.popLast() {
            guard seen.insert(step).inserted else { continue }
            let found: Verdict = follow(step)
            verdict = max(verdict, step.isCertain ? found : min(found, .unknown))
        }
    }

    /// Adds the steps that come next, and judges the node's own user.
    private mutating func follow(_ step: Step) -> Verdict {
        let node: SyntaxNode = model.tree[step.node]
        guard let user = node.parent, step.number != .other else { return .unknown }
        switch user.kind {
        case .expressionStatement: return .alike
        case .parenthesized, .member: return go(to: [user], step)
        case .index, .conditional:
            return user.children.first == node && user.kind == .conditional ? .unknown : go(to: [user], step)
        case .prefix: return go(to: [user], step, as: user.operator == .negate ? step.number.negated : .other)
        case .declarator: return go(toReadsOf: model.symbol(of: user), after: user, step)
        case .jump: return go(to: user.function.map(model.callGraph.calls(to:)) ?? [], step)
        case .call: return follow(step, intoCall: user)
        case .binary where user.operator?.isComparison == true:
            return judge(step.number, comparedBy: user, isLeft: user.left == node)
        case .binary: return go(to: [user], step, as: result(of: user, step.number, isLeft: user.left == node))
        case .assignment:
            if user.operator == .assign, user.left == node { return .alike }
            let number: Number =
                user.operator == .assign ? step.number : result(of: user, step.number, isLeft: user.left == node)
            let next = Step(node: user.id, number: number, isCertain: step.isCertain && user.left?.kind == .name)
            work.append(next)
            return go(toReadsOf: user.left?.rootName.flatMap(model.symbol), after: user, next)
        default: return .unknown
        }
    }

    private mutating func go(to nodes: [SyntaxNode], _ step: Step, as number: Number? = nil, isCertain: Bool = true)
        -> Verdict
    {
        work += nodes.map { Step(node: $0.id, number: number ?? step.number, isCertain: step.isCertain && isCertain) }
        return .alike
    }

    private mutating func go(toReadsOf symbol: Symbol?, after write: SyntaxNode, _ step: Step) -> Verdict {
        guard let symbol else { return .unknown }
        let scope: SyntaxNode = symbol.kind == .global ? model.tree.root : symbol.node.function ?? model.tree.root
        let isRepeated = symbol.kind == .global || write.lineage.contains(where: \.kind.isLoop)
        let uses: [SyntaxNode] = scope.descendants.filter {
            $0.kind == .name && model.symbol(of: $0)?.node == symbol.node && (isRepeated || $0.id > write.id)
        }
        let isOverwritten = uses.contains {
            $0.parent?.operator == .assign && $0.parent?.left == $0 && $0.parent != write
        }
        _ = go(to: uses, step, isCertain: !isOverwritten)
        if symbol.kind == .parameter, symbol.isQualified(by: "out", "inout"), symbol.node != write,
            let function = symbol.node.function,
            let position = function.children(.parameter).firstIndex(of: symbol.node)
        {
            for call in model.callGraph.calls(to: function) where !work.contains(where: { $0.node == call.id }) {
                let passed: Symbol? = call.argument(position)?.rootName.flatMap(model.symbol)
                verdict = max(
                    verdict,
                    go(toReadsOf: passed, after: call, Step(node: call.id, number: step.number, isCertain: false)))
            }
        }
        let isShown = symbol.kind == .global && symbol.isQualified(by: "out")
        let isHidden = context.idleWords.contains(Naming.authorsName(symbol.name))
        return isHidden || (isShown && ![.zero, .low].contains(step.number)) ? .unknown : .alike
    }

    private func result(of operation: SyntaxNode, _ number: Number, isLeft: Bool) -> Number {
        switch operation.operator {
        case .add, .subtract:
            return number == .zero ? .other : isLeft || operation.operator == .add ? number : number.negated
        case .multiply, .divide:
            guard isLeft || operation.operator == .multiply else { return .other }
            guard number != .zero else { return .zero }
            guard let factor = model.constants[isLeft ? operation.right : operation.left], factor != 0 else {
                return .huge
            }
            return factor > 0 ? number : number.negated
        default: return .other
        }
    }

    private func judge(_ number: Number, comparedBy test: SyntaxNode, isLeft: Bool) -> Verdict {
        let isForLess = [.less, .atMost].contains(test.operator) == isLeft
        guard number == .zero else {
            if test.operator?.isEquality == true { return .alike }
            return number == .huge ? .unknown : (number == .low) == isForLess ? .unlike : .alike
        }
        guard let bound = model.constants[isLeft ? test.right : test.left], test.operator?.isOrdering == true else {
            return .unknown
        }
        let passes = bound == 0 ? [.atMost, .atLeast].contains(test.operator) : (bound > 0) == isForLess
        return passes ? .unlike : .alike
    }

    private mutating func follow(_ step: Step, intoCall call: SyntaxNode) -> Verdict {
        let arguments: [SyntaxNode] = call.arguments
        guard let position = arguments.firstIndex(where: { $0.id == step.node }) else { return .unknown }
        if model.constructed(by: call)?.scalar == .float {
            return go(to: [call], step, isCertain: arguments.count == 1)
        }
        let others: [Double?] = arguments.filter { $0.id != step.node }.map { model.constants[$0] }
        switch (model.builtIn(calledBy: call), step.number) {
        case (.min, .high), (.max, .low): return .alike
        case (.max, .zero): return others[0].map { $0 >= 0 ? .alike : .unlike } ?? .unknown
        case (.min, .zero): return others[0].map { $0 <= 0 ? .alike : .unlike } ?? .unknown
        case (.min, .low), (.max, .high): return .unlike
        case (.clamp, .zero), (.clamp, .low): return position == 0 && others == [0, 1] ? .alike : .unknown
        case (nil, _):
            let parameters: [SyntaxNode] = model.callGraph.definitions(calledBy: call).map {
                $0.children(.parameter)[position]
            }
            return parameters.map { go(toReadsOf: model.symbol(of: $0), after: $0, step) }.max() ?? .unknown
        default: return .unknown
        }
    }
}
