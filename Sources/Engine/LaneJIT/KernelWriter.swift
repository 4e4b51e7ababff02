import LaneCode
import ShaderIR

/// Writes a kernel as LLVM IR. This file has its control flow, which follows the interpreter's.
final class KernelWriter {
    /// What the kernel keeps from one instruction to another.
    enum Place: Hashable {
        case real(Int32), word(Int32), taint(Int32)
        case mask, savedMask(Int)
        /// The lanes that have met a hazard which the kernel does not expect.
        case alarm
    }

    let plan: KernelPlan
    let out: FunctionWriter
    let registers: Registers<Place>
    /// The slots that the body writes. The rest are inputs, or the prologue's.
    let written: Set<Int32>
    let inputs: Set<Int32>
    /// The slots that are indexed at run time, and so stay in the batch's memory.
    let arrays: Set<Int32>
    /// Nil unless taint is tracked.
    let flow: TaintFlow?
    /// The results that have yet to be checked for NaNs and infinities.
    var unchecked: [UncheckedResult] = []
    private(set) var scalars: [Kernel.Scalar] = []
    private(set) var writtenOutputs: [Int32] = []
    private(set) var taintedOutputs: [Int32] = []
    /// The definitions of the functions that the kernel calls, by name.
    var functions: [String: String] = [:]

    private var scalarIndices: [Kernel.Scalar: Int] = [:]
    private var targets: Set<Int> = []
    private let steps: String
    /// The instructions since `steps` was last brought up to date.
    private var uncounted = 0
    private var loopDepth = 0
    private var code: [Instruction] { plan.code.instructions }

    init(_ plan: KernelPlan) {
        self.plan = plan
        out = FunctionWriter(width: plan.width)
        registers = Registers(out)
        steps = out.variable(of: "i32")
        let body = plan.code.instructions[plan.code.body]
        inputs = Set(plan.code.inputSlots.values)
        arrays = Set(body.flatMap(\.indexedSlots))
        written = Set(body.flatMap(\.writtenSlots))
        flow = plan.variant.tracksTaint ? TaintFlow(plan) : nil
    }

    func module() -> String {
        mask = out.truth(ofBits: "%active")
        for index in plan.code.body {
            if targets.contains(index) { begin(index) }
            uncounted += 1
            if code[index].isControl { control(code[index], at: index) } else { execute(at: index) }
        }
        begin(code.count)
        finish()
        let parameters = "ptr %values, ptr %taints, ptr %scalars, ptr %table, ptr %sample, ptr %host, i32 %active"
        return out.definition("i32 @kernel(\(parameters))") + functions.sorted(by: <).map(\.value).joined()
            + out.declarations.sorted().joined()
    }

    private func finish() {
        for slot in Set(plan.code.outputSlots.values).intersection(written).sorted() {
            writtenOutputs.append(slot)
            out.store(value(slot, isReal: isReal(output: slot)), at: address(of: slot))
            guard let flow, flow.atEnd[Int(slot)].isTainted else { continue }
            taintedOutputs.append(slot)
            out.store(storedTaint(slot).expression, at: address(ofTaint: slot))
        }
        out.line("ret i32 \(flow == nil ? "0" : out.bits(of: truth(.alarm)))")
        out.line("overrun:\nret i32 1")
    }

    private func isReal(output slot: Int32) -> Bool { code.last { $0.writtenSlots.contains(slot) }!.isReal }

    /// The address of one of the words that the host gathers.
    func address(of scalar: Kernel.Scalar, in function: FunctionWriter? = nil) -> String {
        if scalarIndices[scalar] == nil {
            scalarIndices[scalar] = scalars.count
            scalars.append(scalar)
        }
        return (function ?? out).address("%scalars", plus: 4 * scalarIndices[scalar]!)
    }

    // MARK: Masks

    var mask: Truth {
        get { truth(.mask) }
        set { set(.mask, to: newValue) }
    }

    /// AVX-512 has registers for masks. AVX2 keeps them best as words.
    func truth(_ place: Place) -> Truth {
        plan.vectors.hasAVX512 ? registers.get(place) : (registers.get(place) as Word).isTrue
    }

    func set(_ place: Place, to truth: Truth) {
        if plan.vectors.hasAVX512 { registers.set(place, to: truth) } else { registers.set(place, to: Word(truth)) }
    }

    // MARK: Control flow

    private func control(_ x: Instruction, at index: Int) {
        checkResults()
        let saved = Place.savedMask(x.level)
        let old = mask
        switch x.op {
        case .beginIf:
            mask = old & word(x.a).isTrue
            set(saved, to: old & !word(x.a).isTrue)
        case .otherwise:
            mask = truth(saved)
            set(saved, to: old)
        case .join: mask = old | truth(saved)
        case .exit:
            set(saved, to: truth(saved) | old)
            mask = .never
        case .exitIf:
            set(saved, to: truth(saved) | (old & word(x.a).isTrue))
            mask = old & !word(x.a).isTrue
        case .beginBlock: return set(saved, to: .never)
        case .beginLoop:
            begin(index + 1)
            loopDepth += 1
            return
        default: return endLoop(x, at: index)
        }
        guard isWorthSkipping(index + 1..<x.jump) else { return }
        targets.insert(x.jump)
        let isEmpty = out.value("icmp eq i32 \(out.bits(of: mask)), 0")
        endBlock()
        out.line("br i1 \(isEmpty), label %at\(x.jump), label %after\(index)\nafter\(index):")
    }

    /// A few instructions cost less with no lane active than a branch does. A loop must never turn with none.
    private func isWorthSkipping(_ range: Range<Int>) -> Bool {
        range.count > 12 || code[range].contains { $0.op == .endLoop || plan.length(of: $0) > 16 }
    }

    private func endLoop(_ x: Instruction, at index: Int) {
        endBlock()
        loopDepth -= 1
        let budget = out.value("load i32, ptr \(address(of: .budget))")
        let isOver = out.value("icmp ugt i32 \(out.value("load i32, ptr \(steps)")), \(budget)")
        out.line("br i1 \(isOver), label %overrun, label %at\(x.jump)\nafter\(index):")
    }

    /// Starts a block that a jump can reach.
    private func begin(_ index: Int) {
        checkResults()
        endBlock()
        out.line("br label %at\(index)\nat\(index):")
    }

    private func endBlock() {
        registers.endBlock()
        defer { uncounted = 0 }
        guard loopDepth > 0, uncounted > 0 else { return }
        let sum = out.value("add i32 \(out.value("load i32, ptr \(steps)")), \(uncounted)")
        out.line("store i32 \(sum), ptr \(steps)")
    }
}

extension Instruction {
    var indexedSlots: Range<Int32> {
        op == .gather ? b..<b + arrayLength : op == .scatter ? result..<result + arrayLength : 0..<0
    }

    var writtenSlots: Range<Int32> {
        switch op {
        case .scatter: indexedSlots
        case .sample: result + Int32(SampleSlots.colour)..<result + Int32(SampleSlots.count)
        case .addTaint: 0..<0
        default: result..<result + (result == 0 ? 0 : 1)
        }
    }
}
