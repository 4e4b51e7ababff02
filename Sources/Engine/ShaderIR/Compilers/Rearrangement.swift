/// Copies a program node by node, and lets rules put other arithmetic in a node's place. Rules see through loads and
/// checks to the operation that made a value. Its extensions are the rules.
final class Rearrangement {
    /// A value, or its negative.
    struct Operand {
        let value: Value
        var isNegated = false
        /// Whether anything else uses it.
        var isShared = false

        static prefix func - (operand: Operand) -> Operand {
            Operand(value: operand.value, isNegated: !operand.isNegated, isShared: operand.isShared)
        }
    }

    let stage: CompilerModel.Stage
    private let source: ScalarProgram
    private let flow: ValueFlow
    private var result: ScalarProgram
    /// By node of the result. An origin here is the operation that computes the value.
    private var facts: [ValueFlow.Facts] = []
    private var constants: [SIMD2<UInt64>: Value] = [:]
    /// The node of the source that is being replaced, and what is known of it.
    private var current: (node: Node, facts: ValueFlow.Facts) = (Node(.unset), ValueFlow.Facts())
    private var excusesNewNodes = false
    /// How many nodes have been made for it. The nth made for each component of a vector is a vector too.
    private var madeCount: Int32 = 0
    private var vectors: [SIMD2<Int32>: Int32] = [:]
    private let firstFreeVector: Int32
    /// Those put together from constants and other values. None of their components counts as a constant yet.
    private var mixedVectors: Set<Int32> = []

    init(_ program: ScalarProgram, in stage: CompilerModel.Stage) {
        self.stage = stage
        source = program
        flow = ValueFlow(program, isLowLevel: stage.isLowLevel)
        firstFreeVector = 1 + (program.nodes.map(\.vector).max() ?? 0)
        result = program
        result.nodes = []
    }

    /// `replacement` gives a value in place of a node's, or nil to keep it. Each replaced node goes on being checked, so
    /// findings are those of the code as written.
    func replacing(evenIfUnused: Bool = false, _ replacement: (Node) -> Value?) -> ScalarProgram {
        var renamed: [Value] = []
        for (index, var node) in source.nodes.enumerated() {
            node.renameOperands(renamed)
            let known = flow.facts[index]
            current = (node, known)
            let isOffered = node.op.effect == .pure && node.op.isArithmetic && (evenIfUnused || known.uses > 0)
            let firstNew = Value(result.nodes.count)
            if node.op == .copy, node.vector != 0, constant(operand(node.a)) == nil { mixedVectors.insert(node.vector) }
            madeCount = 0
            excusesNewNodes = true
            let replaced: Value? = isOffered ? replacement(node) : nil
            excusesNewNodes = false
            let value = replaced.map { checked($0, as: node) } ?? append(node)
            let origin = Int(origin(of: value))
            if known.origin != index, replaced == nil {
                facts[Int(value)].origin = self.origin(of: renamed[Int(known.origin)])
            } else if origin >= firstNew {
                facts[origin] = known
                facts[origin].origin = Value(origin)
            } else if known.origin == index {
                facts[origin].uses += known.uses - 1
            }
            renamed.append(value)
        }
        return result
    }

    /// `value`, as undefined as the node would have been.
    private func checked(_ value: Value, as node: Node) -> Value {
        guard source.checksHazards else { return value }
        var written = node
        if node.op == .power {
            written = Node(.exp2, append(Node(.multiply, node.b, append(Node(.log2, node.a)))))
        }
        let copy = append(Node(.shareTaint, value, append(written), isReal: node.isReal))
        facts[Int(copy)].origin = origin(of: value)
        return copy
    }

    // MARK: Making nodes

