import SceneModel
import ShaderCompiler
import ShaderIR

extension Translator {
    /// Instructions that are one operation on each component.
    private static let componentwise: [UInt32: Opcode] = Dictionary(
        uniqueKeysWithValues: [
            (SpvOpFAdd, Opcode.add), (SpvOpFMul, .multiply), (SpvOpFNegate, .negate),
            (SpvOpVectorTimesScalar, .multiply), (SpvOpMatrixTimesScalar, .multiply), (SpvOpIAdd, .wordAdd),
            (SpvOpISub, .wordSubtract),
            (SpvOpIMul, .wordMultiply), (SpvOpBitwiseAnd, .and), (SpvOpBitwiseOr, .or), (SpvOpBitwiseXor, .xor),
            (SpvOpLogicalAnd, .logicalAnd),
            (SpvOpLogicalOr, .logicalOr), (SpvOpLogicalNotEqual, .xor), (SpvOpLogicalEqual, .wordEqual),
            (SpvOpIEqual, .wordEqual),
            (SpvOpSLessThan, .intLess), (SpvOpULessThan, .uintLess), (SpvOpFOrdLessThan, .less),
            (SpvOpFOrdLessThanEqual, .lessOrEqual),
            (SpvOpFOrdEqual, .equal), (SpvOpFUnordNotEqual, .notEqual), (SpvOpFOrdNotEqual, .notEqual),
            (SpvOpConvertSToF, .fromInt),
            (SpvOpConvertUToF, .fromUInt), (SpvOpBitCount, .bitCount), (SpvOpBitReverse, .reverseBits),
        ].map { ($0.rawValue, $1) })

    func translate(_ x: Module.Instruction) throws {
        builder.isPrecise =
            model != nil && x.words.count > 2 && module.decoration(SpvDecorationNoContraction, of: x[1]) != nil
        defer { builder.isPrecise = false }
        switch x.op {
        case SpvOpVariable:
            var pointer = try variable(x[1], type: module.pointee(of: x[0]), values: x.words(from: 3).first.map(value))
            follow(&pointer, of: x[1], as: .local)
            pointers[x[1]] = pointer
        case SpvOpAccessChain, SpvOpInBoundsAccessChain: pointers[x[1]] = try accessChain(x)
        case SpvOpStore: try store(x[1], through: x[0])
        case SpvOpLoad:
            guard let pointer = pointers[x[2]] else { throw refusal("this kind of pointer") }
            if holdsSampler(x[0]) {
                samplers[x[1]] = pointer.choices
            } else if module.names[x[2]] != "dummyReturn" {
                define(x, try load(pointer))
                try noteAccess(value(x[1]), through: pointer, isWrite: false)
            }
        case SpvOpImage: samplers[x[1]] = samplers[x[2]]
        case SpvOpUndef, SpvOpNop, SpvOpNoLine: break
        case SpvOpFunctionCall: try inline(x)
        case SpvOpExtInst: define(x, rounded(try builtIn(x), of: x))
        case SpvOpArrayLength: define(x, [try arrayLength(x)])
        case SpvOpEmitVertex, SpvOpEmitStreamVertex, SpvOpEndPrimitive, SpvOpEndStreamPrimitive: try emit(x)
        case _ where isLookup(x):
            define(x, try choosing(among: samplers[x[2]] ?? [], giving: kinds(of: x[0])) { try lookUp(x, in: $0) })
        case SpvOpImageRead, SpvOpImageWrite, SpvOpImageQuerySize, SpvOpImageTexelPointer: try accessImage(x)
        case SpvOpControlBarrier: builder.emit(.barrier)
        case SpvOpMemoryBarrier: fence(x)
        case let op where op.isAtomic: try atomic(x)
        default:
            guard x.words.count > 2 else { throw refusal("SPIR-V instruction \(x.op.rawValue)") }
            define(x, try composite(x) ?? rounded(algebra(x) ?? perComponent(x), of: x))
        }
    }

