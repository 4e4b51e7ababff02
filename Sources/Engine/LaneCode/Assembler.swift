import ShaderIR

/// Packs an optimised program into instructions: gives its values slots and resolves its jumps.
package struct Assembler {
    package private(set) var assembled: RegisterCode

    private let program: ScalarProgram
    private var prologueLength: Int { program.prologueLength }
    private var nodes: [Node]
    /// The nodes that have not been merged into others.
    private var order: [Value]
    /// For each node that writes a slot: the last node that may read it; nil if the host does.
    private var lastReaders: [Value: Value] = [:]

    /// `fuses` joins each product to the sum that alone uses it. Both are still rounded, except in a trial.
    package init(_ program: ScalarProgram, fuses: Bool) {
        self.program = program
        nodes = program.nodes
        order = Array(0..<Value(nodes.count))
        assembled = RegisterCode(prologueLength: program.prologueLength)
        combine(fuses: fuses)
        emit(slots: allocate())
    }

    /// Peepholes: `if (c) break;` as one instruction, and multiply-add.
    private mutating func combine(fuses: Bool) {
        var uses = [Int32](repeating: 0, count: nodes.count)
        for value in order { nodes[Int(value)].forEachOperand { uses[Int($0)] += 1 } }
        var dropped: Set<Value> = []
        // Moving a product down to its sum is safe only if no loop begins in between.
        var stretch = [Int32](repeating: 0, count: nodes.count)
        var current: Int32 = 1
        for position in prologueLength..<order.count {
            let value = Int(order[position])
            if nodes[value].isControl { current += 1 }
            stretch[value] = current
            if nodes[value].op == .beginIf, nodes[Int(order[position + 1])].op == .exit,
                nodes[Int(order[position + 2])].op == .join
            {
                nodes[value].op = .exitIf
                nodes[value].payload = nodes[Int(order[position + 1])].payload
                dropped.formUnion(order[position + 1...position + 2])
            }
            guard fuses, nodes[value].op == .add else { continue }
            for (product, other) in [(nodes[value].b, nodes[value].a), (nodes[value].a, nodes[value].b)]
            where nodes[Int(product)].op == .multiply && uses[Int(product)] == 1 && stretch[Int(product)] == current {
                nodes[value].op = .multiplyAdd
                nodes[value].a = nodes[Int(product)].a
                nodes[value].b = nodes[Int(product)].b
                nodes[value].c = other
                dropped.insert(product)
                break
            }
        }
        order.removeAll(where: dropped.contains)
    }

    /// Values and variables share one numbering here, variables last.
    private func item(forVariable variable: Int32) -> Int { nodes.count + Int(program.unit(of: variable)) }

    /// For each item, the positions of its first and last mention, stretched over any loop that it enters from outside.
    private func lifetimes() -> (first: [Int32], last: [Int32]) {
        var first = [Int32](repeating: -1, count: nodes.count + program.variables.count)
        var last = first
        var loopEnds: [Int32: Int32] = [:]
        for (position, value) in zip(Int32(0)..., order) where nodes[Int(value)].op == .endLoop {
            loopEnds[nodes[Int(value)].label] = position
        }
        var loops: [(begin: Int32, end: Int32)] = []
        for (position, value) in zip(Int32(0)..., order) {
            let node = nodes[Int(value)]
            func mention(_ item: Int) {
                if first[item] < 0 { first[item] = position }
                let isKept = node.op == .output || (first[item] < prologueLength && position >= prologueLength)
                last[item] = max(last[item], isKept ? .max : loops.first { $0.begin > first[item] }?.end ?? position)
            }
            if node.op == .beginLoop { loops.append((position, loopEnds[node.label]!)) }
            if node.op == .endLoop { loops.removeLast() }
            mention(Int(value))
            node.forEachOperand { mention(Int($0)) }
            if node.variable >= 0 { mention(item(forVariable: node.variable)) }
        }
        return (first, last)
    }

    /// A linear scan. Returns each item's first slot.
    private mutating func allocate() -> [Int32] {
        var (first, last) = lifetimes()
        // A load needs no copy if its variable holds still for as long as the value is wanted.
        var writes: [Int: [Int32]] = [:]
        for (position, value) in zip(Int32(0)..., order) where nodes[Int(value)].writesVariable {
            writes[item(forVariable: nodes[Int(value)].variable), default: []].append(position)
        }
        var aliases: Set<Value> = []
        var passed: [Int: Int] = [:]
        for value in order where nodes[Int(value)].op == .load {
            let home = item(forVariable: nodes[Int(value)].variable)
            let positions = writes[home] ?? []
            var next = passed[home] ?? 0
            while next < positions.count, positions[next] < first[Int(value)] { next += 1 }
            passed[home] = next
            guard next == positions.count || positions[next] > last[Int(value)] else { continue }
            aliases.insert(value)
            last[home] = max(last[home], last[Int(value)])
        }

        var slots = [Int32](repeating: 0, count: first.count)
        var free: [Int32: [Int32]] = [:]
        var endings: [Int32: [(slot: Int32, size: Int32)]] = [:]
        func take(_ item: Int, size: Int32, isFresh: Bool = false) {
            slots[item] =
                (isFresh ? nil : free[size]?.popLast())
                ?? exchange(&assembled.slotCount, with: assembled.slotCount + size)
            if !isFresh, last[item] != .max { endings[last[item], default: []].append((slots[item], size)) }
        }
        for (position, value) in zip(Int32(0)..., order) {
            let node = nodes[Int(value)]
            if node.variable >= 0, case let home = item(forVariable: node.variable), first[home] == position {
                let group = program.group(of: node.variable)
                take(home, size: group.isPinned ? Int32(group.scalars.count) : 1)
            }
            if aliases.contains(value) {
                slots[Int(value)] = slot(ofVariable: node.variable, in: slots)
            } else if node.op.result != nil {
                take(Int(value), size: 1, isFresh: node.op == .input)
            }
            for (slot, size) in endings.removeValue(forKey: position) ?? [] { free[size, default: []].append(slot) }
        }
        for value in order {
            let node = nodes[Int(value)]
            let position = last[node.writesVariable ? item(forVariable: node.variable) : Int(value)]
            if position != .max { lastReaders[value] = order[Int(position)] }
        }
        order.removeAll(where: aliases.contains)
        return slots
    }

    private func slot(ofVariable variable: Int32, in slots: [Int32]) -> Int32 {
        slots[item(forVariable: variable)] + variable - program.unit(of: variable)
    }

    private mutating func emit(slots: [Int32]) {
        func slot(_ value: Value) -> Int32 { value == noValue ? 0 : slots[Int(value)] }
        let rearranging = Rearranging(program.nodes)
        var levelOfLabel: [Int32: Int] = [:]
        /// For each open if and block, the instructions that wait for the next place where lanes may come back.
        var waiting: [[Int]] = [[]]
        var loopStarts: [Int] = []
        var code: [Instruction] = []
        var emitted: [Value] = []
        defer {
            assembled.instructions = code
            assembled.nodes = emitted
            var countThrough = [Int](repeating: 0, count: nodes.count)
            for value in emitted { countThrough[Int(value)] = 1 }
            for index in countThrough.indices.dropFirst() { countThrough[index] += countThrough[index - 1] }
            assembled.deadFrom = emitted.map { lastReaders[$0].map { countThrough[Int($0)] } ?? .max }
        }
        func land() { for index in waiting.removeLast() { code[index].setJump(code.count) } }
        for value in order {
            let node = nodes[Int(value)]
            if case .input(let port) = node.payload {
                assembled.inputSlots[port] = slot(value)
                continue
            }
            if case .output(let port) = node.payload {
                assembled.outputSlots[port] = slot(node.a)
                continue
            }
            var x = Instruction(node)
            x.mayBeRearranged = rearranging.applies(to: value)
            x.result = slot(value)
            x.a = slot(node.a)
            x.b = slot(node.b)
            x.c = slot(node.c)
            if node.variable >= 0 {
                let home = self.slot(ofVariable: node.variable, in: slots)
                if node.writesVariable { x.result = home } else if node.op == .gather { x.b = home } else { x.a = home }
                if node.op == .gather || node.op == .scatter {
                    x.setArrayLength(program.group(of: node.variable).scalars.upperBound - node.variable)
                }
            }
            if node.op == .sample {
                let hasGradients = [.gradients, .detail].contains(program.metadata.lookups[x.lookup].mode)
                x.setArgumentCount(hasGradients ? SampleSlots.colour : SampleSlots.gradientX)
            }
            if case .constant(let entry) = node.payload, !node.isReal {
                assembled.constantWords[x.result] = UInt32(program.metadata.table[Int(entry)])
            } else if code.count < prologueLength {
                assembled.constantWords[x.result] = nil
            }
            switch node.op {
            case .beginLoop:
                x.setLevel(loopStarts.count)
                loopStarts.append(code.count + 1)
            case .endLoop:
                x.setJump(loopStarts.removeLast())
                x.setLevel(loopStarts.count)
            case .beginIf, .beginBlock:
                levelOfLabel[node.label] = waiting.count
                waiting.append([])
            case .otherwise:
                land()
                waiting.append([])
            case .join: land()
            default: break
            }
            if node.isControl, let level = levelOfLabel[node.label] {
                x.setLevel(level)
                waiting[waiting.count - 1].append(code.count)
            }
            assembled.levels = max(assembled.levels, waiting.count, loopStarts.count)
            code.append(x)
            emitted.append(value)
            assembled.origins.append((node.span, node.call))
        }
        land()
    }
}

extension Node {
    fileprivate func forEachOperand(_ body: (Value) -> Void) {
        if a != noValue { body(a) }
        if b != noValue { body(b) }
        if c != noValue { body(c) }
    }
}
