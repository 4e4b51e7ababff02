/// Writes out the turns of loops, as a compiler would. What depends only on a counter is then folded, with true functions.
///
/// A long loop is left as it is unless that would change one of its special functions.
struct Unroller {
    private struct Loop {
        /// Of its `beginLoop` and `endLoop`.
        let nodes: ClosedRange<Int>
        /// Of the `if` by which it ends, which holds only an exit.
        let test: ClosedRange<Int>
        let counter: Int32
        let start: Double
        let turns: Int
    }

    /// No limit lets a loop have more.
    private static let mostTurns = 2000
    /// A branch, a way out or a lookup takes a GPU about this many instructions.
    private static let branchLength = 3
    /// The counter's step, its test and the way out, which all go.
    private static let counterLength = 3 + 2 * branchLength
    /// Deeper expressions are not worked out.
    private static let deepest = 24

    private let program: ScalarProgram
    private let flow: ValueFlow
    private let limit: CompilerModel.Unrolling
    /// By their first nodes.
    private var loops: [Int: Loop] = [:]

    /// Nil if there is nothing to unroll.
    init?(_ program: ScalarProgram, limit: CompilerModel.Unrolling) {
        guard program.nodes.contains(where: { $0.op == .beginLoop }) else { return nil }
        self.program = program
        self.limit = limit
        flow = ValueFlow(program, isLowLevel: true)
        findLoops()
        if case .integerCounter = limit { keepLoopsThatMatter() }
        if loops.isEmpty { return nil }
    }

    func unrolled() -> ScalarProgram {
        var result = program
        result.nodes = []
        var renamed = [Value](repeating: noValue, count: program.nodes.count)
        var labels: [Int32: Int32] = [:]
        var labelCount: Int32 = 0
        func copy(_ range: Range<Int>, without test: ClosedRange<Int>?) {
            var index = range.lowerBound
            while index < range.upperBound {
                if let loop = loops[index] {
                    for _ in 0..<loop.turns { copy(index + 1..<loop.nodes.upperBound, without: loop.test) }
                    index = loop.nodes.upperBound + 1
                    continue
                }
                var node = program.nodes[index]
                defer { index += 1 }
                if node.isControl, test?.contains(index) == true { continue }
                node.renameOperands(renamed)
                if node.isBeginning { labels[node.label] = exchange(&labelCount, with: labelCount + 1) }
                if node.isControl { node.payload = .label(labels[node.label] ?? node.label) }
                // Each turn has vectors of its own, so they are no longer followed.
                if test != nil { node.vector = 0 }
                renamed[index] = Value(result.nodes.count)
                result.nodes.append(node)
            }
        }
        copy(program.nodes.indices, without: nil)
        return result
    }

    // MARK: Choosing

    private mutating func findLoops() {
        var open: [(begin: Int, length: Int, holdsLoop: Bool)] = [(0, 0, false)]
        for (index, node) in program.nodes.enumerated() {
            if node.op == .beginLoop { open.append((index, -Self.counterLength, false)) }
            open[open.count - 1].length += length(at: index)
            guard node.op == .endLoop, let body = open.popLast() else { continue }
            let loop: Loop? = body.holdsLoop ? nil : countedLoop(body.begin...index)
            let length = max(1, body.length)
            guard let loop, isWithinLimit(loop, length: length) else {
                open[open.count - 1].holdsLoop = true
                continue
            }
            loops[body.begin] = loop
            open[open.count - 1].length += loop.turns * length
        }
    }

    private func length(at index: Int) -> Int {
        let node = program.nodes[index]
        switch node.op {
        case .beginIf, .exit:
            // A return from the end of a function is no branch.
            return node.op == .exit && program.nodes[index + 1].payload == node.payload ? 0 : Self.branchLength
        case .sample: return Self.branchLength
        case .negate, .absolute: return 0
        default:
            guard node.op.isArithmetic || node.op == .select, flow.facts[index].uses > 0,
                flow.facts[index].origin == index
            else { return 0 }
            return node.op == .sine || node.op == .cosine ? 2 : 1
        }
    }

