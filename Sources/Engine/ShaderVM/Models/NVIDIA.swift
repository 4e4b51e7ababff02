import Glibc
import LaneCode
import ShaderCompiler
import ShaderIR

extension GPUModel {
    /// Held to an H100 and an H200, with driver 580.178.
    static let nvidia = GPUModel(
        arithmetic: .nvidia, vendor: "NVIDIA", formulas: { $0.asNVIDIA($1, of: $2) },
        compiler: CompilerModel(stages: [
            CompilerModel.Stage(
                isLowLevel: false, unrolls: .anyCounter(totalLength: 60), rules: Set(CompilerModel.Rule.allCases),
                fusing: .usedOnce),
            CompilerModel.Stage(
                isLowLevel: true, unrolls: .integerCounter(squaredLength: 106_000),
                rules: [.mergeFactors, .mergeTerms, .cancel], fusing: .usedOnlyInSums),
        ]),
        specialFunctions: .nvidia,
        textureUnit: TextureUnitModel(
            coordinateBits: 21, guardBits: 4, lengthShares: (11 / 32, 1 / 4), diagonalScale: 11 / 16),
        truncatesColours: true, mipmapsSlip: true, zeroesSplitQuads: true, keepsDiscardedPixels: true,
        guardsArrays: true,
        readsOperandsLate: true)
}

/// The functions that its driver computes in another way than GLSL's specification writes them.
extension Builder {
    fileprivate func asNVIDIA(_ function: GLSLstd450, of arguments: [[Value]]) -> [Value]? {
        let first: [Value] = arguments[0]
        switch function {
        case GLSLstd450Normalize where first.count == 1:
            return [select(less(real(0), first[0]), real(1), select(less(first[0], real(0)), real(-1), real(0)))]
        case GLSLstd450Reflect:
            let cosine = dot(arguments[1], first)
            return zip(first, arguments[1]).map { subtract($0, multiply(multiply($1, cosine), real(2))) }
        case GLSLstd450Refract: return refracted(first, at: arguments[1], ratio: arguments[2][0])
        case GLSLstd450Determinant where first.count == 9:
            let cross = [(1, 2), (2, 0), (0, 1)].map {
                subtract(multiply(first[3 + $0], first[6 + $1]), multiply(first[3 + $1], first[6 + $0]))
            }
            return [dot(Array(first[..<3]), cross)]
        default:
            return arguments.allSatisfy { $0.count == 1 } ? scalar(function, arguments.map { $0[0] }).map { [$0] } : nil
        }
    }

    private func scalar(_ function: GLSLstd450, _ v: [Value]) -> Value? {
        let (x, one) = (v[0], real(1))
        func log(_ x: Value, times factor: Double = 1) -> Value { multiply(emit(.log2, x), real(factor * M_LN2)) }
        switch function {
        case GLSLstd450Pow: return emit(.power, x, v[1])
        case GLSLstd450Fract:
            let whole = hidden(x)
            return subtract(whole, emit(.floor, whole))
        case GLSLstd450FClamp: return emit(.maximum, v[1], emit(.minimum, v[2], x))
        case GLSLstd450Step: return select(emit(.lessOrEqual, x, v[1]), one, real(0))
        case GLSLstd450FMix: return mixed(x, v[1], v[2])
        case GLSLstd450Fma: return isPrecise ? fused(x, v[1], v[2]) : nil
        case GLSLstd450Asin: return precisely { arcSine(x) }
        case GLSLstd450Acos: return precisely { arcCosine(x) }
        case GLSLstd450Atan: return precisely { angle(y: x, x: one) }
        case GLSLstd450Atan2: return precisely { angle(y: x, x: v[1]) }
        case GLSLstd450Tanh: return precisely { hyperbolicTangent(x) }
        case GLSLstd450Asinh: return log(add(x, emit(.squareRoot, add(multiply(x, x), one))))
        case GLSLstd450Atanh: return log(divide(add(one, x), subtract(one, x)), times: 0.5)
        default: return nil
        }
    }

    /// It is fused even where the result must be precise.
    private func mixed(_ a: Value, _ b: Value, _ share: Value) -> Value {
        isPrecise ? fused(share, subtract(b, a), a) : add(multiply(share, subtract(b, a)), a)
    }

