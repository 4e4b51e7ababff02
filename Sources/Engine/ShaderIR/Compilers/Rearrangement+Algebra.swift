import Glibc

/// The rules of a `CompilerModel`. Operands are rewritten before their users, and what a rule has made is not looked at
/// again in the same stage.
extension Rearrangement {
    /// The first stage also lowers what the GPU has no instruction for, even where only a trace wants the result.
    func simplified(isFirst: Bool) -> ScalarProgram {
        replacing(evenIfUnused: isFirst) { node in
            guard node.a != noValue else { return nil }
            return (folded(node) ?? (isFirst ? lowered(node) : nil) ?? simplified(node)).map(value)
        }
    }

    private func follows(_ rule: CompilerModel.Rule) -> Bool { stage.rules.contains(rule) }

    private func lowered(_ node: Node) -> Operand? {
        let a = operand(node.a)
        switch node.op {
        case .divide where node.payload == .native: return nil
        case .divide:
            let inverse = reciprocal(operand(node.b))
            if node.isPrecise { return make(.multiply, a, inverse) }
            if follows(.cancel), let (x, y) = factors(of: a), areSame(y, operand(node.b)) { return x }
            return product(a, inverse)
        case .power: return power(a, operand(node.b))
        case .squareRoot, .inverseRoot, .sine, .cosine, .exp2, .log2: return make(node.op, a, payload: .native)
        case .toBits
        where [.add, .subtract, .multiply, .multiplyAdd].contains(self.node(of: bare(a)).op)
            || self.node(of: bare(a)).payload == .native:
            return withOneNaN(a)
        default: return nil
        }
    }

    /// The bits of a result. Arithmetic gives only one NaN, which has all its bits set but the sign.
    private func withOneNaN(_ x: Operand) -> Operand {
        let (bits, isNaN) = (make(.toBits, x), make(.notEqual, x, x))
        let kept = make(.and, bits, make(.xor, isNaN, constant(Double(UInt32.max), isReal: false)))
        return make(.or, kept, make(.and, isNaN, constant(Double(Int32.max), isReal: false)))
    }

    private func simplified(_ node: Node) -> Operand? {
        guard !node.isPrecise, node.b != noValue else { return nil }
        let (a, b) = (operand(node.a), operand(node.b))
        switch node.op {
        case .add: return simplifiedSum(a, b)
        case .subtract: return simplifiedSum(a, -b)
        case .multiply: return simplifiedProduct(a, b)
        case .multiplyAdd:
            let c = operand(node.c)
            guard stage.isLowLevel else { return nil }
            if constant(c) == 0 { return product(a, b) }
            guard let product = simplifiedProduct(a, b) else { return nil }
            guard self.node(of: product).op == .multiply, let (x, y) = factors(of: product) else {
                return sum(product, c)
            }
            return make(.multiplyAdd, x, y, c, payload: .native)
        case .maximum:
            // Either order becomes one instruction, which takes a NaN to the lower limit.
            let (limit, other) = constant(a) == 0 ? (a, b) : (b, a)
            let inner = self.node(of: other)
            guard (0...1).contains(constant(limit) ?? -1), inner.op == .minimum, !other.isNegated else { return nil }
            let (one, x) = constant(operand(inner.a)) == 1 ? (inner.a, inner.b) : (inner.b, inner.a)
            guard constant(operand(one)) == 1 else { return nil }
            return make(.minimum, make(.maximum, operand(x), limit), operand(one))
        case .less, .lessOrEqual:
            guard follows(.comparisons) else { return nil }
            if constant(b) == 0, let (x, y) = terms(of: a) { return make(node.op, x, -y) }
            if constant(a) == 0, let (x, y) = terms(of: b) { return make(node.op, -y, x) }
            return nil
        case .xor:
            let test = self.node(of: a)
            guard follows(.comparisons), constant(b) == Double(UInt32.max), test.op == .less || test.op == .lessOrEqual
            else { return nil }
            return make(test.op == .less ? .lessOrEqual : .less, operand(test.b), operand(test.a))
        default: return nil
        }
    }

    // MARK: Taking apart

