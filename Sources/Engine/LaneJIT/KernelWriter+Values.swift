import LaneCode
import ShaderIR

/// The values that instructions compute and move, as the interpreter's `execute` has them.
extension KernelWriter {
    func execute(at index: Int) {
        let x = plan.code.instructions[index]
        switch x.op {
        case .select: set(x.result, to: choose(word(x.a).isTrue, value(x.b, as: x), value(x.c, as: x)))
        case .copy, .checkDefined, .blameUnset, .shareTaint: set(x.result, to: value(x.a, as: x))
        case .store: set(x.result, to: choose(mask, value(x.a, as: x), value(x.result, as: x)))
        case .derivative: set(x.result, to: derivative(x).expression)
        case .isQuadWhole: set(x.result, to: Word(isQuadWhole).expression)
        case .gather: set(x.result, to: out.gather(element(of: x), from: address(of: x.b), offsets: arrayOffsets(x)))
        case .scatter: scatter(value(x.b, as: x), to: address(of: x.result), offsets: arrayOffsets(x))
        case .lookUp: set(x.result, to: tableEntries(x))
        case .sample: return sample(x, at: index)
        case .addTaint: break
        default: set(x.result, to: arithmetic(x))
        }
        if flow != nil { followTaint(x, at: index) }
    }

    // MARK: Slots

    func address(of slot: Int32) -> String { out.address("%values", plus: 4 * Lanes.count * Int(slot)) }

    func real(_ slot: Int32) -> Single { Single(expression: value(slot, isReal: true)) }
    func word(_ slot: Int32) -> Word { Word(expression: value(slot, isReal: false)) }

    /// Constant reals stay unknown to LLVM. It would fold x·1 to x, where the processor flushes a subnormal x.
    func value(_ slot: Int32, isReal: Bool) -> PureValue {
        let element = isReal ? Float.irName : UInt32.irName
        if arrays.contains(slot) || inputs.contains(slot) { return out.load(element, from: address(of: slot)) }
        if written.contains(slot) {
            return isReal
                ? (registers.get(.real(slot)) as Single).expression : (registers.get(.word(slot)) as Word).expression
        }
        if !isReal, let constant = plan.code.constantWords[slot] { return Word(constant).expression }
        return out.broadcast(element, from: address(of: .value(slot)))
    }

    private func value(_ slot: Int32, as x: Instruction) -> PureValue { value(slot, isReal: x.isReal) }
    private func element(of x: Instruction) -> String { x.isReal ? Float.irName : UInt32.irName }

    private func set(_ slot: Int32, to value: PureValue) {
        checkResult(in: slot)
        if arrays.contains(slot) {
            out.store(value, at: address(of: slot))
        } else if value.element == Float.irName {
            registers.set(.real(slot), to: Single(expression: value))
        } else {
            registers.set(.word(slot), to: Word(expression: value))
        }
    }

    // MARK: Arithmetic

    private func arithmetic(_ x: Instruction) -> PureValue {
        let types = x.op.definition.operands
        let operands = zip([x.a, x.b, x.c], types).map { value($0, isReal: $1 == .real) }
        guard plan.isCalled(x) else { return arithmetic(x, of: operands, in: out) }
        let name =
            "\(x.op)" + (x.isNative ? ".native" : "")
            + (plan.perturbs(x) ? ".\(x.rounding.ulps.bitPattern).\(x.rounding.absolute.bitPattern)" : "")
        // This convention leaves half of the vector registers alone, where C's leaves none.
        let callee = "intel_ocl_bicc \(out.vector(of: element(of: x))) @shader.\(name)"
        func list(_ values: [PureValue]) -> String {
            (values.map(out.typed) + ["ptr %scalars"]).joined(separator: ", ")
        }
        if functions[name] == nil {
            let inner = FunctionWriter(width: plan.width)
            let parameters = operands.enumerated().map { PureValue($1.element, .written, name: "%operand\($0)") }
            inner.line("ret " + inner.typed(arithmetic(x, of: parameters, in: inner)))
            functions[name] = inner.definition("internal \(callee)(\(list(parameters)))")
            out.declarations.formUnion(inner.declarations)
        }
        return out.written("call \(callee)(\(list(operands)))", element(of: x))
    }

    private func arithmetic(_ x: Instruction, of operands: [PureValue], in function: FunctionWriter) -> PureValue {
        plan.arithmetic(x, of: operands, in: function) { address(of: .setting($0), in: function) }
    }

    private func derivative(_ x: Instruction) -> Single {
        let step = x.derivative.axis == .x ? 1 : 2
        let keep = plan.variant.coarseDerivatives.contains(x.derivative.control) ? ~3 : ~step
        let a = real(x.a)
        return a.inLane { $0 & keep | step } - a.inLane { $0 & keep }
    }

    var isQuadWhole: Truth {
        let active = Word(mask)
        let pairs = active & active.inLane { $0 ^ 1 }
        return (pairs & pairs.inLane { $0 ^ 2 }).isTrue
    }

    // MARK: Memory

    /// An index is in range only in the active lanes.
    private func indices(_ x: Instruction) -> Word { choose(mask, word(x.a), 0) }

    /// In words, from an array's first slot.
    func arrayOffsets(_ x: Instruction) -> Word { indices(x) &* Word(UInt32(Lanes.count)) &+ out.laneNumbers }

    /// In the active lanes.
    func scatter(_ value: PureValue, to base: String, offsets: Word) {
        let callee = "void @llvm.masked.scatter.\(out.suffix(for: value.element)).\(out.suffix(for: "p0"))"
        out.declare(
            "\(callee)(\(out.vector(of: value.element)), \(out.vector(of: "ptr")), i32, \(out.vector(of: "i1")))")
        let destinations = out.pointers(to: value.element, from: base, offsets: offsets)
        out.line("call \(callee)(\(out.typed(value)), \(destinations), i32 4, \(out.typed(mask.expression)))")
    }

    private func tableEntries(_ x: Instruction) -> PureValue {
        let first = out.address("%table", plus: 8 * x.tableEntry)
        let entries = Wide(expression: out.gather(Double.irName, from: first, offsets: indices(x)))
        return x.isReal ? Single(entries).expression : Word("fptoui", entries).expression
    }

    /// The host finds the arguments in the batch's memory, and leaves the colour there.
    private func sample(_ x: Instruction, at index: Int) {
        for slot in x.arguments { out.store(real(slot).expression, at: address(of: slot)) }
        if flow != nil { passTaint(to: x, at: index) }
        out.line("call void %sample(ptr %host, i32 \(index), i32 \(out.bits(of: mask)))")
        for slot in x.writtenSlots {
            set(slot, to: choose(mask, out.load(Float.irName, from: address(of: slot)), Single(Float(0)).expression))
        }
        if flow != nil { takeTaint(from: x, at: index) }
    }
}
