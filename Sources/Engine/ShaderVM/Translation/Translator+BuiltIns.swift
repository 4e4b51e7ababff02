import Glibc
import SceneModel
import ShaderCompiler
import ShaderIR

/// GLSL's built-in functions, by the formulas of its specification (4.50, chapter 8), with their domains checked.
extension Translator {
    /// The functions of each component that have restrictions, with the comparison for their type of argument.
    private static let restricted: [UInt32: (builtIn: BuiltIn, less: Opcode)] = {
        let ofReals: [(GLSLstd450, BuiltIn)] = [
            (GLSLstd450Asin, .asin), (GLSLstd450Acos, .acos), (GLSLstd450Atan2, .atan), (GLSLstd450Tanh, .tanh),
            (GLSLstd450Acosh, .acosh), (GLSLstd450Atanh, .atanh), (GLSLstd450Pow, .pow), (GLSLstd450Log, .log),
            (GLSLstd450Log2, .log2), (GLSLstd450Sqrt, .sqrt), (GLSLstd450InverseSqrt, .inversesqrt),
            (GLSLstd450Round, .round), (GLSLstd450FClamp, .clamp), (GLSLstd450SmoothStep, .smoothstep),
        ]
        var table = Dictionary(uniqueKeysWithValues: ofReals.map { ($0.rawValue, (builtIn: $1, less: Opcode.less)) })
        table[GLSLstd450SClamp.rawValue] = (.clamp, .intLess)
        table[GLSLstd450UClamp.rawValue] = (.clamp, .uintLess)
        return table
    }()

    func builtIn(_ x: Module.Instruction) throws -> [Value] {
        let function = GLSLstd450(x[3])
        if let model,
            [GLSLstd450Reflect, GLSLstd450Refract, GLSLstd450Determinant, GLSLstd450Normalize].contains(function),
            let result = model.formulas(builder, function, try x.words(from: 4).map(value))
        {
            return result
        }
        if let result = try geometric(function, x) ?? packing(function, x) ?? interpolated(function, x) {
            return result
        }
        return try eachComponent(of: x, from: 4) { arguments in
            let v = Self.restricted[x[3]].map { builder.checked(arguments, for: $0.builtIn, by: $0.less) } ?? arguments
            if let result = model?.formulas(builder, function, v.map { [$0] }) { return result[0] }
            guard let result = builder.transcendental(function, v) ?? builder.common(function, v) else {
                throw refusal("built-in function \(x[3]) of GLSL.std.450")
            }
            return result
        }
    }

