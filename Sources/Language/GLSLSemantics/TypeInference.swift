import GLSLSyntax

/// Chooses types for names that a host would have declared, so that the expressions which use them are valid.
///
/// Each name in turn takes the first of its candidates that fits, while later names are still unknown. At a dead end
/// the search goes back a name. Only the expressions that hold a name are checked again.
package struct TypeInference {
    /// Of nodes typed while searching, which bounds the time that code with no solution can take.
    private static let budget = 2_000_000

    private var model: SemanticModel
    private var work = 0
    /// For each name, the whole expressions that use it, with how many mistakes each has whatever the names are.
    private var uses: [String: [(expression: SyntaxNode, mistakes: Int)]] = [:]

    /// `candidates` are in order of likelihood. Where nothing fits, a name gets the type that fits best.
    package static func types(for candidates: [(name: String, types: [GLSLType])], in model: SemanticModel)
        -> [String: GLSLType]
    {
        guard !candidates.isEmpty else { return [:] }
        var inference = TypeInference(model, names: candidates.map(\.name))
        if !inference.search(candidates) { inference.settleGreedily(candidates) }
        return inference.model.assumedTypes
    }

    private init(_ model: SemanticModel, names: [String]) {
        self.model = model
        var roots = Array(0..<model.tree.nodeCount)
        for id in roots.indices.reversed() {
            if let parent = model.tree[id].parent, parent.kind.isExpression { roots[id] = roots[parent.id] }
        }
        var known: [Int: Int] = [:]
        for name in names {
            for root in Set(model.undeclared[name, default: []].map { roots[$0.id] }).sorted() {
                if known[root] == nil { known[root] = mistakes(in: model.tree[root]) }
                uses[name, default: []].append((model.tree[root], known[root]!))
            }
        }
    }

    private mutating func mistakes(in expression: SyntaxNode) -> Int {
        work += expression.subtree.count
        var count = 0
        for id in expression.subtree where model.tree[id].kind.isExpression {
            if !model.assignType(to: model.tree[id]) { count += 1 }
        }
        return count + (model.fitsItsStatement(expression) ? 0 : 1)
    }

    /// Gives a name a type, and returns how many mistakes that adds.
    private mutating func assume(_ type: GLSLType, for name: String) -> Int {
        model.assumedTypes[name] = type
        return uses[name, default: []].reduce(0) { $0 + max(0, mistakes(in: $1.expression) - $1.mistakes) }
    }

    private mutating func search(_ candidates: [(name: String, types: [GLSLType])]) -> Bool {
        // For each name that has a type or is being given one, the position of that type among its candidates.
        var choices = [0]
        while let choice = choices.popLast(), work < Self.budget {
            let (name, types) = candidates[choices.count]
            if choice == types.count {
                model.assumedTypes[name] = nil
                if let earlier = choices.popLast() { choices.append(earlier + 1) }
            } else if assume(types[choice], for: name) > 0 {
                choices.append(choice + 1)
            } else if choices.count + 1 == candidates.count {
                return true
            } else {
                choices += [choice, 0]
            }
            work += 1
        }
        return false
    }

    private mutating func settleGreedily(_ candidates: [(name: String, types: [GLSLType])]) {
        model.assumedTypes = [:]
        for (name, types) in candidates {
            let costs = work < 2 * Self.budget ? types.map { assume($0, for: name) } : [0]
            model.assumedTypes[name] = types[costs.firstIndex(of: costs.min()!)!]
        }
    }
}
