/// The ifs, blocks and loops of a list of nodes, by label: what each writes, and how far its exits reach.
struct Regions {
    struct Region {
        var begin = 0
        var depth = 0
        var isIf = false
        /// Into `writes`.
        var writes = 0..<0
        /// The outermost block beyond this region that an exit inside it leaves.
        var reach: Int32?
        var isExited = false
        /// Variables numbered from here on were declared inside.
        var firstLocal = Int32.max
    }

    /// Without the exits that lead nowhere but to the next node.
    private(set) var nodesToSkip: Set<Int> = []
    private(set) var all: [Int32: Region] = [:]
    /// The variables that each store and scatter may change, in order.
    private(set) var writes: [Range<Int32>] = []

    init(_ program: ScalarProgram) {
        var open: [Int32] = []
        var declared: Int32 = 0
        for (index, node) in program.nodes.enumerated() {
            switch node.op {
            case .beginIf, .beginBlock, .beginLoop:
                all[node.label] = Region(
                    begin: index, depth: open.count, isIf: node.op == .beginIf, writes: writes.count..<writes.count,
                    firstLocal: declared)
                open.append(node.label)
            case .join, .endLoop:
                open.removeLast()
                let start = all[node.label]!.writes.lowerBound
                all[node.label]!.writes = start..<writes.count
            case .exit:
                if open.last == node.label, program.nodes[index + 1].op == .join {
                    nodesToSkip.insert(index)
                    continue
                }
                all[node.label]!.isExited = true
                let depth = all[node.label]!.depth
                for label in open[(depth + 1)...] where all[label]!.reach.map({ all[$0]!.depth > depth }) ?? true {
                    all[label]!.reach = node.label
                }
            case .store:
                if node.declares {
                    declared = node.variable + 1
                } else {
                    writes.append(node.variable..<node.variable + 1)
                }
            case .scatter: writes.append(program.group(of: node.variable).scalars)
            default: break
            }
        }
    }

    /// The variables from outside a region that it may change, each once.
    func outerVariables(writtenIn label: Int32) -> [Int32] {
        let region = all[label]!
        var seen: Set<Range<Int32>> = []
        var variables: Set<Int32> = []
        for range in writes[region.writes] where range.lowerBound < region.firstLocal && seen.insert(range).inserted {
            variables.formUnion(range)
        }
        return variables.sorted()
    }

    /// The block at whose end an `if` stops deciding what runs; nil if that is its own end.
    func influence(ofIf label: Int32) -> Int32? {
        var block = all[label]!.reach
        while let outer = block.flatMap({ all[$0]!.reach }) { block = outer }
        return block
    }
}
