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

    private static let anywhere: ClosedRange<Double> = 0...Double.infinity
    private static let counters: Set<String> = [
        "gl_GlobalInvocationID", "gl_LocalInvocationID", "gl_LocalInvocationIndex", "gl_WorkGroupID",
    ]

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
            if node.isBeginning {
                open.append(index)
                if node.op == .beginIf { doubtful.insert(index) }
            } else if let region = open.last(where: { program.nodes[$0].label == node.label }) {
                markers[region, default: []].append(index)
                if node.op == .exit { doubtful.insert(region) }
                if node.isEnd { doubtful.remove(open.removeLast()) }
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

    /// What an index can be, if it is a constant added to an invocation's number, which cannot wrap round.
    private func indices(from value: Value) -> ClosedRange<Double>? {
        if let number = program.constant(value) { return number <= Double(UInt16.max) ? number...number : nil }
        let node: Node = program.nodes[Int(value)]
        switch (node.op, node.payload) {
        case (.input, .input(let port)):
            return Self.counters.contains(program.metadata.inputs[Int(port)].name) ? Self.anywhere : nil
        case (.checkDefined, _): return indices(from: node.a)
        case (.wordAdd, _) where program.constant(node.a) != nil || program.constant(node.b) != nil:
            return indices(from: node.a).flatMap { first in indices(from: node.b).map { first + $0 } }
        default: return nil
        }
    }

    /// An address is a member's offset, plus what the indices of arrays add to that. An index that is out of range sets all
    /// the bits of the address, so that nothing is touched.
    private func addresses(from value: Value) -> ClosedRange<Double> {
        if let address = program.constant(value) { return address...address }
        let node: Node = program.nodes[Int(value)]
        switch node.op {
        case .wordAdd: return addresses(from: node.a) + addresses(from: node.b)
        case .wordMultiply:
            let clamped: Node = program.nodes[Int(node.a)]
            guard clamped.op == .uintMinimum, let range = indices(from: clamped.a),
                let stride = program.constant(node.b),
                stride > 0
            else { return Self.anywhere }
            return stride * range.lowerBound...stride * range.upperBound
        case .or: return addresses(from: node.a).clamped(to: addresses(from: node.b))
        // This only gives an address the taint of a condition.
        case .select where node.b == node.c: return addresses(from: node.b)
        default: return Self.anywhere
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

extension ClosedRange<Double> {
    fileprivate static func + (a: Self, b: Self) -> Self { a.lowerBound + b.lowerBound...a.upperBound + b.upperBound }
}
