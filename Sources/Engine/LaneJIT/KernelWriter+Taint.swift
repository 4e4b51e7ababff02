import LaneCode
import ShaderIR

/// A result that is taken to be finite until `checkResults` has looked.
struct UncheckedResult {
    let slot: Int32
    let value: Single
    /// Nil if it cannot be undefined.
    let taint: Word?
}

/// Follows undefined results as the interpreter's `analyse` does. A taint that is nil is known to be zero.
extension KernelWriter {
    func followTaint(_ x: Instruction, at index: Int) {
        let step = flow!.steps[index]
        var taint = inheritedTaint(x, step)
        func blame(_ cause: TaintOrigin, where found: Truth) {
            let site = HazardSite(index, cause)
            guard plan.hazards.sites[site] != nil else { return raiseAlarm(found) }
            let bit = choose(found & mask, Word(expression: out.broadcast("i32", from: address(of: .bit(site)))), 0)
            set(.alarm, to: truth(.alarm) | bit.isTrue)
            taint = union(taint, bit)
        }
        /// In a lane that is undefined already, a hazard is only a consequence.
        func isNews(_ holds: Truth) -> Truth { taint.map { holds & ($0 & Word(Taint.undefined) == 0) } ?? holds }

        if x.checksFinite {
            let isExpected = [.notANumber, .infinity].contains { plan.hazards.sites[HazardSite(index, $0)] != nil }
            if isExpected || step.result.mayBeInfinite || step.a.mayBeInfinite {
                let result = real(x.result)
                let a = x.takesReals ? real(x.a) : Single(bitPattern: word(x.a))
                let hasFiniteOperands = a.isBounded & real(x.b).isBounded
                let isInfinite = isNews((result.magnitude == .infinity) & hasFiniteOperands)
                blame(.notANumber, where: isNews(result != result))
                blame(.infinity, where: isInfinite)
            } else {
                checkLater(x, taint: step.result.mayBeUndefined ? taint : nil)
            }
        } else if x.op == .checkDefined {
            blame(.instruction, where: isNews(word(x.b).isTrue))
        } else if x.op == .derivative {
            blame(.instruction, where: isNews(!isQuadWhole))
        } else if x.op == .blameUnset, let marked = taint {
            taint = marked & Word(~Taint.unset)
            blame(.instruction, where: marked.isTrue)
        }
        guard x.op != .scatter else { return }
        let isVariable = x.op == .store || x.op == .addTaint
        if !isVariable, flow!.derivativeOperands.contains(x.result) { taint = taint.map { choose(mask, $0, 0) } }
        setTaint(x.result, to: taint)
    }

    private func inheritedTaint(_ x: Instruction, _ step: TaintFlow.Step) -> Word? {
        func taint(_ slot: Int32, _ reach: TaintFlow.Reach) -> Word? { reach.isTainted ? storedTaint(slot) : nil }
        guard step.result.isTainted || step.a.isTainted else { return nil }
        let (a, b, c) = (taint(x.a, step.a), taint(x.b, step.b), taint(x.c, step.c))
        switch x.op {
        case .select where b?.expression !== c?.expression: return union(a, choose(word(x.a).isTrue, b ?? 0, c ?? 0))
        case .logicalAnd, .logicalOr:
            func settles(_ slot: Int32, _ taint: Word?) -> Truth {
                ((taint ?? 0) == 0) & (x.op == .logicalOr ? word(slot).isTrue : !word(slot).isTrue)
            }
            return union(a, b).map { choose(settles(x.a, a) | settles(x.b, b), 0, $0) }
        case .derivative:
            let step = x.derivative.axis == .x ? 1 : 2
            return a.map { $0 | $0.inLane { $0 ^ step } }
        case .checkDefined: return union(a, b)
        case .store: return choose(mask, a ?? 0, taint(x.result, step.old) ?? 0)
        case .addTaint: return union(taint(x.result, step.old), a.map { choose(mask, $0, 0) })
        case .gather:
            return union(a, Word(expression: out.gather("i32", from: address(ofTaint: x.b), offsets: arrayOffsets(x))))
        case .scatter:
            scatter((b ?? 0).expression, to: address(ofTaint: x.result), offsets: arrayOffsets(x))
            return nil
        default: return union(union(a, b), c)
        }
    }

    private func union(_ a: Word?, _ b: Word?) -> Word? {
        guard let a, let b, a.expression !== b.expression else { return a ?? b }
        return a | b
    }

    // MARK: Slots

    func address(ofTaint slot: Int32) -> String { out.address("%taints", plus: 4 * Lanes.count * Int(slot)) }

    func storedTaint(_ slot: Int32) -> Word {
        if arrays.contains(slot) { return Word(expression: out.load("i32", from: address(ofTaint: slot))) }
        if written.contains(slot) { return registers.get(.taint(slot)) }
        return Word(expression: out.broadcast("i32", from: address(of: .taint(slot))))
    }

    private func setTaint(_ slot: Int32, to taint: Word?) {
        guard arrays.contains(slot) else { return registers.set(.taint(slot), to: taint ?? 0) }
        out.store((taint ?? 0).expression, at: address(ofTaint: slot))
    }

    // MARK: Lookups

    /// The host finds the taint of all the arguments beside the first.
    func passTaint(to x: Instruction, at index: Int) {
        let taint = flow!.steps[index].taintedArguments.map(storedTaint).reduce(nil, union)
        out.store((taint ?? 0).expression, at: address(ofTaint: x.result))
    }

    func takeTaint(from x: Instruction, at index: Int) {
        for slot in x.writtenSlots {
            guard flow!.steps[index].result.isTainted else {
                setTaint(slot, to: nil)
                continue
            }
            setTaint(slot, to: Word(expression: out.load("i32", from: address(ofTaint: slot))))
        }
    }

    // MARK: Hazards that are not expected

    private func raiseAlarm(_ found: Truth) { set(.alarm, to: truth(.alarm) | (found & mask)) }

    /// A sum or a product is not finite if an operand is not. So a chain of them is checked once, at its end.
    private func checkLater(_ x: Instruction, taint: Word?) {
        let operands: [Int32] =
            switch x.op {
            case .add, .subtract, .multiply: [x.a, x.b]
            case .divide, .sine, .cosine: [x.a]
            default: []
            }
        unchecked.removeAll { operands.contains($0.slot) && $0.taint?.expression === taint?.expression }
        unchecked.append(UncheckedResult(slot: x.result, value: real(x.result), taint: taint))
    }

    /// Call this before the slot changes.
    func checkResult(in slot: Int32) {
        guard let index = unchecked.firstIndex(where: { $0.slot == slot }) else { return }
        let result = unchecked.remove(at: index)
        let isFinite = result.value.isBounded
        raiseAlarm(result.taint.map { !isFinite & ($0 & Word(Taint.undefined) == 0) } ?? !isFinite)
    }

    /// Call this before the mask changes.
    func checkResults() { while let last = unchecked.last { checkResult(in: last.slot) } }
}
