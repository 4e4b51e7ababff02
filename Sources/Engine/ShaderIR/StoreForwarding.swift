/// Promotes variables to values: a load gives the value last stored where that is known, an overwritten store goes,
/// and equal nodes become one. When hazards are checked it also makes control dependence explicit, with `addTaint`.
struct StoreForwarding {
    /// Its dead nodes are still there, for `pruned` to drop.
    private(set) var program: ScalarProgram
    /// Whether a node is the same in every lane of a draw, so that it can be computed once.
    private(set) var isUniform: [Bool] = []
    private(set) var overwritten: Set<Value> = []
    /// What has become of each node of the source.
    private(set) var renamed: [Value] = []
    private let mergesArithmetic: Bool

    private struct Scope {
        var label: Int32
        var condition: Value
        /// Where the undo logs stood when the scope began.
        var knownCount: Int
        var sharedCount: Int
        var serial: Int
    }

    private let regions: Regions
    private var known: [Value]
    private var knownLog: [(variable: Int32, old: Value)] = []
    private var shared: [Node: Value] = [:]
    private var sharedLog: [Node] = []
    /// A variable's latest store, if nothing has read it, and the scope and the count of exits at the time.
    private var unread: [(store: Value, scope: Int, exits: Int)?]
    private var mayBeUnset: [Bool]
    private var scopes: [Scope] = []
    private var serial = 0
    private var exits = 0
    /// By block: a variable that collects the taint of the conditions whose influence ends with the block.
    private var collectors: [Int32: Int32] = [:]
    /// The node being visited, whose span and call go to every node that is made for it.
    private var current = Node(.unset)
    private var checksHazards: Bool { program.checksHazards }
    private var unset: Value { Builder.unset }

    init(_ source: ScalarProgram, mergesArithmetic: Bool = true) {
        self.mergesArithmetic = mergesArithmetic
        regions = Regions(source)
        program = source
        program.nodes = []
        if source.checksHazards {
            for block in Set(regions.all.filter(\.value.isIf).keys.compactMap(regions.influence)).sorted() {
                let variable = Int32(program.variables.count)
                collectors[block] = variable
                program.variables.append((Int32(program.groups.count), false))
                program.groups.append(
                    VariableGroup(scalars: variable..<variable + 1, unsetCheck: Builder.unsetTemporaryCheck))
            }
        }
        known = Array(repeating: noValue, count: program.variables.count)
        unread = Array(repeating: nil, count: program.variables.count)
        mayBeUnset = Array(repeating: false, count: program.variables.count)
        renamed = [Value](repeating: noValue, count: source.nodes.count)
        for (index, var node) in source.nodes.enumerated() where !regions.nodesToSkip.contains(index) {
            node.renameOperands(renamed)
            current = node
            renamed[index] = visit(node)
        }
    }

    private mutating func visit(_ node: Node) -> Value {
        switch node.op.effect {
        case .control: visitControl(node)
        case .readsVariable where node.op == .load: return load(node)
        case .writesVariable where node.op == .store: store(node)
        case .readsVariable:
            for variable in program.group(of: node.variable).scalars { unread[Int(variable)] = nil }
            return blamingUnset(append(node), read: node)
        case .writesVariable:
            append(node)
            for variable in program.group(of: node.variable).scalars {
                forget(variable)
                if node.a != noValue, checksHazards, !isClean(node.a) { addTaint(variable, with: node.a) }
                if node.b == unset { mayBeUnset[Int(variable)] = true }
            }
        case .host: return append(node)
        case .pure where !mergesArithmetic: return append(node)
        case .accessesMemory: return append(checksHazards && node.b != noValue ? dependingOnConditions(node) : node)
        case .needsNeighbours where node.op == .isQuadWhole: return append(node)
        case .pure where node.op == .divide && checksHazards && program.constant(node.b) == 0:
            return dividingByZero(share(node))
        case .pure, .readsConstants, .needsNeighbours: return share(node)
        }
        return noValue
    }

    /// A write to memory outlasts the `if` around it, so its address takes on the taint of all that decides whether it runs.
    private mutating func dependingOnConditions(_ write: Node) -> Node {
        var write = write
        for scope in scopes {
            var causes = [scope.condition]
            if let collector = collectors[scope.label] { causes.append(append(Node(.load, variable: collector))) }
            for cause in causes where cause != noValue && !isClean(cause) {
                write.a = share(Node(.select, cause, write.a, write.a))
            }
        }
        return write
    }

    /// Only here, with variables promoted, does it show that a divisor is a constant.
    private mutating func dividingByZero(_ quotient: Value) -> Value {
        let always = share(Node(.wordEqual, Builder.zeroWord, Builder.zeroWord))
        let number = Int32(program.metadata.checks.count)
        program.metadata.checks.append(Metadata.Check(.constantZeroDivisor))
        return share(Node(.checkDefined, quotient, always, payload: .check(number), isReal: true))
    }

    private func isClean(_ value: Value) -> Bool { program.nodes[Int(value)].op == .broadcast }