    @discardableResult
    private func append(_ node: Node) -> Value {
        var node = node
        node.span = current.node.span
        node.call = current.node.call
        if excusesNewNodes {
            node.isExcused = true
            node.isPrecise = node.isPrecise || current.node.isPrecise
        }
        if excusesNewNodes, current.node.vector != 0, node.op != .broadcast {
            let key = SIMD2(current.node.vector, madeCount)
            node.vector = vectors[key] ?? firstFreeVector + Int32(vectors.count)
            vectors[key] = node.vector
            madeCount += 1
        }
        let value = Value(result.nodes.count)
        result.nodes.append(node)
        facts.append(ValueFlow.Facts(origin: value, uses: 1, block: current.facts.block))
        return value
    }

    func make(_ op: Opcode, _ operands: Operand..., payload: Payload = .empty, isPrecise: Bool = false) -> Operand {
        let values: [Value] = operands.map(value) + [noValue, noValue]
        var node = Node(op, values[0], values[1], values[2], payload: payload)
        node.isPrecise = isPrecise
        return Operand(value: append(node))
    }

    /// Rounded to float32.
    func real(_ number: Double) -> Operand { constant(Double(Float(number)), isReal: true) }

    func constant(_ entry: Double, isReal: Bool) -> Operand {
        let key = SIMD2(entry.bitPattern, isReal ? 1 : 0)
        if constants[key] == nil {
            result.metadata.table.append(entry)
            let payload = Payload.constant(Int32(result.metadata.table.count - 1))
            constants[key] = append(Node(.broadcast, payload: payload, isReal: isReal))
        }
        return Operand(value: constants[key] ?? noValue)
    }

    func value(of operand: Operand) -> Value {
        guard operand.isNegated else { return operand.value }
        return constant(operand).map { real($0).value } ?? append(Node(.negate, operand.value))
    }

    // MARK: Looking at nodes

    private func origin(of value: Value) -> Value { facts[Int(value)].origin }
    func facts(of operand: Operand) -> ValueFlow.Facts { facts[Int(origin(of: operand.value))] }
    /// The operation that computes it, whatever its sign.
    func node(of operand: Operand) -> Node { result.nodes[Int(origin(of: operand.value))] }

    func operand(_ value: Value) -> Operand {
        var operand = Operand(value: value)
        while true {
            operand.isShared = operand.isShared || facts(of: operand).uses > 1
            let node = node(of: operand)
            guard node.op == .negate else { return operand }
            operand = Operand(value: node.a, isNegated: !operand.isNegated, isShared: operand.isShared)
        }
    }

    /// Whether it is computed in the stretch of code that is being rewritten.
    func isNear(_ operand: Operand) -> Bool { facts(of: operand).block == current.facts.block }

    /// Its operation, if a rule may take that apart.
    func parts(of operand: Operand, being ops: Opcode..., anywhere: Bool = false) -> Node? {
        let node = node(of: operand)
        return ops.contains(node.op) && !node.isPrecise && !operand.isShared && (anywhere || isNear(operand))
            ? node : nil
    }

    /// Without the copies that hide it.
    func bare(_ operand: Operand, isForConstant: Bool = false) -> Operand {
        var bare = operand
        while case let node = node(of: bare), node.op == .copy {
            if isForConstant, mixedVectors.contains(node.vector) { break }
            bare = bare.isNegated ? -self.operand(node.a) : self.operand(node.a)
        }
        return bare
    }

    /// An unset variable is 0.
    func constant(_ operand: Operand) -> Double? {
        let bare = bare(operand, isForConstant: !stage.isLowLevel)
        let origin = origin(of: bare.value)
        guard let entry = origin == Builder.unset ? 0 : result.constant(origin) else { return nil }
        let number: Double = result.nodes[Int(origin)].isReal ? Double(Float(entry)) : entry
        return bare.isNegated ? -number : number
    }

    func areSame(_ a: Operand, _ b: Operand) -> Bool {
        let (a, b) = (bare(a), bare(b))
        return origin(of: a.value) == origin(of: b.value) && a.isNegated == b.isNegated
    }
}
