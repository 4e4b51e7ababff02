/// Follows derivatives through sums and products, in the order in which nodes are appended, to find a derivative of one.
struct DerivativeFlow {
    private(set) var values: Set<Value> = []
    private var variables: Set<Int32> = []

    mutating func follow(_ node: Node, as value: Value) {
        guard node.op == .derivative || !values.isEmpty else { return }
        let holdsDerivative: Bool
        switch node.op {
        case .derivative: holdsDerivative = true
        case .add, .subtract, .multiply, .shareTaint:
            holdsDerivative = values.contains(node.a) || values.contains(node.b)
        case .negate, .absolute, .divide, .squareRoot, .checkDefined, .copy: holdsDerivative = values.contains(node.a)
        case .load: holdsDerivative = variables.contains(node.variable)
        case .store:
            if values.contains(node.a) { variables.insert(node.variable) } else { variables.remove(node.variable) }
            return
        default: return
        }
        if holdsDerivative { values.insert(value) }
    }
}
