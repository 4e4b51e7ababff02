import LaneCode
import ShaderIR

/// Writes each straight stretch as a loop over vectors of lanes. Only values that outlive the stretch go back to their slots.
final class StretchWriter {
    private(set) var stretches: [Range<Int>] = []
    private let plan: KernelPlan
    private let shared: Set<Int>
    private let out: FunctionWriter
    /// Within the current stretch: the first lane of the vector, its first value, and what the slots hold.
    private var lane = ""
    private var base = ""
    private var known: [Int32: PureValue] = [:]

    init(_ plan: KernelPlan, shared: Set<Int>) {
        self.plan = plan
        self.shared = shared
        out = FunctionWriter(width: plan.width)
        let code = plan.code.instructions
        stretches = plan.code.body.split { !isCompiled(code[$0]) }.filter { $0.count > 1 }.map {
            $0.first!..<$0.last! + 1
        }
    }

    private func isCompiled(_ x: Instruction) -> Bool {
        switch x.op {
        case .select, .copy, .store, .readBuffer: true
        case .loadMemory: shared.contains(x.buffer)
        case .fromDoubleBits, .doubleLowBits, .doubleHighBits: false
        default: x.isArithmetic && x.op.effect == .pure
        }
    }

    func module() -> String {
        let cases = stretches.map { "i32 \($0.lowerBound), label %at\($0.lowerBound)" }.joined(separator: " ")
        let cursor = out.variable(of: "i64")
        out.line("store i64 %first, ptr \(cursor)\nswitch i32 %instruction, label %done [\(cases)]")
        for stretch in stretches {
            out.line("at\(stretch.lowerBound):")
            lane = out.value("load i64, ptr \(cursor)")
            write(stretch)
            let next = out.value("add i64 \(lane), \(plan.width)")
            out.line("store i64 \(next), ptr \(cursor)")
            out.line("br i1 \(out.value("icmp ult i64 \(next), %end")), label %at\(stretch.lowerBound), label %done")
        }
        out.line("done:\nret void")
        let parameters =
            "i32 %instruction, i64 %first, i64 %end, ptr %values, ptr %mask, ptr %settings, ptr %sources, ptr %groups"
        return out.definition("void @stretches(\(parameters))") + out.declarations.sorted().joined()
    }

    private func write(_ stretch: Range<Int>) {
        base = out.value("getelementptr i32, ptr %values, i64 \(lane)")
        known = [:]
        var lasting: Set<Int32> = []
        for index in stretch {
            let x = plan.code.instructions[index]
            let result = result(of: x)
            out.name(of: result)
            known[x.result] = result
            if plan.code.deadFrom[index] > stretch.upperBound {
                lasting.insert(x.result)
            } else {
                lasting.remove(x.result)
            }
        }
        for slot in lasting.sorted() { out.store(known[slot]!, at: address(of: slot)) }
    }

    private func address(of slot: Int32) -> String { out.address(base, plus: 4 * Lanes.count * Int(slot)) }

    private func value(_ slot: Int32, isReal: Bool) -> PureValue {
        if let held = known[slot] {
            // An unset value is a zero of either type.
            if held.element == Float.irName { return isReal ? held : Single(expression: held).bitPattern.expression }
            return isReal ? Single(bitPattern: Word(expression: held)).expression : held
        }
        if !isReal, let constant = constants[slot] { return Word(constant).expression }
        return out.load(isReal ? Float.irName : UInt32.irName, from: address(of: slot))
    }

    /// Without the slots that the body uses again for something else.
    private lazy var constants: [Int32: UInt32] = {
        let written = Set(plan.code.instructions[plan.code.body].flatMap(\.writtenSlots))
        return plan.code.constantWords.filter { !written.contains($0.key) }
    }()

    private func word(_ slot: Int32) -> Word { Word(expression: value(slot, isReal: false)) }

    private var mask: Truth {
        let address = out.value("getelementptr i8, ptr %mask, i64 \(out.value("lshr i64 \(lane), 3"))")
        return out.truth(
            ofBits: out.value("zext i\(plan.width) \(out.value("load i\(plan.width), ptr \(address)")) to i32"))
    }

    private func result(of x: Instruction) -> PureValue {
        func carried(_ slot: Int32) -> PureValue { value(slot, isReal: x.isReal) }
        switch x.op {
        case .select: return choose(word(x.a).isTrue, carried(x.b), carried(x.c))
        case .copy: return carried(x.a)
        case .store: return choose(mask, carried(x.a), carried(x.result))
        case .readBuffer, .loadMemory: return load(x).expression
        default:
            let operands = zip([x.a, x.b, x.c], x.op.definition.operands).map { value($0, isReal: $1 == .real) }
            return plan.arithmetic(x, of: operands, in: out) { out.address("%settings", plus: 4 * $0.rawValue) }
        }
    }

    private func load(_ x: Instruction) -> Word {
        let source = MemoryLayout<CompiledStretches.Source>.stride * x.buffer
        let words = out.value("load ptr, ptr \(out.address("%sources", plus: source))")
        let count = Word(expression: out.broadcast(UInt32.irName, from: out.address("%sources", plus: source + 8)))
        var index = word(x.a) &>> 2
        let isInside = index < count
        if x.op == .loadMemory {
            let groups = out.load(UInt32.irName, from: out.value("getelementptr i32, ptr %groups, i64 \(lane)"))
            index = index &+ Word(expression: groups) &* count
        }
        return choose(
            isInside, Word(expression: out.gather(UInt32.irName, from: words, offsets: choose(isInside, index, 0))), 0)
    }
}
