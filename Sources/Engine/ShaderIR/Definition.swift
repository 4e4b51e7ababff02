/// A row of the table of operations: all that the passes, the verifier and the assembler know about an opcode.
package struct Definition: Sendable {
    package enum ScalarType: Sendable {
        case real, word
        /// A real or a word, as the node's `isReal` says.
        case carried
        /// Only its taint or its bits are wanted.
        case any
    }

    package enum Effect: Sendable {
        /// The result follows from the operands alone.
        case pure
        /// Reads the table or a buffer, which hold still throughout a draw.
        case readsConstants
        case readsVariable, writesVariable
        /// Reads its operand in the other lanes of the quad, so it matters where it stands.
        case needsNeighbours
        /// Reads or writes what other invocations may, or waits for them. It keeps its place and its number.
        case accessesMemory
        /// Changes which lanes are active.
        case control
        /// Passes a value to or from the host.
        case host
    }

    package var operands: [ScalarType]
    /// How many of the last operands may be absent.
    package var optionalOperands = 0
    package var result: ScalarType?
    package var effect = Effect.pure
    package var payloads: [Payload.Kind] = [.empty]
    /// What it can be blamed for. Any arithmetic can also amplify rounding.
    package var hazards: [Hazard] = []
    package var rounding = RoundingBound()
    /// A rough estimate of the work, counted in additions.
    package var cost = 1
}

/// How far another GPU's result may lie from the correctly rounded one: the sum of the two parts.
package struct RoundingBound: Equatable, Sendable {
    package var ulps: Float = 0
    package var absolute: Float = 0
}

