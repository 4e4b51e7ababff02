/// Appends nodes. Its arithmetic is on scalars, and knows nothing of SPIR-V.
package final class Builder {
    /// Every program begins with these two values, and with the check for an unset temporary.
    static let unset: Value = 0, zeroWord: Value = 1, unsetTemporaryCheck: Int32 = 0

    package private(set) var program: ScalarProgram
    /// Given to the nodes that are appended.
    package var span = 0
    package var isPrecise = false
    private var call: Int32?
    /// Whether to give arithmetic the forms that fuse.
    private let contracts: Bool
    /// Whether a `CompilerModel` will work on the program.
    private let isForModel: Bool
    /// The number for the next node of a component, and the first that no vector has.
    private var nextVector: Int32?
    private var vectorCount: Int32 = 1
    private var labels: Int32 = 0
    private var derivatives = DerivativeFlow()
    private var constants: [SIMD2<UInt64>: Value] = [:]
    private var checkNumbers: [Metadata.Check: Int32] = [:]

    /// What a variable holds until it is set. Anything computed from it is just as unset.
    package var unset: Value { Self.unset }

    package var metadata: Metadata {
        get { program.metadata }
        _modify { yield &program.metadata }
    }

    package init(checksHazards: Bool, contracts: Bool, isForModel: Bool = false) {
        self.isForModel = isForModel
        program = ScalarProgram(checksHazards: checksHazards)
        self.contracts = contracts
        emit(.unset, isReal: true)
        _ = word(0)
        _ = check(.unsetVariable)
    }

    private func append(_ node: Node) -> Value {
        var node = node
        node.span = span
        node.call = call
        node.isPrecise = isPrecise
        if let number = nextVector, node.op != .broadcast {
            node.vector = number
            nextVector = number + 1
            vectorCount = max(vectorCount, number + 1)
        }
        program.nodes.append(node)
        if program.checksHazards { derivatives.follow(node, as: Value(program.nodes.count - 1)) }
        return Value(program.nodes.count - 1)
    }

    /// Whether a value is a derivative, scaled or summed.
    package func holdsDerivative(_ value: Value) -> Bool { derivatives.values.contains(value) }

    /// `isReal` is for the operations that carry either type.
    @discardableResult
    package func emit(
        _ op: Opcode, _ a: Value = noValue, _ b: Value = noValue, _ c: Value = noValue, payload: Payload = .empty,
        isReal: Bool? = nil
    ) -> Value {
        // To a modelled compiler it is a 0 like any other.
        if a == unset, (op.isArithmetic && (!isForModel || !op.takesReals)) || op == .checkDefined { return unset }
        return append(Node(op, a, b, c, payload: payload, isReal: isReal))
    }

    /// The nodes that `body` appends belong to a call of `function` at the current span.
    package func inlining(_ function: String, _ body: () throws -> [Value]) rethrows -> [Value] {
        let site = Metadata.Call(function: function, span: span, caller: call)
        call = Int32(metadata.calls.count)
        metadata.calls.append(site)
        let result = try body()
        call = site.caller
        span = site.span
        return result
    }

    /// `body` takes the same steps for each component of a vector.
    @discardableResult
    package func components<T>(_ count: Int, _ body: (Int) throws -> T) rethrows -> [T] {
        let first: Int32? = isForModel ? vectorCount : nil
        defer { nextVector = nil }
        return try (0..<count).map { index in
            nextVector = first
            return try body(index)
        }
    }

    /// `value`, but also as undefined as `other`.
    package func sharingTaint(_ value: Value, of other: Value) -> Value {
        guard program.checksHazards, other != unset else { return value }
        let outer = exchange(&nextVector, with: nil)
        defer { nextVector = outer }
        return emit(.shareTaint, value, other, isReal: program.nodes[Int(other)].isReal)
    }

    // MARK: Ports

    package func input(_ port: Metadata.Port) -> Value {
        metadata.inputs.append(port)
        return emit(.input, payload: .input(port: Int32(metadata.inputs.count - 1)), isReal: port.isReal)
    }

    package func output(_ value: Value, to port: Metadata.Port) {
        metadata.outputs.append(port)
        emit(.output, value, payload: .output(port: Int32(metadata.outputs.count - 1)))
    }

    /// Adds a note, which shows these values to a trace or a debugger. One with none only marks its place.
    package func note(_ name: String, showing values: [Value]) {
        let number = Int32(metadata.notes.count)
        metadata.notes.append(name)
        for (component, value) in (values.isEmpty ? [noValue] : values).enumerated() {
            emit(.traceValue, value, payload: .note(number, component: Int32(component)))
        }
    }

    // MARK: Constants

    package func real(_ value: Double) -> Value { constant(value, isReal: true) }
    package func word(_ value: Int) -> Value { constant(Double(UInt32(truncatingIfNeeded: value)), isReal: false) }

    package func constant(_ entry: Double, isReal: Bool) -> Value {
        let key = SIMD2(entry.bitPattern, isReal ? 1 : 0)
        // A NaN or an infinity that glslang folded is blamed on its span, so each is a node of its own.
        if let value = constants[key], entry.isFinite { return value }
        metadata.table.append(entry)
        let value = emit(.broadcast, payload: .constant(Int32(metadata.table.count - 1)), isReal: isReal)
        constants[key] = value
        return value
    }

    package func constantValue(_ value: Value) -> Double? { program.constant(value) }

    // MARK: Variables

    /// Returns the first of adjacent variables, which start unset.
    package func declare(_ kinds: [Bool], unsetCheck: Int32? = nil, values: [Value]? = nil) -> Int32 {
        let first = Int32(program.variables.count)
        let group = Int32(program.groups.count)
        program.variables += kinds.map { (group, $0) }
        program.groups.append(
            VariableGroup(
                scalars: first..<first + Int32(kinds.count), unsetCheck: unsetCheck ?? Self.unsetTemporaryCheck))
        for index in kinds.indices { store(values?[index] ?? unset, in: first + Int32(index), declares: true) }
        return first
    }

    /// Gives a compiler's temporary the name of the parameter that it is passed as.
    package func nameUnset(_ variable: Int32, as name: String, count: Int) {
        guard count > 0, program.checksHazards, program.group(of: variable).unsetCheck == Self.unsetTemporaryCheck
        else { return }
        let named = check(.unsetVariable, of: .outParameter(name))
        program.groups[Int(program.variables[Int(variable)].group)].unsetCheck = named
    }

    package func load(_ variable: Int32) -> Value { access(Node(.load, variable: variable)) }

    package func store(_ value: Value, in variable: Int32, declares: Bool = false) {
        var node = Node(.store, value, variable: variable)
        node.declares = declares
        access(node)
    }

    /// Of adjacent variables.
    package func load(count: Int, from first: Int32) -> [Value] { (0..<count).map { load(first + Int32($0)) } }

    package func store(_ values: [Value], from first: Int32) {
        components(values.count) { store(values[$0], in: first + Int32($0)) }
    }

    /// A gather, scatter or sample: an access that may touch any of the variable's group.
    @discardableResult
    package func indexed(
        _ op: Opcode, _ variable: Int32, _ a: Value = noValue, _ b: Value = noValue, payload: Payload = .empty
    ) -> Value {
        program.groups[Int(program.variables[Int(variable)].group)].isPinned = true
        return access(Node(op, a, b, payload: payload, variable: variable))
    }

    @discardableResult
    private func access(_ node: Node) -> Value {
        var node = node
        node.isReal = program.variables[Int(node.variable)].isReal
        return append(node)
    }

    /// Lets these loads from memory go if nothing uses them.
    package func markIncidental(_ values: some Sequence<Value>) {
        for value in values where program.nodes[Int(value)].op == .loadMemory {
            program.nodes[Int(value)].isIncidental = true
        }
    }

    // MARK: Control flow

    /// `body` gets the label that `exit` takes to leave the block.
    package func block(_ body: (Int32) throws -> Void) rethrows { try nest(.beginBlock, .join, body) }

    package func loop(_ body: () throws -> Void) rethrows { try nest(.beginLoop, .endLoop) { _ in try body() } }

    package func branch(_ condition: Value, then: () throws -> Void, otherwise: (() throws -> Void)? = nil) throws {
        try nest(.beginIf, .join, condition: condition) { label in
            try then()
            guard let otherwise else { return }
            emit(.otherwise, payload: .label(label))
            try otherwise()
        }
    }

    package func exit(_ label: Int32) { emit(.exit, payload: .label(label)) }

    private func nest(_ begin: Opcode, _ end: Opcode, condition: Value = noValue, _ body: (Int32) throws -> Void)
        rethrows
    {
        let label = labels
        labels += 1
        emit(begin, condition, payload: .label(label))
        try body(label)
        emit(end, payload: .label(label))
    }

    // MARK: Hazards

    package func check(_ hazard: Hazard, of subject: Hazard.Subject = .unnamed) -> Int32 {
        let key = Metadata.Check(hazard, of: subject)
        if let number = checkNumbers[key] { return number }
        metadata.checks.append(key)
        checkNumbers[key] = Int32(metadata.checks.count - 1)
        return Int32(metadata.checks.count - 1)
    }

    /// `value`, but undefined where `violation` holds. It and `other` are the example operands.
    package func guarded(
        _ value: Value, _ hazard: Hazard, other: Value = noValue, where violation: @autoclosure () -> Value
    )
        -> Value
    {
        guard program.checksHazards else { return value }
        let outer = exchange(&nextVector, with: nil)
        defer { nextVector = outer }
        return emit(
            .checkDefined, value, violation(), other, payload: .check(check(hazard)),
            isReal: program.nodes[Int(value)].isReal)
    }

    /// `value`, but undefined in every lane. An infinity or a NaN in it is then no news.
    package func undefined(_ value: Value, check: Int32) -> Value {
        let isReal = program.nodes[Int(value)].isReal
        if let constant = constantValue(value), !constant.isFinite { program.nodes[Int(value)].isExcused = true }
        return emit(.checkDefined, value, word(-1), payload: .check(check), isReal: isReal)
    }

    // MARK: Arithmetic

    package func add(_ a: Value, _ b: Value) -> Value { emit(.add, a, b) }
    package func multiply(_ a: Value, _ b: Value) -> Value { emit(.multiply, a, b) }
    package func divide(_ a: Value, _ b: Value) -> Value {
        emit(.divide, a, b, payload: constantValue(b) == nil ? .empty : .constantDivisor)
    }
    /// a·b + c, rounded once.
    package func fused(_ a: Value, _ b: Value, _ c: Value) -> Value { emit(.multiplyAdd, a, b, c, payload: .native) }

    /// The same value, made by an operation that a compiler's patterns do not match.
    package func hidden(_ value: Value) -> Value {
        isForModel && value != unset && program.nodes[Int(value)].isReal ? emit(.copy, value, isReal: true) : value
    }

    package func hidden(vector: [Value]) -> [Value] { components(vector.count) { hidden(vector[$0]) } }

    package func precisely<T>(_ body: () throws -> T) rethrows -> T {
        let before = exchange(&isPrecise, with: true)
        defer { isPrecise = before }
        return try body()
    }

    package func derivative(_ a: Value, _ kind: Derivative) -> Value {
        emit(.derivative, a, payload: .derivative(kind))
    }
    package func less(_ a: Value, _ b: Value) -> Value { emit(.less, a, b) }
    package func not(_ a: Value) -> Value { emit(.xor, a, word(-1)) }

    package func subtract(_ a: Value, _ b: Value) -> Value {
        guard contracts else { return emit(.subtract, a, b) }
        let right = program.nodes[Int(b)]
        return add(a, right.op == .multiply ? multiply(emit(.negate, right.a), right.b) : emit(.negate, b))
    }

    /// The form with one product does not give exactly `b` at 1.
    package func mix(_ a: Value, _ b: Value, _ share: Value) -> Value {
        contracts
            ? add(a, multiply(subtract(b, a), share)) : add(multiply(a, subtract(real(1), share)), multiply(b, share))
    }

    package func select(_ condition: Value, _ a: Value, _ b: Value) -> Value {
        if a == unset, b == unset { return unset }
        return emit(.select, condition, a, b, isReal: program.nodes[Int(a == unset ? b : a)].isReal)
    }

    /// A GPU has an instruction for this, which fuses each product after the first.
    package func dot(_ a: [Value], _ b: [Value]) -> Value {
        guard isForModel, a.count > 1 else { return sumOfProducts(a, b) }
        let pairs: [(Value, Value)] = Array(zip(hidden(vector: a), hidden(vector: b)))
        return pairs.dropFirst().reduce(hidden(multiply(pairs[0].0, pairs[0].1))) { fused($1.0, $1.1, $0) }
    }

    package func sumOfProducts(_ a: [Value], _ b: [Value]) -> Value {
        zip(a, b).reduce(noValue) { $0 == noValue ? multiply($1.0, $1.1) : add($0, multiply($1.0, $1.1)) }
    }

    package func clamp(_ x: Value, _ least: Double, _ greatest: Double) -> Value {
        emit(.minimum, emit(.maximum, x, real(least)), real(greatest))
    }
}
