import LaneCode
import ShaderIR

/// The operations that follow from their operands alone, as the interpreter's `execute` computes them.
extension Opcode {
    func applied(to operands: [PureValue]) -> PureValue {
        if takesReals {
            let reals = operands.map(Single.init(expression:))
            return real(reals[0], reals[reals.count / 2], reals[reals.count - 1])?.expression
                ?? word(reals[0], reals[reals.count - 1]).expression
        }
        let words = operands.map(Word.init(expression:))
        return real(words[0])?.expression ?? word(words[0], words[words.count - 1]).expression
    }

    private func real(_ a: Single, _ b: Single, _ c: Single) -> Single? {
        switch self {
        case .add: a + b
        case .subtract: a - b
        case .multiply: a * b
        case .multiplyAdd: a * b + c
        case .divide: a / b
        case .negate: -a
        case .absolute: a.magnitude
        case .minimum: choose(b != b, a, choose(a < b, a, b))
        case .maximum: choose(b != b, a, choose(a > b, a, b))
        case .floor: a.roundedDown
        case .ceiling: a.applying("ceil")
        case .truncate: a.applying("trunc")
        case .roundEven: a.roundedToEven
        case .roundToSingle: a
        case .squareRoot: a.applying("sqrt")
        case .inverseRoot: 1 / a.applying("sqrt")
        case .exp2: a.powerOfTwo
        case .log2: a.logarithm
        case .atan2: Single.angle(y: a, x: b)
        default: nil
        }
    }

    private func word(_ a: Single, _ b: Single) -> Word {
        switch self {
        case .less: return Word(a < b)
        case .lessOrEqual: return Word(a <= b)
        case .equal: return Word(a == b)
        case .notEqual: return Word(a != b)
        case .toInt: return Word(bitPattern: a.int32)
        case .toUInt:
            let high = Word(bitPattern: (a - 0x1p31).int32) ^ Word(a == a) &<< 31
            return choose(a < 0x1p31, Word(bitPattern: a.int32), high)
        case .toBits: return a.bitPattern
        case .toHalf: return Word("zext", Term<UInt16>(bitPattern: Term<Float16>("fptrunc", a)))
        default: preconditionFailure("not an operation on reals")
        }
    }

    private func real(_ a: Word) -> Single? {
        switch self {
        case .fromInt: Single(Signed(bitPattern: a))
        case .fromUInt: Single("uitofp", a)
        case .fromBits: Single(bitPattern: a)
        case .fromHalf: Single("fpext", Term<Float16>(bitPattern: Term<UInt16>("trunc", a)))
        default: nil
        }
    }

    private func word(_ a: Word, _ b: Word) -> Word {
        // Logic stays in masks, rather than going through words and back.
        if let a = a.truth, let b = b.truth {
            switch self {
            case .and, .logicalAnd: return Word(a & b)
            case .or, .logicalOr: return Word(a | b)
            case .xor: return Word(a ^ b)
            default: break
            }
        }
        let (signedA, signedB) = (Signed(bitPattern: a), Signed(bitPattern: b))
        let ones = Word(UInt32.max)
        func whole(_ quotient: Wide) -> Word {
            Word(bitPattern: Signed(truncating: choose(quotient < 0x1p31, quotient, 2_147_483_647)))
        }
        func high(_ widening: String) -> Word { Word("trunc", (WideWord(widening, a) &* WideWord(widening, b)) &>> 32) }
        // Division by zero would trap, or give what LLVM may assume never happens.
        var divisor: Word { choose(b == 0, 1, b) }
        var quotient: Wide { Wide(signedA) / Wide(Signed(bitPattern: divisor)) }
        var unsignedQuotient: Word { Word("fptoui", Wide("uitofp", a) / Wide("uitofp", divisor)) }
        return switch self {
        case .wordAdd: a &+ b
        case .wordSubtract: a &- b
        case .wordMultiply: a &* b
        case .intDivide: choose(b == 0, 0, whole(quotient))
        case .intModulo: choose(b == 0, 0, a &- b &* whole(quotient.roundedDown))
        case .uintDivide: choose(b == 0, 0, unsignedQuotient)
        case .uintModulo: choose(b == 0, 0, a &- b &* unsignedQuotient)
        case .intMultiplyHigh: high("sext")
        case .uintMultiplyHigh: high("zext")
        case .and, .logicalAnd: a & b
        case .or, .logicalOr: a | b
        case .xor: a ^ b
        case .shiftLeft: a &<< b
        case .shiftRight: a &>> b
        case .shiftRightSigned: Word(bitPattern: signedA &>> signedB)
        case .bitCount: a.applying("ctpop")
        case .lowestBit: choose(a == 0, ones, a.applying("cttz", hasFlag: true))
        case .highestBit: 31 &- a.applying("ctlz", hasFlag: true)
        case .reverseBits: a.applying("bitreverse")
        case .wordEqual: Word(a == b)
        case .intLess: Word(signedA < signedB)
        case .uintLess: Word(a < b)
        case .uintMinimum: choose(a < b, a, b)
        default: preconditionFailure("not an operation on words")
        }
    }
}

/// As the interpreter's `executeNative` computes them.
extension SpecialFunctions {
    fileprivate func applied(_ op: Opcode, to operands: [Single]) -> Single {
        if op == .multiplyAdd { return operands[0].applying("fma", operands[1], operands[2]) }
        let table = table(for: op)
        return TableFunction(rows: table, bias: table.bias).value(of: op, at: operands[operands.count - 1])
    }
}

extension KernelPlan {
    /// An operation as this plan's variant rounds it. `address` gives where a setting is.
    func arithmetic(
        _ x: Instruction, of operands: [PureValue], in function: FunctionWriter,
        address: (RoundingModel.Setting) -> String
    ) -> PureValue {
        if x.isNative, let unit = code.specialFunctions {
            return unit.applied(x.op, to: operands.map(Single.init(expression:))).expression
        }
        let result =
            x.op == .sine || x.op == .cosine
            ? function.sine(of: Single(expression: operands[0]), isCosine: x.op == .cosine).expression
            : x.op.applied(to: operands)
        guard perturbs(x) else { return result }
        let rounding = Perturbation(within: x.rounding) {
            Word(expression: function.broadcast(UInt32.irName, from: address($0)))
        }
        return rounding.applied(to: result, of: x.op, operands.map(Single.init(expression:)), in: variant)
    }
}

extension Perturbation {
    /// An operation's result in a trial, as the interpreter's `perturb` leaves it.
    func applied(to exact: PureValue, of op: Opcode, _ operands: [Single], in variant: KernelPlan.Variant)
        -> PureValue
    {
        let result = Single(expression: exact)
        let a = operands[0]
        switch op {
        case .add, .subtract:
            let moved = sum(result, a, op == .add ? operands[1] : -operands[1])
            return (variant.distributesProducts ? distributed(moved, of: a) : moved).expression
        case .multiply: return product(result, a, operands[1]).expression
        case .multiplyAdd: return fused(a, operands[1], operands[2]).expression
        case .divide: return quotient(result, a, operands[1]).expression
        case .toBits: return bits(Word(expression: exact)).expression
        case .sine, .cosine:
            let truncates = variant.angleReduction == .truncatedTurns
            let moved =
                variant.angleReduction == .exact
                ? wave(result, of: a) : waveByTurns(result, of: a, isCosine: op == .cosine, truncates: truncates)
            return (variant.hasRoughWaves ? roughWave(moved) : moved).expression
        default: return approximation(result).expression
        }
    }
}
