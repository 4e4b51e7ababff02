import LaneCode
import ShaderIR

@inline(__always) func truth(_ holds: Bool) -> UInt32 { holds ? .max : 0 }

extension Interpreter {
    @inline(__always) func map<A, R>(_ x: Instruction, _ f: (A) -> R) {
        let (result, a) = (lanes(x.result, as: R.self), lanes(x.a, as: A.self))
        for i in 0..<count { result[i] = f(a[i]) }
    }

    @inline(__always) func map<A, R>(_ x: Instruction, _ f: (A, A) -> R) {
        let (result, a, b) = (lanes(x.result, as: R.self), lanes(x.a, as: A.self), lanes(x.b, as: A.self))
        for i in 0..<count { result[i] = f(a[i], b[i]) }
    }

    /// Inactive lanes hold anything at all, so nothing here may trap or index by a value unchecked.
    @inline(__always) mutating func execute(_ x: Instruction, at index: Int) {
        if x.isNative { return executeNative(x) }
        switch x.op {
        case .add: map(x) { (a: Real, b: Real) in a + b }
        case .subtract: map(x) { (a: Real, b: Real) in a - b }
        case .multiply: map(x) { (a: Real, b: Real) in a * b }
        case .multiplyAdd:
            let (result, a, b, c) = (
                lanes(x.result, as: Real.self), lanes(x.a, as: Real.self), lanes(x.b, as: Real.self),
                lanes(x.c, as: Real.self)
            )
            for i in 0..<count { result[i] = a[i] * b[i] + c[i] }
        case .divide: map(x) { (a: Real, b: Real) in a / b }
        case .negate: map(x) { (a: Real) in -a }
        case .absolute: map(x) { (a: Real) in a.magnitude }
        // GPUs return the operand that is a number.
        case .minimum: map(x) { (a: Real, b: Real) in b != b ? a : (a < b ? a : b) }
        case .maximum: map(x) { (a: Real, b: Real) in b != b ? a : (a > b ? a : b) }
        case .floor: map(x) { (a: Real) in a.rounded(.down) }
        case .ceiling: map(x) { (a: Real) in a.rounded(.up) }
        case .truncate: map(x) { (a: Real) in a.rounded(.towardZero) }
        case .roundEven: map(x) { (a: Real) in a.rounded(.toNearestOrEven) }
        case .roundToSingle: map(x) { (a: Real) in Real(single: a.single) }
        case .squareRoot: map(x) { (a: Real) in a.squareRoot() }
        case .inverseRoot: map(x) { (a: Real) in 1 / a.squareRoot() }
        case .sine: map(x) { (a: Real) in a.sine }
        case .cosine: map(x) { (a: Real) in a.cosine }
        case .exp2: map(x) { (a: Real) in a.powerOfTwo }
        case .log2: map(x) { (a: Real) in a.logarithm }
        case .atan2: map(x) { (a: Real, b: Real) in Real.angle(y: a, x: b) }
        case .derivative: differentiate(x)
        case .isQuadWhole:
            let result = lanes(x.result, as: UInt32.self)
            let active = laneWords()
            for i in 0..<count { result[i] = active[i] & active[i ^ 1] & active[i ^ 2] & active[i ^ 3] }
        case .less: map(x) { (a: Real, b: Real) in truth(a < b) }
        case .lessOrEqual: map(x) { (a: Real, b: Real) in truth(a <= b) }
        case .equal: map(x) { (a: Real, b: Real) in truth(a == b) }
        case .notEqual: map(x) { (a: Real, b: Real) in truth(a != b) }
        case .select: if x.isReal { select(x, Real.self) } else { select(x, UInt32.self) }
        case .copy, .checkDefined, .blameUnset, .shareTaint:
            if x.isReal { map(x) { (a: Real) in a } } else { map(x) { (a: UInt32) in a } }
        case .store: if x.isReal { store(x, Real.self) } else { store(x, UInt32.self) }
        case .sample: host.sample(at: index, active: mask)
        case .traceValue: host.note(at: index, active: mask)
        case .addTaint: break
        default: if x.isArithmetic { executeInteger(x) } else { access(x) }
        }
    }

