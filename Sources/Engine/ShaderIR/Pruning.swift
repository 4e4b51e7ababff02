extension StoreForwarding {
    /// The live nodes alone, with the uniform ones moved to the front.
    func pruned() -> ScalarProgram {
        let isLive = liveNodes()
        let live = program.nodes.indices.filter { isLive[$0] }
        let prologue = live.filter { isUniform[$0] }
        var result = program
        result.nodes = []
        result.prologueLength = prologue.count
        var renamed = [Value](repeating: noValue, count: program.nodes.count)
        for index in prologue + live.filter({ !isUniform[$0] }) {
            var node = program.nodes[index]
            node.renameOperands(renamed)
            renamed[index] = Value(result.nodes.count)
            result.nodes.append(node)
        }
        return result
    }

    /// Which nodes an output, a trace, memory or a loop's ending depends on. A load that nothing uses can still race.
    func liveNodes() -> [Bool] {
        let nodes = program.nodes
        var writers: [Int32: [Value]] = [:]
        var work: [Value] = []
        // An `if` is kept only for what is in it. Loops and exits always are: a loop that never ends must be reported.
        var parents = [Value](repeating: noValue, count: nodes.count)
        var markers: [Value: [Value]] = [:]
        var open: [Value] = []
        for (index, node) in zip(Value(0)..., nodes) {
            if node.isEnd || node.op == .otherwise { markers[open[open.count - 1], default: []].append(index) }
            if node.isEnd { open.removeLast() }
            if !isUniform[Int(index)] { parents[Int(index)] = open.last ?? noValue }
            if node.isBeginning { open.append(index) }
            if node.writesVariable, !overwritten.contains(index) {
                writers[program.unit(of: node.variable), default: []].append(index)
            }
            if node.op.effect == .accessesMemory,
                node.op != .loadMemory || (program.checksHazards && !node.isIncidental)
            {
                work.append(index)
            }
            if node.op == .output || node.op == .traceValue || node.op == .exit || node.op == .beginLoop {
                work.append(index)
            }
        }
        var isLive = [Bool](repeating: false, count: nodes.count)
        while let value = work.popLast() {
            if value == noValue || isLive[Int(value)] { continue }
            isLive[Int(value)] = true
            let node = nodes[Int(value)]
            work.append(node.a)
            work.append(node.b)
            work.append(node.c)
            work.append(parents[Int(value)])
            if node.isControl { work += markers[value] ?? [] }
            if node.op.effect == .readsVariable {
                work += writers.removeValue(forKey: program.unit(of: node.variable)) ?? []
            }
        }
        return isLive
    }
}
