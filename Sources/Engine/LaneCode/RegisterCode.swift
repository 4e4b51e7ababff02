/// A shader as the assembler leaves it.
package struct RegisterCode: Sendable {
    package var instructions: [Instruction] = []
    /// For each instruction: its span in the source, and the innermost call that it was inlined through.
    package var origins: [(span: Int, call: Int32?)] = []
    /// For each instruction: the node of the program that it was made from.
    package var nodes: [Int32] = []
    /// For each instruction: the first from which nothing reads its result any more.
    package var deadFrom: [Int] = []
    /// What is uniform comes first, and runs once a draw.
    package let prologueLength: Int
    /// Slot 0 stays zero.
    package var slotCount: Int32 = 1
    package var levels = 1
    /// By port. An input that nothing reads has none.
    package var inputSlots: [Int32: Int32] = [:]
    package var outputSlots: [Int32: Int32] = [:]
    /// The slots in which the prologue leaves a constant word.
    package var constantWords: [Int32: UInt32] = [:]
    /// What its native instructions read.
    package var specialFunctions: SpecialFunctions?

    /// The instructions that run for each batch.
    package var body: Range<Int> { prologueLength..<instructions.count }

    /// These instructions alone, in rising order. A jump goes to the first of them at or after its target.
    package func extract(_ kept: [Int]) -> [Instruction] {
        var positions = [Int](repeating: kept.count, count: instructions.count + 1)
        var next = 0
        for (position, index) in kept.enumerated() {
            positions.replaceSubrange(next...index, with: repeatElement(position, count: index + 1 - next))
            next = index + 1
        }
        return kept.map { index in
            var instruction: Instruction = instructions[index]
            if instruction.isControl { instruction.setJump(positions[instruction.jump]) }
            return instruction
        }
    }
}