    private func isWithinLimit(_ loop: Loop, length: Int) -> Bool {
        switch limit {
        case .anyCounter(let most): loop.turns * length <= most
        case .integerCounter(let most):
            !program.variables[Int(loop.counter)].isReal && length <= most && (loop.turns - 1) * length * length <= most
        }
    }

    /// Nil unless it begins with a test of a variable that starts as a constant, and that only its last step changes.
    private func countedLoop(_ range: ClosedRange<Int>) -> Loop? {
        let nodes = program.nodes
        let controls: [Int] = Array(range.lazy.filter { nodes[$0].isControl }.prefix(5))
        guard controls.map({ nodes[$0].op }) == [.beginLoop, .beginBlock, .beginIf, .exit, .join],
            nodes[controls[3]].payload == nodes[range.lowerBound - 1].payload,
            let counter = nodes[range.lowerBound..<controls[2]].first(where: { $0.op == .load })?.variable,
            !nodes[range.lowerBound..<controls[2]].contains(where: \.writesVariable)
        else { return nil }
        let stores: [Int] = range.filter { nodes[$0].writesVariable && program.unit(of: nodes[$0].variable) == counter }
        let before = nodes[..<(range.lowerBound - 1)].last {
            $0.isControl || ($0.writesVariable && $0.variable == counter)
        }
        guard stores.count == 1, !program.group(of: counter).isPinned,
            !nodes[stores[0]..<range.upperBound].contains(where: \.isControl), let before, before.op == .store,
            let start = value(before.a, with: [:])?.number
        else { return nil }
        var now = start
        for turns in 0...Self.mostTurns {
            guard let ends = value(nodes[controls[2]].a, with: [counter: now])?.number,
                let next = value(nodes[stores[0]].a, with: [counter: now])?.number
            else { return nil }
            if ends != 0 {
                let loop = Loop(
                    nodes: range, test: controls[2]...controls[4], counter: counter, start: start, turns: turns)
                return turns > 0 ? loop : nil
            }
            now = next
        }
        return nil
    }

    private mutating func keepLoopsThatMatter() {
        let special: Set<Opcode> = [.sine, .cosine, .exp2, .log2, .squareRoot, .inverseRoot, .divide]
        var mattering: Set<Int32> = []
        var open: [Loop] = []
        for (index, node) in program.nodes.enumerated() {
            if let loop = loops[index] { open.append(loop) }
            if open.last?.nodes.upperBound == index { open.removeLast() }
            guard !open.isEmpty, special.contains(node.op), flow.facts[index].uses > 0 else { continue }
            let starts = Dictionary(open.map { ($0.counter, $0.start) }) { $1 }
            mattering.formUnion(value(Value(index), with: starts)?.counters ?? [])
        }
        loops = loops.filter { mattering.contains($1.counter) }
    }

    /// Nil unless it follows from constants and these counters, of which it also gives those that it reads.
    private func value(_ value: Value, with counters: [Int32: Double], depth: Int = 0) -> (
        number: Double, counters: Set<Int32>
    )? {
        let origin: Value = flow.facts[Int(value)].origin
        let node = program.nodes[Int(origin)]
        if node.op == .unset { return (0, []) }
        if let constant = program.constant(origin) { return (constant, []) }
        if node.op == .load { return counters[node.variable].map { ($0, [node.variable]) } }
        guard node.op.isArithmetic, node.a != noValue, depth < Self.deepest else { return nil }
        var known: [Value: (number: Double, counters: Set<Int32>)] = [:]
        let operands: [Value] = [node.a, node.b, node.c].filter { $0 != noValue }.map { flow.facts[Int($0)].origin }
        for operand in operands where known[operand] == nil {
            guard let found = self.value(operand, with: counters, depth: depth + 1) else { return nil }
            known[operand] = found
        }
        let number: Double? = node.op.folded(operands.compactMap { known[$0]?.number })
        return number.map { ($0, Set(known.values.flatMap(\.counters))) }
    }
}
