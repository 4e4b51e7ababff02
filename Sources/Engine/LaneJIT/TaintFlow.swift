import LaneCode
import ShaderIR

/// Which values the expected hazards can reach. A kernel computes taint for those alone.
struct TaintFlow {
    /// What a value may have.
    struct Reach: Equatable {
        var classes: UInt32 = 0
        /// A logarithm of 0, which is infinite and no hazard.
        var isUnbounded = false

        var isTainted: Bool { classes != 0 }
        var mayBeUndefined: Bool { classes & Taint.undefined != 0 }
        var mayBeInfinite: Bool { isUnbounded || classes & Taint.infinite != 0 }

        static func | (a: Reach, b: Reach) -> Reach {
            Reach(classes: a.classes | b.classes, isUnbounded: a.isUnbounded || b.isUnbounded)
        }
    }

    /// What an instruction finds in its operands, and what it leaves in its result.
    struct Step {
        var a = Reach(), b = Reach(), c = Reach()
        /// Of a variable that it writes: what was there before.
        var old = Reach()
        var result = Reach()
        /// Of a lookup.
        var taintedArguments: [Int32] = []
    }

    /// By instruction.
    private(set) var steps: [Step]
    /// By slot.
    private(set) var atEnd: [Reach]
    /// A derivative reads their taint in lanes that are not active.
    let derivativeOperands: Set<Int32>
    private let plan: KernelPlan

    init(_ plan: KernelPlan) {
        self.plan = plan
        let code = plan.code.instructions
        steps = Array(repeating: Step(), count: code.count)
        derivativeOperands = Set(code.filter { $0.op == .derivative }.map(\.a))
        var start = [Reach](repeating: Reach(), count: Int(plan.code.slotCount))
        for (slot, classes) in plan.hazards.uniforms { start[Int(slot)].classes = classes }
        atEnd = start
        // By the first instruction of each loop: what its turns leave for the next.
        var carried: [Int: [Reach]] = [:]
        var isSettled = false
        while !isSettled {
            isSettled = true
            atEnd = start
            for index in plan.code.body {
                if let more = carried[index] { atEnd = zip(atEnd, more).map(|) }
                let x = code[index]
                if !x.isControl { visit(x, at: index) }
                guard x.op == .endLoop, carried[x.jump] != atEnd else { continue }
                carried[x.jump] = atEnd
                isSettled = false
            }
        }
    }

    private mutating func visit(_ x: Instruction, at index: Int) {
        var step = Step(a: atEnd[Int(x.a)], b: atEnd[Int(x.b)], c: atEnd[Int(x.c)], old: atEnd[Int(x.result)])
        var result = step.a | step.b | step.c
        switch x.op {
        case .store, .addTaint: result = result | step.old
        case .gather, .scatter: result = x.indexedSlots.reduce(result) { $0 | atEnd[Int($1)] }
        case .blameUnset: result.classes &= ~Taint.unset
        case .sample:
            step.taintedArguments = x.arguments.filter { atEnd[Int($0)].isTainted }
            result = step.taintedArguments.reduce(result) { $0 | atEnd[Int($1)] }
            if plan.hazards.lookups.contains(index) { result.classes = .max }
        case .log2: result.isUnbounded = true
        case .exp2, .sine, .cosine, .atan2: result.isUnbounded = false
        default: if !x.isReal { result.isUnbounded = false }
        }
        for cause in TaintOrigin.allCases { result.classes |= plan.hazards.sites[HazardSite(index, cause)] ?? 0 }
        step.result = result
        steps[index] = step
        for slot in x.op == .addTaint ? x.result..<x.result + 1 : x.writtenSlots { atEnd[Int(slot)] = result }
    }
}
