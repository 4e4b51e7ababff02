import Diagnostics
import LaneCode
import ShaderIR

extension LaneMachine {
    /// Words an instruction's trouble, with this lane's operands as the example.
    func occurrence(_ cause: TaintOrigin, at instruction: Int, lane: Int) -> HazardOccurrence {
        let x = executable.code.instructions[instruction]
        func text(_ slot: Int32, isReal: Bool) -> String {
            isReal ? real(slot, lane: lane).significant(6) : String(Int32(bitPattern: words(slot)[lane]))
        }
        var (a, b) = (text(x.a, isReal: x.takesReals), text(x.b, isReal: x.takesReals))
        var check = Metadata.Check(.derivativeInDivergentFlow)
        switch (cause, x.op) {
        case (.instruction, .derivative): break
        case (.instruction, .sample):
            check.hazard = .fetchOutOfRange
            a = text(x.result, isReal: true)
            b = text(x.result + 1, isReal: true)
        case (.instruction, _):
            check = executable.metadata.checks[x.check]
            a = text(x.a, isReal: x.isReal)
            b = text(x.c, isReal: x.isReal)
        default:
            check.hazard = cause == .notANumber ? .notANumber : cause == .infinity ? .infinity : .roundingAmplified
            check.subject = .operation(x.op.phrase)
        }
        var occurrence = executable.occurrence(
            of: check.hazard, at: instruction, about: check.subject, operands: [a, b])
        occurrence.pass = bindings.pass
        if x.takesReals { occurrence.operands = [real(x.a, lane: lane), real(x.b, lane: lane)] }
        if cause == .notANumber, occurrence.operands.contains(where: \.isInfinite) {
            let taints = taint(x.a, lane: lane) | taint(x.b, lane: lane)
            occurrence.origins = log?.infinity(among: taints).map { [$0] } ?? []
        }
        return occurrence
    }
}

extension Opcode {
    fileprivate var phrase: String {
        switch self {
        case .add: "$a + $b"
        case .subtract: "$a - $b"
        case .multiply: "$a * $b"
        case .multiplyAdd: "a sum with $a * $b"
        case .divide: "$a / $b"
        case .sine: "sin($a)"
        case .cosine: "cos($a)"
        case .exp2: "exp or pow, as exp2($a),"
        case .atan2: "atan($a, $b)"
        case .floor: "floor, fract or mod of $a"
        case .ceiling, .truncate, .roundEven, .toInt, .toUInt: "rounding $a to a whole number"
        case .less, .lessOrEqual, .equal, .notEqual: "comparing $a with $b"
        case .toBits, .toHalf: "taking the bits of $a"
        case .fromBits: "making a float of the bits $a"
        case .broadcast: "a constant expression, such as a pow() with a negative base,"
        case .sample: "a texture lookup"
        default: "an operation on $a"
        }
    }
}
