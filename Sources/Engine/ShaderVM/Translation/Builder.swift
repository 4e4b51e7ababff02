import LaneCode
import SceneModel

/// Appends nodes. Its arithmetic is on scalars, and knows nothing of SPIR-V.
final class Builder {
    /// What a message calls a variable that has no name.
    static let temporary = "a value"

    let checksHazards: Bool
    /// Whether to give arithmetic the forms that fuse.
    private let contracts: Bool
    private(set) var nodes: [Node] = []
    private(set) var groups: [VariableGroup] = []
    /// For each scalar variable.
    private(set) var variables: [(group: Int32, isReal: Bool)] = []
    var metadata = Metadata()
    var line: Int32 = 0
    private var labels: Int32 = 0
    private var constants: [SIMD2<UInt64>: Value] = [:]
    private var checkNumbers: [String: Int32] = [:]
    /// What a variable holds until it is set. Anything computed from it is just as unset.
    let unset: Value = 0

    init(checksHazards: Bool, contracts: Bool) {
        (self.checksHazards, self.contracts) = (checksHazards, contracts)
        var node = Node(.unset)
        node.isReal = true
        nodes = [node]
    }

    @discardableResult
    func append(_ node: Node) -> Value {
        nodes.append(node)
        nodes[nodes.count - 1].line = line
        return Value(nodes.count - 1)
    }

    @discardableResult
    func emit(
        _ op: Opcode, _ a: Value = noValue, _ b: Value = noValue, _ c: Value = noValue, extra: Int32 = 0,
        isReal: Bool? = nil
    ) -> Value {
        if a == unset, op.isArithmetic || op == .checkDefined { return unset }
        var node = Node(op)
        (node.a, node.b, node.c, node.extra, node.isReal) = (a, b, c, extra, isReal ?? op.givesReal)
        return append(node)
    }

    // MARK: Constants

    func real(_ value: Double) -> Value { constant(value, isReal: true) }
    func word(_ value: some BinaryInteger) -> Value {
        constant(Double(UInt32(truncatingIfNeeded: value)), isReal: false)
    }

    func constant(_ entry: Double, isReal: Bool) -> Value {
        let key = SIMD2(entry.bitPattern, isReal ? 1 : 0)
        // A NaN that glslang folded is blamed on its line, so each is a node of its own.
        if let value = constants[key], !entry.isNaN { return value }
        metadata.table.append(entry)
        var node = Node(.broadcast)
        (node.extra, node.isReal, node.component) = (Int32(metadata.table.count - 1), isReal, 1)
        constants[key] = append(node)
        return Value(nodes.count - 1)
    }

    func constantValue(_ value: Value) -> Double? {
        let node = nodes[Int(value)]
        return node.op == .broadcast && node.component == 1 ? metadata.table[Int(node.extra)] : nil
    }

    // MARK: Variables

    /// Returns the first of adjacent variables, which start unset.
    func declare(_ kinds: [Bool], unsetCheck: Int32 = 0, values: [Value]? = nil) -> Int32 {
        let first = Int32(variables.count)
        variables += kinds.map { (Int32(groups.count), $0) }
        groups.append(VariableGroup(scalars: first..<Int32(variables.count), unsetCheck: unsetCheck))
        for index in kinds.indices { store(values?[index] ?? unset, in: first + Int32(index), declares: true) }
        return first
    }

    /// Gives a compiler's temporary the name of the parameter that it is passed as.
    func nameUnset(_ variable: Int32, as name: String, count: Int) {
        guard count > 0, checksHazards, case let group = Int(variables[Int(variable)].group),
            groups[group].unsetCheck == check(.unsetVariable, name: Self.temporary)
        else { return }
        groups[group].unsetCheck = check(.unsetVariable, name: "the out parameter '\(name)'")
    }

    func load(_ variable: Int32) -> Value { access(Node(kind: .load), variable) }

    func store(_ value: Value, in variable: Int32, declares: Bool = false) {
        var node = Node(.store)
        (node.a, node.declares) = (value, declares)
        access(node, variable)
    }