    private func inline(_ x: Module.Instruction) throws {
        let parameters = module.functions[x[2]]!.parameters
        let function = name(ofFunction: x[2])
        if function == Intrinsic.isQuadWhole.name { return define(x, [builder.emit(.isQuadWhole)]) }
        if let mark = marked.mark(named: function) { return define(x, try undefined(x[3], by: mark)) }
        let outerScopes = scopes
        scopes?.append(TraceScope(id: builder.program.nodes.count, span: builder.span, function: function))
        if function.hasPrefix(Naming.targetPrefix) { scopes = nil }
        defer { scopes = outerScopes }
        for (parameter, argument) in zip(parameters, x.words(from: 3)) {
            let name = Naming.authorsName(module.names[parameter] ?? "")
            samplers[parameter] = samplers[argument]
            pointers[parameter] = pointers[argument]
            if let pointer = pointers[argument] {
                guard case .variable = pointer.space else { continue }
                pointers[parameter]?.name = name
                if pointer.index == noValue {
                    builder.nameUnset(Int32(pointer.offset), as: name, count: kinds(of: pointer.type).count)
                }
                if scopes != nil { show(try load(pointer), as: name, type: pointer.type) }
            } else if samplers[argument] == nil {
                values[parameter] = (try value(argument), type(of: argument))
                if scopes != nil { show(try value(argument), as: name, type: type(of: argument)) }
            }
        }
        let caller = enterCall(of: x[2])
        for (position, parameter) in parameters.enumerated() { try noteParameter(parameter, at: position) }
        let result = try builder.inlining(function) { try call(x[2], returning: kinds(of: x[0])) }
        leaveCall(giving: result, of: x[0], to: caller)
        if scopes != nil { show(result, as: "return", type: x[0]) }
        define(x, result)
    }

    private func undefined(_ argument: ID, by mark: MarkedShader.Mark) throws -> [Value] {
        let check = builder.check(mark.hazard, of: .operation(mark.message))
        return try (pointers[argument].map(load) ?? value(argument)).map { builder.undefined($0, check: check) }
    }

    /// Instructions that only move scalars about.
    private func composite(_ x: Module.Instruction) throws -> [Value]? {
        func offset(along path: [UInt32], in type: ID) -> Int {
            path.reduce((type: type, offset: 0)) { outer, index in
                let inner = part(Int(index), of: outer.type)
                return (inner.type, outer.offset + inner.offset)
            }.offset
        }
        switch x.op {
        case SpvOpCompositeConstruct:
            // A compiler's patterns reach through a swizzle or a spread scalar, but not into other constructors.
            let parts: [Value] = try x.words(from: 2).flatMap(value)
            return Set(parts).count == 1 ? parts : builder.hidden(vector: parts)
        case SpvOpCopyObject, SpvOpCopyLogical: return try value(x[2])
        case SpvOpCompositeExtract:
            return Array(
                try value(x[2]).dropFirst(offset(along: x.words(from: 3), in: type(of: x[2]))).prefix(
                    kinds(of: x[0]).count))
        case SpvOpCompositeInsert:
            let (piece, start) = (try value(x[2]), offset(along: x.words(from: 4), in: x[0]))
            var whole = try value(x[3])
            whole.replaceSubrange(start..<start + piece.count, with: piece)
            return whole
        case SpvOpVectorShuffle:
            let both = try value(x[2]) + value(x[3])
            let chosen = Set(x.words(from: 4).filter { $0 < both.count }.map { both[Int($0)] })
            builder.markIncidental(both.filter { !chosen.contains($0) })
            return x.words(from: 4).map { $0 < both.count ? both[Int($0)] : builder.unset }
        case SpvOpVectorExtractDynamic:
            let vector = try value(x[2])
            let index = checked(try value(x[3])[0], count: builder.word(vector.count))
            return [
                (1..<vector.count).reduce(vector[0]) {
                    builder.select(builder.emit(.wordEqual, index, builder.word($1)), vector[$1], $0)
                }
            ]
        case SpvOpVectorInsertDynamic:
            let (vector, new) = (try value(x[2]), try value(x[3])[0])
            let index = checked(try value(x[4])[0], count: builder.word(vector.count))
            return vector.indices.map {
                builder.select(builder.emit(.wordEqual, index, builder.word($0)), new, vector[$0])
            }
        default: return nil
        }
    }

