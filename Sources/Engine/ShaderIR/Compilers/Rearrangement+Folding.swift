import Glibc

/// A compiler works constants out with true functions, and rounds each step to float32.
extension Rearrangement {
    /// Nil unless all its operands are constants.
    func folded(_ node: Node) -> Operand? {
        guard node.op.isArithmetic else { return nil }
        let operands: [Value] = [node.a, node.b, node.c].filter { $0 != noValue }
        let numbers: [Double] = operands.compactMap { constant(operand($0)) }
        guard numbers.count == operands.count else { return nil }
        return node.op.folded(numbers).map { constant($0, isReal: node.isReal) }
    }
}

extension Opcode {
    /// Operands and the result are as the table holds them. Nil for an operation that is not folded.
    func folded(_ numbers: [Double]) -> Double? {
        let (a, b, c) = (numbers[0], numbers[numbers.count / 2], numbers[numbers.count - 1])
        let result: Double? = takesReals ? real(a, b, c) : ofWords(UInt32(a), UInt32(c))
        return self.result == .real ? result.map { Double(Float($0)) } : result
    }

    private func truth(_ holds: Bool) -> Double { holds ? Double(UInt32.max) : 0 }

    private func ofWords(_ a: UInt32, _ b: UInt32) -> Double? {
        switch self {
        case .fromInt: Double(Int32(bitPattern: a))
        case .fromUInt: Double(a)
        case .wordAdd: Double(a &+ b)
        case .wordSubtract: Double(a &- b)
        case .wordMultiply: Double(a &* b)
        case .xor: Double(a ^ b)
        case .wordEqual: truth(a == b)
        case .intLess: truth(Int32(bitPattern: a) < Int32(bitPattern: b))
        case .uintLess: truth(a < b)
        default: nil
        }
    }

    private func real(_ a: Double, _ b: Double, _ c: Double) -> Double? {
        switch self {
        case .add: a + b
        case .subtract: a - b
        case .multiply: a * b
        case .multiplyAdd: Double(Float(c).addingProduct(Float(a), Float(b)))
        case .divide: a / b
        case .negate: -a
        case .absolute: a.magnitude
        case .minimum: Double.minimum(a, b)
        case .maximum: Double.maximum(a, b)
        case .floor: a.rounded(.down)
        case .ceiling: a.rounded(.up)
        case .truncate: a.rounded(.towardZero)
        case .roundEven: a.rounded(.toNearestOrEven)
        case .squareRoot: a.squareRoot()
        case .inverseRoot: 1 / a.squareRoot()
        case .sine: sin(a)
        case .cosine: cos(a)
        case .exp2: Glibc.exp2(a)
        case .log2: Glibc.log2(a)
        case .power: pow(a, b)
        case .less: truth(a < b)
        case .lessOrEqual: truth(a <= b)
        default: nil
        }
    }
}