    @discardableResult
    private mutating func append(_ node: Node, isUniform: Bool = false) -> Value {
        var node = node
        node.span = current.span
        node.call = current.call
        program.nodes.append(node)
        self.isUniform.append(isUniform)
        return Value(program.nodes.count - 1)
    }

    /// Whether a finding may name this node's span, so that it must not stand in for an equal node elsewhere.
    /// A uniform is no span's fault, and constants that can be blamed are never equal.
    private func isCheck(_ node: Node) -> Bool {
        checksHazards && node.op.effect != .readsConstants && !node.op.definition.hazards.isEmpty
    }

    private mutating func share(_ node: Node) -> Value {
        var key = node
        key.span = isCheck(node) ? current.span : 0
        key.call = nil
        key.vector = 0
        if let value = shared[key] { return value }
        func uniform(_ value: Value) -> Bool { value == noValue || isUniform[Int(value)] }
        let value = append(node, isUniform: uniform(node.a) && uniform(node.b) && uniform(node.c))
        // A derivative is sound or not according to where it stands.
        guard node.op.effect != .needsNeighbours || !checksHazards else { return value }
        shared[key] = value
        if !isUniform[Int(value)] { sharedLog.append(key) }
        return value
    }

    private mutating func remember(_ value: Value, in variable: Int32) {
        knownLog.append((variable, known[Int(variable)]))
        known[Int(variable)] = value
    }

    private mutating func forget(_ variable: Int32) {
        if known[Int(variable)] != noValue { remember(noValue, in: variable) }
        unread[Int(variable)] = nil
    }

    private mutating func load(_ node: Node) -> Value {
        var value = known[Int(node.variable)]
        if value == noValue {
            unread[Int(node.variable)] = nil
            value = append(node)
            remember(value, in: node.variable)
        }
        let source = program.nodes[Int(value)]
        return value == unset || (source.op == .load && source.variable == node.variable)
            ? blamingUnset(value, read: node) : value
    }

    private mutating func blamingUnset(_ value: Value, read: Node) -> Value {
        let scalars = read.op == .load ? read.variable..<read.variable + 1 : program.group(of: read.variable).scalars
        guard checksHazards, value == unset || scalars.contains(where: { mayBeUnset[Int($0)] }) else { return value }
        let check = program.group(of: read.variable).unsetCheck
        return share(Node(.blameUnset, value, payload: .check(check), isReal: read.isReal))
    }

    private mutating func store(_ node: Node) {
        var node = node
        let (variable, scope) = (Int(node.variable), scopes.last?.serial ?? 0)
        if let earlier = unread[variable], earlier.scope == scope, earlier.exits == exits {
            overwritten.insert(earlier.store)
            node.declares = program.nodes[Int(earlier.store)].declares
        }
        if node.declares || node.a == unset { mayBeUnset[variable] = node.a == unset }
        unread[variable] = (append(node), scope, exits)
        remember(node.a, in: node.variable)
    }

    private mutating func addTaint(_ variable: Int32, with value: Value) {
        append(Node(.addTaint, value, variable: variable))
        forget(variable)
    }

    private mutating func visitControl(_ node: Node) {
        let region = regions.all[node.label]!
        // A block that nothing leaves early is no boundary at all.
        if node.op == .beginBlock || node.op == .join, !region.isIf, !region.isExited { return }
        switch node.op {
        case .exit:
            exits += 1
            append(node)
        case .beginIf, .beginBlock, .beginLoop:
            if node.op == .beginLoop {
                for variable in regions.outerVariables(writtenIn: node.label) { forget(variable) }
            }
            if let collector = collectors[node.label] {
                var start = Node(.store, Builder.zeroWord, variable: collector)
                start.declares = true
                append(start)
            }
            if node.op == .beginIf, let collector = regions.influence(ofIf: node.label).flatMap({ collectors[$0] }) {
                addTaint(collector, with: node.a)
            }
            append(node)
            open(node.label, condition: node.a)
        case .otherwise:
            let scope = close()
            append(node)
            open(scope.label, condition: scope.condition)
        default:
            let condition = close().condition
            var cause = region.reach == nil ? condition : noValue
            append(node)
            if let collector = collectors[node.label] { cause = append(Node(.load, variable: collector)) }
            for variable in regions.outerVariables(writtenIn: node.label) {
                forget(variable)
                if checksHazards, cause != noValue, !isClean(cause) { addTaint(variable, with: cause) }
            }
        }
    }

    private mutating func open(_ label: Int32, condition: Value) {
        serial += 1
        scopes.append(
            Scope(
                label: label, condition: condition, knownCount: knownLog.count, sharedCount: sharedLog.count,
                serial: serial))
    }

    /// Forgets what was learnt inside the scope: it holds only for the lanes that went there.
    private mutating func close() -> Scope {
        let scope = scopes.removeLast()
        while knownLog.count > scope.knownCount, let (variable, old) = knownLog.popLast() { known[Int(variable)] = old }
        while sharedLog.count > scope.sharedCount, let key = sharedLog.popLast() { shared[key] = nil }
        return scope
    }
}