    /// Instructions that combine components.
    private func algebra(_ x: Module.Instruction) throws -> [Value]? {
        let b = builder
        switch x.op {
        case SpvOpDot: return [b.dot(try value(x[2]), try value(x[3]))]
        case SpvOpAny, SpvOpAll:
            let parts = try value(x[2])
            return [parts.dropFirst().reduce(parts[0]) { b.emit(x.op == SpvOpAny ? .logicalOr : .logicalAnd, $0, $1) }]
        case SpvOpTranspose:
            let (matrix, rows) = (try value(x[2]), numeric(x[0])!.columns)
            return (0..<rows).flatMap { stride(from: $0, to: matrix.count, by: rows).map { matrix[$0] } }
        case SpvOpMatrixTimesVector, SpvOpVectorTimesMatrix, SpvOpMatrixTimesMatrix, SpvOpOuterProduct:
            let (left, right) = (try value(x[2]), try value(x[3]))
            // With a vector on the left as one row, and on the right of an outer product too, all four are one product.
            let rows = x.op == SpvOpVectorTimesMatrix ? 1 : numeric(x[0])!.rows
            let inner = left.count / rows
            return stride(from: 0, to: right.count, by: inner).flatMap { column in
                (0..<rows).map {
                    let row: [Value] = stride(from: $0, to: left.count, by: rows).map { left[$0] }
                    let other = Array(right[column..<column + inner])
                    return x.op == SpvOpVectorTimesMatrix
                        ? b.dot(row, other) : b.sumOfProducts(row.map(b.hidden), other.map(b.hidden))
                }
            }
        case SpvOpIAddCarry, SpvOpISubBorrow, SpvOpUMulExtended, SpvOpSMulExtended:
            let halves = zip(try value(x[2]), try value(x[3])).map { p, q -> (Value, Value) in
                func bit(_ truth: Value) -> Value { b.emit(.and, truth, b.word(1)) }
                return switch x.op {
                case SpvOpIAddCarry: (b.emit(.wordAdd, p, q), bit(b.emit(.uintLess, b.emit(.wordAdd, p, q), p)))
                case SpvOpISubBorrow: (b.emit(.wordSubtract, p, q), bit(b.emit(.uintLess, p, q)))
                default:
                    (
                        b.emit(.wordMultiply, p, q),
                        b.emit(x.op == SpvOpUMulExtended ? .uintMultiplyHigh : .intMultiplyHigh, p, q)
                    )
                }
            }
            return halves.map(\.0) + halves.map(\.1)
        default: return nil
        }
    }

    /// Applies `body` to each component of the operands. A scalar operand serves every component.
    func eachComponent(of x: Module.Instruction, from first: Int, _ body: ([Value]) throws -> Value) throws -> [Value] {
        let operands = try x.words(from: first).map(value)
        return try builder.components(kinds(of: x[0]).count) { index in
            try body(operands.map { $0[min(index, $0.count - 1)] })
        }
    }

