import LaneCode

extension StoreForwarding {
    /// Variables that are kept or dropped together go by the first of them.
    func unit(of variable: Int32) -> Int32 {
        let group = groups[Int(variables[Int(variable)].group)]
        return group.isPinned ? group.scalars.lowerBound : variable
    }

    /// Which nodes an output, a trace or a loop's ending depends on.
    func liveNodes() -> [Bool] {
        var writers: [Int32: [Value]] = [:]
        var work: [Value] = []
        // An `if` is kept only for what is in it. Loops and exits always are: a loop that never ends must be reported.
        var parents = [Value](repeating: noValue, count: nodes.count)
        var markers: [Value: [Value]] = [:]
        var open: [Value] = []
        for (index, node) in zip(Value(0)..., nodes) {
            if node.op == .otherwise || node.op == .join || node.op == .endLoop {
                markers[open[open.count - 1], default: []].append(index)
            }
            if node.op == .join || node.op == .endLoop { open.removeLast() }
            if !isUniform[Int(index)] { parents[Int(index)] = open.last ?? noValue }
            if node.op == .beginIf || node.op == .beginBlock || node.op == .beginLoop { open.append(index) }
            if node.writesVariable, !overwritten.contains(index) {
                writers[unit(of: node.variable), default: []].append(index)
            }
            if node.kind == .output || node.op == .traceValue || node.op == .exit || node.op == .beginLoop {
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
            if node.kind == .load || node.op == .gather {
                work += writers.removeValue(forKey: unit(of: node.variable)) ?? []
            }
        }
        return isLive
    }
}
