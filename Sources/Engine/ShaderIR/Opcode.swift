/// An operation on scalars: reals, or 32-bit words, where true is a word of all ones. `a`, `b` and `c` are its operands.
/// The order of the cases means nothing; `Definition.swift` says what each takes, gives and does.
package enum Opcode: UInt8, CaseIterable, Sendable {
    case add, subtract, multiply, multiplyAdd, divide, negate, absolute, minimum, maximum
    case floor, ceiling, truncate, roundEven, roundToSingle
    case squareRoot, inverseRoot, sine, cosine, exp2, log2, atan2
    /// Only until a `CompilerModel` has lowered it.
    case power
    case derivative
    /// Whether all four lanes of the quad are active.
    case isQuadWhole
    case less, lessOrEqual, equal, notEqual, toInt, toUInt, toBits, toHalf
    case fromInt, fromUInt, fromBits, fromHalf
    /// The real whose float64 bits are `a` (low) and `b`.
    case fromDoubleBits
    case doubleLowBits, doubleHighBits

    case wordAdd, wordSubtract, wordMultiply, intDivide, uintDivide, intModulo, uintModulo
    case intMultiplyHigh, uintMultiplyHigh
    case and, or, xor, shiftLeft, shiftRight, shiftRightSigned, bitCount, lowestBit, highestBit, reverseBits
    case wordEqual, intLess, uintLess, uintMinimum
    /// `and` and `or` on truth values, where a defined operand can settle the result alone.
    case logicalAnd, logicalOr

    /// a ? b : c
    case select
    /// Before assembly it marks a value that the patterns of a `CompilerModel` do not look into.
    case copy
    /// Reads a variable; writes `a` to it in the active lanes.
    case load, store
    /// Reads the variable `a` places further on; writes `b` to it.
    case gather, scatter
    /// An entry of the table; the entry `a` places further on.
    case broadcast, lookUp
    /// The word at byte `a` of a buffer that nothing writes; a buffer's size in bytes.
    case readBuffer, bufferSize
    /// Reads the word at byte `a` of a buffer, an image or a shared variable; writes `b` there. Beyond its end a load
    /// gives 0 and a store does nothing.
    case loadMemory, storeMemory
    /// Combines `b` with the word at byte `a`, and gives what was there. `c` is what a compare-and-swap expects.
    case atomic
    /// Waits for the rest of the work group.
    case barrier
    /// A memory barrier for all memory; one for shared variables alone.
    case fence, sharedFence
    /// A texture lookup, on a group of variables laid out as `SampleSlots` says.
    case sample
    /// Written by the host before each run; read by it after.
    case input, output

    /// `join` ends an if or a block.
    case beginIf, otherwise, beginBlock, join
    /// Leaves a block: in all active lanes, or in those where `a` holds. Only the assembler makes `exitIf`, after
    /// the passes, which do not know it.
    case exit, exitIf
    /// A loop turns until every lane has left a block around it.
    case beginLoop, endLoop

    /// A copy of `a`, undefined where `b` holds. `c` is a second operand for the message to show.
    case checkDefined
    /// Zero, of either type, marked as the value of a variable that has not been set.
    case unset
    /// A copy of `a` that blames this span for any such mark.
    case blameUnset
    /// A copy of `a` that is also as undefined as `b` is.
    case shareTaint
    /// Makes a variable as undefined as `a` is, in the active lanes.
    case addTaint
    /// Shows `a` to a trace.
    case traceValue
}

/// Offsets of a lookup's arguments and results.
@usableFromInline package enum SampleSlots {
    @inlinable package static var coordinate: Int { 0 }
    @inlinable package static var level: Int { 3 }
    /// Of an array.
    @inlinable package static var layer: Int { 4 }
    /// What a shadow sampler compares with.
    @inlinable package static var reference: Int { 5 }
    @inlinable package static var gradientX: Int { 6 }
    @inlinable package static var gradientY: Int { 9 }
    @inlinable package static var colour: Int { 12 }
    @inlinable package static var count: Int { 16 }
}

package enum AtomicOperation: UInt8, Sendable {
    case add, intMinimum, intMaximum, uintMinimum, uintMaximum, and, or, xor
    case exchange, compareAndSwap, load

    /// Whether a word ends the same in whatever order these are applied to it.
    package var commutes: Bool { self != .exchange && self != .compareAndSwap }
}
