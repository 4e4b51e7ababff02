extension Rearrangement {
    /// Joins products to the sums that use them.
    func fused() -> ScalarProgram {
        replacing { node in
            guard node.op == .add || node.op == .subtract, !node.isPrecise else { return nil }
            let (first, second) = (operand(node.a), node.op == .add ? operand(node.b) : -operand(node.b))
            for (product, other) in [(first, second), (second, first)] {
                guard let (x, y) = fusibleFactors(of: product) else { continue }
                return make(.multiplyAdd, x, y, other, payload: .native).value
            }
            return nil
        }
    }

    private func fusibleFactors(of term: Operand) -> (Operand, Operand)? {
        // An instruction takes the sign and the magnitude of an operand for nothing.
        if let inner = parts(of: term, being: .absolute).map({ operand($0.a) }), !inner.isShared,
            let (x, y) = factors(of: inner)
        {
            return (term.isNegated ? -make(.absolute, x) : make(.absolute, x), make(.absolute, y))
        }
        var product = term
        if stage.fusing == .usedOnlyInSums, facts(of: term).usesInSums == facts(of: term).uses {
            product.isShared = false
        }
        return factors(of: product)
    }
}
