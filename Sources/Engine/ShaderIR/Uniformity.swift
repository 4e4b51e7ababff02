/// Proves which barriers every invocation of a work group reaches equally often, whatever the input.
///
/// A value varies if it may differ within a group, and a node is divergent if such a value decides whether it runs.
package struct Uniformity {
    /// How many barriers have no such proof.
    package private(set) var doubtfulBarriers = 0
    private let program: ScalarProgram
    private var varyingVariables: Set<Int32> = []
    /// The loops that some invocations may leave before others.
    private var divergentLoops: Set<Int32> = []

    package init(_ program: ScalarProgram) {
        self.program = program
        var count: Int
        repeat {
            count = varyingVariables.count + divergentLoops.count
            sweep()
        } while varyingVariables.count + divergentLoops.count > count
    }

    private mutating func sweep() {
        var varies = [Bool](repeating: false, count: program.nodes.count)
        var open: [(label: Int32, isLoop: Bool, isDivergent: Bool)] = []
        doubtfulBarriers = 0
        for (index, node) in program.nodes.enumerated() {
            let isDivergent = open.contains(where: \.isDivergent)
            varies[index] = [node.a, node.b, node.c].contains { $0 != noValue && varies[Int($0)] }
            switch node.op {
            case .beginIf, .beginBlock: open.append((node.label, false, varies[index]))
            case .beginLoop: open.append((node.label, true, divergentLoops.contains(node.label)))
            case .join, .endLoop: open.removeLast()
            case .exit where isDivergent:
                // Those that stay are on their own up to the end of the block, and in later turns of the loops in it.
                let block = open.firstIndex { $0.label == node.label }!
                open[block].isDivergent = true
                divergentLoops.formUnion(open[block...].filter(\.isLoop).map(\.label))
            case .barrier where isDivergent: doubtfulBarriers += 1
            case .loadMemory, .atomic: varies[index] = true
            case .input:
                guard case .input(let port) = node.payload else { break }
                varies[index] = !["gl_WorkGroupID", "gl_NumWorkGroups"].contains(
                    program.metadata.inputs[Int(port)].name)
            case .load, .gather:
                varies[index] = varies[index] || varyingVariables.contains(program.unit(of: node.variable))
            case .store, .scatter, .sample:
                if varies[index] || isDivergent { varyingVariables.insert(program.unit(of: node.variable)) }
            default: break
            }
        }
    }
}