    /// A constant comes second.
    private func terms(of sum: Operand) -> (Operand, Operand)? {
        guard let node = parts(of: sum, being: .add, .subtract) else { return nil }
        let (x, y) = (operand(node.a), node.op == .add ? operand(node.b) : -operand(node.b))
        let ordered = constant(x) == nil ? (x, y) : (y, x)
        return sum.isNegated ? (-ordered.0, -ordered.1) : ordered
    }

    /// A constant comes second.
    func factors(of product: Operand, anywhere: Bool = false) -> (Operand, Operand)? {
        guard let node = parts(of: product, being: .multiply, anywhere: anywhere) else { return nil }
        let (x, y) = constant(operand(node.a)) == nil ? (node.a, node.b) : (node.b, node.a)
        return (operand(x), product.isNegated ? -operand(y) : operand(y))
    }

    private func withConstant(_ parts: (Operand, Operand)?) -> (rest: Operand, constant: Operand, number: Double)? {
        parts.flatMap { x, y in constant(y).map { (x, y, $0) } }
    }

    /// Whether it takes no instruction of the present stretch.
    private func isVariable(_ x: Operand) -> Bool {
        let node = node(of: x)
        if node.op == .absolute || node.op == .copy { return isVariable(operand(node.a)) }
        return !node.op.isArithmetic || !isNear(x)
    }

    /// Whether it is a constant of its own, and not one component of a vector whose others may differ.
    private func isScalarConstant(_ x: Operand) -> Bool {
        constant(x) != nil && (stage.isLowLevel || node(of: x).op != .copy)
    }

    // MARK: Sums

    private func sum(_ a: Operand, _ b: Operand) -> Operand { simplifiedSum(a, b) ?? plainSum(a, b) }

    private func plainSum(_ a: Operand, _ b: Operand) -> Operand {
        b.isNegated ? make(.subtract, a, -b) : make(.add, a, b)
    }

    private func simplifiedSum(_ a: Operand, _ b: Operand) -> Operand? {
        if let number = constant(b) { return simplifiedSum(a, constant: number, isScalar: isScalarConstant(b)) }
        if let number = constant(a) { return simplifiedSum(b, constant: number, isScalar: isScalarConstant(a)) }
        if follows(.cancel) {
            if areSame(a, -b) { return real(0) }
            for (whole, other) in [(a, b), (b, a)] {
                guard let (x, y) = terms(of: whole) else { continue }
                if areSame(y, -other) { return x }
                if areSame(x, -other) { return y }
            }
        }
        if follows(.factorOut) {
            if areSame(a, b) { return make(.multiply, a, real(2)) }
            if let left = withConstant(factors(of: a)), let right = withConstant(factors(of: b)),
                left.number.magnitude == right.number.magnitude, isScalarConstant(left.constant),
                isScalarConstant(right.constant)
            {
                let inner = plainSum(left.rest, left.number == right.number ? right.rest : -right.rest)
                return make(.multiply, inner, left.constant)
            }
        }
        guard follows(.constantsLast) else { return nil }
        if let (x, c, _) = withConstant(terms(of: a)), !isVariable(x) || !isVariable(b) {
            return plainSum(plainSum(x, b), c)
        }
        if let (y, c, _) = withConstant(terms(of: b)), !isVariable(y) || !isVariable(a) {
            return plainSum(plainSum(y, a), c)
        }
        return nil
    }

    private func simplifiedSum(_ x: Operand, constant number: Double, isScalar: Bool) -> Operand? {
        if let other = constant(x) { return real(other + number) }
        if number == 0, isScalar { return x }
        guard follows(.mergeTerms), let inner = withConstant(terms(of: x)) else { return nil }
        return sum(inner.rest, real(inner.number + number))
    }

    // MARK: Products

    private func product(_ a: Operand, _ b: Operand) -> Operand { simplifiedProduct(a, b) ?? make(.multiply, a, b) }