extension Opcode {
    private var row: Definition {
        let nonFinite: [Hazard] = [.notANumber, .infinity]
        let unsetReads: [Hazard] = [.unsetVariable, .unsetOutput, .missingReturn]
        let either: [Payload.Kind] = [.empty, .native]
        return switch self {
        case .add, .subtract, .multiply:
            Definition(
                operands: [.real, .real], result: .real, hazards: nonFinite, rounding: RoundingBound(ulps: 0.75))
        case .multiplyAdd:
            Definition(operands: [.real, .real, .real], result: .real, payloads: either, hazards: nonFinite, cost: 2)
        case .power: Definition(operands: [.real, .real], result: .real, hazards: nonFinite)
        // The bound is that of the reciprocal.
        case .divide:
            Definition(
                operands: [.real, .real], result: .real, payloads: either + [.constantDivisor], hazards: nonFinite,
                rounding: RoundingBound(ulps: 1), cost: 4)
        case .negate, .absolute, .floor, .ceiling, .truncate, .roundEven, .roundToSingle:
            Definition(operands: [.real], result: .real)
        case .minimum, .maximum: Definition(operands: [.real, .real], result: .real)
        case .squareRoot, .inverseRoot:
            Definition(operands: [.real], result: .real, payloads: either, rounding: RoundingBound(ulps: 1.5), cost: 4)
        // GL gives trigonometry no bound, so these are what desktop drivers keep to.
        case .sine, .cosine:
            Definition(
                operands: [.real], result: .real, payloads: either, hazards: nonFinite,
                rounding: RoundingBound(absolute: 0x1p-22),
                cost: 16)
        case .atan2:
            Definition(
                operands: [.real, .real], result: .real, payloads: [.empty, .inverseSine],
                rounding: RoundingBound(absolute: 0x1p-18), cost: 24)
        case .exp2:
            Definition(
                operands: [.real], result: .real, payloads: either, hazards: nonFinite,
                rounding: RoundingBound(ulps: 1.5), cost: 12)
        case .log2:
            Definition(
                operands: [.real], result: .real, payloads: either,
                rounding: RoundingBound(ulps: 1.5, absolute: 0x1p-23), cost: 16)
        case .derivative:
            Definition(
                operands: [.real], result: .real, effect: .needsNeighbours, payloads: [.derivative],
                hazards: [.derivativeInDivergentFlow], cost: 4)

        case .isQuadWhole: Definition(operands: [], result: .word, effect: .needsNeighbours)
        case .less, .lessOrEqual, .equal, .notEqual: Definition(operands: [.real, .real], result: .word)
        case .toInt, .toUInt, .toBits, .toHalf, .doubleLowBits, .doubleHighBits:
            Definition(operands: [.real], result: .word)
        case .fromInt, .fromUInt, .fromHalf: Definition(operands: [.word], result: .real)
        case .fromBits: Definition(operands: [.word], result: .real, hazards: nonFinite)
        case .fromDoubleBits: Definition(operands: [.word, .word], result: .real)
        case .wordAdd, .wordSubtract, .wordMultiply, .intMultiplyHigh, .uintMultiplyHigh, .and, .or, .xor, .shiftLeft,
            .shiftRight, .shiftRightSigned, .wordEqual, .intLess, .uintLess, .uintMinimum, .logicalAnd, .logicalOr:
            Definition(operands: [.word, .word], result: .word)
        case .intDivide, .uintDivide, .intModulo, .uintModulo:
            Definition(operands: [.word, .word], result: .word, cost: 12)
        case .bitCount, .lowestBit, .highestBit, .reverseBits: Definition(operands: [.word], result: .word, cost: 4)

        case .select: Definition(operands: [.word, .carried, .carried], result: .carried)
        case .copy: Definition(operands: [.carried], result: .carried)
        case .load: Definition(operands: [], result: .carried, effect: .readsVariable)
        case .store: Definition(operands: [.carried], effect: .writesVariable)
        case .gather: Definition(operands: [.word], result: .carried, effect: .readsVariable, cost: 8)
        case .scatter: Definition(operands: [.word, .carried], effect: .writesVariable, cost: 8)
        case .broadcast:
            Definition(
                operands: [], result: .carried, effect: .readsConstants, payloads: [.constant, .tableEntry],
                hazards: nonFinite)
        case .lookUp:
            Definition(operands: [.word], result: .carried, effect: .readsConstants, payloads: [.tableEntry], cost: 8)
        case .readBuffer:
            Definition(operands: [.word], result: .word, effect: .readsConstants, payloads: [.buffer], cost: 8)
        case .bufferSize: Definition(operands: [], result: .word, effect: .readsConstants, payloads: [.buffer])
        case .loadMemory:
            Definition(
                operands: [.word], result: .carried, effect: .accessesMemory, payloads: [.buffer],
                hazards: [.dataRace, .unsetShared], cost: 8)
        case .storeMemory:
            Definition(
                operands: [.word, .carried], effect: .accessesMemory, payloads: [.buffer], hazards: [.dataRace], cost: 8
            )
        case .atomic:
            Definition(
                operands: [.word, .word, .word], optionalOperands: 1, result: .word, effect: .accessesMemory,
                payloads: [.atomic], hazards: [.dataRace, .unsetShared, .atomicOrder], cost: 32)
        case .barrier: Definition(operands: [], effect: .accessesMemory, hazards: [.barrierDivergence], cost: 16)
        case .fence, .sharedFence: Definition(operands: [], effect: .accessesMemory, cost: 8)
        case .sample:
            Definition(
                operands: [], effect: .writesVariable, payloads: [.lookup], hazards: nonFinite + [.fetchOutOfRange],
                cost: 200)
        case .input: Definition(operands: [], result: .carried, effect: .host, payloads: [.input], cost: 0)
        case .output: Definition(operands: [.any], effect: .host, payloads: [.output], cost: 0)

        case .beginIf, .exitIf: Definition(operands: [.word], effect: .control, payloads: [.label])
        case .otherwise, .beginBlock, .join, .exit, .beginLoop, .endLoop:
            Definition(operands: [], effect: .control, payloads: [.label], cost: 0)

        // Any hazard that the translator can state as a condition.
        case .checkDefined:
            Definition(
                operands: [.carried, .word, .carried], optionalOperands: 1, result: .carried, payloads: [.check],
                hazards: Hazard.hazards.filter { !unsetReads.contains($0) }, cost: 0)
        case .unset: Definition(operands: [], result: .carried, cost: 0)
        case .blameUnset:
            Definition(operands: [.carried], result: .carried, payloads: [.check], hazards: unsetReads, cost: 0)
        case .shareTaint: Definition(operands: [.carried, .carried], result: .carried, cost: 0)
        case .addTaint: Definition(operands: [.any], effect: .writesVariable, cost: 0)
        case .traceValue: Definition(operands: [.any], optionalOperands: 1, effect: .host, payloads: [.note], cost: 0)
        }
    }

    private static let table: [Definition] = allCases.map(\.row)

    package var definition: Definition { Self.table[Int(rawValue)] }
    package var effect: Definition.Effect { Self.table[Int(rawValue)].effect }
    package var result: Definition.ScalarType? { Self.table[Int(rawValue)].result }
    package var takesReals: Bool { Self.table[Int(rawValue)].operands.first == .real }

    /// Whether it computes a new value from its operands, rather than moving one.
    package var isArithmetic: Bool { (effect == .pure || effect == .needsNeighbours) && result != .carried }
}

extension Node {
    /// The operation's bound, or the one that the payload puts in its place.
    package var rounding: RoundingBound {
        switch payload {
        // Compilers work out a constant's reciprocal exactly.
        case .constantDivisor: RoundingBound()
        // Drivers' polynomials for asin and acos are their shortest.
        case .inverseSine: RoundingBound(absolute: 0x1p-12)
        default: op.definition.rounding
        }
    }
}
