/// The part of a loop that decides when it ends: its backward slice from the exits that leave it.
///
/// Nodes go by their indices in the program.
package struct LoopSlice {
    /// From `beginLoop` to `endLoop`.
    package let loop: ClosedRange<Int>
    package private(set) var nodes: Set<Int> = []
    /// The entries of `Metadata.buffers` in which the slice reads words that the loop may write.
    package private(set) var changingMemories: Set<Int> = []
    /// The nodes that run in every whole turn, whether or not they are in the slice.
    package private(set) var certainNodes: Set<Int> = []

    private let program: ScalarProgram
    /// By node: the if, block or loop that it is in.
    private var parents: [Int: Int] = [:]
    /// By the node that begins an if, a block or a loop: the others with its label, which include its exits.
    private var markers: [Int: [Int]] = [:]
    private var outwardExits: [Int] = []

    /// `isSameMemory` tells whether two entries of `Metadata.buffers` are bound to one buffer or image.
    package init(ofLoopAt begin: Int, in program: ScalarProgram, isSameMemory: (Int, Int) -> Bool) {
        self.program = program
        let label: Int32 = program.nodes[begin].label
        let end: Int = program.nodes[begin...].firstIndex { $0.op == .endLoop && $0.label == label }!
        loop = begin...end
        findStructure()
        follow(isSameMemory: isSameMemory)
    }

    /// Whether an invocation goes through the slice in the same way whatever the others do.
    package var isIndependent: Bool {
        changingMemories.isEmpty && !nodes.contains { program.nodes[$0].op.effect == .needsNeighbours }
    }

    /// The slice's writes to variables that last from one turn to the next.
    package var carriedWrites: Set<Int> {
        let declared: Set<Int32> = Set(program.nodes[loop].filter(\.declares).map { program.unit(of: $0.variable) })
        return nodes.filter { index in
            let node: Node = program.nodes[index]
            return node.writesVariable && !declared.contains(program.unit(of: node.variable))
        }
    }

    private mutating func findStructure() {
        var open: [Int] = []
        // The regions whose remaining nodes a turn may pass over.
        var doubtful: Set<Int> = []
        for index in loop {
            let node: Node = program.nodes[index]
            parents[index] = open.last
            if doubtful.isEmpty { certainNodes.insert(index) }
            guard node.isControl else { continue }
            if [.beginIf, .beginBlock, .beginLoop].contains(node.op) {
                open.append(index)
                if node.op == .beginIf { doubtful.insert(index) }
            } else if let region = open.last(where: { program.nodes[$0].label == node.label }) {
                markers[region, default: []].append(index)
                if node.op == .exit { doubtful.insert(region) }
                if node.op == .join || node.op == .endLoop { doubtful.remove(open.removeLast()) }
            } else {
                outwardExits.append(index)
            }
        }
    }

    private mutating func follow(isSameMemory: (Int, Int) -> Bool) {
        var variableWrites: [Int32: [Int]] = [:]
        for index in loop where program.nodes[index].writesVariable && program.nodes[index].op != .addTaint {
            variableWrites[program.unit(of: program.nodes[index].variable), default: []].append(index)
        }
        let memoryWrites: [Int] = loop.filter { [.storeMemory, .atomic].contains(program.nodes[$0].op) }
        var work: [Int] = outwardExits + [loop.lowerBound]
        while let index = work.popLast() {
            guard loop.contains(index), nodes.insert(index).inserted else { continue }
            let node: Node = program.nodes[index]
            // The other operands of a check decide only whether its result is defined.
            work += (node.op == .checkDefined ? [node.a] : [node.a, node.b, node.c]).map(Int.init)
            work += markers[index] ?? []
            if let parent = parents[index] { work.append(parent) }
            if node.op.effect == .readsVariable {
                work += variableWrites.removeValue(forKey: program.unit(of: node.variable)) ?? []
            }
            guard node.op == .loadMemory || node.op == .atomic else { continue }
            let rivals: [Int] = memoryWrites.filter {
                isSameMemory(program.nodes[$0].memory, node.memory) && mayOverlap(program.nodes[$0], node)
            }
            if !rivals.isEmpty { changingMemories.insert(node.memory) }
            work += rivals
        }
    }

    private func mayOverlap(_ first: Node, _ second: Node) -> Bool {
        first.memory != second.memory || addresses(from: first.a).overlaps(addresses(from: second.a))
    }

    /// An address is a member's offset, plus what the indices of arrays add to that.
    private func addresses(from value: Value) -> ClosedRange<Double> {
        func constant(_ value: Value) -> Double? {
            guard case .constant(let entry) = program.nodes[Int(value)].payload else { return nil }
            return program.metadata.table[Int(entry)]
        }
        if let address = constant(value) { return address...address }
        let node: Node = program.nodes[Int(value)]
        switch node.op {
        case .wordAdd: return (constant(node.a) ?? constant(node.b) ?? 0)...Double.infinity
        // An index that is out of range sets all the bits of an address, on whichever side that flag stands.
        case .or: return max(addresses(from: node.a).lowerBound, addresses(from: node.b).lowerBound)...Double.infinity
        // This only gives an address the taint of a condition.
        case .select where node.b == node.c: return addresses(from: node.b)
        default: return 0...Double.infinity
        }
    }
}

extension Node {
    /// Of a load, a store or an atomic function: its entry of `Metadata.buffers`.
    fileprivate var memory: Int {
        switch payload {
        case .buffer(let entry), .atomic(_, let entry): Int(entry)
        default: preconditionFailure("only accesses to memory have an entry")
        }
    }
}
