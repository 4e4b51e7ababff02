/// A reason why two correct GPUs may disagree: the code of a finding that the CPU engine raises.
package typealias Hazard = Diagnostic.Code

extension Hazard {
    package typealias Wording = (problem: String, suggestion: String)

    /// What an occurrence is about. Names are the author's.
    package enum Subject: Hashable, Sendable {
        case unnamed
        case variable(String), outParameter(String), function(String)
        /// As a message shows it, with `$a` and `$b` for its operands.
        case operation(String)

        fileprivate var phrase: String {
            switch self {
            case .unnamed: "a value"
            case .variable(let name): "'\(name)'"
            case .outParameter(let name): "the out parameter '\(name)'"
            case .function(let name): "\(name)()"
            case .operation(let text): text
            }
        }
    }

    /// The problem, with its subject and example operands filled in.
    package func message(about subject: Subject = .unnamed, operands: [String] = []) -> String {
        zip(["$a", "$b"], operands).reduce(wording.problem.replacing("$name", with: subject.phrase)) {
            $0.replacing($1.0, with: $1.1)
        }
    }

    /// The codes that have a wording here.
    package static let hazards: [Hazard] = allCases.filter { $0.wordingIfHazard != nil }

    /// Whether it changes a verdict only under `--pedantic`.
    package var isPedantic: Bool { self == .smoothstepReversed }

    /// What is wrong, with `$a` and `$b` for example operands and `$name` for a variable or operation; and the usual cure.
    package var wording: Wording { wordingIfHazard! }

    private var wordingIfHazard: Wording? {
        switch self {
        case .unsetVariable: ("$name is read before it is set", "give it a value where it is declared")
        case .unsetOutput: ("the output $name is not set on every path", "write all of it before main returns")
        case .missingReturn: ("$name can end without returning a value", "add a return at its end")
        case .powNegativeBase:
            (
                "pow($a, $b) is undefined: the base is negative",
                "multiply it out, or use pow(abs(x), y) or pow(max(x, 0.0), y)"
            )
        case .powZeroBase:
            ("pow($a, $b) is undefined: the base is 0 and the exponent is not positive", "test the base first")
        case .sqrtNegative: ("sqrt($a) is undefined: the argument is negative", "use sqrt(max(x, 0.0))")
        case .inversesqrtDomain:
            ("inversesqrt($a) is undefined: the argument is not positive", "test the argument first")
        case .logDomain: ("log($a) is undefined: the argument is not positive", "test the argument first")
        case .asinDomain:
            ("asin or acos of $a is undefined: the argument is beyond ±1", "clamp the argument to -1.0…1.0")
        case .hyperbolicDomain:
            ("acosh or atanh of $a is undefined", "keep the argument at 1 or more for acosh, and inside ±1 for atanh")
        case .atanOrigin:
            ("atan($a, $b) is undefined: both arguments are 0", "treat the origin apart")
        case .normalizeZero:
            (
                "normalize() of a vector of length 0 is undefined",
                "test the length first"
            )
        case .clampReversed:
            (
                "clamp(x, $a, $b) is undefined: the lower bound is above the upper",
                "the order is clamp(x, least, greatest)"
            )
        case .smoothstepEqualEdges:
            ("smoothstep($a, $b, x) is undefined: the edges are equal", "use step(), or move the edges apart")
        case .smoothstepReversed:
            (
                "smoothstep($a, $b, x) has its edges reversed; GLSL leaves that undefined, though desktop drivers agree",
                "write 1.0 - smoothstep(b, a, x)"
            )
        case .integerDivisionByZero:
            ("the integer division or remainder of $a by 0 is undefined", "test the divisor first")
        case .remainderNegative:
            (
                "$a % $b is undefined: an operand is negative",
                "make both operands unsigned, or use & for a power of two"
            )
        case .shiftOutOfRange:
            ("shifting $a by $b is undefined: the count must be from 0 to 31", "mask the count with & 31")
        case .bitfieldOutOfRange: ("a bit field that ends at bit $b is undefined", "keep offset + bits within 0…32")
        case .conversionOutOfRange:
            (
                "converting $a to an integer is undefined: it does not fit the type",
                "clamp it first"
            )
        case .indexOutOfRange: ("index $a is out of range for a length of $b", "test the index first")
        case .fetchOutOfRange:
            ("texelFetch at ($a, $b) is outside the image", "test the position against textureSize() first")
        case .derivativeInDivergentFlow:
            (
                "a derivative or mipmapped lookup runs where neighbouring pixels took another path",
                "move it before the branch, or use textureLod or textureGrad"
            )
        case .integerDivisionOverflow:
            ("$a / $b overflows, and GPUs give either end of the range", "treat a divisor of -1 apart")
        case .tanhOverflow:
            ("tanh($a) is NaN or 0 on Metal and AMD, which overflow beyond 44", "use tanh(clamp(x, -20.0, 20.0))")
        case .roundAtHalf: ("round($a) may go either way: it lies halfway", "use roundEven(x) or floor(x + 0.5)")
        case .secondDerivative:
            ("a derivative of a derivative is undefined", "work the first one out from two samples of the function")
        case .subnormalBits:
            (
                "the bits $a make a subnormal float, which a GPU may flush to 0",
                "store small integers as float(n), or set a bit of the exponent"
            )
        case .operandOrder:
            (
                "$name is changed by an operand beside it, and drivers differ on which comes first",
                "give the change a statement of its own"
            )
        case .constantZeroDivisor:
            (
                "this divisor is always 0, and a compiler that sees so may give 0 in place of an infinity",
                "write the value that is meant"
            )
        case .samplerIndex:
            (
                "the index into the samplers $name is not dynamically uniform, so a GPU may use a neighbour's",
                "choose with a switch that has a constant index in each case, or use one sampler2DArray"
            )
        case .fastMath:
            (
                "this test for a NaN or an infinity is true here, and Metal's fast math takes it to be false",
                "test the operands before they lead to it"
            )
        case .dataRace: ("two invocations race for $name", "put barrier() between the two, or use an atomic function")
        case .barrierDivergence:
            (
                "only $a of a work group's $b invocations reach this barrier",
                "let every invocation reach it, and put the condition on the work before and after it"
            )
        case .unsetShared:
            (
                "the shared variable $name is read before any invocation has set it",
                "set it first, and then call barrier()"
            )
        case .atomicOrder:
            (
                "the picture depends on the order in which invocations reach this atomic function, on $name",
                "sort by a key of your own afterwards, or use atomicMin or atomicMax to choose a winner"
            )
        case .notANumber:
            (
                "$name gives NaN, which drivers carry on with in different ways",
                "guard the operands: 0/0, ∞ - ∞ and 0·∞ are the usual causes"
            )
        case .infinity:
            ("$name gives an infinity that reaches the colour", "keep the divisor away from 0, or clamp the result")
        case .roundingAmplified:
            (
                "$name turns a rounding error into a visible change",
                "for a hash, use integers (such as PCG); otherwise keep values small, or soften the step"
            )
        default: nil
        }
    }
}