    @inline(never) private func executeInteger(_ x: Instruction) {
        switch x.op {
        case .toInt: map(x) { (a: Real) in a.int32 }
        case .toUInt:
            map(x) { (a: Real) in
                a < 0x1p31 ? UInt32(bitPattern: a.int32) : UInt32(bitPattern: (a - 0x1p31).int32) ^ truth(a == a) &<< 31
            }
        case .toBits: map(x) { (a: Real) in a.single.bitPattern }
        case .toHalf: map(x) { (a: Real) in UInt32(Float16(a.single).bitPattern) }
        case .fromInt: map(x) { (a: Int32) in Real(double: Double(a)) }
        case .fromUInt: map(x) { (a: UInt32) in Real(double: Double(a)) }
        case .fromBits: map(x) { (a: Float) in Real(single: a) }
        case .fromHalf:
            map(x) { (a: UInt32) in Real(single: Float(Float16(bitPattern: UInt16(truncatingIfNeeded: a)))) }
        case .fromDoubleBits:
            map(x) { (low: UInt32, high: UInt32) in Real(double: Double(bitPattern: UInt64(high) &<< 32 | UInt64(low)))
            }
        case .doubleLowBits: map(x) { (a: Real) in UInt32(truncatingIfNeeded: Double(a).bitPattern) }
        case .doubleHighBits: map(x) { (a: Real) in UInt32(truncatingIfNeeded: Double(a).bitPattern &>> 32) }
        case .wordAdd: map(x) { (a: UInt32, b: UInt32) in a &+ b }
        case .wordSubtract: map(x) { (a: UInt32, b: UInt32) in a &- b }
        case .wordMultiply: map(x) { (a: UInt32, b: UInt32) in a &* b }
        // A float64 quotient of 32-bit integers truncates to the right answer, and unlike integer division it vectorises.
        case .intDivide: map(x) { (a: Int32, b: Int32) in b == 0 ? 0 : (Double(a) / Double(b)).int32 }
        case .intModulo:
            map(x) { (a: Int32, b: Int32) in b == 0 ? 0 : a &- b &* (Double(a) / Double(b)).rounded(.down).int32 }
        case .uintDivide: map(x) { (a: UInt32, b: UInt32) in b == 0 ? 0 : a / b }
        case .uintModulo: map(x) { (a: UInt32, b: UInt32) in b == 0 ? 0 : a % b }
        case .intMultiplyHigh: map(x) { (a: Int32, b: Int32) in a.multipliedFullWidth(by: b).high }
        case .uintMultiplyHigh: map(x) { (a: UInt32, b: UInt32) in a.multipliedFullWidth(by: b).high }
        case .and, .logicalAnd: map(x) { (a: UInt32, b: UInt32) in a & b }
        case .or, .logicalOr: map(x) { (a: UInt32, b: UInt32) in a | b }
        case .xor: map(x) { (a: UInt32, b: UInt32) in a ^ b }
        case .shiftLeft: map(x) { (a: UInt32, b: UInt32) in a &<< b }
        case .shiftRight: map(x) { (a: UInt32, b: UInt32) in a &>> b }
        case .shiftRightSigned: map(x) { (a: Int32, b: Int32) in a &>> b }
        case .bitCount: map(x) { (a: UInt32) in Int32(a.nonzeroBitCount) }
        case .lowestBit: map(x) { (a: UInt32) in a == 0 ? -1 : Int32(a.trailingZeroBitCount) }
        case .highestBit: map(x) { (a: UInt32) in Int32(31 - a.leadingZeroBitCount) }
        case .reverseBits:
            map(x) { (a: UInt32) in
                let pairs = (a & 0x5555_5555) &<< 1 | a &>> 1 & 0x5555_5555
                let nibbles = (pairs & 0x3333_3333) &<< 2 | pairs &>> 2 & 0x3333_3333
                return ((nibbles & 0x0F0F_0F0F) &<< 4 | nibbles &>> 4 & 0x0F0F_0F0F).byteSwapped
            }
        case .wordEqual: map(x) { (a: UInt32, b: UInt32) in truth(a == b) }
        case .intLess: map(x) { (a: Int32, b: Int32) in truth(a < b) }
        case .uintLess: map(x) { (a: UInt32, b: UInt32) in truth(a < b) }
        case .uintMinimum: map(x) { (a: UInt32, b: UInt32) in a < b ? a : b }
        default: preconditionFailure("not an integer operation")
        }
    }