    private func geometric(_ function: GLSLstd450, _ x: Module.Instruction) throws -> [Value]? {
        let b = builder
        func operand(_ index: Int) throws -> [Value] { try value(x[4 + index]) }
        func length(_ v: [Value]) -> Value { v.count == 1 ? b.emit(.absolute, v[0]) : b.emit(.squareRoot, b.dot(v, v)) }
        switch function {
        case GLSLstd450Length: return [length(try operand(0))]
        case GLSLstd450Distance:
            let (p, q) = (try operand(0), try operand(1))
            return [length(b.components(p.count) { b.subtract(p[$0], q[$0]) })]
        case GLSLstd450Normalize:
            let v = try operand(0)
            let scale = b.emit(.inverseRoot, b.checked([b.dot(v, v)], for: .normalize, by: .less)[0])
            return b.components(v.count) { b.multiply(v[$0], scale) }
        case GLSLstd450Cross:
            let (p, q) = (try operand(0).map(b.hidden), try operand(1).map(b.hidden))
            return [(1, 2), (2, 0), (0, 1)].map { b.subtract(b.multiply(p[$0], q[$1]), b.multiply(q[$0], p[$1])) }
        case GLSLstd450FaceForward:
            let faces = b.less(b.dot(try operand(2), try operand(1)), b.real(0))
            return try operand(0).map { b.select(faces, $0, b.emit(.negate, $0)) }
        case GLSLstd450Reflect:
            let (incident, normal) = (try operand(0), try operand(1))
            let twice = b.multiply(b.real(2), b.dot(normal, incident))
            return zip(incident, normal).map { b.subtract($0, b.multiply(twice, $1)) }
        case GLSLstd450Refract:
            let (incident, normal, eta) = (try operand(0), try operand(1), try operand(2)[0])
            let cosine = b.dot(normal, incident)
            let k = b.subtract(
                b.real(1), b.multiply(b.multiply(eta, eta), b.subtract(b.real(1), b.multiply(cosine, cosine))))
            let bend = b.add(b.multiply(eta, cosine), b.emit(.squareRoot, k))
            return zip(incident, normal).map {
                b.select(b.less(k, b.real(0)), b.real(0), b.subtract(b.multiply(eta, $0), b.multiply(bend, $1)))
            }
        case GLSLstd450Determinant, GLSLstd450MatrixInverse:
            let matrix = try operand(0)
            let size = numeric(type(of: x[4]))!.rows
            let all = Array(0..<size)
            func determinant(columns: [Int], rows: [Int]) -> Value {
                guard columns.count > 1 else { return matrix[columns[0] * size + rows[0]] }
                return rows.enumerated().reduce(noValue) { sum, row in
                    let minor = determinant(
                        columns: Array(columns.dropFirst()), rows: rows.filter { $0 != row.element })
                    let term = b.multiply(matrix[columns[0] * size + row.element], minor)
                    return sum == noValue ? term : b.emit(row.offset % 2 == 0 ? .add : .subtract, sum, term)
                }
            }
            let whole = determinant(columns: all, rows: all)
            guard function == GLSLstd450MatrixInverse else { return [whole] }
            return matrix.indices.map { index in
                let (column, row) = (index / size, index % size)
                let minor = determinant(columns: all.filter { $0 != row }, rows: all.filter { $0 != column })
                return b.divide((row + column) % 2 == 0 ? minor : b.emit(.negate, minor), whole)
            }
        case GLSLstd450Modf, GLSLstd450ModfStruct:
            let whole = try operand(0).map { b.emit(.truncate, $0) }
            let fraction = zip(try operand(0), whole).map(b.subtract)
            guard function == GLSLstd450Modf else { return fraction + whole }
            values[x[1]] = (whole, x[0])
            try store(x[1], through: x[5])
            return fraction
        case GLSLstd450FrexpStruct:
            let parts = try operand(0).map { v -> (Value, Value) in
                let isDouble = numeric(type(of: x[4]))?.scalar == .double
                let bits = b.emit(isDouble ? .doubleHighBits : .toBits, v)
                let isZero = b.emit(.equal, v, b.real(0))
                let (shift, mask, half) = isDouble ? (20, 2047, 1022) : (23, 255, 126)
                let exponent = b.emit(
                    .wordSubtract, b.emit(.and, b.emit(.shiftRight, bits, b.word(shift)), b.word(mask)), b.word(half))
                let top = b.emit(.or, b.emit(.and, bits, b.word(~(mask << shift))), b.word(half << shift))
                let significand =
                    isDouble ? b.emit(.fromDoubleBits, b.emit(.doubleLowBits, v), top) : b.emit(.fromBits, top)
                return (b.select(isZero, v, significand), b.select(isZero, b.word(0), exponent))
            }
            return parts.map(\.0) + parts.map(\.1)
        default: return nil
        }
    }

    /// A pixel has one sample, at its centre. A varying divided by w is linear on the screen, and so is 1/w.
    private func interpolated(_ function: GLSLstd450, _ x: Module.Instruction) throws -> [Value]? {
        let functions = [GLSLstd450InterpolateAtCentroid, GLSLstd450InterpolateAtSample, GLSLstd450InterpolateAtOffset]
        guard functions.contains(function), let pointer = pointers[x[4]] else { return nil }
        let b = builder
        let varying = try load(pointer)
        let root = pointer.name.prefix { $0 != "[" }
        let interpolation = b.metadata.inputs.first { Naming.authorsName($0.name) == root }?.interpolation ?? .smooth
        guard function == GLSLstd450InterpolateAtOffset, interpolation != .flat else { return varying }
        let offset = try value(x[5])
        func moved(_ linear: Value) -> Value {
            b.add(linear, b.dot([.x, .y].map { b.derivative(linear, Derivative(along: $0, .fine)) }, offset))
        }
        if interpolation == .linear { return varying.map(moved) }
        let weight = b.input(Metadata.Port(name: "gl_FragCoord", component: 3, isReal: true))
        return varying.map { b.divide(moved(b.multiply($0, weight)), moved(weight)) }
    }