    private func perComponent(_ x: Module.Instruction) throws -> [Value] {
        let b = builder
        let op = Self.componentwise[x.op.rawValue]
        // glslang compares a bool in a buffer's struct, which is any word, with one from elsewhere as they are.
        let comparesBools =
            [SpvOpIEqual, SpvOpINotEqual, SpvOpLogicalEqual, SpvOpLogicalNotEqual].contains(x.op)
            && Set([x[2], x[3]].map { numeric(type(of: $0))?.scalar }) == [.bool, .uint]
        return try eachComponent(of: x, from: 2) { operands in
            let v = comparesBools ? operands.map { b.emit(.wordEqual, $0, b.word(0)) } : operands
            let (p, q) = (v[0], v.count > 1 ? v[1] : noValue)
            if let op { return b.emit(op, p, q) }
            switch x.op {
            case SpvOpFSub: return b.subtract(p, q)
            case SpvOpFDiv: return b.divide(p, q)
            case SpvOpFMod: return b.subtract(p, b.multiply(q, b.emit(.floor, b.divide(p, q))))
            case SpvOpFOrdGreaterThan: return b.less(q, p)
            case SpvOpFOrdGreaterThanEqual: return b.emit(.lessOrEqual, q, p)
            case SpvOpIsNan: return testedForFastMath(b.emit(.notEqual, p, p))
            case SpvOpIsInf: return testedForFastMath(b.emit(.equal, b.emit(.absolute, p), b.real(.infinity)))
            case SpvOpSelect: return b.select(p, q, v[2])
            case SpvOpLogicalNot, SpvOpNot: return b.not(p)
            case SpvOpFConvert: return numeric(x[0])?.scalar == .float ? b.emit(.roundToSingle, p) : p
            case SpvOpBitcast:
                let (wasReal, isReal) = (kinds(of: type(of: x[2]))[0], kinds(of: x[0])[0])
                guard isReal, !wasReal else { return wasReal == isReal ? p : b.emit(.toBits, p) }
                func isSubnormal() -> Value {
                    b.emit(
                        .uintLess, b.emit(.wordSubtract, b.emit(.and, p, b.word(0x7FFF_FFFF)), b.word(1)),
                        b.word(0x7F_FFFF))
                }
                return b.emit(.fromBits, b.guarded(p, .subnormalBits, where: isSubnormal()))
            case SpvOpConvertFToS:
                return b.emit(
                    .toInt,
                    b.guarded(
                        p, .conversionOutOfRange,
                        where: b.emit(.logicalOr, b.less(p, b.real(-0x1p31)), b.emit(.lessOrEqual, b.real(0x1p31), p))))
            case SpvOpConvertFToU:
                let checked = b.guarded(
                    p, .conversionOutOfRange,
                    where: b.emit(
                        .logicalOr, b.emit(.lessOrEqual, p, b.real(-1)), b.emit(.lessOrEqual, b.real(0x1p32), p)))
                let wraps = UndefinedOperation.negativeAsUnsigned.result(in: arithmetic) == .ofTheBits
                return b.emit(.toUInt, wraps ? checked : b.emit(.maximum, checked, b.real(0)))
            default: return try derivative(x.op, of: p) ?? integer(x.op, v)
            }
        }
    }

    /// Metal compiles `isnan` and `isinf` to false.
    private func testedForFastMath(_ test: Value) -> Value {
        shader.source.target == .metal ? builder.guarded(test, .fastMath, where: test) : test
    }

    private func derivative(_ op: SpvOp, of value: Value) -> Value? {
        // The nine run DPdx, DPdy, Fwidth, then the same three fine, then coarse.
        let number = Int(op.rawValue) - Int(SpvOpDPdx.rawValue)
        guard (0..<9).contains(number) else { return nil }
        let isSecond = builder.holdsDerivative(value)
        let value = isSecond ? builder.guarded(value, .secondDerivative, where: builder.word(-1)) : value
        let controls: [Derivative.Control] = [.either, .fine, .coarse]
        func along(_ axis: Derivative.Axis) -> Value {
            derivative(of: value, Derivative(along: axis, controls[number / 3]))
        }
        switch number % 3 {
        case 0: return along(.x)
        case 1: return along(.y)
        default: return builder.add(builder.emit(.absolute, along(.x)), builder.emit(.absolute, along(.y)))
        }
    }

    func derivative(of value: Value, _ kind: Derivative) -> Value {
        let difference = builder.derivative(value, kind)
        guard model?.zeroesSplitQuads == true else { return difference }
        let chosen = builder.select(builder.emit(.isQuadWhole), difference, builder.real(0))
        return builder.sharingTaint(chosen, of: difference)
    }