    private func simplifiedProduct(_ a: Operand, _ b: Operand) -> Operand? {
        if let number = constant(b), let simple = simplifiedProduct(a, constant: number, isScalar: isScalarConstant(b))
        {
            return simple
        }
        if let number = constant(a), let simple = simplifiedProduct(b, constant: number, isScalar: isScalarConstant(a))
        {
            return simple
        }
        for (whole, y) in follows(.distributeOverOne) ? [(a, b), (b, a)] : [] {
            guard let (x, c, number) = withConstant(terms(of: whole)), number.magnitude == 1, isScalarConstant(c)
            else { continue }
            let shared = Operand(value: y.value, isNegated: y.isNegated, isShared: true)
            let scaled = constant(y) == nil ? withConstant(factors(of: x)) : nil
            let first = scaled.map { make(.multiply, make(.multiply, $0.rest, shared), $0.constant) }
            return plainSum(
                first ?? (constant(y) == nil ? make(.multiply, x, shared) : product(x, shared)),
                number > 0 ? shared : -shared)
        }
        guard follows(.constantsLast), constant(a) == nil, constant(b) == nil else { return nil }
        if let (x, c, _) = withConstant(factors(of: a)), !isVariable(x) || !isVariable(b) {
            return make(.multiply, make(.multiply, x, b), c)
        }
        if let (y, c, _) = withConstant(factors(of: b)), !isVariable(y) || !isVariable(a) {
            return make(.multiply, make(.multiply, a, y), c)
        }
        return nil
    }

    private func simplifiedProduct(_ x: Operand, constant number: Double, isScalar: Bool) -> Operand? {
        if let other = constant(x) { return real(other * number) }
        if number == 0, isScalar { return real(0) }
        if number.magnitude == 1, isScalar { return number > 0 ? x : -x }
        guard follows(.mergeFactors) else { return nil }
        if let inner = withConstant(factors(of: x, anywhere: stage.isLowLevel)) {
            return product(inner.rest, real(inner.number * number))
        }
        return stage.isLowLevel ? nil : dotProduct(x, times: number)
    }

    /// Nil unless `x` is a dot product with a constant.
    private func dotProduct(_ x: Operand, times number: Double) -> Operand? {
        guard let node = parts(of: x, being: .multiplyAdd) else { return nil }
        let factor: Double = x.isNegated ? -number : number
        let (a, b, rest) = (operand(node.a), operand(node.b), operand(node.c))
        guard let (y, _, c) = withConstant(constant(a) == nil ? (a, b) : (b, a)) else { return nil }
        let first: Operand? =
            self.node(of: rest).op == .multiplyAdd ? dotProduct(rest, times: factor) : product(bare(rest), real(factor))
        return first.map { make(.multiplyAdd, y, real(c * factor), $0, payload: .native) }
    }

    private func reciprocal(_ x: Operand) -> Operand {
        if let number = constant(x) { return real(1 / number) }
        if x.isNegated { return -reciprocal(-x) }
        let node = node(of: bare(x))
        if node.payload == .native, !bare(x).isNegated {
            switch node.op {
            case .squareRoot: return make(.inverseRoot, operand(node.a), payload: .native)
            case .inverseRoot: return make(.squareRoot, operand(node.a), payload: .native)
            case .exp2 where !x.isShared: return make(.exp2, -operand(node.a), payload: .native)
            case .divide where follows(.cancel): return operand(node.b)
            default: break
            }
        }
        if follows(.mergeFactors), let (y, _, number) = withConstant(factors(of: x)) {
            return make(.multiply, reciprocal(y), real(1 / number))
        }
        return make(.divide, real(1), x, payload: .native)
    }

    private func power(_ x: Operand, _ y: Operand) -> Operand {
        switch constant(y) {
        case 0: return real(1)
        case 1: return x
        case 2: return product(x, x)
        case 3: return product(x, product(x, x))
        case 0.5: return make(.squareRoot, x, payload: .native)
        case -0.5: return make(.inverseRoot, x, payload: .native)
        case -1: return reciprocal(x)
        default:
            let logarithm = constant(x).map { real(log2($0)) } ?? make(.log2, x, payload: .native)
            return make(.exp2, make(.multiply, y, logarithm, isPrecise: true), payload: .native)
        }
    }
}
