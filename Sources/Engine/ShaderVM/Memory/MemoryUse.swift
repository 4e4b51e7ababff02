import SceneModel
import ShaderIR

/// What a shader does with memory, as far as that decides how it is run.
struct MemoryUse: Sendable {
    /// By entry of `Metadata.buffers`: what messages call it, and its parts. An image has none.
    let shapes: [Int: (name: String, shape: MemoryShape)]
    /// The entries on which the order of atomic functions can show: in what they return, or in what they leave.
    private(set) var ordered: Set<Int> = []
    /// Whether one work group may wait for another, so that the two must not share a batch.
    private(set) var mayWait = false

    /// Nil if it does nothing with memory that may change.
    init?(_ program: ScalarProgram, shapes: [Int: (name: String, shape: MemoryShape)]) {
        guard program.nodes.contains(where: { $0.op.effect == .accessesMemory }) else { return nil }
        self.shapes = shapes
        var isUsed = [Bool](repeating: false, count: program.nodes.count)
        for node in program.nodes {
            for operand in [node.a, node.b, node.c] where operand != noValue { isUsed[Int(operand)] = true }
        }
        var operations: [Int: AtomicOperation] = [:]
        var loops = 0
        for (index, node) in program.nodes.enumerated() {
            loops += node.op == .beginLoop ? 1 : node.op == .endLoop ? -1 : 0
            if node.op == .fence { mayWait = true }
            guard case .atomic(let operation, let entry) = node.payload else { continue }
            let buffer = Int(entry)
            let earlier = operations.updateValue(operation, forKey: buffer)
            if isUsed[index] || !operation.commutes || earlier ?? operation != operation { ordered.insert(buffer) }
            if isUsed[index], loops > 0, program.metadata.buffers[buffer].sharedWords == nil { mayWait = true }
        }
    }
}