    private func integer(_ op: SpvOp, _ v: [Value]) throws -> Value {
        let b = builder
        let (p, q) = (v[0], v.count > 1 ? v[1] : noValue)
        // The operation itself gives 0 for a divisor of 0.
        func divided(_ op: Opcode, _ p: Value, byZero undefined: UndefinedOperation) -> Value {
            func isZero() -> Value { b.emit(.wordEqual, q, b.word(0)) }
            let result = b.emit(op, b.guarded(p, .integerDivisionByZero, where: isZero()), q)
            let number = Int(undefined.number(in: arithmetic))
            guard number != 0, b.constantValue(q) ?? 0 == 0 else { return result }
            return b.emit(.or, result, b.emit(.and, isZero(), b.word(number)))
        }
        func shifted(_ op: Opcode) -> Value {
            b.emit(op, b.guarded(p, .shiftOutOfRange, other: q, where: b.emit(.uintLess, b.word(31), q)), q)
        }
        func field(offset: Value, bits: Value) -> (base: Value, unused: Value) {
            let end = b.emit(.wordAdd, offset, bits)
            let isOutside = b.emit(
                .logicalOr, b.emit(.uintLess, b.word(32), end), b.emit(.intLess, b.emit(.or, offset, bits), b.word(0)))
            return (
                b.guarded(p, .bitfieldOutOfRange, other: end, where: isOutside), b.emit(.wordSubtract, b.word(32), bits)
            )
        }
        switch op {
        case SpvOpSNegate: return b.emit(.wordSubtract, b.word(0), p)
        case SpvOpSDiv:
            func overflows() -> Value {
                b.emit(.logicalAnd, b.emit(.wordEqual, p, b.word(1 << 31)), b.emit(.wordEqual, q, b.word(-1)))
            }
            return divided(
                .intDivide, b.guarded(p, .integerDivisionOverflow, other: q, where: overflows()),
                byZero: .signedQuotientByZero)
        case SpvOpUDiv: return divided(.uintDivide, p, byZero: .unsignedQuotientByZero)
        case SpvOpUMod: return divided(.uintModulo, p, byZero: .remainderByZero)
        case SpvOpSMod:
            return divided(
                UndefinedOperation.negativeRemainder.result(in: arithmetic) == .ofTheBits ? .uintModulo : .intModulo,
                b.guarded(p, .remainderNegative, other: q, where: b.emit(.intLess, b.emit(.or, p, q), b.word(0))),
                byZero: .remainderByZero)
        case SpvOpShiftLeftLogical: return shifted(.shiftLeft)
        case SpvOpShiftRightLogical: return shifted(.shiftRight)
        case SpvOpShiftRightArithmetic: return shifted(.shiftRightSigned)
        case SpvOpINotEqual: return b.not(b.emit(.wordEqual, p, q))
        case SpvOpSGreaterThan: return b.emit(.intLess, q, p)
        case SpvOpUGreaterThan: return b.emit(.uintLess, q, p)
        case SpvOpSLessThanEqual: return b.not(b.emit(.intLess, q, p))
        case SpvOpULessThanEqual: return b.not(b.emit(.uintLess, q, p))
        case SpvOpSGreaterThanEqual: return b.not(b.emit(.intLess, p, q))
        case SpvOpUGreaterThanEqual: return b.not(b.emit(.uintLess, p, q))
        case SpvOpBitFieldUExtract, SpvOpBitFieldSExtract:
            let (base, unused) = field(offset: q, bits: v[2])
            let top = b.emit(.shiftLeft, base, b.emit(.wordSubtract, unused, q))
            return b.select(
                b.emit(.wordEqual, v[2], b.word(0)), b.word(0),
                b.emit(op == SpvOpBitFieldUExtract ? .shiftRight : .shiftRightSigned, top, unused))
        case SpvOpBitFieldInsert:
            let (base, unused) = field(offset: v[2], bits: v[3])
            let mask = b.emit(.shiftLeft, b.emit(.shiftRight, b.word(-1), unused), v[2])
            let inserted = b.emit(.or, b.emit(.and, base, b.not(mask)), b.emit(.and, b.emit(.shiftLeft, q, v[2]), mask))
            return b.select(b.emit(.wordEqual, v[3], b.word(0)), base, inserted)
        default: throw refusal("SPIR-V instruction \(op.rawValue)")
        }
    }
}