    private func packing(_ function: GLSLstd450, _ x: Module.Instruction) throws -> [Value]? {
        let b = builder
        if function == GLSLstd450PackDouble2x32 {
            return [b.emit(.fromDoubleBits, try value(x[4])[0], try value(x[4])[1])]
        }
        if function == GLSLstd450UnpackDouble2x32 {
            return try [Opcode.doubleLowBits, .doubleHighBits].map { b.emit($0, try value(x[4])[0]) }
        }
        let packs = [
            GLSLstd450PackSnorm4x8, GLSLstd450PackUnorm4x8, GLSLstd450PackSnorm2x16, GLSLstd450PackUnorm2x16,
            GLSLstd450PackHalf2x16,
        ]
        let unpacks = [
            GLSLstd450UnpackSnorm4x8, GLSLstd450UnpackUnorm4x8, GLSLstd450UnpackSnorm2x16, GLSLstd450UnpackUnorm2x16,
            GLSLstd450UnpackHalf2x16,
        ]
        guard let form = packs.firstIndex(of: function) ?? unpacks.firstIndex(of: function) else { return nil }
        let (bits, isHalf, isSigned) = (form < 2 ? 8 : 16, form == 4, form == 0 || form == 2)
        let scale = b.real(Double(1 << (isSigned ? bits - 1 : bits) - 1))
        let operand = try value(x[4])
        guard packs.contains(function) else {
            return (0..<32 / bits).map { index in
                let top = b.emit(.shiftLeft, operand[0], b.word(32 - bits * (index + 1)))
                let field = b.emit(isSigned ? .shiftRightSigned : .shiftRight, top, b.word(32 - bits))
                return isHalf ? b.emit(.fromHalf, field) : b.clamp(b.divide(b.emit(.fromInt, field), scale), -1, 1)
            }
        }
        return [
            operand.enumerated().reduce(b.word(0)) { packed, part in
                let field =
                    isHalf
                    ? b.emit(.toHalf, part.element)
                    : b.emit(.toInt, b.emit(.roundEven, b.multiply(b.clamp(part.element, isSigned ? -1 : 0, 1), scale)))
                return b.emit(
                    .or, packed,
                    b.emit(.shiftLeft, b.emit(.and, field, b.word(1 << bits - 1)), b.word(bits * part.offset)))
            }
        ]
    }
}

extension Builder {
    /// The arguments of a function, made undefined wherever they break one of its restrictions.
    fileprivate func checked(_ arguments: [Value], for builtIn: BuiltIn, by less: Opcode) -> [Value] {
        func value(_ term: Restriction.Term) -> Value {
            switch term {
            case .number(let number): real(number)
            case .magnitude: emit(.absolute, arguments[0])
            case .fraction: emit(.subtract, arguments[0], emit(.floor, arguments[0]))
            case .x, .y, .z: arguments[term.position ?? 0]
            }
        }
        func test(_ condition: Restriction.Condition) -> Value {
            let op: Opcode = condition.relation == .less ? less : condition.relation == .atMost ? .lessOrEqual : .equal
            return emit(op, value(condition.left), value(condition.right))
        }
        let known: [Double?] = arguments.map { less == .less ? constantValue($0) : nil }
        var checked = arguments
        for restriction in builtIn.row.restrictions
        where !restriction.conditions.contains(where: { $0.holds(for: known) == false }) {
            let position = restriction.position
            checked[position] = guarded(
                checked[position], restriction.hazard, other: arguments.dropFirst(position + 1).first ?? noValue,
                where: restriction.conditions.map(test).reduce(noValue) {
                    $0 == noValue ? $1 : emit(.logicalAnd, $0, $1)
                })
        }
        return checked
    }