    @inline(never) private mutating func access(_ x: Instruction) {
        let table = batch.table + x.tableEntry
        switch x.op {
        case .unset: lanes(x.result, as: Real.self).update(repeating: 0, count: count)
        case .broadcast where x.isReal: lanes(x.result).update(repeating: Real(double: table[0]), count: count)
        case .broadcast: lanes(x.result).update(repeating: UInt32(table[0]), count: count)
        case .lookUp, .gather, .scatter:
            // The index is in range wherever it was computed, but this span may be wider than that one was.
            let (indices, active) = (lanes(x.a, as: Int32.self), laneWords())
            let (reals, words) = (lanes(x.result, as: Real.self), lanes(x.result, as: UInt32.self))
            @inline(__always) func move<T>(_: T.Type) {
                let stride = Lanes.count * MemoryLayout<Real>.size / MemoryLayout<T>.size
                let (to, from) = (lanes(x.result, as: T.self), lanes(x.b, as: T.self))
                if x.op == .gather {
                    for i in 0..<count { to[i] = from[Int(indices[i] & Int32(bitPattern: active[i])) &* stride &+ i] }
                } else {
                    for i in 0..<count where active[i] != 0 { to[Int(indices[i]) &* stride &+ i] = from[i] }
                }
            }
            guard x.op == .lookUp else { return x.isReal ? move(Real.self) : move(UInt32.self) }
            for i in 0..<count {
                let entry = table[Int(indices[i] & Int32(bitPattern: active[i]))]
                if x.isReal { reals[i] = Real(double: entry) } else { words[i] = UInt32(entry) }
            }
        case .readBuffer:
            let buffer = batch.buffers[x.buffer]
            guard let words = buffer.baseAddress?.assumingMemoryBound(to: UInt32.self) else {
                return map(x) { (_: UInt32) in UInt32(0) }
            }
            let length = UInt32(truncatingIfNeeded: buffer.count / 4)
            map(x) { (at: UInt32) in words[Int(min(at / 4, length &- 1))] & truth(at / 4 < length) }
        case .bufferSize: lanes(x.result).update(repeating: UInt32(batch.buffers[x.buffer].count), count: count)
        default: preconditionFailure("not a memory operation")
        }
    }

    @inline(__always) private func select<T>(_ x: Instruction, _: T.Type) {
        let (result, a, b, c) = (
            lanes(x.result, as: T.self), lanes(x.a, as: Int32.self), lanes(x.b, as: T.self), lanes(x.c, as: T.self)
        )
        for i in 0..<count {
            let (ifTrue, ifFalse) = (b[i], c[i])
            result[i] = a[i] < 0 ? ifTrue : ifFalse
        }
    }

    @inline(__always) private mutating func store<T>(_ x: Instruction, _: T.Type) {
        if isFull { return map(x) { (a: T) in a } }
        let active = laneWords()
        // As bits: written as a choice, this becomes a masked store, which some processors run very slowly.
        if MemoryLayout<T>.size == 4 {
            let (result, a) = (lanes(x.result, as: UInt32.self), lanes(x.a, as: UInt32.self))
            for i in 0..<count { result[i] ^= (result[i] ^ a[i]) & active[i] }
        } else {
            let (result, a) = (lanes(x.result, as: Int64.self), lanes(x.a, as: Int64.self))
            for i in 0..<count { result[i] ^= (result[i] ^ a[i]) & Int64(Int32(bitPattern: active[i])) }
        }
    }

    /// A quad's lanes are bottom left, bottom right, top left, top right.
    @inline(never) private func differentiate(_ x: Instruction) {
        let (result, a) = (lanes(x.result, as: Real.self), lanes(x.a, as: Real.self))
        let step = x.derivative.axis == .x ? 1 : 2
        let isCoarse = batch.rounding.isCoarse(x.derivative.control)
        let keep = isCoarse ? ~3 : ~step
        for i in 0..<count { result[i] = a[i & keep | step] - a[i & keep] }
    }
}