    /// The coefficients start with that of the highest power.
    private func polynomial(_ x: Value, _ coefficients: Double...) -> Value {
        coefficients.dropFirst().reduce(real(coefficients[0])) { fused($0, x, real($1)) }
    }

    private func negated(_ value: Value, where condition: Value) -> Value {
        select(condition, emit(.negate, value), value)
    }

    private func arcSine(_ x: Value) -> Value {
        let size = emit(.absolute, x)
        let isSteep = less(real(0.57), size)
        let t = select(isSteep, emit(.squareRoot, fused(size, real(-0.5), real(0.5))), size)
        let square = multiply(t, t)
        let series = polynomial(square, 0.051_751_378_9, 0.018_166_976, 0.046_756_859_9, 0.074_846_573_2, 0.166_670_144)
        let small = fused(multiply(series, square), t, t)
        return negated(select(isSteep, fused(small, real(-2), real(.pi / 2)), small), where: less(x, real(0)))
    }

    /// Abramowitz and Stegun, formula 4.4.45.
    private func arcCosine(_ x: Value) -> Value {
        let size = emit(.absolute, x)
        let series = polynomial(size, -0.018_729_3, 0.074_261, -0.212_114_4, 1.570_728_8)
        let acute = multiply(series, emit(.squareRoot, subtract(real(1), size)))
        return select(less(x, real(0)), subtract(real(.pi), acute), acute)
    }

    private func angle(y: Value, x: Value) -> Value {
        let (across, up, zero) = (emit(.absolute, x), emit(.absolute, y), real(0))
        let (large, small) = (emit(.maximum, up, across), emit(.minimum, up, across))
        // The reciprocal of a huge number would be flushed to 0.
        let scale = select(less(large, real(16)), real(1), real(1 / 16))
        let ratio = divide(multiply(small, scale), multiply(large, scale))
        let square = multiply(ratio, ratio)
        let numerator = multiply(
            multiply(polynomial(square, -0.823_362_947, -5.674_867_15, -6.565_555_1), square), ratio)
        let denominator = polynomial(square, 1, 11.335_388_2, 28.842_468_3, 19.696_670_5)
        var octant = fused(numerator, divide(real(1), denominator), ratio)
        octant = select(emit(.equal, small, real(.infinity)), real(.pi / 4), octant)
        octant = select(emit(.equal, large, zero), zero, octant)
        let quadrant = select(less(across, up), subtract(real(.pi / 2), octant), octant)
        return negated(select(less(x, zero), subtract(real(.pi), quadrant), quadrant), where: less(y, zero))
    }

    private func hyperbolicTangent(_ x: Value) -> Value {
        let size = emit(.absolute, x)
        let square = multiply(size, size)
        let series = polynomial(square, 0.016_437_580_8, -0.052_671_812_5, 0.133_207_247, -0.333_329_469)
        let near = fused(multiply(series, square), size, size)
        // e²ˣ as a whole power of 2 times the rest, with ln 2 in two parts. Beyond 20 the result is 1 in any case.
        let twice = multiply(select(less(real(20), size), real(20), size), real(2))
        let whole = emit(.truncate, multiply(twice, real(M_LOG2E)))
        let rest = fused(whole, real(-1.428_606_77e-6), fused(whole, real(-0.693_145_752), twice))
        let sum = fused(emit(.exp2, multiply(rest, real(M_LOG2E))), emit(.exp2, whole), real(1))
        let far = fused(divide(real(1), sum), real(-2), real(1))
        return negated(select(less(size, real(0.55)), near, far), where: less(x, real(0)))
    }

    private func refracted(_ incident: [Value], at normal: [Value], ratio: Value) -> [Value] {
        let cosine = dot(incident.map { emit(.negate, $0) }, normal)
        let square = multiply(ratio, ratio)
        let k = subtract(real(1), multiply(square, subtract(real(1), multiply(cosine, cosine))))
        let root = emit(.divide, real(1), emit(.inverseRoot, emit(.absolute, k)), payload: .native)
        let bend = hidden(subtract(multiply(ratio, cosine), root))
        return zip(incident, normal).map {
            select(less(k, real(0)), real(0), add(multiply(ratio, $0), multiply(bend, $1)))
        }
    }
}