    fileprivate func transcendental(_ function: GLSLstd450, _ v: [Value]) -> Value? {
        let (x, zero, one) = (v[0], real(0), real(1))
        func exp(_ x: Value) -> Value { emit(.exp2, multiply(x, real(M_LOG2E))) }
        func log(_ x: Value) -> Value { multiply(emit(.log2, x), real(M_LN2)) }
        switch function {
        case GLSLstd450Radians: return multiply(x, real(.pi / 180))
        case GLSLstd450Degrees: return multiply(x, real(180 / .pi))
        case GLSLstd450Sin: return emit(.sine, x)
        case GLSLstd450Cos: return emit(.cosine, x)
        case GLSLstd450Tan: return divide(emit(.sine, x), emit(.cosine, x))
        case GLSLstd450Asin, GLSLstd450Acos:
            let other = emit(.squareRoot, multiply(subtract(one, x), add(one, x)))
            return function == GLSLstd450Asin
                ? emit(.atan2, x, other, payload: .inverseSine) : emit(.atan2, other, x, payload: .inverseSine)
        case GLSLstd450Atan: return emit(.atan2, x, one)
        case GLSLstd450Atan2: return emit(.atan2, x, v[1])
        case GLSLstd450Sinh: return multiply(subtract(exp(x), exp(emit(.negate, x))), real(0.5))
        case GLSLstd450Cosh: return multiply(add(exp(x), exp(emit(.negate, x))), real(0.5))
        case GLSLstd450Tanh:
            let square = exp(multiply(clamp(x, -20, 20), real(2)))
            return divide(subtract(square, one), add(square, one))
        case GLSLstd450Asinh:
            let size = log(add(emit(.absolute, x), emit(.squareRoot, add(multiply(x, x), one))))
            return select(less(x, zero), emit(.negate, size), size)
        case GLSLstd450Acosh: return log(add(x, emit(.squareRoot, subtract(multiply(x, x), one))))
        case GLSLstd450Atanh: return multiply(log(divide(add(one, x), subtract(one, x))), real(0.5))
        case GLSLstd450Pow:
            // Drivers multiply these out, so that is the picture their authors know.
            switch constantValue(v[1]) {
            case 1: return x
            case 2: return multiply(x, x)
            case 4: return multiply(multiply(x, x), multiply(x, x))
            default: return emit(.exp2, multiply(v[1], emit(.log2, x)))
            }
        case GLSLstd450Exp: return exp(x)
        case GLSLstd450Exp2: return emit(.exp2, x)
        case GLSLstd450Log: return log(x)
        case GLSLstd450Log2: return emit(.log2, x)
        case GLSLstd450Sqrt: return emit(.squareRoot, x)
        case GLSLstd450InverseSqrt: return emit(.inverseRoot, x)
        default: return nil
        }
    }

    fileprivate func common(_ function: GLSLstd450, _ v: [Value]) -> Value? {
        let x = v[0]
        let order: Opcode =
            [GLSLstd450UMin, GLSLstd450UMax, GLSLstd450UClamp].contains(function) ? .uintLess : .intLess
        func smaller(_ a: Value, _ b: Value) -> Value { select(emit(order, a, b), a, b) }
        func larger(_ a: Value, _ b: Value) -> Value { select(emit(order, a, b), b, a) }
        switch function {
        case GLSLstd450Round, GLSLstd450RoundEven: return emit(.roundEven, x)
        case GLSLstd450Trunc: return emit(.truncate, x)
        case GLSLstd450Floor: return emit(.floor, x)
        case GLSLstd450Ceil: return emit(.ceiling, x)
        case GLSLstd450Fract: return subtract(x, emit(.floor, x))
        case GLSLstd450FAbs: return emit(.absolute, x)
        case GLSLstd450SAbs: return larger(x, emit(.wordSubtract, word(0), x))
        case GLSLstd450FSign: return select(less(real(0), x), real(1), select(less(x, real(0)), real(-1), real(0)))
        case GLSLstd450SSign: return smaller(larger(x, word(-1)), word(1))
        case GLSLstd450FMin: return emit(.minimum, x, v[1])
        case GLSLstd450FMax: return emit(.maximum, x, v[1])
        case GLSLstd450SMin, GLSLstd450UMin: return smaller(x, v[1])
        case GLSLstd450SMax, GLSLstd450UMax: return larger(x, v[1])
        case GLSLstd450FClamp: return emit(.minimum, emit(.maximum, x, v[1]), v[2])
        case GLSLstd450SClamp, GLSLstd450UClamp: return smaller(larger(x, v[1]), v[2])
        case GLSLstd450FMix: return mix(x, v[1], v[2])
        case GLSLstd450Step: return select(less(v[1], x), real(0), real(1))
        case GLSLstd450SmoothStep:
            let t = clamp(divide(subtract(v[2], x), subtract(v[1], x)), 0, 1)
            return multiply(multiply(t, t), subtract(real(3), multiply(real(2), t)))
        case GLSLstd450Fma: return add(multiply(x, v[1]), v[2])
        case GLSLstd450Ldexp: return multiply(x, emit(.exp2, emit(.fromInt, v[1])))
        case GLSLstd450FindILsb: return emit(.lowestBit, x)
        case GLSLstd450FindUMsb: return emit(.highestBit, x)
        case GLSLstd450FindSMsb: return emit(.highestBit, emit(.xor, x, emit(.shiftRightSigned, x, word(31))))
        default: return nil
        }
    }
}
