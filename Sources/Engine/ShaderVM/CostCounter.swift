import LaneCode
import SceneModel
import ShaderIR
import Synchronization

/// How often one shader's instructions ran. A chunk of 32 lanes stands for a GPU's warp.
package struct ShaderCost: Sendable {
    package struct Operation: Sendable {
        /// Where it is written, and then each call that led there.
        package let nodes: [SyntaxNode]
        /// The loops around it, as indices into `loops`.
        package let loops: [Int]
        /// In additions.
        package let weight: Int
        package let isLookup: Bool
        /// The warps that ran it, and their lanes that were active.
        package let warps: Int
        package let lanes: Int
    }

    package struct Loop: Sendable {
        package let node: SyntaxNode?
        /// Summed over lanes.
        package var entries = 0
        package var turns = 0
        /// Of one lane, from one entry.
        package var mostTurns = 0
    }

    package var operations: [Operation] = []
    package var loops: [Loop] = []
}

/// Collects what the machines of one draw have counted.
package final class CostLog: Sendable {
    private let collected = Mutex<[ShaderCost]>([])

    package init() {}

    /// One for each shader and thread.
    package var costs: [ShaderCost] { collected.withLock { $0 } }

    func add(_ cost: ShaderCost) { collected.withLock { $0.append(cost) } }
}

/// Counts one machine's work, a stretch at a time. A stretch runs from wherever the mask may have changed up to the next
/// control instruction or barrier.
final class CostCounter {
    private struct Stretch {
        /// In additions, from here to its end.
        var weight = 0
        /// The loop whose turn it begins.
        var turningLoop: Int?
        var warps = 0
        var lanes = 0
    }

    private let executable: Executable
    /// By the first instruction.
    private var stretches: [Stretch]
    /// By instruction: the loop that it enters.
    private var entered: [Int?]
    private var loops: [ShaderCost.Loop] = []
    /// For each loop, since it was last entered.
    private var turns: [Int] = []
    /// The lanes of the latest stretch.
    private var workers = LaneMask.zero
    private var workerCount = (warps: 0, lanes: 0)
    /// For each chunk, the work since its active lanes last changed. They seldom do, so it reaches `settled` only then.
    private var unshared = SIMD8<Int>.zero
    /// By lane.
    private var settled = [Int](repeating: 0, count: Lanes.count)

    init(_ executable: Executable) {
        self.executable = executable
        let code = executable.code.instructions
        stretches = Array(repeating: Stretch(), count: code.count + 1)
        entered = Array(repeating: nil, count: code.count + 1)
        for index in executable.code.body.reversed() {
            stretches[index].weight = code[index].weight + (code[index].endsStretch ? 0 : stretches[index + 1].weight)
        }
        findLoops()
        turns = Array(repeating: 0, count: loops.count)
    }

    /// A turn begins after the test of a `for` or a `while`, and otherwise at the top.
    private func findLoops() {
        var open: [(loop: Int, top: Int)] = []
        for index in executable.code.body {
            switch executable.code.instructions[index].op {
            case .beginLoop:
                entered[index] = loops.count
                stretches[index + 1].turningLoop = loops.count
                open.append((loops.count, index + 1))
                loops.append(.init(node: executable.node(ofInstruction: index)?.lineage.first(where: \.kind.isLoop)))
            case .endLoop: open.removeLast()
            case .exitIf:
                guard let (loop, top) = open.last, let node = loops[loop].node, node.kind != .doLoop,
                    executable.node(ofInstruction: index)?.statement?.id == node.id
                else { continue }
                stretches[top].turningLoop = nil
                stretches[index + 1].turningLoop = loop
            default: break
            }
        }
    }

    func startBatch() {
        unshared = .zero
        for lane in settled.indices { settled[lane] = 0 }
    }

    /// The work of each lane in the latest batch, in additions.
    var laneCosts: [Float] {
        for chunk in 0..<unshared.scalarCount { share(chunk) }
        return settled.map(Float.init)
    }

    /// Adds a chunk's recent work to each lane that did it.
    private func share(_ chunk: Int) {
        let (work, bits) = (exchange(&unshared[chunk], with: 0), workers[chunk])
        guard work != 0 else { return }
        settled.withUnsafeMutableBufferPointer { costs in
            let first = costs.baseAddress.unsafelyUnwrapped + chunk * Lanes.perChunk
            var rest: UInt32 = bits
            while rest != 0 {
                first[rest.trailingZeroBitCount] &+= work
                rest &= rest &- 1
            }
        }
    }

    func count(stretchAt index: Int, active: LaneMask) {
        if active != workers { changeWorkers(to: active) }
        guard workerCount.lanes > 0 else { return }
        unshared &+= stretches[index].weight
        stretches[index].warps &+= workerCount.warps
        stretches[index].lanes &+= workerCount.lanes
        guard let loop = stretches[index].turningLoop else { return }
        // Lanes enter a loop together and only ever leave it, so those still here have had every turn.
        turns[loop] &+= 1
        loops[loop].turns &+= workerCount.lanes
        loops[loop].mostTurns = max(loops[loop].mostTurns, turns[loop])
    }

    private func changeWorkers(to active: LaneMask) {
        for chunk in 0..<active.scalarCount where active[chunk] != workers[chunk] {
            share(chunk)
            workerCount.lanes &+= active[chunk].nonzeroBitCount &- workers[chunk].nonzeroBitCount
            workerCount.warps &+= (active[chunk] == 0 ? 0 : 1) &- (workers[chunk] == 0 ? 0 : 1)
        }
        workers = active
    }

    /// The stretch that ends here has been counted.
    func count(loopAt index: Int) {
        let loop = entered[index]!
        turns[loop] = 0
        loops[loop].entries &+= workerCount.lanes
    }

    var total: ShaderCost {
        var cost = ShaderCost(loops: loops)
        var open: [Int] = []
        var running = (warps: 0, lanes: 0)
        for index in executable.code.body {
            let x = executable.code.instructions[index]
            running = (running.warps + stretches[index].warps, running.lanes + stretches[index].lanes)
            if let loop = entered[index] { open.append(loop) }
            if running.warps > 0, x.weight > 0 {
                cost.operations.append(
                    .init(
                        nodes: executable.callStack(ofInstruction: index), loops: open, weight: x.weight,
                        isLookup: x.op == .sample, warps: running.warps, lanes: running.lanes))
            }
            if x.op == .endLoop { open.removeLast() }
            if x.endsStretch { running = (0, 0) }
        }
        return cost
    }
}

extension Instruction {
    fileprivate var endsStretch: Bool { isControl || op == .barrier }

    /// A GPU's compiler keeps variables in registers, so moving a value is free.
    fileprivate var weight: Int { op == .copy || op == .store ? 0 : op.definition.cost }
}
