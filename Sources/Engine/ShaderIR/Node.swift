/// An index into a list of nodes: the value that the node computes.
package typealias Value = Int32

/// In place of an operand that is absent.
@inlinable package var noValue: Int32 { -1 }

/// One step of a shader after inlining and scalarising. Control flow is nested markers in the same flat list.
///
/// Values are assigned once. Variables are numbered scalars that nodes load and store.
package struct Node: Hashable, Sendable {
    package var op: Opcode
    package var payload: Payload
    /// Whether it gives or stores a real, rather than a word.
    package var isReal: Bool
    /// On a variable's first store, which may write all lanes because no lane has an older value to keep.
    package var declares = false
    /// Another node takes the blame if this one is not finite.
    package var isExcused = false
    /// On arithmetic that a compiler may neither rearrange nor fuse.
    package var isPrecise = false
    /// On a load from memory that the author did not ask for, such as the rest of a swizzled vector.
    package var isIncidental = false
    /// For a `CompilerModel`: shared by the components of one operation on vectors. 0 if it stands alone.
    var vector: Int32 = 0
    package var a: Value
    package var b: Value
    package var c: Value
    /// Negative unless the operation reads or writes one.
    package var variable: Int32
    /// Where in the source it comes from. Only the front end knows what the number means; 0 is unknown.
    package var span = 0
    /// The innermost inlined call around it, in `Metadata.calls`. Nil in the entry point.
    package var call: Int32?

    /// `isReal` is for the operations that carry either type.
    package init(
        _ op: Opcode, _ a: Value = noValue, _ b: Value = noValue, _ c: Value = noValue, payload: Payload = .empty,
        variable: Int32 = -1, isReal: Bool? = nil
    ) {
        self.op = op
        self.a = a
        self.b = b
        self.c = c
        self.payload = payload
        self.variable = variable
        self.isReal = isReal ?? (op.result == .real)
    }

    package var writesVariable: Bool { op.effect == .writesVariable }
    package var isControl: Bool { op.effect == .control }
    /// Of an if, a block or a loop.
    package var isBeginning: Bool { op == .beginIf || op == .beginBlock || op == .beginLoop }
    package var isEnd: Bool { op == .join || op == .endLoop }

    /// Of a control node.
    package var label: Int32 {
        guard case .label(let label) = payload else { preconditionFailure("only control nodes have labels") }
        return label
    }

    /// Replaces each operand by its entry in `names`.
    mutating func renameOperands(_ names: [Value]) {
        if a != noValue { a = names[Int(a)] }
        if b != noValue { b = names[Int(b)] }
        if c != noValue { c = names[Int(c)] }
    }
}