    /// A gather, scatter or sample: an access that may touch any of the variable's group.
    @discardableResult
    func indexed(_ op: Opcode, _ variable: Int32, _ a: Value = noValue, _ b: Value = noValue, extra: Int32 = 0) -> Value
    {
        groups[Int(variables[Int(variable)].group)].isPinned = true
        var node = Node(op)
        (node.a, node.b, node.extra) = (a, b, extra)
        return access(node, variable)
    }

    @discardableResult
    private func access(_ node: Node, _ variable: Int32) -> Value {
        var node = node
        (node.variable, node.isReal) = (variable, variables[Int(variable)].isReal)
        return append(node)
    }

    // MARK: Control flow

    /// `body` gets the label that `exit` takes to leave the block.
    func block(_ body: (Int32) throws -> Void) rethrows { try nest(.beginBlock, .join, body) }

    func loop(_ body: () throws -> Void) rethrows { try nest(.beginLoop, .endLoop) { _ in try body() } }

    func branch(_ condition: Value, then: () throws -> Void, otherwise: (() throws -> Void)? = nil) throws {
        try nest(.beginIf, .join, condition: condition) { label in
            try then()
            guard let otherwise else { return }
            emit(.otherwise, extra: label)
            try otherwise()
        }
    }

    func exit(_ label: Int32) { emit(.exit, extra: label) }

    private func nest(_ begin: Opcode, _ end: Opcode, condition: Value = noValue, _ body: (Int32) throws -> Void)
        rethrows
    {
        let label = labels
        labels += 1
        emit(begin, condition, extra: label)
        try body(label)
        emit(end, extra: label)
    }

    // MARK: Hazards

    func check(_ hazard: Hazard, name: String = "") -> Int32 {
        let key = hazard.rawValue + name
        if let number = checkNumbers[key] { return number }
        metadata.checks.append(Metadata.Check(hazard: hazard, name: name))
        checkNumbers[key] = Int32(metadata.checks.count - 1)
        return Int32(metadata.checks.count - 1)
    }

    /// `value`, but undefined where `violation` holds. It and `other` are the example operands.
    func guarded(_ value: Value, _ hazard: Hazard, other: Value = noValue, where violation: @autoclosure () -> Value)
        -> Value
    {
        guard checksHazards else { return value }
        return emit(.checkDefined, value, violation(), other, extra: check(hazard), isReal: nodes[Int(value)].isReal)
    }

    // MARK: Arithmetic

    func add(_ a: Value, _ b: Value) -> Value { emit(.add, a, b) }
    func multiply(_ a: Value, _ b: Value) -> Value { emit(.multiply, a, b) }
    func divide(_ a: Value, _ b: Value) -> Value { emit(.divide, a, b, extra: constantValue(b) == nil ? 0 : 1) }
    func less(_ a: Value, _ b: Value) -> Value { emit(.less, a, b) }
    func not(_ a: Value) -> Value { emit(.xor, a, word(-1)) }

    func subtract(_ a: Value, _ b: Value) -> Value {
        guard contracts else { return emit(.subtract, a, b) }
        let right = nodes[Int(b)]
        return add(a, right.op == .multiply ? multiply(emit(.negate, right.a), right.b) : emit(.negate, b))
    }

    /// The form with one product does not give exactly `b` at 1.
    func mix(_ a: Value, _ b: Value, _ share: Value) -> Value {
        contracts
            ? add(a, multiply(subtract(b, a), share)) : add(multiply(a, subtract(real(1), share)), multiply(b, share))
    }

    func select(_ condition: Value, _ a: Value, _ b: Value) -> Value {
        emit(.select, condition, a, b, isReal: nodes[Int(a == unset ? b : a)].isReal)
    }

    func dot(_ a: some Sequence<Value>, _ b: some Sequence<Value>) -> Value {
        zip(a, b).reduce(noValue) { $0 == noValue ? multiply($1.0, $1.1) : add($0, multiply($1.0, $1.1)) }
    }

    func clamp(_ x: Value, _ least: Double, _ greatest: Double) -> Value {
        emit(.minimum, emit(.maximum, x, real(least)), real(greatest))
    }
}
