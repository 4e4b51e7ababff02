// Register code, and the state that it runs on: all that the translator and the two builds of the interpreter share.
// docs/engine.md explains the design.

/// An operation on every lane of a batch. Slots hold reals or 32-bit words; true is a word of all ones.
package enum Opcode: UInt8 {
    // Real from reals.
    case add, subtract, multiply, multiplyAdd, divide, negate, absolute, minimum, maximum
    case floor, ceiling, truncate, roundEven, roundToSingle
    case squareRoot, inverseRoot, sine, cosine, exp2, log2, atan2
    /// `extra` is a `Derivative`.
    case derivative

    // Word from reals.
    case less, lessOrEqual, equal, notEqual, toInt, toUInt, toBits, toHalf

    // Real from a word.
    case fromInt, fromUInt, fromBits, fromHalf

    // Word from words.
    case wordAdd, wordSubtract, wordMultiply, intDivide, uintDivide, intModulo, uintModulo, intMultiplyHigh,
        uintMultiplyHigh
    case and, or, xor, shiftLeft, shiftRight, shiftRightSigned, bitCount, lowestBit, highestBit, reverseBits
    case wordEqual, intLess, uintLess, uintMinimum
    /// `and` and `or` on truth values, where a defined operand can settle the result alone.
    case logicalAnd, logicalOr

    /// a ? b : c
    case select
    case copy
    /// Writes `a` to the active lanes of `result`.
    case store
    /// The table's entry `extra`; with `lookUp`, entry `extra` + a.
    case broadcast, lookUp
    /// Reads slot b + a; writes b to slot `result` + a.
    case gather, scatter
    /// Reads the word at byte a of buffer `extra`, or gives its size in bytes.
    case readBuffer, bufferSize
    /// The real whose float64 bits are a (low) and b.
    case fromDoubleBits
    /// Texture lookup `extra`, on the slots from `result` on, laid out as `SampleSlots` says.
    case sample

    // `extra` is a level of the mask stack. When no lane is left active, these go to `jump`.
    case beginIf, otherwise, beginBlock, join, exit, exitIf
    /// `endLoop` goes to `jump` while any lane is active.
    case beginLoop, endLoop

    /// A copy of `a`, undefined where `b` holds; `c` is a second example operand and `extra` the host's hazard.
    case checkDefined
    /// Zero, marked as the value of a variable that has not been set.
    case unset
    /// A copy of `a` that blames this line for any such mark.
    case blameUnset
    /// Makes the active lanes of `result` as undefined as `a` is.
    case addTaint
    /// Shows `a` to the host as component `jump` of note `extra`.
    case traceValue

    package var takesReals: Bool { rawValue <= Opcode.toHalf.rawValue }
    package var isArithmetic: Bool { rawValue <= Opcode.logicalOr.rawValue }
    package var givesReal: Bool {
        rawValue <= Opcode.derivative.rawValue
            || (Opcode.fromInt.rawValue...Opcode.fromHalf.rawValue).contains(rawValue)
    }
}

/// Operands are slot numbers; an unused one is slot 0, which is never written. `result` is never an operand too,
/// or the compiler's overlap check would send the lane loops down their scalar path.
package struct Instruction {
    package var op: Opcode
    /// Whether a move or select carries reals, which in float64 are wider than words.
    package var isReal = false
    package var result: Int32 = 0
    package var a: Int32 = 0
    package var b: Int32 = 0
    package var c: Int32 = 0
    package var extra: Int32 = 0
    package var jump: Int32 = 0
    package var line: Int32 = 0

    package init(_ op: Opcode) { self.op = op }
}

/// Bits of a derivative's `extra`. With neither `coarse` nor `fine`, the implementation may choose.
package enum Derivative {
    @inlinable package static var alongY: Int32 { 1 }
    @inlinable package static var coarse: Int32 { 2 }
    @inlinable package static var fine: Int32 { 4 }
}

/// Offsets of a lookup's arguments and results.
package enum SampleSlots {
    package static let coordinate = 0, level = 3, gradientX = 4, gradientY = 7, colour = 10, count = 14
}
