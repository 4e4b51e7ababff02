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
    /// The work of each lane in the latest batch, in additions.
    private(set) var laneCosts = [Float](repeating: 0, count: Lanes.count)

    private let executable: Executable
    /// By the first instruction of a stretch.
    private var weights: [Float]
    private var warps: [Int]
    private var lanes: [Int]
    /// The loop that a stretch enters, and the one whose turn it begins.
    private var entered: [Int?]
    private var turning: [Int?]
    private var loops: [ShaderCost.Loop] = []
    /// For each loop and lane, since the lane entered it.
    private var turns: [Int32] = []

    init(_ executable: Executable) {
        self.executable = executable
        let code = executable.code.instructions
        weights = Array(repeating: 0, count: code.count + 1)
        warps = Array(repeating: 0, count: code.count + 1)
        lanes = warps
        entered = Array(repeating: nil, count: code.count + 1)
        turning = entered
        for index in executable.code.body.reversed() {
            weights[index] = Float(code[index].weight) + (code[index].endsStretch ? 0 : weights[index + 1])
        }
        findLoops()
        turns = Array(repeating: 0, count: loops.count * Lanes.count)
    }

    /// A turn begins after the test of a `for` or a `while`, and otherwise at the top.
    private func findLoops() {
        var open: [(loop: Int, top: Int)] = []
        for index in executable.code.body {
            switch executable.code.instructions[index].op {
            case .beginLoop:
                entered[index] = loops.count
                turning[index + 1] = loops.count
                open.append((loops.count, index + 1))
                loops.append(.init(node: executable.node(ofInstruction: index)?.lineage.first(where: \.kind.isLoop)))
            case .endLoop: open.removeLast()
            case .exitIf:
                guard let (loop, top) = open.last, let node = loops[loop].node, node.kind != .doLoop,
                    executable.node(ofInstruction: index)?.statement?.id == node.id
                else { continue }
                turning[top] = nil
                turning[index + 1] = loop
            default: break
            }
        }
    }

    func startBatch() { for lane in laneCosts.indices { laneCosts[lane] = 0 } }

    func count(stretchAt index: Int, active: LaneMask) {
        let weight = weights[index]
        for chunk in 0..<Lanes.count / Lanes.perChunk where active[chunk] != 0 {
            let bits = active[chunk]
            warps[index] += 1
            lanes[index] += bits.nonzeroBitCount
            laneCosts.withUnsafeMutableBufferPointer { costs in
                let first = costs.baseAddress.unsafelyUnwrapped + chunk * Lanes.perChunk
                for lane in 0..<Lanes.perChunk {
                    first[lane] += weight * Float(Int32(truncatingIfNeeded: bits &>> UInt32(lane) & 1))
                }
            }
        }
        guard let loop = turning[index] else { return }
        for lane in 0..<Lanes.count where active.contains(lane) {
            turns[loop * Lanes.count + lane] += 1
            loops[loop].turns += 1
            loops[loop].mostTurns = max(loops[loop].mostTurns, Int(turns[loop * Lanes.count + lane]))
        }
    }

    func count(loopAt index: Int, active: LaneMask) {
        let loop = entered[index]!
        for lane in 0..<Lanes.count where active.contains(lane) {
            turns[loop * Lanes.count + lane] = 0
            loops[loop].entries += 1
        }
    }

    var total: ShaderCost {
        var cost = ShaderCost(loops: loops)
        var open: [Int] = []
        var running = (warps: 0, lanes: 0)
        for index in executable.code.body {
            let x = executable.code.instructions[index]
            running = (running.warps + warps[index], running.lanes + lanes[index])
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
